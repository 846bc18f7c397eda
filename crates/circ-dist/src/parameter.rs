//! Validation of numeric parameters and settings.

/// A numeric parameter or setting is out of range, or NaN.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{name}: expected {expected}, found {}", format_value(*.value))]
pub struct ParameterError {
    /// The name of the parameter.
    pub name: &'static str,
    /// The valid values, as a noun phrase.
    pub expected: &'static str,
    /// The value that was given.
    pub value: f64,
}

/// Uses scientific notation where decimal notation would have many zeros.
fn format_value(value: f64) -> String {
    if value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// Checks a parameter. Write the condition `is_valid` so that it is false for NaN.
///
/// ```
/// let fdr = 1.5;
/// let result = circ_dist::check_parameter(fdr > 0.0 && fdr < 1.0, "fdr", "a number in (0, 1)", fdr);
/// assert_eq!(result.unwrap_err().to_string(), "fdr: expected a number in (0, 1), found 1.5");
/// ```
///
/// # Errors
///
/// If `is_valid` is false.
#[inline(always)]
pub fn check_parameter(
    is_valid: bool,
    name: &'static str,
    expected: &'static str,
    value: f64,
) -> Result<(), ParameterError> {
    is_valid.ok_or(ParameterError {
        name,
        expected,
        value,
    })
}

/// Checks that a parameter is positive and finite.
///
/// # Errors
///
/// If `value` is zero, negative, infinite or NaN.
#[inline(always)]
pub fn check_positive(name: &'static str, value: f64) -> Result<(), ParameterError> {
    let is_valid = value > 0.0 && value.is_finite();
    check_parameter(is_valid, name, "a positive, finite number", value)
}
