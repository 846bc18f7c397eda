//! A multi-start search for the posterior modes of the hyperparameters.
//!
//! A narrow spike with many changed genes and a wide spike with few can both be modes, and
//! local steps do not move between them. The modes found here define the sampler's proposals.

use circ_mcmc::optimise::{NewtonSettings, maximise_newton};
use circ_mcmc::parallel;
use nalgebra::DVector;

use super::gene_block::GeneBlock;
use super::hyperparameters::{Coordinate, Hyperpriors, Point};
use super::mode_proposal::ModeProposal;
use crate::pairs::ByEffect;

/// Each start's log odds are those of the prior mean minus this value (empirical).
const LN_ODDS_OFFSET: f64 = 0.5;
/// The same for the unlisted genes in the start with a wide spike, where few genes change.
const WIDE_SPIKE_LN_ODDS_OFFSET: f64 = 2.5;
/// A point within this squared Mahalanobis distance, two standard deviations, of a mode belongs
/// to that mode.
const MIN_SQUARED_SEPARATION: f64 = 4.0;
/// A mode whose log mass is this far below the largest is discarded. The margin is wide because
/// the masses are approximate.
const MODE_PRUNING_LN_RATIO: f64 = 20.0;
/// The number of importance samples of each gene's variances in the estimate of a mode's mass.
const VARIANCE_DRAW_COUNT: usize = 32;

pub(super) struct ModeSearch {
    /// The distinct modes with non-negligible mass, in descending order of mass. Never empty.
    pub modes: Vec<ModeProposal>,
    /// Whether the optimisation converged from every start.
    pub is_converged: bool,
}

/// The result of the optimisation from one start.
struct LocalMaximum {
    mode: ModeProposal,
    is_converged: bool,
}

/// The two configurations that the search starts from.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    NarrowSpike,
    WideSpike,
}

/// `squared_differences` must be sorted.
pub(super) fn find_modes(
    blocks: &[GeneBlock],
    hyperpriors: &Hyperpriors,
    squared_differences: &ByEffect<Vec<f64>>,
    settings: NewtonSettings,
) -> ModeSearch {
    let optimise_from = |start: Point| {
        let mut blocks = blocks.to_vec();
        let maximum = maximise_newton(start, settings, |point| {
            let hyperparameters = hyperpriors.to_hyperparameters(point);
            let ln_likelihood: f64 = blocks
                .iter_mut()
                .map(|block| block.evaluate_proposal(&hyperparameters))
                .sum();
            hyperpriors.ln_pdf(point) + ln_likelihood
        });
        LocalMaximum {
            mode: ModeProposal::new(maximum.point, maximum.covariance),
            is_converged: maximum.termination.is_converged(),
        }
    };
    let optimise_start =
        |start| optimise_from(build_start(start, hyperpriors, squared_differences));
    let (narrow, wide) = parallel::join(
        || optimise_start(Start::NarrowSpike),
        || optimise_start(Start::WideSpike),
    );

    // The modes of the shape and of the MESOR are nearly independent, so also try their
    // other two combinations.
    let combine_centres = |shape: &ModeProposal, mesor: &ModeProposal| {
        let centres = ByEffect {
            shape: &shape.centre,
            mesor: &mesor.centre,
        };
        DVector::from_fn(shape.centre.len(), |index, _| {
            centres[hyperpriors.coordinates[index].effect()][index]
        })
    };
    let combinations = [
        combine_centres(&narrow.mode, &wide.mode),
        combine_centres(&wide.mode, &narrow.mode),
    ];
    let new_starts = combinations
        .into_iter()
        .filter(|point| is_separate(point, [&narrow.mode, &wide.mode]));
    let combined_maxima = parallel::map(new_starts, optimise_from);

    let (mut modes, mut is_converged) = (Vec::new(), true);
    for maximum in [narrow, wide].into_iter().chain(combined_maxima) {
        is_converged &= maximum.is_converged;
        if is_separate(&maximum.mode.centre, &modes) {
            modes.push(maximum.mode);
        }
    }
    ModeSearch {
        modes: rank_and_prune(modes, blocks, hyperpriors),
        is_converged,
    }
}

