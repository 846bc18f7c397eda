//! The hyperparameters that all genes share, their priors and their unconstrained coordinates.
//!
//! The coordinates are the logarithms of τ₀², τ₁², δ₀² and δ₁², the log odds of p_I and p_L,
//! and then the log odds for the genes on each non-empty list of known genes.

use circ_dist::log_space::log_add_exp;
use circ_dist::vector::logistic;
use circ_mcmc::{Parameter, gibbs::Gamma};
use nalgebra::DVector;

use super::group_fits::GroupFit;
use crate::pairs::{ByEffect, Effect, GroupPair};

/// The hyperparameters in unconstrained coordinates.
pub(super) type Point = DVector<f64>;

/// As in the paper, the priors of the spike and slab variances come from one gene in this
/// many: those with the smallest and the largest differences.
pub(super) const TAIL_FRACTION_INVERSE: usize = 20;
/// Log odds are clamped to this magnitude, so that no probability rounds to 1.
const MAX_LN_ODDS: f64 = 30.0;
/// The prior is truncated at this magnitude of a log variance, so that products of three
/// variances stay finite.
const MAX_LN_VARIANCE: f64 = 150.0;
/// The lower limit of a variance prior's rate. Identical groups would make the prior improper.
const MIN_RATE: f64 = 1e-30;

/// A component of a spike-and-slab prior.
#[derive(Clone, Copy, Debug)]
pub(super) enum Component {
    /// The narrow component, which means no change.
    Spike,
    /// The wide component, which means a change.
    Slab,
}

/// The prior of one effect's difference between the groups.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpikeSlab {
    pub spike_variance: f64,
    pub slab_variance: f64,
    /// The probability of the slab for a gene that is not on the effect's list of known genes.
    pub unlisted_probability: f64,
    /// The same for a listed gene. It is 0 if the list is empty.
    pub listed_probability: f64,
}

pub(super) type Hyperparameters = ByEffect<SpikeSlab>;

/// The meaning and the prior of one coordinate of a [`Point`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Coordinate {
    /// The logarithm of a variance whose reciprocal has a gamma prior.
    LnVariance {
        effect: Effect,
        component: Component,
        prior: Gamma,
    },
    /// The log odds of a slab probability that has a beta prior.
    LnOdds {
        effect: Effect,
        is_listed: bool,
        prior: [f64; 2],
    },
}

impl Coordinate {
    pub(super) fn effect(&self) -> Effect {
        match *self {
            Self::LnVariance { effect, .. } | Self::LnOdds { effect, .. } => effect,
        }
    }

    /// The name of its column in the draws.
    pub(super) fn name(&self) -> &'static str {
        let names = match self {
            Self::LnVariance {
                component: Component::Spike,
                ..
            } => ByEffect {
                shape: "shape_spike_variance",
                mesor: "mesor_spike_variance",
            },
            Self::LnVariance {
                component: Component::Slab,
                ..
            } => ByEffect {
                shape: "shape_slab_variance",
                mesor: "mesor_slab_variance",
            },
            Self::LnOdds {
                is_listed: false, ..
            } => ByEffect {
                shape: "shape_share",
                mesor: "mesor_share",
            },
            Self::LnOdds {
                is_listed: true, ..
            } => ByEffect {
                shape: "known_shape_share",
                mesor: "known_mesor_share",
            },
        };
        names[self.effect()]
    }

    /// The unnormalised log prior density, including the Jacobian of the transformation.
    fn ln_pdf(&self, value: f64) -> f64 {
        match *self {
            Self::LnVariance { prior, .. } if value.abs() < MAX_LN_VARIANCE => {
                -prior.shape * value - prior.rate * (-value).exp()
            }
            Self::LnVariance { .. } => f64::NEG_INFINITY,
            Self::LnOdds { prior: [a, b], .. } => a * value - (a + b) * log_add_exp(0.0, value),
        }
    }
}

