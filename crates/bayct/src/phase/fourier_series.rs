//! Truncated Fourier series in a phase θ.
//!
//! A normal likelihood whose mean has K harmonics of θ is quadratic in those harmonics, so its
//! logarithm is a Fourier series with 2K harmonics.

use std::ops::AddAssign;

use circ_dist::vector::sin_cos;

/// (cos θ, sin θ), or its expectation.
pub(crate) type CosSin = [f64; 2];

/// cos θ, sin θ, cos 2θ, …, sin 4θ.
pub(crate) type HarmonicBasis = [f64; 8];

/// Evaluates the first four harmonics at `radians`, by the angle addition formulas.
#[inline(always)]
pub(crate) fn compute_harmonic_basis(radians: f64) -> HarmonicBasis {
    let (sin, cos) = sin_cos(radians);
    let (cos2, sin2) = (cos * cos - sin * sin, 2.0 * sin * cos);
    let (cos3, sin3) = (cos2 * cos - sin2 * sin, sin2 * cos + cos2 * sin);
    let (cos4, sin4) = (cos2 * cos2 - sin2 * sin2, 2.0 * sin2 * cos2);
    [cos, sin, cos2, sin2, cos3, sin3, cos4, sin4]
}

/// Rotates a point anticlockwise about the origin.
#[inline(always)]
pub(crate) fn rotate_point([x, y]: [f64; 2], radians: f64) -> [f64; 2] {
    let (sin, cos) = sin_cos(radians);
    [x * cos - y * sin, x * sin + y * cos]
}

/// A Fourier series with `N / 2` harmonics, at most four, and no constant term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FourierSeries<const N: usize = 8> {
    /// In the order of [`HarmonicBasis`].
    pub coefficients: [f64; N],
}

impl<const N: usize> FourierSeries<N> {
    pub(crate) const ZERO: Self = Self {
        coefficients: [0.0; N],
    };

    #[inline(always)]
    pub(crate) fn evaluate(&self, radians: f64) -> f64 {
        self.coefficients
            .iter()
            .zip(compute_harmonic_basis(radians))
            .map(|(coefficient, basis)| coefficient * basis)
            .sum()
    }

    /// The series g(δ) = f(θ₀ + δ), where `origin` is the harmonic basis at θ₀.
    #[inline(always)]
    pub(crate) fn shift_origin(&self, origin: &HarmonicBasis) -> Self {
        let mut coefficients = [0.0; N];
        for harmonic in 0..N / 2 {
            let index = 2 * harmonic;
            let (a, b) = (self.coefficients[index], self.coefficients[index + 1]);
            let (cos, sin) = (origin[index], origin[index + 1]);
            coefficients[index] = a * cos + b * sin;
            coefficients[index + 1] = b * cos - a * sin;
        }
        Self { coefficients }
    }
}

impl FourierSeries {
    /// Expands h′·`linear` − h′·`quadratic`·h / 2, for h = (cos θ, sin θ, cos 2θ, sin 2θ), and
    /// drops the constant term. Only the upper triangle of `quadratic` is read.
    #[inline(always)]
    pub(crate) fn from_quadratic_form(linear: &[f64; 4], quadratic: &[[f64; 4]; 4]) -> Self {
        let q = quadratic;
        Self {
            coefficients: [
                linear[0] - 0.5 * (q[0][2] + q[1][3]),
                linear[1] - 0.5 * (q[0][3] - q[1][2]),
                linear[2] - 0.25 * (q[0][0] - q[1][1]),
                linear[3] - 0.5 * q[0][1],
                -0.5 * (q[0][2] - q[1][3]),
                -0.5 * (q[0][3] + q[1][2]),
                -0.25 * (q[2][2] - q[3][3]),
                -0.5 * q[2][3],
            ],
        }
    }
}

impl<const N: usize> AddAssign for FourierSeries<N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        for (sum, term) in self.coefficients.iter_mut().zip(other.coefficients) {
            *sum += term;
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix4, Vector4};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn shifted_series_equals_the_series_at_the_shifted_phase(
            coefficients in prop::array::uniform8(-5.0..5.0_f64),
            origin in -7.0..7.0_f64,
            deviation in -7.0..7.0_f64,
        ) {
            let series = FourierSeries { coefficients };
            let shifted = series.shift_origin(&compute_harmonic_basis(origin));
            prop_assert!((shifted.evaluate(deviation) - series.evaluate(origin + deviation)).abs() < 1e-9);
        }

        #[test]
        fn expansion_equals_the_quadratic_form_up_to_a_constant(
            linear in prop::array::uniform4(-5.0..5.0_f64),
            factor in prop::array::uniform16(-2.0..2.0_f64),
            phase in -7.0..7.0_f64,
        ) {
            let factor = Matrix4::from_column_slice(&factor);
            let quadratic = factor * factor.transpose();
            let evaluate_directly = |phase: f64| {
                let h = Vector4::new(phase.cos(), phase.sin(), (2.0 * phase).cos(), (2.0 * phase).sin());
                h.dot(&Vector4::from(linear)) - 0.5 * h.dot(&(quadratic * h))
            };
            let series = FourierSeries::from_quadratic_form(&linear, &quadratic.into());
            let expected = evaluate_directly(phase) - evaluate_directly(0.0);
            prop_assert!((series.evaluate(phase) - series.evaluate(0.0) - expected).abs() < 1e-9);
        }
    }
}
