//! Sample statistics that both the diagnostics and the summaries use.

use circ_dist::circular;

/// Returns the circular mean of `angles` and each angle's signed deviation from it, in radians.
///
/// If the circular mean is undefined, the first angle is used instead.
pub(crate) fn centre_angles(angles: &[f64]) -> (f64, Vec<f64>) {
    let centre = circular::mean(angles)
        .or(angles.first().copied())
        .map_or(f64::NAN, circular::wrap);
    let deviations = angles
        .iter()
        .map(|&angle| circular::difference(angle, centre))
        .collect();
    (centre, deviations)
}

/// Computes a sample quantile by linear interpolation between order statistics (R's type 7).
///
/// `order_statistic` maps a zero-based rank below `count` to the value of that rank.
pub(crate) fn interpolate_quantile(
    count: usize,
    probability: f64,
    order_statistic: impl Fn(usize) -> f64,
) -> f64 {
    let position = 1.0 + (count - 1) as f64 * probability;
    let (fraction, rank) = (position.fract(), position as usize - 1);
    let lower = order_statistic(rank);
    let upper = order_statistic((rank + 1).min(count - 1));
    if fraction == 0.0 || lower == upper {
        lower
    } else {
        (1.0 - fraction) * lower + fraction * upper
    }
}
