//! The parameters of a block's genes in one tissue, and their update: Carlin and Chib's (1995)
//! pseudo-prior method for the indicator ρ and the coefficients β, then Gibbs draws of the noise
//! variance and the MESOR.

use circ_dist::vector::{self, Generator, exp, ln, ln_i0};

use super::likelihood::MarginalLikelihood;
use super::phase_prior::PhasePrior;
use super::proposal::{Proposal, Rhythms};
use crate::published::constants::MIN_LN_ODDS;
use crate::published::data::{CosinorStatistics, PhaseCoefficients, QuantisedMatrix};
use crate::published::lanes::{LANE_COUNT, Lanes, Phasors, clamp_min, lanes};
use crate::published::priors::ValidatedPriors;

/// Represents ln 0. It is finite, so that a difference of two is never NaN.
const LN_ZERO: f64 = -1e300;

/// The observations and parameters of a block's genes in one tissue.
#[derive(Clone, Debug)]
pub(crate) struct TissueState {
    /// The study's index of the tissue.
    pub tissue: usize,
    pub matrix: QuantisedMatrix,
    /// Added to the log odds of a rhythm: `LN_ZERO` in an unused lane, and otherwise 0 unless
    /// the odds would underflow.
    pub ln_odds_offset: Lanes,
    pub proposal: Proposal,
    /// ρ: 1 if the gene is rhythmic, and 0 otherwise.
    pub indicator: Lanes,
    /// β if ρ = 1, and otherwise a draw from the pseudo-prior, which is the proposal.
    pub rhythms: Rhythms,
    /// ln I₀(κ A), the log normalising constant of the phase prior at `rhythms`.
    pub(super) ln_normaliser: Lanes,
    /// Workspace for `ln_normaliser` at a proposed κ.
    pub(super) proposed_ln_normaliser: Lanes,
    /// The conditional probability of ρ = 1 from which `indicator` was last drawn.
    pub probability: Lanes,
    pub mesor: Lanes,
    /// 1 / σ².
    pub precision: Lanes,
    /// The MESOR that corresponds to `rhythms` with ρ = 1.
    pub mesor_given_rhythm: Lanes,
    /// The rate over the shape of σ²'s conditional at `rhythms` with ρ = 1.
    pub variance_given_rhythm: Lanes,
}

/// The importance weight of a rhythm is exp(`ln_target`) / `proposal_density`, up to a factor
/// that is constant for the gene.
struct ImportanceWeight {
    ln_target: Lanes,
    proposal_density: Lanes,
}

impl TissueState {
    /// Every gene starts arrhythmic. `is_present` says which lanes hold a gene.
    pub(super) fn new(
        tissue: usize,
        matrix: QuantisedMatrix,
        is_present: &[bool],
        statistics: &CosinorStatistics,
        priors: &ValidatedPriors,
    ) -> Self {
        let likelihood = MarginalLikelihood::new(&matrix, statistics, &matrix.mean, priors);
        Self {
            tissue,
            ln_odds_offset: lanes!(|lane| match is_present.get(lane) {
                Some(true) => 0.0,
                _ => LN_ZERO,
            }),
            proposal: Proposal::new(&likelihood, priors),
            indicator: Lanes::ZERO,
            rhythms: Rhythms {
                coefficients: Phasors::ZERO,
                amplitude: Lanes::splat(1.0),
            },
            ln_normaliser: Lanes::ZERO,
            proposed_ln_normaliser: Lanes::ZERO,
            probability: Lanes::ZERO,
            mesor: matrix.mean,
            precision: Lanes::ZERO,
            mesor_given_rhythm: Lanes::ZERO,
            variance_given_rhythm: Lanes::ZERO,
            matrix,
        }
    }

    pub(super) fn reset_state(&mut self) {
        (self.indicator, self.mesor) = (Lanes::ZERO, self.matrix.mean);
    }

    /// The mean of the curve over the gene's observations. The update of β holds this fixed
    /// instead of the MESOR, because it is orthogonal to β in the likelihood.
    #[inline(always)]
    fn compute_curve_mean(&self, statistics: &CosinorStatistics) -> Lanes {
        lanes!(|lane| {
            let rhythm_mean = statistics.design_mean.dot(&self.rhythms.coefficients, lane);
            self.mesor[lane] + self.indicator[lane] * rhythm_mean
        })
    }

    /// Fits the proposal to `statistics`.
    pub(super) fn adapt_proposal(
        &mut self,
        statistics: &CosinorStatistics,
        priors: &ValidatedPriors,
    ) {
        let curve_mean = self.compute_curve_mean(statistics);
        let likelihood = MarginalLikelihood::new(&self.matrix, statistics, &curve_mean, priors);
        self.proposal = Proposal::new(&likelihood, priors);
    }

