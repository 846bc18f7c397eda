//! A running-line smoother: local linear regression with a rectangular window.

/// Includes the points that rounding would put just outside the window.
const WINDOW_TOLERANCE: f64 = 1e-9;
/// The ridge on the slope, relative to the squared width, for a window with one distinct time.
const SLOPE_RIDGE: f64 = 1e-4;

/// Sums of a time x, a value y and their products.
#[derive(Clone, Copy, Default)]
struct Sums {
    x: f64,
    xx: f64,
    y: f64,
    xy: f64,
}

/// At each scaled time, the least-squares line through the `values` within a window of `width`.
pub(super) fn smooth_running_line(scaled_times: &[f64], values: &[f64], width: f64) -> Vec<f64> {
    let mut sums = Sums::default();
    let mut cumulative = vec![sums];
    for (x, y) in scaled_times.iter().zip(values) {
        sums = Sums {
            x: sums.x + x,
            xx: sums.xx + x * x,
            y: sums.y + y,
            xy: sums.xy + x * y,
        };
        cumulative.push(sums);
    }
    let evaluate_line = |time: &f64| {
        // Near the ends the window stops moving, so that it keeps its full width.
        let window_start = (time - 0.5 * width).min(0.5 - width).max(-0.5);
        let start = scaled_times.partition_point(|x| *x < window_start - WINDOW_TOLERANCE);
        let end = scaled_times.partition_point(|x| *x <= window_start + width + WINDOW_TOLERANCE);
        let compute_mean = |get_sum: fn(&Sums) -> f64| {
            (get_sum(&cumulative[end]) - get_sum(&cumulative[start])) / (end - start) as f64
        };
        let (mean_x, mean_y) = (compute_mean(|sums| sums.x), compute_mean(|sums| sums.y));
        let covariance = compute_mean(|sums| sums.xy) - mean_x * mean_y;
        let variance = compute_mean(|sums| sums.xx) - mean_x * mean_x;
        mean_y + (time - mean_x) * covariance / (variance + SLOPE_RIDGE * width * width)
    };
    scaled_times.iter().map(evaluate_line).collect()
}
