//! The settings of the model, and their builder methods.

use circ_cosinor::Period;
use circ_dist::check_parameter;
use circ_mcmc::{Monitor, Schedule};

use crate::Error;

/// The default length of each chain of the published model, including warm-up.
const DEFAULT_ITERATIONS: usize = 10_000;
const DEFAULT_WARM_UP: usize = 1_000;
const DEFAULT_CHAIN_COUNT: usize = 4;
const DEFAULT_FDR: f64 = 0.05;

/// The genes that another study found to change, by name in any letter case.
///
/// The default model estimates each list's enrichment. The published model gives a
/// listed gene a prior probability of about 1 − FDR.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// Genes whose amplitude or phase changed.
    pub shape: Vec<String>,
    /// Genes whose MESOR changed.
    pub mesor: Vec<String>,
}

/// The smallest changes of interest. Each is 0 by default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SmallestChange {
    /// The change in amplitude, in the unit of the data.
    pub amplitude: f64,
    /// The change in peak time, in the unit of the sample times.
    pub peak_shift: f64,
    /// The change in MESOR, in the unit of the data.
    pub mesor: f64,
}

impl SmallestChange {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        for (name, value) in [
            ("smallest change in amplitude", self.amplitude),
            ("smallest change in peak time", self.peak_shift),
            ("smallest change in MESOR", self.mesor),
        ] {
            let is_valid = (0.0..f64::INFINITY).contains(&value);
            check_parameter(is_valid, name, "a finite number, at least 0", value)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Preset {
    Default,
    Published,
}

/// Finds genes whose rhythm or MESOR differs between groups.
///
/// The settings are validated by [`fit`](Self::fit).
#[derive(Clone, Debug)]
#[must_use]
pub struct BayesDCirc {
    pub(crate) preset: Preset,
    pub(crate) schedule: Schedule,
    pub(crate) period: f64,
    pub(crate) fdr: f64,
    pub(crate) covariates: Vec<String>,
    pub(crate) reference: Option<String>,
    pub(crate) tissue: Option<String>,
    pub(crate) known: Known,
    pub(crate) smallest_change: SmallestChange,
    pub(crate) monitor: Monitor,
}

impl Default for BayesDCirc {
    fn default() -> Self {
        Self::new()
    }
}

impl BayesDCirc {
    /// The default model, which is the one to use on real data. It uses no sampling, so
    /// the seed, iterations and chains have no effect on it.
    pub fn new() -> Self {
        Self {
            preset: Preset::Default,
            schedule: Schedule::new(DEFAULT_ITERATIONS)
                .warm_up(DEFAULT_WARM_UP)
                .chains(DEFAULT_CHAIN_COUNT),
            period: Period::DAY.length(),
            fdr: DEFAULT_FDR,
            covariates: Vec::new(),
            reference: None,
            tissue: None,
            known: Known::default(),
            smallest_change: SmallestChange::default(),
            monitor: Monitor::default(),
        }
    }

    /// The published model of two groups, for reproducing the paper and for comparisons.
    pub fn published() -> Self {
        Self {
            preset: Preset::Published,
            ..Self::new()
        }
    }

    /// Sets the seed. The same seed gives the same result on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self {
            schedule: self.schedule.seed(seed),
            ..self
        }
    }

    /// Sets the length of each chain, of which the first tenth is warm-up.
    pub fn iterations(self, iterations: usize) -> Self {
        Self {
            schedule: self.schedule.iterations(iterations),
            ..self
        }
    }

    /// Sets the number of chains.
    pub fn chains(self, chains: usize) -> Self {
        Self {
            schedule: self.schedule.chains(chains),
            ..self
        }
    }

    /// Sets the period, in the unit of the sample times. The default is 24.
    pub fn period(self, period: f64) -> Self {
        Self { period, ..self }
    }

    /// Sets the false discovery rate at which changes are called. The default is 0.05.
    pub fn fdr(self, fdr: f64) -> Self {
        Self { fdr, ..self }
    }

    /// Sets the covariates of the sample sheet to adjust for.
    pub fn covariates(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            covariates: names.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Sets the group that the others are compared with. The default is one
    /// with a name such as `control` or `WT`, or else the first in alphabetical order.
    pub fn reference(self, group: impl Into<String>) -> Self {
        Self {
            reference: Some(group.into()),
            ..self
        }
    }

    /// Selects one of several tissues. This is unnecessary if each tissue is a group.
    pub fn tissue(self, tissue: impl Into<String>) -> Self {
        Self {
            tissue: Some(tissue.into()),
            ..self
        }
    }

    /// Sets the genes that another study found to change.
    pub fn known(self, known: Known) -> Self {
        Self { known, ..self }
    }

    /// Makes each probability that of a change larger than `smallest_change`.
    pub fn smallest_change(self, smallest_change: SmallestChange) -> Self {
        Self {
            smallest_change,
            ..self
        }
    }

    /// Reports progress to `monitor`, which can also cancel the fit.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }
}
