//! Legendre polynomials, by Bonnet's recursion: the basis of the trend.

use circ_dist::check_parameter;

use crate::Error;

/// The highest trend order that a caller may request.
pub(crate) const MAX_TREND_ORDER: usize = 8;

pub(crate) fn validate_trend_order(order: usize) -> Result<(), Error> {
    check_parameter(
        order <= MAX_TREND_ORDER,
        "trend order",
        "at most 8",
        order as f64,
    )?;
    Ok(())
}

/// The columns P₀(2s) to P_`order`(2s) at the scaled times s.
pub(crate) fn build_legendre_columns(scaled_times: &[f64], order: usize) -> Vec<f64> {
    let row_count = scaled_times.len();
    let mut columns = vec![1.0; row_count * (order + 1)];
    for degree in 1..=order {
        let (lower_degrees, column) = columns.split_at_mut(degree * row_count);
        let lag_one = &lower_degrees[(degree - 1) * row_count..];
        let lag_two = &lower_degrees[degree.saturating_sub(2) * row_count..];
        let lag_two_weight = (degree - 1) as f64 / degree as f64;
        let lag_one_weight = 2.0 * (1.0 + lag_two_weight);
        let inputs = scaled_times.iter().zip(lag_one).zip(lag_two);
        for (value, ((time, lag_one), lag_two)) in column.iter_mut().zip(inputs) {
            *value = lag_one_weight * time * lag_one - lag_two_weight * lag_two;
        }
    }
    columns
}
