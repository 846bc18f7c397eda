//! Quantiles by Newton's method on the log tail probability, safeguarded by bisection.

/// After this many iterations only bisection is used. It halves the number of
/// floats in the bracket, so it terminates within 64 more.
const MAX_NEWTON_ITERATIONS: u32 = 24;

/// The relative error of the tail probability at which iteration stops: the
/// accuracy of the densities that are integrated.
const TOLERANCE: f64 = 1e-14;

/// A continuous distribution with both tail probabilities accurate to a relative error.
pub(crate) trait ContinuousCdf {
    /// The lower and upper bounds of the support.
    fn support(&self) -> (f64, f64);
    fn cdf(&self, x: f64) -> f64;
    /// The survival function, 1 − cdf.
    fn sf(&self, x: f64) -> f64;
    fn pdf(&self, x: f64) -> f64;
}

/// Solves cdf(x) = `probability`. NaN if `probability` is outside [0, 1].
pub(crate) fn invert_cdf(
    distribution: &impl ContinuousCdf,
    probability: f64,
    initial_guess: f64,
) -> f64 {
    let (mut lower, mut upper) = distribution.support();
    match probability {
        0.0 => return lower,
        1.0 => return upper,
        _ if !(0.0..1.0).contains(&probability) => return f64::NAN,
        _ => {}
    }
    // The smaller tail probability has full relative precision, and its logarithm is nearly linear.
    let sign = if probability <= 0.5 { 1.0 } else { -1.0 };
    let target = probability.min(1.0 - probability);
    let mut x = initial_guess;
    for iteration in 0.. {
        if !(iteration < MAX_NEWTON_ITERATIONS && x > lower && x < upper) {
            x = bisect_floats(lower, upper);
            if x <= lower || x >= upper {
                break;
            }
        }
        let tail_probability = if sign > 0.0 {
            distribution.cdf(x)
        } else {
            distribution.sf(x)
        };
        let residual = sign * (tail_probability / target).ln();
        let next = x - residual * tail_probability / distribution.pdf(x);
        if residual.abs() < TOLERANCE || next == x {
            return x;
        }
        if residual > 0.0 {
            upper = x;
        } else {
            lower = x;
        }
        x = next;
    }
    if lower.is_finite() { lower } else { upper }
}

/// The median of the representable floats from `lower` to `upper`.
fn bisect_floats(lower: f64, upper: f64) -> f64 {
    // An involution that maps a float's bits to an integer with the same ordering.
    let to_ordered = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let [lower, upper] = [lower, upper].map(|bound| to_ordered(bound.to_bits() as i64));
    f64::from_bits(to_ordered(lower.midpoint(upper)) as u64)
}
