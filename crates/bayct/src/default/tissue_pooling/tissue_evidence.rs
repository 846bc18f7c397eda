//! One tissue's evidence about one gene: a Bayes factor and a likelihood of the canonical phase.

use std::sync::LazyLock;

use circ_dist::{bessel, vector};

use crate::default::constants::{MAX_LN_BAYES_FACTOR, PEAK_CONCENTRATIONS};
use crate::phase::{GRID_COS_SIN, GRID_SIZE, PhaseGrid};

pub(super) const CONCENTRATION_COUNT: usize = PEAK_CONCENTRATIONS.len();

/// The mean resultant length of a von Mises distribution with each of [`PEAK_CONCENTRATIONS`].
static PEAK_RESULTANT_LENGTHS: LazyLock<[f64; CONCENTRATION_COUNT]> =
    LazyLock::new(|| PEAK_CONCENTRATIONS.map(bessel::ratio));

/// The posterior of the peak phase from one tissue alone.
#[derive(Clone, Copy)]
pub(super) struct PeakPosterior {
    /// The mean direction, relative to the origin of the grid.
    pub direction: f64,
    pub mean_resultant_length: f64,
}

/// The "tempered" fields are raised to the power at which the evidence counts for other tissues.
pub(super) struct TissueEvidence {
    pub tissue: usize,
    /// For a rhythm of any phase against no rhythm.
    pub ln_bayes_factor: f64,
    pub tempered_bayes_factor: f64,
    /// By concentration, the likelihood of the canonical phase given a rhythm, with mean 1.
    pub phase_likelihoods: [PhaseGrid; CONCENTRATION_COUNT],
    pub tempered_phase_likelihoods: [PhaseGrid; CONCENTRATION_COUNT],
}

impl TissueEvidence {
    #[inline(always)]
    pub(super) fn new(
        tissue: usize,
        ln_bayes_factor: f64,
        peak: PeakPosterior,
        tempering_exponent: f64,
    ) -> Self {
        let ((sin, cos), [cosines, sines]) = (vector::sin_cos(peak.direction), &*GRID_COS_SIN);
        let mut offset_cosines = [0.0; GRID_SIZE];
        for point in 0..GRID_SIZE {
            offset_cosines[point] = cos * cosines[point] + sin * sines[point];
        }
        let mut evidence = Self {
            tissue,
            ln_bayes_factor,
            tempered_bayes_factor: compute_capped_bayes_factor(
                tempering_exponent * ln_bayes_factor,
            ),
            phase_likelihoods: [[0.0; GRID_SIZE]; CONCENTRATION_COUNT],
            tempered_phase_likelihoods: [[0.0; GRID_SIZE]; CONCENTRATION_COUNT],
        };
        for (index, &prior_length) in PEAK_RESULTANT_LENGTHS.iter().enumerate() {
            // The sum of the tissue's offset and its estimation error is approximated by the von Mises
            // distribution whose mean resultant length is the product of theirs.
            let length = (prior_length * peak.mean_resultant_length).clamp(0.0, prior_length);
            // The approximate inverse of I₁/I₀ of Banerjee et al. (2005).
            let concentration = length * (2.0 - length * length) / (1.0 - length * length);
            evidence.phase_likelihoods[index] = tabulate_von_mises(&offset_cosines, concentration);
            evidence.tempered_phase_likelihoods[index] =
                tabulate_von_mises(&offset_cosines, tempering_exponent * concentration);
        }
        evidence
    }

    /// Sets the tempering exponent to 1.
    #[inline(always)]
    pub(super) fn remove_tempering(&mut self) {
        self.tempered_bayes_factor = compute_capped_bayes_factor(self.ln_bayes_factor);
        self.tempered_phase_likelihoods = self.phase_likelihoods;
    }
}

#[inline(always)]
fn compute_capped_bayes_factor(ln_bayes_factor: f64) -> f64 {
    ln_bayes_factor.min(MAX_LN_BAYES_FACTOR).exp()
}

/// A von Mises density with mean 1 on the grid, from the cosines of the offsets from its mode.
#[inline(always)]
fn tabulate_von_mises(offset_cosines: &PhaseGrid, concentration: f64) -> PhaseGrid {
    let mut density = [0.0; GRID_SIZE];
    for point in 0..GRID_SIZE {
        density[point] = vector::exp(concentration * (offset_cosines[point] - 1.0));
    }
    let scale = GRID_SIZE as f64 / vector::sum(&density);
    for value in &mut density {
        *value *= scale;
    }
    density
}
