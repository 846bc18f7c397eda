//! Rank-normalised convergence diagnostics of one parameter (Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner 2021).

use std::f64::consts::PI;

use circ_dist::vector;

use super::autocorrelation::SplitChains;
use super::ranks::RankNormaliser;
use crate::sample_statistics::centre_angles;

/// The shortest chain whose halves are long enough (6 draws) for one pair of autocorrelations.
const MIN_DRAWS_PER_CHAIN: usize = 12;

/// The probabilities of the lower tail quantile, the median and the upper tail quantile.
const QUANTILE_PROBABILITIES: [f64; 3] = [0.05, 0.5, 0.95];

/// The convergence diagnostics of one parameter.
///
/// The definitions are those of Stan and R's `posterior`. A diagnostic is `None` where it is
/// undefined: the chains have fewer than 12 draws, all draws are equal, or a draw is not finite.
///
/// ```
/// use circ_mcmc::{Diagnostics, stream};
/// use rand::RngExt;
///
/// let chain = |index| stream(1, index).random_iter().take(2_000).collect::<Vec<f64>>();
/// let diagnostics = Diagnostics::of(&[chain(0), chain(1)]);
/// assert!(diagnostics.r_hat.unwrap() < 1.01 && diagnostics.ess_bulk.unwrap() > 3_200.0);
/// assert_eq!(Diagnostics::of(&[[1.0; 500]]).r_hat, None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Diagnostics {
    /// The larger of the rank-normalised split R-hat (location) and its folded version (scale).
    /// It should be below 1.01, and is very large if the chains are constant at different values.
    pub r_hat: Option<f64>,
    /// The bulk effective sample size, computed from the rank-normalised draws.
    pub ess_bulk: Option<f64>,
    /// The smaller of the effective sample sizes for the 5% and 95% quantiles.
    pub ess_tail: Option<f64>,
    /// The Monte Carlo standard error of the mean, or of the circular mean.
    pub mcse_mean: Option<f64>,
}

impl Diagnostics {
    /// Computes the diagnostics of a real parameter. All chains are truncated to the length of
    /// the shortest.
    pub fn of(chains: &[impl AsRef<[f64]>]) -> Self {
        Workspace::default().diagnose_real(&concatenate_chains(chains), chains.len())
    }

    /// Computes the diagnostics of an angle in radians. The draws are unwrapped around their
    /// circular mean, so the result is invariant to rotation.
    pub fn of_angles(chains: &[impl AsRef<[f64]>]) -> Self {
        Workspace::default().diagnose_angle(&concatenate_chains(chains), chains.len())
    }
}

fn concatenate_chains(chains: &[impl AsRef<[f64]>]) -> Vec<f64> {
    let lengths = chains.iter().map(|chain| chain.as_ref().len());
    let min_length = lengths.min().unwrap_or(0);
    chains
        .iter()
        .flat_map(|chain| &chain.as_ref()[..min_length])
        .copied()
        .collect()
}

/// Returns the length of each chain, or `None` if the chains are too short or not finite.
fn get_usable_chain_length(draws: &[f64], chain_count: usize) -> Option<usize> {
    let chain_length = draws.len() / chain_count.max(1);
    (chain_length >= MIN_DRAWS_PER_CHAIN && draws.iter().all(|draw| draw.is_finite()))
        .then_some(chain_length)
}

/// Buffers and lookup tables that are reused between parameters with the same number of draws.
///
/// In every method, `draws` is the concatenation of chains of equal length.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    ranks: RankNormaliser,
    split_chains: SplitChains,
    /// The draws without the middle draw of each odd-length chain.
    split_draws: Vec<f64>,
}

impl Workspace {
    pub(crate) fn diagnose_real(&mut self, draws: &[f64], chain_count: usize) -> Diagnostics {
        get_usable_chain_length(draws, chain_count).map_or_default(|chain_length| Diagnostics {
            mcse_mean: self.compute_mcse(draws, chain_length),
            ..self.compute_rank_diagnostics(draws, chain_length)
        })
    }

