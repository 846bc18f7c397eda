//! The prior of a subject's deviation δ: a mixture of two von Mises distributions and a uniform.
//!
//! ```text
//! δ ~ (1 − u)(1 − w) VonMises(0, κ) + (1 − u) w VonMises(0, WIDE_CONCENTRATION) + u Uniform
//! ```
//!
//! The first component holds the inliers. The uniform component represents a wrong label.

use circ_dist::bessel::i0_scaled;
use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::vector::{exp, sin_cos};

use crate::default::constants::WIDE_CONCENTRATION;
use crate::phase::{FourierSeries, GRID_COS_SIN, GRID_SIZE, PhaseGrid, compute_harmonic_basis};

/// The mixture's density relative to the uniform density, in terms of each weighted component's
/// value at δ = 0.
#[derive(Clone, Copy)]
pub(super) struct DeviationPrior {
    concentration: f64,
    inlier_mode_density: f64,
    wide_mode_density: f64,
    uniform_density: f64,
}

pub(super) enum DeviationComponent {
    Inlier,
    Wide,
    Uniform,
}

impl DeviationPrior {
    pub(super) fn new(concentration: f64, uniform_fraction: f64, wide_fraction: f64) -> Self {
        let von_mises_fraction = 1.0 - uniform_fraction;
        Self {
            concentration,
            inlier_mode_density: von_mises_fraction * (1.0 - wide_fraction)
                / i0_scaled(concentration),
            wide_mode_density: von_mises_fraction * wide_fraction / i0_scaled(WIDE_CONCENTRATION),
            uniform_density: uniform_fraction,
        }
    }

    /// The uniform component alone, unnormalised.
    pub(super) fn to_uniform(self) -> Self {
        Self {
            inlier_mode_density: 0.0,
            wide_mode_density: 0.0,
            ..self
        }
    }

    #[inline(always)]
    pub(super) fn pdf(self, deviation: f64) -> f64 {
        self.pdf_at_cosine(sin_cos(deviation).1)
    }

    #[inline(always)]
    fn pdf_at_cosine(self, cosine: f64) -> f64 {
        self.inlier_mode_density * exp(self.concentration * (cosine - 1.0))
            + self.outlier_pdf_at_cosine(cosine)
    }

    /// The sum of the wide and the uniform component.
    #[inline(always)]
    fn outlier_pdf_at_cosine(self, cosine: f64) -> f64 {
        self.wide_mode_density * exp(WIDE_CONCENTRATION * (cosine - 1.0)) + self.uniform_density
    }

    /// The conditional probability of the uniform component, given `deviation`.
    pub(super) fn compute_prob_uniform(self, deviation: f64) -> f64 {
        self.uniform_density / self.pdf(deviation)
    }

    /// Converts a standard `uniform` variate into a draw of the component, given cos δ.
    pub(super) fn select_component(self, cosine: f64, uniform: f64) -> DeviationComponent {
        let threshold = uniform * self.pdf_at_cosine(cosine);
        if threshold > self.outlier_pdf_at_cosine(cosine) {
            DeviationComponent::Inlier
        } else if threshold > self.uniform_density {
            DeviationComponent::Wide
        } else {
            DeviationComponent::Uniform
        }
    }

    /// The unnormalised posterior of the deviation, on a grid that starts at `origin`.
    #[inline(always)]
    pub(super) fn compute_grid_weights(
        self,
        ln_likelihood: &FourierSeries,
        origin: f64,
    ) -> PhaseGrid {
        let (origin, [cosines, sines]) = (compute_harmonic_basis(origin), &*GRID_COS_SIN);
        let mut weights = ln_likelihood.shift_origin(&origin).evaluate_on_grid();
        exp_shifted_in_place(&mut weights);
        for point in 0..GRID_SIZE {
            weights[point] *=
                self.pdf_at_cosine(origin[0] * cosines[point] - origin[1] * sines[point]);
        }
        weights
    }
}