    /// Raises `ln_odds_offset` until each gene's largest log odds are about `MIN_LN_ODDS` or
    /// more. Probabilities from before and after the call cannot be averaged together.
    pub(super) fn offset_underflowing_log_odds(
        &mut self,
        statistics: &CosinorStatistics,
        priors: &ValidatedPriors,
    ) {
        let curve_mean = self.compute_curve_mean(statistics);
        let likelihood = MarginalLikelihood::new(&self.matrix, statistics, &curve_mean, priors);
        let direction = &self.proposal.direction;
        for lane in 0..LANE_COUNT {
            let min_squares = likelihood.min_squares[lane];
            let null_squares = min_squares + statistics.explained_squares[lane];
            let radial_curvature =
                statistics.compute_quadratic_form(lane, direction.cos[lane], direction.sin[lane]);
            let fitted_amplitude = statistics.estimate.dot(direction, lane);
            let compute_ln_odds = |amplitude: f64| {
                let squares =
                    min_squares + radial_curvature * (amplitude - fitted_amplitude).powi(2);
                likelihood.shape[lane] * ln(null_squares / squares)
                    + priors.ln_amplitude_density_ratio(amplitude)
            };
            let max_ln_odds = compute_ln_odds(self.proposal.amplitude_location[lane]).max(
                compute_ln_odds(fitted_amplitude.max(priors.parameters.min_amplitude)),
            );
            self.ln_odds_offset[lane] += (MIN_LN_ODDS - max_ln_odds).max(0.0);
        }
    }

    /// Updates β and ρ with the noise variance integrated out, then the variance, then the MESOR.
    pub(super) fn update_parameters(
        &mut self,
        statistics: &CosinorStatistics,
        phase_prior: &PhasePrior,
        priors: &ValidatedPriors,
        generator: &mut Generator,
    ) {
        vector::dispatch(
            #[inline(always)]
            || {
                let curve_mean = self.compute_curve_mean(statistics);
                let likelihood =
                    MarginalLikelihood::new(&self.matrix, statistics, &curve_mean, priors);
                self.update_rhythm_and_indicator(
                    &likelihood,
                    &curve_mean,
                    phase_prior,
                    priors,
                    generator,
                );
                self.update_variance_and_mesor(&likelihood, &curve_mean, priors, generator);
            },
        );
    }

    /// An arrhythmic gene draws β from the pseudo-prior, and a rhythmic one takes an
    /// independence Metropolis-Hastings step. Then ρ is drawn from its conditional given β.
    #[inline(always)]
    fn update_rhythm_and_indicator(
        &mut self,
        likelihood: &MarginalLikelihood<'_>,
        curve_mean: &Lanes,
        phase_prior: &PhasePrior,
        priors: &ValidatedPriors,
        generator: &mut Generator,
    ) {
        let proposed = self.proposal.sample_rhythms(likelihood, generator);
        let acceptance_uniform = Lanes::sample_uniform(generator);
        let indicator_uniform = Lanes::sample_uniform(generator);
        let mut proposed_ln_normaliser = Lanes::ZERO;
        if !phase_prior.is_uniform() {
            proposed_ln_normaliser =
                lanes!(|lane| ln_i0(phase_prior.concentration[lane] * proposed.amplitude[lane]));
        }
        let compute_weight = |rhythms, ln_normaliser| {
            self.compute_importance_weight(
                rhythms,
                ln_normaliser,
                likelihood,
                curve_mean,
                phase_prior,
                priors,
            )
        };
        let mut weight = compute_weight(&self.rhythms, &self.ln_normaliser);
        let proposed_weight = compute_weight(&proposed, &proposed_ln_normaliser);

        let target_ratio =
            lanes!(|lane| exp(proposed_weight.ln_target[lane] - weight.ln_target[lane]));
        let replacement_mask = lanes!(|lane| {
            let is_accepted = acceptance_uniform[lane] * proposed_weight.proposal_density[lane]
                < target_ratio[lane] * weight.proposal_density[lane];
            if is_accepted {
                1.0
            } else {
                1.0 - self.indicator[lane]
            }
        });
        let Rhythms {
            coefficients,
            amplitude,
        } = &mut self.rhythms;
        for (current, proposed) in [
            (&mut coefficients.cos, &proposed.coefficients.cos),
            (&mut coefficients.sin, &proposed.coefficients.sin),
            (amplitude, &proposed.amplitude),
            (&mut self.ln_normaliser, &proposed_ln_normaliser),
            (&mut weight.ln_target, &proposed_weight.ln_target),
            (
                &mut weight.proposal_density,
                &proposed_weight.proposal_density,
            ),
        ] {
            current.assign_where_positive(&replacement_mask, proposed);
        }

        let explained_squares = &likelihood.statistics.explained_squares;
        let ln_null_squares_ratio =
            lanes!(|lane| ln(1.0 + explained_squares[lane] / likelihood.min_squares[lane]));
        let null_target_ratio = lanes!(|lane| {
            exp(-(priors.ln_odds_at_mode
                + self.ln_odds_offset[lane]
                + likelihood.shape[lane] * ln_null_squares_ratio[lane]
                + weight.ln_target[lane]))
        });
        self.probability =
            lanes!(|lane| 1.0 / (1.0 + null_target_ratio[lane] * weight.proposal_density[lane]));
        self.indicator = lanes!(|lane| if indicator_uniform[lane] < self.probability[lane] {
            1.0
        } else {
            0.0
        });
    }

