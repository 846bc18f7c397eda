//! Kolmogorov-Smirnov and Pearson chi-square tests. They assume independent draws, so thin a
//! Markov chain before testing it.

use special::Gamma;

use super::report::Report;

/// The rounding error by which a distribution function may lie outside [0, 1].
const CDF_TOLERANCE: f64 = 1e-9;
/// Keeps the chi-square approximation accurate at small p-values.
const MIN_EXPECTED_COUNT: usize = 20;
/// The largest number of equiprobable bins, before the outer two are subdivided.
const MAX_BIN_COUNT: usize = 32;
/// Below this scaled distance, Kolmogorov's tail probability is 1 to within 10⁻¹².
const MIN_KOLMOGOROV_STATISTIC: f64 = 0.2;
/// From [`MIN_KOLMOGOROV_STATISTIC`] upwards, later terms of the series are below 10⁻³⁰.
const KOLMOGOROV_TERM_COUNT: i32 = 29;

/// Tests independent `draws` against a continuous distribution function `cdf`.
///
/// The report has two checks. The Kolmogorov-Smirnov test is sensitive to a shift in the centre
/// of the distribution. Pearson's chi-square test, with progressively smaller bins in both tails,
/// is sensitive to errors in the tails and to local errors in the density.
///
/// ```
/// use circ_mcmc::{stream, testing::goodness_of_fit};
/// use rand::RngExt;
///
/// let draws: Vec<f64> = stream(1, 0).random_iter().take(10_000).collect();
/// goodness_of_fit(&draws, |x| x).assert_passes();
/// assert!(!goodness_of_fit(&draws, |x| x.powf(1.1)).passes());
/// ```
pub fn goodness_of_fit(draws: &[f64], cdf: impl Fn(f64) -> f64) -> Report {
    // The probability integral transform, which is uniform under the null hypothesis.
    let mut uniforms: Vec<f64> = draws
        .iter()
        .map(|&draw| if draw.is_nan() { draw } else { cdf(draw) })
        .collect();
    let valid_range = -CDF_TOLERANCE..=1.0 + CDF_TOLERANCE;
    if uniforms.is_empty() || !uniforms.iter().all(|value| valid_range.contains(value)) {
        let message = "expected at least one draw, with every cdf(draw) in [0, 1]";
        return Report::from_p_values([(message, 0.0)]);
    }
    uniforms.sort_unstable_by(f64::total_cmp);
    let draw_count = uniforms.len() as f64;
    let deviations = uniforms
        .iter()
        .enumerate()
        .map(|(rank, value)| (value - (rank as f64 + 0.5) / draw_count).abs());
    let distance = deviations.fold(0.0, f64::max) + 0.5 / draw_count;

    let edges = build_bin_edges(uniforms.len());
    let mut counts = vec![0; edges.len() - 1];
    for value in &uniforms {
        counts[edges[1..edges.len() - 1].partition_point(|edge| edge < value)] += 1;
    }
    let bin_probabilities: Vec<f64> = edges
        .array_windows()
        .map(|[lower, upper]| upper - lower)
        .collect();
    Report::from_p_values([
        (
            "Kolmogorov-Smirnov",
            compute_kolmogorov_p_value(distance, draw_count),
        ),
        ("Pearson", chi_square(&counts, &bin_probabilities).p_value()),
    ])
}

/// Builds equiprobable bins on [0, 1], and repeatedly halves the outer two for as long as each
/// bin's expected count is at least [`MIN_EXPECTED_COUNT`].
fn build_bin_edges(draw_count: usize) -> Vec<f64> {
    let bin_count = (draw_count / MIN_EXPECTED_COUNT).clamp(1, MAX_BIN_COUNT);
    let mut edges: Vec<f64> = (0..=bin_count)
        .map(|index| index as f64 / bin_count as f64)
        .collect();
    let mut tail_probability = 0.5 / MAX_BIN_COUNT as f64;
    while tail_probability * draw_count as f64 >= MIN_EXPECTED_COUNT as f64 {
        edges.extend([tail_probability, 1.0 - tail_probability]);
        tail_probability *= 0.5;
    }
    edges.sort_by(f64::total_cmp);
    edges
}

/// Runs the two-sample Kolmogorov-Smirnov test on two sets of independent draws. It is
/// conservative if there are ties.
pub fn same_distribution(first: &[f64], second: &[f64]) -> Report {
    if first.is_empty() || second.is_empty() || first.iter().chain(second).any(|draw| draw.is_nan())
    {
        return Report::from_p_values([("expected two non-empty samples without NaN", 0.0)]);
    }
    let (first_count, second_count) = (first.len() as f64, second.len() as f64);
    // Each draw, with its increment to the difference of the empirical distribution functions.
    let mut increments: Vec<_> = first
        .iter()
        .map(|&draw| (draw, 1.0 / first_count))
        .chain(second.iter().map(|&draw| (draw, -1.0 / second_count)))
        .collect();
    increments.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
    let (mut cdf_difference, mut distance) = (0.0, 0.0f64);
    for ties in increments.chunk_by(|(a, _), (b, _)| a == b) {
        cdf_difference += ties.iter().map(|(_, increment)| increment).sum::<f64>();
        distance = distance.max(cdf_difference.abs());
    }
    let effective_count = first_count * second_count / (first_count + second_count);
    let p_value = compute_kolmogorov_p_value(distance, effective_count);
    Report::from_p_values([("Kolmogorov-Smirnov", p_value)])
}

/// Runs Pearson's chi-square test that the expected `counts` are proportional to `weights`. Each
/// category's expected count should be either zero or at least 10.
pub fn chi_square(counts: &[usize], weights: &[f64]) -> Report {
    let count_per_weight = counts.iter().sum::<usize>() as f64 / weights.iter().sum::<f64>();
    let (mut statistic, mut degrees_of_freedom) = (0.0, -1.0);
    for (&count, &weight) in counts.iter().zip(weights) {
        if count > 0 || weight != 0.0 {
            let expected_count = count_per_weight * weight;
            statistic += (count as f64 - expected_count).powi(2) / expected_count.max(0.0);
            degrees_of_freedom += 1.0;
        }
    }
    let is_valid =
        counts.len() == weights.len() && statistic.is_finite() && degrees_of_freedom >= 0.0;
    let p_value = if !is_valid {
        0.0
    } else if degrees_of_freedom == 0.0 {
        1.0
    } else {
        1.0 - (0.5 * statistic).inc_gamma(0.5 * degrees_of_freedom)
    };
    Report::from_p_values([("Pearson", p_value)])
}

/// Computes the upper tail probability of Kolmogorov's distribution, 2 Σ (−1)^(k−1) exp(−2 k² x²),
/// with Stephens's (1970) finite-sample correction x = `distance` · (√n + 0.12 + 0.11 / √n).
fn compute_kolmogorov_p_value(distance: f64, draw_count: f64) -> f64 {
    let statistic = distance * (draw_count.sqrt() + 0.12 + 0.11 / draw_count.sqrt());
    if statistic < MIN_KOLMOGOROV_STATISTIC {
        return 1.0;
    }
    (1..=KOLMOGOROV_TERM_COUNT)
        .map(|k| -2.0 * (-1f64).powi(k) * (-2.0 * (f64::from(k) * statistic).powi(2)).exp())
        .sum::<f64>()
        .clamp(0.0, 1.0)
}
