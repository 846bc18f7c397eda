//! Geweke's (2004) joint distribution test, on rank-transformed statistics.

use circ_dist::check_parameter;
use special::Beta;

use super::model::{Model, evaluate_statistics, get_statistic_names, sample_joint};
use super::report::Report;
use crate::error::Error;
use crate::rng::{DEFAULT_SEED, Stream, stream};
use crate::summary::online::Running;

/// The size of the sample that defines the rank transform. Both simulators use the same transform,
/// so this affects only the power of the test, not its validity.
const REFERENCE_DRAW_COUNT: usize = 500;
/// The t-test relies on the mean over chains being approximately normal.
const MIN_CHAINS: usize = 50;

/// Geweke's (2004) test that a step leaves the posterior invariant.
///
/// A chain that alternates the step with resampling the data (the successive-conditional
/// simulator) must have the same distribution as independent draws from the prior and the
/// likelihood (the marginal-conditional simulator). The test compares the first two moments of
/// each statistic's ranks. It runs many short chains, each from an exact prior draw, so its
/// standard errors are valid however slowly the chains mix. A step that never changes any
/// statistic also fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geweke {
    /// The number of independent chains: at least 50, and 200 by default.
    pub chains: usize,
    /// The number of steps in each chain: 100 by default. More steps let a small bias accumulate.
    pub steps: usize,
    /// The seed of the random number stream.
    pub seed: u64,
}

impl Default for Geweke {
    fn default() -> Self {
        Self {
            chains: 200,
            steps: 100,
            seed: DEFAULT_SEED,
        }
    }
}

/// Sums of a statistic's centred ranks and of their squares.
#[derive(Clone, Copy, Default)]
struct RankSums {
    location: f64,
    scale: f64,
}

impl Geweke {
    /// Runs a t-test of the location and another of the scale of each statistic.
    ///
    /// # Errors
    ///
    /// Returns an error if `chains` is below 50, `steps` is 0, the model's step fails, or a
    /// statistic is NaN.
    pub fn run<M: Model>(&self, model: &mut M) -> Result<Report, Error> {
        check_parameter(
            self.chains >= MIN_CHAINS,
            "chains",
            "at least 50",
            self.chains as f64,
        )?;
        check_parameter(self.steps >= 1, "steps", "at least 1", self.steps as f64)?;
        let rng = &mut stream(self.seed, 0);
        let names = get_statistic_names(model, rng);
        let statistic_count = names.len();
        let reference = sample_reference(model, statistic_count, rng)?;

        let mut location_differences = vec![Running::new(); statistic_count];
        let mut scale_differences = location_differences.clone();
        let mut has_moved = false;
        for _ in 0..self.chains {
            // The sums of the successive-conditional draws minus those of the independent draws.
            let mut differences = vec![RankSums::default(); statistic_count];
            let mut state = model.prior(rng);
            for _ in 0..self.steps {
                let data = model.simulate(&state, rng);
                let values_before = (!has_moved)
                    .then(|| evaluate_statistics(model, &state, &data, statistic_count))
                    .transpose()?;
                model.step(&mut state, &data, rng)?;
                let chain_values = evaluate_statistics(model, &state, &data, statistic_count)?;
                has_moved |= values_before.is_some_and(|before| before != chain_values);
                accumulate_ranks(&mut differences, &reference, &chain_values, 1.0);
                let independent_values = sample_statistics(model, statistic_count, rng)?;
                accumulate_ranks(&mut differences, &reference, &independent_values, -1.0);
            }
            for (index, difference) in differences.iter().enumerate() {
                location_differences[index].add(difference.location);
                scale_differences[index].add(difference.scale);
            }
        }

        let mut p_values = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let location_p_value = compute_t_test_p_value(&location_differences[index]);
            let scale_p_value = compute_t_test_p_value(&scale_differences[index]);
            p_values.push((format!("{name}: location"), location_p_value));
            p_values.push((format!("{name}: scale"), scale_p_value));
        }
        if !has_moved {
            let message = "expected the step to change at least one statistic";
            p_values.push((message.to_owned(), 0.0));
        }
        Ok(Report::from_p_values(p_values))
    }
}

/// Evaluates the statistics on an independent draw from the joint distribution.
fn sample_statistics<M: Model>(
    model: &M,
    statistic_count: usize,
    rng: &mut Stream,
) -> Result<Vec<f64>, Error> {
    let (state, data) = sample_joint(model, rng);
    evaluate_statistics(model, &state, &data, statistic_count)
}

/// Returns a sorted reference sample of each statistic.
fn sample_reference<M: Model>(
    model: &M,
    statistic_count: usize,
    rng: &mut Stream,
) -> Result<Vec<Vec<f64>>, Error> {
    let mut columns = vec![Vec::new(); statistic_count];
    for _ in 0..REFERENCE_DRAW_COUNT {
        let values = sample_statistics(model, statistic_count, rng)?;
        for (column, value) in columns.iter_mut().zip(values) {
            column.push(value);
        }
    }
    for column in &mut columns {
        column.sort_by(f64::total_cmp);
    }
    Ok(columns)
}

/// Adds `sign` times each value's centred rank in its reference sample, and its square, to `sums`.
fn accumulate_ranks(sums: &mut [RankSums], reference: &[Vec<f64>], values: &[f64], sign: f64) {
    for ((sum, sorted), value) in sums.iter_mut().zip(reference).zip(values) {
        // Twice the mid-rank is an integer, so the sums have no rounding error.
        let doubled_rank = sorted.partition_point(|other| other < value)
            + sorted.partition_point(|other| other <= value);
        let centred_rank = doubled_rank as f64 - REFERENCE_DRAW_COUNT as f64;
        sum.location += sign * centred_rank;
        sum.scale += sign * centred_rank * centred_rank;
    }
}

/// Computes the p-value of a two-sided one-sample t-test that the mean of `values` is zero.
fn compute_t_test_p_value(values: &Running) -> f64 {
    if values.mean() == 0.0 {
        return 1.0;
    }
    let variance = values.standard_deviation().powi(2);
    let half_df = 0.5 * (values.weight() - 1.0);
    // p = I_x(df / 2, 1 / 2), where x = df / (df + t²).
    let x = variance / (variance + values.mean().powi(2));
    x.inc_beta(half_df, 0.5, half_df.ln_beta(0.5))
}
