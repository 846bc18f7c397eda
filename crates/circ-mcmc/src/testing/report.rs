//! The result of a statistical test, with a Bonferroni correction over its checks.

use std::fmt;

/// One hypothesis test within a [`Report`].
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// A description of the comparison.
    pub name: String,
    /// The unadjusted p-value, under the null hypothesis that the sampler is correct.
    pub p_value: f64,
}

/// The checks of one test. `Display` formats them one to a line.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "a report tests nothing until it is asserted"]
pub struct Report {
    /// The individual checks.
    pub checks: Vec<Check>,
}

impl Report {
    /// The family-wise false positive rate of one report. It is small enough that a suite of
    /// hundreds of tests passes for almost any seed.
    pub const SIGNIFICANCE_LEVEL: f64 = 1e-4;

    pub(super) fn from_p_values(
        p_values: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        let build_check = |(name, p_value): (_, f64)| Check {
            name: Into::into(name),
            p_value,
        };
        Self {
            checks: p_values.into_iter().map(build_check).collect(),
        }
    }

    /// Returns the Bonferroni-adjusted p-value: the smallest p-value times the number of checks,
    /// at most 1. It is 0 if there are no checks or a p-value is NaN.
    pub fn p_value(&self) -> f64 {
        let p_values = self.checks.iter().map(|check| check.p_value.max(0.0));
        (p_values.reduce(f64::min).unwrap_or(0.0) * self.checks.len() as f64).min(1.0)
    }

    /// Returns whether [`p_value`](Self::p_value) exceeds
    /// [`SIGNIFICANCE_LEVEL`](Self::SIGNIFICANCE_LEVEL).
    pub fn passes(&self) -> bool {
        self.p_value() > Self::SIGNIFICANCE_LEVEL
    }

    /// Asserts that the test [`passes`](Self::passes).
    ///
    /// # Panics
    ///
    /// Panics if it does not, with a message that lists every check.
    #[track_caller]
    pub fn assert_passes(&self) {
        assert!(
            self.passes(),
            "expected an adjusted p-value above {:e}, found {:.1e}:\n{self}",
            Self::SIGNIFICANCE_LEVEL,
            self.p_value()
        );
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Check { name, p_value } in &self.checks {
            let passed = p_value * self.checks.len() as f64 > Self::SIGNIFICANCE_LEVEL;
            writeln!(
                formatter,
                "{:4} p = {p_value:<9.1e} {name}",
                if passed { "ok" } else { "FAIL" }
            )?;
        }
        Ok(())
    }
}