    fn compute_importance_weight(
        &self,
        rhythms: &Rhythms,
        ln_normaliser: &Lanes,
        likelihood: &MarginalLikelihood<'_>,
        curve_mean: &Lanes,
        phase_prior: &PhasePrior,
        priors: &ValidatedPriors,
    ) -> ImportanceWeight {
        vector::dispatch(
            #[inline(always)]
            || {
                let (statistics, coefficients) = (likelihood.statistics, &rhythms.coefficients);
                let squares_ratio = lanes!(|lane| {
                    let excess_squares = statistics.compute_excess_squares(lane, coefficients);
                    1.0 + excess_squares / likelihood.min_squares[lane]
                });
                let ln_likelihood =
                    lanes!(|lane| -likelihood.shape[lane] * ln(squares_ratio[lane]));
                let relative_likelihood = lanes!(|lane| exp(ln_likelihood[lane]));
                let ln_target = lanes!(|lane| {
                    let amplitude = rhythms.amplitude[lane];
                    let projection = phase_prior.direction.dot(coefficients, lane);
                    let rhythm_mean = statistics.design_mean.dot(coefficients, lane);
                    let ln_prior = priors.ln_amplitude_density_ratio(amplitude)
                        + (phase_prior.concentration[lane] * projection - ln_normaliser[lane])
                        + priors.ln_mesor_density_ratio(curve_mean[lane], rhythm_mean);
                    if amplitude >= priors.parameters.min_amplitude {
                        ln_likelihood[lane] + ln_prior
                    } else {
                        LN_ZERO
                    }
                });
                let density = self
                    .proposal
                    .pdf(rhythms, &relative_likelihood, likelihood, priors);
                ImportanceWeight {
                    ln_target,
                    proposal_density: lanes!(|lane| clamp_min(density[lane], f64::MIN_POSITIVE)),
                }
            },
        )
    }

    #[inline(always)]
    fn update_variance_and_mesor(
        &mut self,
        likelihood: &MarginalLikelihood<'_>,
        curve_mean: &Lanes,
        priors: &ValidatedPriors,
        generator: &mut Generator,
    ) {
        let (statistics, coefficients) = (likelihood.statistics, &self.rhythms.coefficients);
        let (mut gamma, mut normal) = (Lanes::ZERO, Lanes::ZERO);
        generator.fill_gamma_each(&likelihood.shape, &mut gamma);
        generator.fill_normal(&mut normal);
        let excess_squares = lanes!(|lane| statistics.compute_excess_squares(lane, coefficients));
        let rhythm_mean = lanes!(|lane| statistics.design_mean.dot(coefficients, lane));
        self.mesor_given_rhythm = lanes!(|lane| curve_mean[lane] - rhythm_mean[lane]);
        self.variance_given_rhythm = lanes!(|lane| {
            0.5 * (likelihood.min_squares[lane] + excess_squares[lane]) / likelihood.shape[lane]
        });
        self.precision = lanes!(|lane| {
            let excess = if self.indicator[lane] > 0.0 {
                excess_squares[lane]
            } else {
                statistics.explained_squares[lane]
            };
            2.0 * gamma[lane] / (likelihood.min_squares[lane] + excess)
        });
        let prior_mean = priors.parameters.mesor_mean;
        let prior_precision = priors.parameters.mesor_sd.powi(-2);
        self.mesor = lanes!(|lane| {
            let fitted_mesor = self.matrix.mean[lane] - self.indicator[lane] * rhythm_mean[lane];
            let data_precision = self.matrix.observation_count[lane] * self.precision[lane];
            let variance = 1.0 / (data_precision + prior_precision);
            fitted_mesor
                + (prior_mean - fitted_mesor) * prior_precision * variance
                + normal[lane] * variance.sqrt()
        });
    }

    /// Adds the rhythmic genes' terms in the log likelihood of each sample's phase.
    pub(super) fn accumulate_phase_terms(&self, output: &mut PhaseCoefficients) {
        let precision = lanes!(|lane| self.indicator[lane] * self.precision[lane]);
        self.matrix.accumulate_phase_terms(
            &self.rhythms.coefficients,
            &self.mesor,
            &precision,
            output,
        );
    }
}
