//! A test for drift of the period, by linearising the fitted rhythm in its amplitude and phase.

use super::constants::MIN_RESIDUAL_FRACTION;
use crate::basis::combine_columns;
use crate::basis::legendre::build_legendre_columns;
use crate::basis::sinusoids::SinusoidBasis;
use crate::likelihood::g_prior::GPriorBayesFactor;
use crate::likelihood::marginal_likelihood::Regression;

/// The degree of the polynomial in the phase, under drift.
const MAX_PHASE_DEGREE: usize = 3;

/// Whether the Bayes factor for quadratic and cubic terms in the first frequency's phase is above 1.
/// Both hypotheses have a quadratic amplitude and a free period.
pub(super) fn has_phase_drift(
    mut regression: Regression,
    basis: SinusoidBasis,
    frequencies: &[f64],
    scaled_times: &[f64],
) -> bool {
    if !regression
        .fit_sinusoids(basis, frequencies, scaled_times)
        .is_finite()
    {
        return false;
    }
    let row_count = scaled_times.len();
    let coefficients = &regression.compute_coefficients().signal[basis.get_column_range(0)];
    let columns = basis.build_columns(&frequencies[..1], scaled_times);
    let harmonics = coefficients.as_chunks().0.iter().zip((1..).map(f64::from));
    let derivative_coefficients: Vec<f64> = harmonics
        .flat_map(|([cos, sin], harmonic)| [harmonic * sin, -harmonic * cos])
        .collect();
    // The derivatives of the fitted rhythm with respect to its log amplitude and its phase.
    let amplitude_derivative = combine_columns(coefficients, &columns, row_count);
    let phase_derivative = combine_columns(&derivative_coefficients, &columns, row_count);

    let polynomials = build_legendre_columns(scaled_times, MAX_PHASE_DEGREE);
    // Each term is a derivative times the polynomial of one degree. Returns the residual sum of
    // squares and degrees of freedom, unless the fit is singular or exact.
    let mut append_terms = |terms: &[(&[f64], usize)]| {
        let fill_columns = |columns: &mut [f64]| {
            for (column, (derivative, degree)) in columns.chunks_mut(row_count).zip(terms) {
                let factors = derivative.iter().zip(&polynomials[degree * row_count..]);
                for (value, (derivative, polynomial)) in column.iter_mut().zip(factors) {
                    *value = derivative * polynomial;
                }
            }
        };
        regression.append_columns(terms.len(), fill_columns).ok()?;
        let is_inexact =
            regression.residual_fraction() > MIN_RESIDUAL_FRACTION * MIN_RESIDUAL_FRACTION;
        is_inexact.then(|| {
            (
                regression.least_squares.rss(),
                regression.least_squares.residual_df(),
            )
        })
    };
    let steady_terms = [
        (&amplitude_derivative[..], 1),
        (&amplitude_derivative[..], 2),
        (&phase_derivative[..], 1),
    ];
    let drift_terms = [
        (&phase_derivative[..], 2),
        (&phase_derivative[..], MAX_PHASE_DEGREE),
    ];
    if let Some((steady_rss, steady_df)) = append_terms(&steady_terms)
        && let Some((drift_rss, _)) = append_terms(&drift_terms)
    {
        steady_rss > MIN_RESIDUAL_FRACTION * row_count as f64
            && GPriorBayesFactor::new(steady_df, drift_terms.len()).ln(drift_rss / steady_rss) > 0.0
    } else {
        false
    }
}