/// Each gene's squared difference between the groups, in ascending order.
pub(super) fn sort_squared_differences<'a>(
    genes: impl Iterator<Item = &'a GroupPair<GroupFit>> + Clone,
) -> ByEffect<Vec<f64>> {
    ByEffect::from_fn(|effect| {
        let mut squares: Vec<f64> = genes
            .clone()
            .map(|fits| fits.group.coefficients - fits.reference.coefficients)
            .map(|difference| match effect {
                Effect::Shape => difference.xy().norm_squared(),
                Effect::Mesor => difference.z * difference.z,
            })
            .collect();
        squares.sort_by(f64::total_cmp);
        squares
    })
}

/// The independent priors of the hyperparameters.
#[derive(Clone, Debug)]
pub(super) struct Hyperpriors {
    pub coordinates: Vec<Coordinate>,
}

impl Hyperpriors {
    /// The paper's data-dependent priors, from the [sorted](sort_squared_differences)
    /// `squared_differences` and the number of genes on each list.
    pub(super) fn new(
        squared_differences: &ByEffect<Vec<f64>>,
        listed_counts: ByEffect<usize>,
        fdr: f64,
    ) -> Self {
        let mut coordinates = Vec::new();
        for effect in Effect::ALL {
            let squares = &squared_differences[effect];
            let tail_count = squares.len() / TAIL_FRACTION_INVERSE;
            for (component, tail) in [
                (Component::Spike, &squares[..tail_count]),
                (Component::Slab, &squares[squares.len() - tail_count..]),
            ] {
                let prior = Gamma {
                    shape: 0.5 * (tail_count * effect.dimension()) as f64,
                    rate: (0.5 * tail.iter().sum::<f64>()).max(MIN_RATE),
                };
                coordinates.push(Coordinate::LnVariance {
                    effect,
                    component,
                    prior,
                });
            }
        }
        coordinates.extend(Effect::ALL.map(|effect| Coordinate::LnOdds {
            effect,
            is_listed: false,
            prior: [1.0; 2],
        }));
        for effect in Effect::ALL
            .into_iter()
            .filter(|&effect| listed_counts[effect] > 0)
        {
            let prior =
                [1.0 - fdr, fdr].map(|proportion| proportion * listed_counts[effect] as f64);
            coordinates.push(Coordinate::LnOdds {
                effect,
                is_listed: true,
                prior,
            });
        }
        Self { coordinates }
    }

    /// The unnormalised log prior density of `point`.
    pub(super) fn ln_pdf(&self, point: &Point) -> f64 {
        self.coordinates
            .iter()
            .zip(point)
            .map(|(coordinate, &value)| coordinate.ln_pdf(value))
            .sum()
    }

    pub(super) fn to_hyperparameters(&self, point: &Point) -> Hyperparameters {
        let mut hyperparameters = Hyperparameters::default();
        for (coordinate, value) in self.coordinates.iter().zip(point) {
            let mixture = &mut hyperparameters[coordinate.effect()];
            match coordinate {
                Coordinate::LnVariance { component, .. } => {
                    let variance = value.clamp(-MAX_LN_VARIANCE, MAX_LN_VARIANCE).exp();
                    match component {
                        Component::Spike => mixture.spike_variance = variance,
                        Component::Slab => mixture.slab_variance = variance,
                    }
                }
                Coordinate::LnOdds { is_listed, .. } => {
                    let probability = logistic(value.clamp(-MAX_LN_ODDS, MAX_LN_ODDS));
                    if *is_listed {
                        mixture.listed_probability = probability;
                    } else {
                        mixture.unlisted_probability = probability;
                    }
                }
            }
        }
        hyperparameters
    }

    /// The columns of the draws.
    pub(super) fn list_parameters(&self) -> Vec<Parameter> {
        self.coordinates
            .iter()
            .map(|coordinate| Parameter::real(coordinate.name()))
            .collect()
    }

    /// The values of those columns at `point`: variances and probabilities.
    pub(super) fn to_natural_scale(&self, point: &Point) -> impl Iterator<Item = f64> {
        self.coordinates
            .iter()
            .zip(point)
            .map(|(coordinate, &value)| match coordinate {
                Coordinate::LnVariance { .. } => value.exp(),
                Coordinate::LnOdds { .. } => logistic(value),
            })
    }
}
