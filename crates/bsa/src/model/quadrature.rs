//! A model's evidence over its whole range, by composite Gauss-Legendre quadrature or by nested
//! sampling.

use std::f64::consts::{FRAC_PI_2, TAU};

use circ_dist::check_parameter;
use circ_dist::log_space::log_add_exp;
use circ_dist::quadrature::gauss_legendre;
use circ_mcmc::optimise::Maximum;
use rand::Rng;

use super::posterior::Posterior;
use crate::{Error, nested};

/// The width of a panel for one and for two frequencies, in radians per span of the highest harmonic.
const PANEL_WIDTHS: [f64; 2] = [FRAC_PI_2, TAU];
/// Around a mode, the edges of the panels lie 1, 3, 9, … standard deviations away.
const PANEL_GROWTH_RATIO: f64 = 3.0;
/// 3⁴⁰ exceeds the ratio of a panel to the narrowest peak that `f64` can resolve.
const MAX_PANELS_PER_TAIL: i32 = 40;
/// A mode this far below the highest, in log likelihood, needs no refinement: e⁻⁴⁰ is 4 × 10⁻¹⁸.
const NEGLIGIBLE_MODE_LN_RATIO: f64 = 40.0;
/// The refinement extends at least this many standard deviations from a mode.
const REFINEMENT_RADIUS_IN_SD: f64 = 8.0;
/// The standard deviation that is assumed for a mode without a normal approximation (empirical).
const FALLBACK_MODE_SD: f64 = 1e-6;
/// Equal frequencies are singular but the likelihood has a limit there, so each is moved this far.
const DIAGONAL_OFFSET: f64 = 1e-5;

/// The posterior, integrated over its range.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Integral {
    /// The log evidence.
    pub ln_evidence: f64,
    /// The posterior mean of each frequency; ascending if the frequencies are exchangeable.
    pub means: Vec<f64>,
    /// The posterior standard deviation of each frequency.
    pub standard_deviations: Vec<f64>,
}

impl Posterior {
    /// Integrates over one or two frequencies by Gauss-Legendre quadrature. For one, the log
    /// evidence is accurate to about 10⁻⁹. The cost is the number of points times the number of
    /// cycles in the range, which is squared for two frequencies.
    ///
    /// # Errors
    ///
    /// If there are more than two frequencies, for which there is [`nested`](Self::nested), or the
    /// search for the modes does not converge.
    pub fn integrate(&mut self) -> Result<Integral, Error> {
        let count = self.model.frequency_count;
        check_parameter(
            count <= PANEL_WIDTHS.len(),
            "frequencies",
            "1 or 2, for quadrature",
            count as f64,
        )?;
        let modes = self.find_modes().into_converged_modes()?;
        let panel_width = PANEL_WIDTHS[count - 1] / self.model.basis.harmonic_count as f64;
        let panel_count = (self.prior.width() / panel_width).ceil() as usize;
        let z_scores = (0..MAX_PANELS_PER_TAIL).map(|power| PANEL_GROWTH_RATIO.powi(power));
        let nodes: Vec<(f64, f64)> = self
            .build_mesh(&modes, panel_count, z_scores)
            .array_windows()
            .flat_map(|&[start, end]| gauss_legendre(start, end - start))
            .collect();

        let mut moments = WeightedMoments::new(count);
        let is_exchangeable = self.model.is_exchangeable();
        for (i, &(first, first_weight)) in nodes.iter().enumerate() {
            if count == 1 {
                moments.add_point(&[first], self.fit_at(&[first]) + first_weight.ln());
                continue;
            }
            // Exchangeable frequencies are integrated in ascending order, with half of the diagonal.
            for (j, &(second, second_weight)) in
                nodes
                    .iter()
                    .enumerate()
                    .skip(if is_exchangeable { i } else { 0 })
            {
                let offset = if i == j { DIAGONAL_OFFSET } else { 0.0 };
                let fraction = if i == j && is_exchangeable { 0.5 } else { 1.0 };
                let ln_likelihood = self.fit_at(&[first - offset, second + offset]);
                moments.add_point(
                    &[first, second],
                    ln_likelihood + (fraction * first_weight * second_weight).ln(),
                );
            }
        }
        let standard_deviations: Vec<f64> = moments.variances.into_iter().map(f64::sqrt).collect();
        Ok(Integral {
            ln_evidence: moments.ln_total_weight + self.compute_ln_prior_density(),
            means: self.to_caller_frequencies(&moments.means),
            standard_deviations: self.to_caller_frequencies(&standard_deviations),
        })
    }

