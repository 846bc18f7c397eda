//! Quantiles of samples and of histograms.

/// The ratio of the standard deviation to the median absolute deviation for normal data, 1 / Φ⁻¹(3/4).
pub const MAD_TO_SD: f64 = 1.482_602_218_505_602;

/// The sample median: the mean of the two middle values if the count is even.
///
/// It is NaN if `values` is empty or contains NaN. It reorders `values`, and takes linear time.
///
/// ```
/// assert_eq!(circ_dist::empirical::median(&mut [9.0, 1.0, 4.0, 2.0]), 3.0);
/// ```
pub fn median(values: &mut [f64]) -> f64 {
    let count = values.len();
    if count == 0 || values.iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let (lower_half, &mut upper_middle, _) =
        values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 {
        upper_middle
    } else {
        crate::vector::max(lower_half).midpoint(upper_middle)
    }
}

/// The quantile of a density that is constant within each bin.
///
/// Bin i extends from `edge(i)` to `edge(i + 1)` and has mass `masses[i]`. The
/// masses must not be negative, and need not sum to 1. The result always lies in a
/// bin of positive mass; if the distribution function equals `probability` across
/// empty bins, it is the upper end of that interval.
///
/// It is NaN if `probability` is outside [0, 1], or the total mass is not positive
/// and finite. It takes linear time and does not allocate.
///
/// ```
/// use circ_dist::empirical::histogram_quantile;
///
/// let edges = [0.0, 1.0, 5.0];
/// assert_eq!(histogram_quantile(&[2.0, 2.0], |index| edges[index], 0.75), 3.0);
/// ```
pub fn histogram_quantile(masses: &[f64], edge: impl Fn(usize) -> f64, probability: f64) -> f64 {
    let total_mass: f64 = masses.iter().sum();
    if !((0.0..=1.0).contains(&probability) && total_mass > 0.0 && total_mass.is_finite()) {
        return f64::NAN;
    }
    let mut remaining_mass = probability * total_mass;
    for (bin, &mass) in masses.iter().enumerate() {
        if remaining_mass < mass {
            let (lower, upper) = (edge(bin), edge(bin + 1));
            return lower + (upper - lower) * remaining_mass / mass;
        }
        remaining_mass -= mass;
    }
    // `probability` is 1, to within rounding error.
    masses
        .iter()
        .rposition(|mass| *mass > 0.0)
        .map_or(f64::NAN, |bin| edge(bin + 1))
}
