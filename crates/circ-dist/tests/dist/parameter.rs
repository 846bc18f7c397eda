//! Parameter checks and their messages.

use circ_dist::{ParameterError, check_parameter, check_positive};

#[test]
fn check_positive_accepts_only_positive_finite_values() {
    for value in [5e-324, 1.0, f64::MAX] {
        assert_eq!(check_positive("width", value), Ok(()));
    }
    for value in [0.0, -1.0, f64::INFINITY, f64::NAN] {
        assert_eq!(check_positive("width", value).unwrap_err().name, "width");
    }
}

#[test]
fn error_message_formats_values_of_any_magnitude() {
    for (value, formatted) in [
        (0.0, "0"),
        (-2.5, "-2.5"),
        (1e6, "1000000"),
        (1e300, "1e300"),
        (-1e-9, "-1e-9"),
        (f64::INFINITY, "inf"),
        (f64::NAN, "NaN"),
    ] {
        let error: ParameterError = check_parameter(false, "chains", "1 to 8", value).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("chains: expected 1 to 8, found {formatted}")
        );
    }
}