    /// Integrates over any number of frequencies by nested sampling.
    ///
    /// # Errors
    ///
    /// As [`nested::Sampler::run`].
    pub fn nested<R: Rng + ?Sized>(
        &mut self,
        live_point_count: usize,
        rng: &mut R,
    ) -> Result<nested::Run, Error> {
        let ((lower, upper), is_exchangeable) = (self.range(), self.model.is_exchangeable());
        let transform_prior = |point: &mut [f64]| {
            point
                .iter_mut()
                .for_each(|coordinate| *coordinate = lower + *coordinate * (upper - lower));
            if is_exchangeable {
                point.sort_unstable_by(f64::total_cmp);
            }
        };
        nested::Sampler::new(self.model.frequency_count)
            .live_points(live_point_count)
            .run(rng, transform_prior, |point| self.ln_likelihood(point))
    }

    /// Ascending frequencies in radians per span: the edges of `panel_count` equal panels, and
    /// points at the ascending `z_scores` on both sides of each mode.
    pub(super) fn build_mesh(
        &mut self,
        modes: &[Maximum],
        panel_count: usize,
        z_scores: impl Iterator<Item = f64> + Clone,
    ) -> Vec<f64> {
        let prior = self.prior;
        let panel_width = prior.width() / panel_count as f64;
        let mut mesh: Vec<f64> = (0..panel_count)
            .map(|index| prior.lower + index as f64 * panel_width)
            .collect();
        mesh.push(prior.upper);
        for mode in modes
            .iter()
            .take_while(|mode| mode.value > modes[0].value - NEGLIGIBLE_MODE_LN_RATIO)
        {
            let sd = self
                .estimate_hessian(mode)
                .map_or(FALLBACK_MODE_SD, |hessian| {
                    1.0 / hessian.factor().diagonal(0)
                });
            let radius = panel_width.max(REFINEMENT_RADIUS_IN_SD * sd);
            for offset in z_scores
                .clone()
                .map(|z_score| z_score * sd)
                .take_while(|offset| *offset < radius)
            {
                mesh.extend(
                    mode.point
                        .iter()
                        .flat_map(|frequency| [frequency - offset, frequency + offset]),
                );
            }
        }
        mesh.retain(|frequency| prior.contains(*frequency));
        mesh.sort_by(f64::total_cmp);
        mesh.dedup();
        mesh
    }
}

/// Running weighted means and variances, updated without cancellation.
struct WeightedMoments {
    ln_total_weight: f64,
    means: Vec<f64>,
    variances: Vec<f64>,
}

impl WeightedMoments {
    fn new(dimension: usize) -> Self {
        Self {
            ln_total_weight: f64::NEG_INFINITY,
            means: vec![0.0; dimension],
            variances: vec![0.0; dimension],
        }
    }

    fn add_point(&mut self, point: &[f64], ln_weight: f64) {
        if ln_weight == f64::NEG_INFINITY {
            return;
        }
        self.ln_total_weight = log_add_exp(self.ln_total_weight, ln_weight);
        let fraction = (ln_weight - self.ln_total_weight).exp();
        for ((mean, variance), value) in self.means.iter_mut().zip(&mut self.variances).zip(point) {
            *variance = (1.0 - fraction) * (*variance + fraction * (value - *mean).powi(2));
            *mean += fraction * (value - *mean);
        }
    }
}