fn build_start(
    start: Start,
    hyperpriors: &Hyperpriors,
    squared_differences: &ByEffect<Vec<f64>>,
) -> Point {
    let is_wide = start == Start::WideSpike;
    let values = hyperpriors
        .coordinates
        .iter()
        .map(|coordinate| match *coordinate {
            Coordinate::LnVariance { effect, prior, .. } => {
                let squares = &squared_differences[effect];
                let min_variance = if is_wide {
                    squares[squares.len() / 2]
                } else {
                    0.0
                };
                (prior.rate / prior.shape).max(min_variance).ln()
            }
            Coordinate::LnOdds {
                is_listed,
                prior: [a, b],
                ..
            } => {
                let offset = if is_wide && !is_listed {
                    WIDE_SPIKE_LN_ODDS_OFFSET
                } else {
                    LN_ODDS_OFFSET
                };
                a.ln() - b.ln() - offset
            }
        });
    DVector::from_iterator(hyperpriors.coordinates.len(), values)
}

fn is_separate<'a>(point: &Point, modes: impl IntoIterator<Item = &'a ModeProposal>) -> bool {
    modes
        .into_iter()
        .all(|mode| mode.mahalanobis_squared(point) > MIN_SQUARED_SEPARATION)
}

/// Sorts `modes` by the Laplace approximation of their mass, and discards negligible ones.
///
/// The optimisation held the genes' variances fixed, which can bias the log densities by many
/// units, so the variances are integrated out here.
fn rank_and_prune(
    modes: Vec<ModeProposal>,
    blocks: &[GeneBlock],
    hyperpriors: &Hyperpriors,
) -> Vec<ModeProposal> {
    if modes.len() == 1 {
        return modes;
    }
    let candidates: Vec<_> = modes
        .iter()
        .map(|mode| hyperpriors.to_hyperparameters(&mode.centre))
        .collect();
    let ln_marginals = parallel::map(blocks, |block| {
        block
            .clone()
            .estimate_ln_marginals(&candidates, VARIANCE_DRAW_COUNT)
    });
    let mut ranked: Vec<(f64, ModeProposal)> = modes
        .into_iter()
        .enumerate()
        .map(|(index, mode)| {
            let ln_likelihood: f64 = ln_marginals.iter().map(|block| block[index]).sum();
            (
                ln_likelihood + hyperpriors.ln_pdf(&mode.centre) + mode.ln_sqrt_determinant(),
                mode,
            )
        })
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let min_ln_mass = ranked[0].0 - MODE_PRUNING_LN_RATIO;
    let retained_count = ranked
        .iter()
        .filter(|(ln_mass, _)| *ln_mass > min_ln_mass)
        .count();
    ranked
        .into_iter()
        .take(retained_count.max(1))
        .map(|(_, mode)| mode)
        .collect()
}

#[cfg(test)]
mod tests {
    use circ_mcmc::stream;
    use nalgebra::{Matrix3, Vector3};

    use super::*;
    use crate::pairs::GroupPair;
    use crate::published::gene_block::{GeneData, GenePriors};
    use crate::published::group_fits::GroupFit;
    use crate::published::hyperparameters::sort_squared_differences;

    #[test]
    fn iteration_cap_is_reported() {
        let build_fit = |value: f64| GroupFit {
            coefficients: Vector3::repeat(value),
            covariance: Matrix3::identity(),
            rss: 0.1,
            df: 10.0,
        };
        let genes: Vec<GeneData> = (1..=40)
            .map(|gene| GeneData {
                fits: GroupPair {
                    reference: 0.0,
                    group: 0.05 * f64::from(gene),
                }
                .map(build_fit),
                is_listed: ByEffect::default(),
            })
            .collect();
        let squares = sort_squared_differences(genes.iter().map(|gene| &gene.fits));
        let hyperpriors = Hyperpriors::new(&squares, ByEffect::default(), 0.05);
        let priors = GenePriors {
            coefficient_variance: 100.0,
            variance_shape_and_scale: 0.001,
        };
        let blocks = [GeneBlock::new(&genes, priors, &mut stream(1, 0))];

        let settings = NewtonSettings::default();
        assert!(find_modes(&blocks, &hyperpriors, &squares, settings).is_converged);
        let settings = NewtonSettings {
            max_iterations: 1,
            ..settings
        };
        assert!(!find_modes(&blocks, &hyperpriors, &squares, settings).is_converged);
    }
}
