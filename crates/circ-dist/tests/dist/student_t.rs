//! The shape and limits of the Student's t quantile. `accuracy` compares its values with mpmath.

use circ_dist::student_t::quantile_975;

#[test]
fn quantile_decreases_with_the_degrees_of_freedom() {
    let mut previous = f64::INFINITY;
    for step in 50..=100_000 {
        let degrees_of_freedom = 1e-4 * f64::from(step);
        let quantile = quantile_975(degrees_of_freedom);
        assert!(
            quantile < previous,
            "{quantile} at {degrees_of_freedom} degrees of freedom"
        );
        previous = quantile;
    }
}

#[test]
fn quantile_overflows_near_zero_and_is_nan_for_invalid_arguments() {
    assert_eq!(
        [5e-324, 1e-100, 0.004].map(quantile_975),
        [f64::INFINITY; 3]
    );
    assert!(
        [0.0, -1.0, f64::NEG_INFINITY, f64::NAN]
            .map(quantile_975)
            .iter()
            .all(|quantile| quantile.is_nan())
    );
}
