//! Simulation-based calibration (Talts, Betancourt, Simpson, Vehtari and Gelman 2018).

use circ_dist::check_parameter;
use rand::RngExt;

use super::goodness_of_fit::chi_square;
use super::model::{Model, evaluate_statistics, get_statistic_names, sample_joint};
use super::report::Report;
use crate::error::Error;
use crate::rng::{DEFAULT_SEED, Stream, stream};

/// The number of posterior draws among which the true value is ranked.
const DRAWS_PER_REPLICATE: usize = 9;
const RANK_COUNT: usize = DRAWS_PER_REPLICATE + 1;
/// Gives each rank an expected count of 10, enough for the chi-square approximation.
const MIN_REPLICATES: usize = 100;

/// Simulation-based calibration (Talts, Betancourt, Simpson, Vehtari and Gelman 2018).
///
/// The parameter values that generated a data set must have uniformly distributed ranks among the
/// posterior draws. Each chain starts from an independent prior draw, so this test, unlike
/// [`Geweke`](super::Geweke), also rejects a sampler that has the correct invariant distribution
/// but mixes poorly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calibration {
    /// The number of simulated data sets: at least 100, and 500 by default.
    pub replicates: usize,
    /// The number of discarded initial steps: 100 by default.
    pub warm_up: usize,
    /// The number of steps between the nine posterior draws: 20 by default. It must be large
    /// enough to make the draws nearly independent.
    pub thinning: usize,
    /// The seed of the random number stream.
    pub seed: u64,
}

impl Default for Calibration {
    fn default() -> Self {
        Self {
            replicates: 500,
            warm_up: 100,
            thinning: 20,
            seed: DEFAULT_SEED,
        }
    }
}

impl Calibration {
    /// Runs a chi-square test of the uniformity of each statistic's ranks.
    ///
    /// # Errors
    ///
    /// Returns an error if `replicates` is below 100, `thinning` is 0, the model's step fails, or
    /// a statistic is NaN.
    pub fn run<M: Model>(&self, model: &mut M) -> Result<Report, Error> {
        check_parameter(
            self.replicates >= MIN_REPLICATES,
            "replicates",
            "at least 100",
            self.replicates as f64,
        )?;
        check_parameter(
            self.thinning >= 1,
            "thinning",
            "at least 1",
            self.thinning as f64,
        )?;
        let rng = &mut stream(self.seed, 0);
        let names = get_statistic_names(model, rng);
        let mut histograms = vec![[0; RANK_COUNT]; names.len()];
        for _ in 0..self.replicates {
            let ranks = self.sample_ranks(model, names.len(), rng)?;
            for (histogram, rank) in histograms.iter_mut().zip(ranks) {
                histogram[rank] += 1;
            }
        }
        let p_values = names.iter().zip(&histograms).map(|(name, histogram)| {
            let p_value = chi_square(histogram, &[1.0; RANK_COUNT]).p_value();
            (format!("{name}: ranks {histogram:?}"), p_value)
        });
        Ok(Report::from_p_values(p_values))
    }

    /// Simulates and fits one data set, and returns the rank of each statistic's true value. Ties
    /// are broken at random.
    fn sample_ranks<M: Model>(
        &self,
        model: &mut M,
        statistic_count: usize,
        rng: &mut Stream,
    ) -> Result<Vec<usize>, Error> {
        let (true_state, data) = sample_joint(model, rng);
        let true_values = evaluate_statistics(model, &true_state, &data, statistic_count)?;
        let mut state = model.prior(rng);
        for _ in 0..self.warm_up {
            model.step(&mut state, &data, rng)?;
        }
        let (mut ranks, mut tie_counts) = (vec![0; statistic_count], vec![0; statistic_count]);
        for _ in 0..DRAWS_PER_REPLICATE {
            for _ in 0..self.thinning {
                model.step(&mut state, &data, rng)?;
            }
            let values = evaluate_statistics(model, &state, &data, statistic_count)?;
            for (index, (value, true_value)) in values.iter().zip(&true_values).enumerate() {
                ranks[index] += usize::from(value < true_value);
                tie_counts[index] += usize::from(value == true_value);
            }
        }
        for (rank, tie_count) in ranks.iter_mut().zip(tie_counts) {
            *rank += rng.random_range(0..=tie_count);
        }
        Ok(ranks)
    }
}
