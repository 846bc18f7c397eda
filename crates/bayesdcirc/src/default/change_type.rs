//! A mixture model that attributes a change of shape to gain, loss, amplitude or phase.
//!
//! A gene is in one of twelve states. Its rhythm is absent, gained, lost, or present in both
//! groups. In the last case its amplitudes are equal, a few standard errors apart, or
//! independent, and so are its phases. The state weights are estimated from all genes.

use std::f64::consts::{PI, TAU};

use circ_cosinor::empirical_bayes::{MixtureFit, fit_mixture_weights};
use circ_cosinor::representative_rows;
use circ_dist::bessel::i0_scaled;
use circ_dist::vector;

use super::constants::{
    DOUBLE_CHANGE_PSEUDO_COUNT, GAIN_OR_LOSS_PSEUDO_COUNT, SINGLE_CHANGE_PSEUDO_COUNT,
    SMALL_EFFECT_Z_SCORES, STRATUM_THRESHOLD, UNCHANGED_PSEUDO_COUNT,
};
use crate::contrast::{Contrast, Difference};
use crate::pairs::GroupPair;

/// The lower limit of a log likelihood relative to the largest, which prevents underflow to 0.
const MIN_LN_LIKELIHOOD: f64 = -300.0;
/// Added to a denominator that is zero when both amplitudes are zero.
const DENOMINATOR_OFFSET: f64 = 1e-300;

/// The relation between the two groups' amplitudes, or between their phases.
#[derive(Clone, Copy)]
enum Relation {
    Equal,
    /// They differ by one of `SMALL_EFFECT_Z_SCORES`.
    Near,
    Independent,
}

#[derive(Clone, Copy)]
enum State {
    Absent,
    Gain,
    Loss,
    /// Rhythmic in both groups, with the relation of the amplitudes and that of the phases.
    Present(Relation, Relation),
}

const STATE_COUNT: usize = 12;
const STATES: [State; STATE_COUNT] = {
    use Relation::{Equal, Independent, Near};
    [
        State::Absent,
        State::Gain,
        State::Loss,
        State::Present(Equal, Equal),
        State::Present(Equal, Near),
        State::Present(Equal, Independent),
        State::Present(Near, Equal),
        State::Present(Near, Near),
        State::Present(Near, Independent),
        State::Present(Independent, Equal),
        State::Present(Independent, Near),
        State::Present(Independent, Independent),
    ]
};

impl State {
    fn get_pseudo_count(self) -> f64 {
        use Relation::Equal;
        match self {
            Self::Absent | Self::Present(Equal, Equal) => UNCHANGED_PSEUDO_COUNT,
            Self::Gain | Self::Loss => GAIN_OR_LOSS_PSEUDO_COUNT,
            Self::Present(Equal, _) | Self::Present(_, Equal) => SINGLE_CHANGE_PSEUDO_COUNT,
            Self::Present(..) => DOUBLE_CHANGE_PSEUDO_COUNT,
        }
    }
}

/// The Bayes factor of each relation against `Independent`.
struct RelationBayesFactors {
    equal: f64,
    near: f64,
}

impl RelationBayesFactors {
    /// `density_ratio` is the Savage-Dickey ratio at a difference of so many standard errors:
    /// its posterior density over its prior density, both under `Independent`.
    fn new(density_ratio: impl Fn(f64) -> f64) -> Self {
        let near_sum: f64 = SMALL_EFFECT_Z_SCORES.map(&density_ratio).iter().sum();
        Self {
            equal: density_ratio(0.0),
            near: near_sum / SMALL_EFFECT_Z_SCORES.len() as f64,
        }
    }

    /// The prior on the difference is uniform up to the larger amplitude plus one standard error.
    fn for_amplitude(contrast: &Contrast) -> Self {
        let Difference {
            estimate,
            standard_error,
        } = contrast.estimate_amplitude_difference();
        let GroupPair { reference, group } = contrast.curves;
        let prior_width = 2.0 * (reference.amplitude.max(group.amplitude) + standard_error);
        Self::new(|z_score| {
            compute_student_kernel((estimate / standard_error - z_score).powi(2), contrast.df)
                * prior_width
                / (standard_error * TAU.sqrt())
        })
    }

