//! Differences in amplitude and phase between two least-squares curves, with standard errors
//! from the delta method.

use std::f64::consts::PI;

use circ_cosinor::Period;
use circ_dist::{circular, student_t};
use circ_mcmc::Interval;
use nalgebra::{Matrix2, Vector2};

use crate::Rhythm;
use crate::pairs::GroupPair;

/// The upper limit of a phase's concentration, which keeps it finite for noise-free data.
const MAX_CONCENTRATION: f64 = 1e12;

/// A least-squares cosinor in polar coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PolarCurve {
    pub mesor: f64,
    /// The norm of the cosine and sine coefficients.
    pub amplitude: f64,
    /// The phase of the peak, in radians.
    phase: f64,
    /// The variance of the coefficients in their own direction.
    radial_variance: f64,
    /// Their variance in the perpendicular direction.
    tangential_variance: f64,
}

impl PolarCurve {
    pub(crate) fn new(mesor: f64, coefficients: Vector2<f64>, covariance: Matrix2<f64>) -> Self {
        let direction = coefficients.try_normalize(0.0).unwrap_or(Vector2::x());
        let radial_variance = direction.dot(&(covariance * direction));
        Self {
            mesor,
            amplitude: coefficients.norm(),
            phase: direction.y.atan2(direction.x),
            radial_variance,
            tangential_variance: covariance.trace() - radial_variance,
        }
    }

    /// The von Mises concentration of the true phase around the estimate.
    pub(crate) fn compute_phase_concentration(&self) -> f64 {
        (self.amplitude.powi(2) / self.tangential_variance).min(MAX_CONCENTRATION)
    }

    /// The amplitude, corrected for the upward bias that tangential noise gives a norm.
    fn compute_debiased_amplitude(&self) -> f64 {
        (self.amplitude.powi(2) - self.tangential_variance)
            .max(0.0)
            .sqrt()
    }

    pub(crate) fn to_rhythm(self, period: Period) -> Rhythm {
        Rhythm {
            mesor: self.mesor,
            amplitude: self.amplitude,
            peak_time: period.time_of_day(period.time(self.phase)),
        }
    }
}

/// An estimate of group minus reference.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub estimate: f64,
    pub standard_error: f64,
}

impl Difference {
    /// The interval estimate ± `half_width`.
    pub(crate) fn to_interval(self, half_width: f64) -> Interval {
        Interval {
            estimate: self.estimate,
            lower: self.estimate - half_width,
            upper: self.estimate + half_width,
        }
    }
}

/// The 95% intervals of a [`Contrast`].
pub(crate) struct ContrastIntervals {
    pub amplitude_change: Interval,
    /// In radians. If either rhythm is weak, it covers nearly the whole circle.
    pub phase_change: Interval,
}

/// One gene's curves in the reference and in one other group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contrast {
    pub curves: GroupPair<PolarCurve>,
    /// The degrees of freedom of their variances.
    pub df: f64,
}

impl Contrast {
    pub(crate) fn estimate_amplitude_difference(&self) -> Difference {
        let GroupPair { reference, group } = self.curves;
        Difference {
            estimate: group.compute_debiased_amplitude() - reference.compute_debiased_amplitude(),
            standard_error: (group.radial_variance + reference.radial_variance).sqrt(),
        }
    }

    /// The difference in radians.
    pub(crate) fn estimate_phase_difference(&self) -> Difference {
        let variances = self
            .curves
            .map(|curve| curve.compute_phase_concentration().recip());
        Difference {
            estimate: circular::difference(self.curves.group.phase, self.curves.reference.phase),
            standard_error: (variances.group + variances.reference).sqrt(),
        }
    }

    pub(crate) fn compute_intervals(&self) -> ContrastIntervals {
        let critical_value = student_t::quantile_975(self.df);
        let amplitude = self.estimate_amplitude_difference();
        let phase = self.estimate_phase_difference();
        // A confidence disc of relative radius r < 1 subtends a half angle of asin r. A larger
        // disc contains the origin, and the half angle is extended linearly up to that of a
        // uniform phase.
        let relative_radius = critical_value * phase.standard_error;
        let half_angle = if relative_radius < 1.0 {
            relative_radius.asin()
        } else {
            0.5 * PI * relative_radius
        };
        ContrastIntervals {
            amplitude_change: amplitude.to_interval(critical_value * amplitude.standard_error),
            phase_change: phase.to_interval(half_angle.min(Interval::LEVEL * PI)),
        }
    }
}