    pub(crate) fn diagnose_angle(&mut self, draws: &[f64], chain_count: usize) -> Diagnostics {
        let Some(chain_length) = get_usable_chain_length(draws, chain_count) else {
            return Diagnostics::default();
        };
        // Delta method: the standard error of the circular mean is that of the mean sine of the
        // deviations, divided by the mean resultant length.
        let (_, deviations) = centre_angles(draws);
        let (sines, cosines): (Vec<f64>, Vec<f64>) = deviations
            .iter()
            .map(|&deviation| vector::sin_cos(deviation))
            .unzip();
        let mean_resultant_length = (vector::sum(&cosines) / draws.len() as f64).max(0.0);
        let mcse_mean = self
            .compute_mcse(&sines, chain_length)
            .map(|standard_error| (standard_error / mean_resultant_length).min(PI));
        Diagnostics {
            mcse_mean,
            ..self.compute_rank_diagnostics(&deviations, chain_length)
        }
    }

    fn load_split_draws(&mut self, draws: &[f64], chain_length: usize) {
        self.split_draws.clear();
        for chain in draws.chunks_exact(chain_length) {
            self.split_draws
                .extend_from_slice(&chain[..chain_length / 2]);
            self.split_draws
                .extend_from_slice(&chain[chain_length.div_ceil(2)..]);
        }
    }

    /// Computes the Monte Carlo standard error of the mean.
    fn compute_mcse(&mut self, draws: &[f64], chain_length: usize) -> Option<f64> {
        // Halving, shifting and scaling to [−1, 1] keep differences and squares from overflowing.
        let origin = draws[0];
        let mut scaled: Vec<f64> = draws
            .iter()
            .map(|draw| (0.5 * draw - 0.5 * origin).abs())
            .collect();
        let scale = vector::max(&scaled);
        if scale == 0.0 {
            return None;
        }
        for (value, draw) in scaled.iter_mut().zip(draws) {
            *value = (0.5 * draw - 0.5 * origin) / scale;
        }
        let draw_count = draws.len() as f64;
        let mean = vector::sum(&scaled) / draw_count;
        let variance =
            vector::sum_by(&scaled, |value| (value - mean) * (value - mean)) / (draw_count - 1.0);
        self.load_split_draws(&scaled, chain_length);
        let ess = self
            .split_chains
            .load_values(chain_length / 2, self.split_draws.iter().copied())?
            .compute_ess();
        Some(2.0 * (variance / ess).sqrt() * scale)
    }

    /// Computes R-hat and the bulk and tail effective sample sizes.
    fn compute_rank_diagnostics(&mut self, draws: &[f64], chain_length: usize) -> Diagnostics {
        self.load_split_draws(draws, chain_length);
        let Self {
            ranks,
            split_chains,
            split_draws,
        } = self;
        let split_length = chain_length / 2;
        ranks.sort_values(split_draws);
        let middle_draws = draws
            .chunks_exact(chain_length)
            .filter(|_| chain_length % 2 == 1)
            .map(|chain| chain[split_length]);
        let [lower_quantile, median, upper_quantile] =
            ranks.compute_quantiles(middle_draws, QUANTILE_PROBABILITIES);

        let scores = ranks.compute_normal_scores().iter().copied();
        let Some(bulk) = split_chains.load_values(split_length, scores) else {
            return Diagnostics::default();
        };
        let (bulk_r_hat, ess_bulk) = (bulk.compute_r_hat(), bulk.compute_ess());
        let folded_scores = ranks.compute_folded_scores(median).iter().copied();
        let folded_r_hat = split_chains
            .load_values(split_length, folded_scores)
            .map(|folded| folded.compute_r_hat());
        let [lower_ess, upper_ess] = [lower_quantile, upper_quantile].map(|quantile| {
            let indicators = split_draws.iter().map(|&draw| f64::from(draw <= quantile));
            split_chains
                .load_values(split_length, indicators)
                .map(SplitChains::compute_ess)
        });
        Diagnostics {
            r_hat: Some(bulk_r_hat.max(folded_r_hat.unwrap_or(bulk_r_hat))),
            ess_bulk: Some(ess_bulk),
            ess_tail: lower_ess
                .zip(upper_ess)
                .map(|(lower, upper)| lower.min(upper)),
            mcse_mean: None,
        }
    }
}
