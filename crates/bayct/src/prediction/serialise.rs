//! Deserialisation and validation of a saved [`Clock`].

use circ_cosinor::Period;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::clock::{Clock, FORMAT_VERSION, GeneCurve, TissueClock};
use crate::clock_model::constants::MIN_ABSOLUTE_SD;

// These bounds are far outside what training produces, and keep every prediction finite.
const MAX_STANDARD_DEVIATION: f64 = 1e100;
const MAX_COEFFICIENT: f64 = 1e4;
const MAX_DEVIATION_SD: f64 = 10.0;
const MIN_CHOLESKY_PIVOT: f64 = 1e-5;

#[derive(Deserialize)]
#[serde(rename = "Clock")]
struct UnvalidatedClock {
    /// Checked as soon as it is read, because the rest of a newer format may not parse.
    #[serde(deserialize_with = "read_format_version")]
    format_version: u32,
    period: f64,
    tissues: Vec<TissueClock>,
}

/// A value that violates the format.
#[derive(Debug, thiserror::Error)]
#[error("{path}: expected {expected}, found {found}")]
struct InvalidValue {
    path: String,
    expected: String,
    found: String,
}

impl InvalidValue {
    fn new(path: impl ToString, expected: impl ToString, found: impl ToString) -> Self {
        Self {
            path: path.to_string(),
            expected: expected.to_string(),
            found: found.to_string(),
        }
    }

    fn prefix_path(self, field: &str, index: usize) -> Self {
        Self {
            path: format!("{field}[{index}].{}", self.path),
            ..self
        }
    }
}

impl<'de> Deserialize<'de> for Clock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let clock = UnvalidatedClock::deserialize(deserializer)?;
        validate_clock(&clock).map_err(D::Error::custom)?;
        Ok(Self::new(clock.format_version, clock.period, clock.tissues))
    }
}

fn read_format_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ 1..=FORMAT_VERSION => Ok(version),
        version => Err(D::Error::custom(format!(
            "expected format_version 1 to {FORMAT_VERSION}, found format_version {version}; a newer release may read this clock"
        ))),
    }
}

fn validate_clock(clock: &UnvalidatedClock) -> Result<(), InvalidValue> {
    if Period::new(clock.period).is_err() {
        let found = format_number(clock.period);
        return Err(InvalidValue::new("period", "a positive number", found));
    }
    if clock.tissues.is_empty() {
        return Err(InvalidValue::new("tissues", "at least one tissue", "none"));
    }
    for (index, tissue) in clock.tissues.iter().enumerate() {
        validate_tissue(tissue).map_err(|error| error.prefix_path("tissues", index))?;
    }
    Ok(())
}

fn validate_tissue(tissue: &TissueClock) -> Result<(), InvalidValue> {
    if !(0.0..=MAX_DEVIATION_SD).contains(&tissue.deviation_sd) {
        return Err(InvalidValue::new(
            "deviation",
            format!("a value in [0, {MAX_DEVIATION_SD}]"),
            format_number(tissue.deviation_sd),
        ));
    }
    if let Some(transform) = tissue.transform
        && !(transform.offset > 0.0 && transform.offset < MAX_STANDARD_DEVIATION)
    {
        let found = format_number(transform.offset);
        return Err(InvalidValue::new(
            "transform.offset",
            "a positive number",
            found,
        ));
    }
    for (index, gene) in tissue.genes.iter().enumerate() {
        validate_gene(gene, index).map_err(|error| error.prefix_path("genes", index))?;
    }
    // If a leading submatrix is not positive definite, no larger one is, so bisection finds the
    // first gene at fault.
    let gene_indices = Vec::from_iter(0..tissue.genes.len());
    let is_positive_definite = |last: &usize| {
        tissue
            .compute_cholesky_factor(&gene_indices[..=*last])
            .is_some_and(|factor| {
                factor
                    .diagonal()
                    .iter()
                    .all(|pivot| *pivot > MIN_CHOLESKY_PIVOT)
            })
    };
    if gene_indices.last().is_none_or(is_positive_definite) {
        return Ok(());
    }
    let index = gene_indices.partition_point(is_positive_definite);
    let error = InvalidValue::new(
        "covariances",
        "a row of a positive definite matrix",
        format!("{:?}", tissue.genes[index].covariances),
    );
    Err(error.prefix_path("genes", index))
}

fn validate_gene(gene: &GeneCurve, index: usize) -> Result<(), InvalidValue> {
    if !gene.mean.is_finite() {
        return Err(InvalidValue::new("mean", "a finite number", gene.mean));
    }
    if !(MIN_ABSOLUTE_SD..MAX_STANDARD_DEVIATION).contains(&gene.standard_deviation) {
        return Err(InvalidValue::new(
            "spread",
            format!("a value in [{MIN_ABSOLUTE_SD:e}, {MAX_STANDARD_DEVIATION:e})"),
            format_number(gene.standard_deviation),
        ));
    }
    if gene.covariances.len() != index + 1 {
        let expected = format!("{} value(s)", index + 1);
        return Err(InvalidValue::new(
            "covariances",
            expected,
            gene.covariances.len(),
        ));
    }
    validate_coefficient(format_args!("level"), gene.intercept)?;
    for (field, values) in [
        ("harmonics", &gene.harmonics[..]),
        ("covariances", &gene.covariances),
    ] {
        for (index, &value) in values.iter().enumerate() {
            validate_coefficient(format_args!("{field}[{index}]"), value)?;
        }
    }
    Ok(())
}

fn validate_coefficient(path: std::fmt::Arguments<'_>, value: f64) -> Result<(), InvalidValue> {
    (value.abs() < MAX_COEFFICIENT).ok_or_else(|| {
        let expected = format!("a magnitude below {MAX_COEFFICIENT}");
        InvalidValue::new(path, expected, format_number(value))
    })
}

/// Uses an exponent for extreme magnitudes, which `Display` would print in full.
fn format_number(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}
