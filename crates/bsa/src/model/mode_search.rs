//! The modes of a model's posterior. Frequencies are added one at a time, each by a scan followed
//! by the Nelder-Mead method. They are in radians per span.

use std::f64::consts::FRAC_PI_8;

use circ_mcmc::optimise::{Maximum, NegativeHessian, Termination, maximise_nelder_mead};

use super::posterior::Posterior;
use crate::Error;
use crate::basis::compute_residuals;
use crate::likelihood::g_prior::MIN_RESIDUAL_FRACTION;
use crate::maxima::find_local_maxima;
use crate::search::coarse_scan::CoarseScan;

/// The size of the initial simplex for one harmonic: about a quarter of the coarse scan's step.
const MAX_SIMPLEX_SIZE: f64 = 0.4;
/// In a narrow range, the simplex is at most this fraction of it.
const MAX_SIMPLEX_FRACTION: f64 = 0.1;
/// The Nelder-Mead tolerance on the log likelihood.
const LN_LIKELIHOOD_TOLERANCE: f64 = 1e-7;
/// The grid step for a custom signal: a sixteenth of the Fourier resolution, because it may have
/// sharper peaks than a sinusoid.
const CUSTOM_GRID_STEP: f64 = FRAC_PI_8;
/// The minimum size of that grid.
const MIN_CUSTOM_NODE_COUNT: usize = 16;
/// The number of that grid's local maxima that are refined.
const CUSTOM_PEAK_COUNT: usize = 8;
/// Positions the frequencies that have not been searched yet. It avoids simple fractions.
const PLACEHOLDER_OFFSET: f64 = 0.618;
/// The decrease in log likelihood over the Hessian's finite-difference steps.
const HESSIAN_LN_DROP: f64 = 1e-4;
/// That decrease is also at least this multiple of the log likelihood's rounding error.
const HESSIAN_ROUNDING_MULTIPLE: f64 = 1e5;
/// Below this residual fraction the fit uses QR, so its rounding error stops growing.
const QR_RESIDUAL_FRACTION: f64 = 1e-6;
/// Below this residual fraction the fit is exact, to about half of the digits of `f64`.
const EXACT_RESIDUAL_FRACTION: f64 = 1e-16;
/// The decrease over the Hessian's steps in that case, which makes them about 1,400 standard errors.
const EXACT_FIT_HESSIAN_DROP: f64 = 1e6;

pub(crate) struct ModeSearch {
    /// Local maxima of the log likelihood, highest first.
    pub(crate) modes: Vec<Maximum>,
    /// False if any optimisation reached its iteration limit.
    pub(crate) is_converged: bool,
}

impl ModeSearch {
    pub(super) fn into_converged_modes(self) -> Result<Vec<Maximum>, Error> {
        self.is_converged
            .then_some(self.modes)
            .ok_or(Error::ModeSearchNotConverged)
    }
}

impl Posterior {
    pub(crate) fn find_modes(&mut self) -> ModeSearch {
        let scan = self
            .model
            .custom_signal
            .is_none()
            .then(|| CoarseScan::new(&self.axis.scaled_times, self.prior));
        let mut search = ModeSearch {
            modes: Vec::new(),
            is_converged: true,
        };
        for index in 0..self.model.frequency_count {
            let best_point = search
                .modes
                .first()
                .map_or_default(|mode| mode.point.clone());
            let initial_points = match &scan {
                Some(scan) => self.propose_sinusoid_points(scan, &best_point),
                None => self.propose_custom_points(best_point, index),
            };
            let next = self.find_modes_from(&initial_points);
            search = ModeSearch {
                is_converged: search.is_converged && next.is_converged,
                ..next
            };
            if search.modes.is_empty() {
                break;
            }
        }
        search
    }

    /// Maximises the likelihood within the prior's range, from each of `initial_points`.
    pub(super) fn find_modes_from(&mut self, initial_points: &[Vec<f64>]) -> ModeSearch {
        let prior = self.prior;
        let simplex_size = MAX_SIMPLEX_SIZE.min(MAX_SIMPLEX_FRACTION * prior.width())
            / self.model.basis.harmonic_count as f64;
        let mut modes = Vec::new();
        for initial_point in initial_points {
            let mut mode = maximise_nelder_mead(
                initial_point,
                simplex_size,
                LN_LIKELIHOOD_TOLERANCE,
                |point| {
                    if point.iter().all(|frequency| prior.contains(*frequency)) {
                        self.fit_at(point)
                    } else {
                        f64::NEG_INFINITY
                    }
                },
            );
            if self.model.is_exchangeable() {
                mode.point.sort_by(f64::total_cmp);
            }
            if mode.value.is_finite() {
                modes.push(mode);
            }
        }
        modes.sort_by(|a, b| b.value.total_cmp(&a.value));
        ModeSearch {
            is_converged: modes
                .iter()
                .all(|mode| mode.termination != Termination::IterationLimit),
            modes,
        }
    }

