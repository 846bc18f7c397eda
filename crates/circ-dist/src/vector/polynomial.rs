//! Polynomial evaluation by a hybrid of Estrin's scheme and Horner's rule.

/// Σ `coefficients`ᵢ xⁱ. Horner's rule in x⁴ over groups of four terms has a
/// shorter dependency chain than Horner's rule in x.
#[inline(always)]
pub(crate) fn evaluate_polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    let square = x * x;
    let fourth_power = square * square;
    let mut start = (N - 1) / 4 * 4;
    let mut sum = evaluate_cubic(x, square, &coefficients[start..]);
    while start > 0 {
        start -= 4;
        sum = sum * fourth_power + evaluate_cubic(x, square, &coefficients[start..]);
    }
    sum
}

/// The polynomial of the first four `coefficients`, or of all if there are fewer.
#[inline(always)]
fn evaluate_cubic(x: f64, square: f64, coefficients: &[f64]) -> f64 {
    match *coefficients {
        [] => 0.0,
        [a] => a,
        [a, b] => a + b * x,
        [a, b, c] => a + b * x + c * square,
        [a, b, c, d, ..] => a + b * x + (c + d * x) * square,
    }
}