    /// The prior on the difference is uniform on the circle. Its posterior is the convolution
    /// of two von Mises densities, with Student's tails in place of the exponential.
    fn for_phase(contrast: &Contrast) -> Self {
        let Difference {
            estimate,
            standard_error,
        } = contrast.estimate_phase_difference();
        let GroupPair {
            reference: a,
            group: b,
        } = contrast
            .curves
            .map(|curve| curve.compute_phase_concentration());
        let normaliser = i0_scaled(a) * i0_scaled(b);
        Self::new(|z_score| {
            let shift = z_score * standard_error;
            if shift.abs() > PI {
                return 1.0;
            }
            let deficit = 4.0 * a * b * (0.5 * (estimate - shift)).sin().powi(2);
            let resultant = ((a + b).powi(2) - deficit).max(0.0).sqrt();
            // This is 2 (a + b − resultant), without the cancellation.
            let deviance = 2.0 * deficit / (a + b + resultant + DENOMINATOR_OFFSET);
            compute_student_kernel(deviance, contrast.df) * i0_scaled(resultant) / normaliser
        })
    }

    fn get(&self, relation: Relation) -> f64 {
        match relation {
            Relation::Equal => self.equal,
            Relation::Near => self.near,
            Relation::Independent => 1.0,
        }
    }
}

/// The density of Student's t at √`t_squared`, relative to its maximum.
fn compute_student_kernel(t_squared: f64, df: f64) -> f64 {
    (-0.5 * (df + 1.0) * (t_squared / df).ln_1p()).exp()
}

/// One gene's likelihood of each of `STATES`, up to a common factor.
#[derive(Clone, Copy, Debug)]
pub(super) struct StateLikelihoods([f64; STATE_COUNT]);

/// One gene's posterior over the types of change. The first five fields are conditional on a
/// change, and sum to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct ChangeTypeProbabilities {
    pub gain: f64,
    pub loss: f64,
    pub amplitude_only: f64,
    pub phase_only: f64,
    pub amplitude_and_phase: f64,
    /// The probability of any change under this mixture model.
    pub any_change: f64,
}

impl StateLikelihoods {
    /// `ln_bayes_factors` compares a rhythm with no rhythm in each group.
    pub(super) fn new(contrast: &Contrast, ln_bayes_factors: GroupPair<f64>) -> Self {
        let amplitude = RelationBayesFactors::for_amplitude(contrast);
        let phase = RelationBayesFactors::for_phase(contrast);
        let GroupPair { reference, group } = ln_bayes_factors;
        let ln_likelihoods = [0.0, group, reference, reference + group];
        let ln_max = vector::max(&ln_likelihoods);
        let [absent, gain, loss, present] =
            ln_likelihoods.map(|ln| (ln - ln_max).max(MIN_LN_LIKELIHOOD).exp());
        Self(STATES.map(|state| match state {
            State::Absent => absent,
            State::Gain => gain,
            State::Loss => loss,
            State::Present(amplitudes, phases) => {
                present * amplitude.get(amplitudes) * phase.get(phases)
            }
        }))
    }

    pub(super) fn compute_posterior(&self, weights: &[f64]) -> ChangeTypeProbabilities {
        use Relation::Equal;
        let [mut unchanged, mut gain, mut loss] = [0.0; 3];
        let [mut amplitude_only, mut phase_only, mut amplitude_and_phase] = [0.0; 3];
        for ((state, likelihood), weight) in STATES.iter().zip(self.0).zip(weights) {
            let mass = likelihood * weight;
            match state {
                State::Absent | State::Present(Equal, Equal) => unchanged += mass,
                State::Gain => gain += mass,
                State::Loss => loss += mass,
                State::Present(_, Equal) => amplitude_only += mass,
                State::Present(Equal, _) => phase_only += mass,
                State::Present(..) => amplitude_and_phase += mass,
            }
        }
        let changed = vector::sum(&[gain, loss, amplitude_only, phase_only, amplitude_and_phase]);
        ChangeTypeProbabilities {
            gain: gain / changed,
            loss: loss / changed,
            amplitude_only: amplitude_only / changed,
            phase_only: phase_only / changed,
            amplitude_and_phase: amplitude_and_phase / changed,
            any_change: changed / (changed + unchanged),
        }
    }
}

/// Estimates the state weights from each gene's probability of a change in shape and its
/// likelihoods. `genes` must be sorted by name, because it is subsampled by position.
pub(super) fn estimate_state_weights(genes: &[(f64, &StateLikelihoods)]) -> MixtureFit {
    let (probable, improbable): (Vec<usize>, Vec<usize>) =
        (0..genes.len()).partition(|&gene| genes[gene].0 > STRATUM_THRESHOLD);
    let (mut likelihoods, mut counts) = (Vec::new(), Vec::new());
    for stratum in [probable, improbable] {
        let subsample: Vec<usize> = representative_rows(&stratum, STATE_COUNT).collect();
        for &gene in &subsample {
            let (_, StateLikelihoods(row)) = genes[gene];
            likelihoods.extend(row);
            counts.push(stratum.len() as f64 / subsample.len() as f64);
        }
    }
    fit_mixture_weights(&likelihoods, &counts, &STATES.map(State::get_pseudo_count))
}