    /// Initial points with one more frequency, from a coarse scan of the residuals.
    fn propose_sinusoid_points(
        &mut self,
        scan: &CoarseScan,
        known_frequencies: &[f64],
    ) -> Vec<Vec<f64>> {
        let is_fitted = self.fit_at(known_frequencies).is_finite();
        let (scaled_times, basis) = (&self.axis.scaled_times, self.model.basis);
        // The background is subtracted too, because the scan cannot fit the caller's functions.
        let residuals = if is_fitted {
            let coefficients = self.regression.compute_coefficients();
            let mut columns = self
                .model
                .build_background_columns(scaled_times, &self.times);
            columns.extend(basis.build_columns(known_frequencies, scaled_times));
            compute_residuals(
                &self.data.values,
                &[coefficients.background, coefficients.signal].concat(),
                &columns,
            )
        } else {
            self.data.values.clone()
        };
        let noise = self.model.noise.scale_time(1.0 / self.axis.span);
        let points = scan.propose_initial_points(
            scaled_times,
            &residuals,
            noise,
            self.model.trend_order,
            known_frequencies,
        );
        if !known_frequencies.is_empty() {
            return points;
        }
        // Any peak may be a harmonic of the first frequency.
        points
            .iter()
            .flat_map(|point| (1..=basis.harmonic_count).map(|harmonic| point[0] / harmonic as f64))
            .filter(|fundamental| self.prior.contains(*fundamental))
            .map(|fundamental| vec![fundamental])
            .collect()
    }

    /// Initial points from a grid search over frequency `index`, with the others held at
    /// `best_point`, which is empty in the first round.
    fn propose_custom_points(&mut self, best_point: Vec<f64>, index: usize) -> Vec<Vec<f64>> {
        let base_point = if best_point.is_empty() {
            self.space_frequencies_evenly(PLACEHOLDER_OFFSET)
        } else {
            best_point
        };
        let prior = self.prior;
        let node_count = ((prior.width() / CUSTOM_GRID_STEP) as usize).max(MIN_CUSTOM_NODE_COUNT);
        let build_point = |node: usize| {
            let mut point = base_point.clone();
            point[index] = prior.lower + prior.width() * (node as f64 + 0.5) / node_count as f64;
            point
        };
        let ln_likelihoods: Vec<f64> = (0..node_count)
            .map(|node| self.fit_at(&build_point(node)))
            .collect();
        find_local_maxima(&ln_likelihoods, CUSTOM_PEAK_COUNT)
            .into_iter()
            .map(build_point)
            .collect()
    }

    /// `None` unless the Hessian at `mode` is negative definite.
    pub(super) fn estimate_hessian(&mut self, mode: &Maximum) -> Option<NegativeHessian> {
        self.fit_at(&mode.point);
        let residual_fraction = self.regression.residual_fraction();
        if residual_fraction < EXACT_RESIDUAL_FRACTION {
            return self.estimate_exact_fit_hessian(&mode.point, residual_fraction);
        }
        let rounding_error = f64::EPSILON * self.axis.point_count() as f64
            / residual_fraction.max(QR_RESIDUAL_FRACTION);
        let ln_drop = HESSIAN_LN_DROP.max(HESSIAN_ROUNDING_MULTIPLE * rounding_error);
        NegativeHessian::estimate(&mode.point, mode.value, ln_drop, |point| self.fit_at(point))
    }

    /// The log likelihood −c ln u of an exact fit is quadratic only over steps that rounding hides.
    /// Its linearisation in the residual fraction u has the same Hessian at `mode`, and is
    /// quadratic over much longer steps.
    fn estimate_exact_fit_hessian(
        &mut self,
        mode: &[f64],
        residual_fraction: f64,
    ) -> Option<NegativeHessian> {
        let exponent = -0.5 * (self.regression.least_squares.residual_df() - 1) as f64;
        let slope = exponent / residual_fraction.max(MIN_RESIDUAL_FRACTION);
        NegativeHessian::estimate(
            mode,
            slope * residual_fraction,
            EXACT_FIT_HESSIAN_DROP,
            |point| {
                if self.fit_at(point).is_finite() {
                    slope * self.regression.residual_fraction()
                } else {
                    f64::NEG_INFINITY
                }
            },
        )
    }
}
