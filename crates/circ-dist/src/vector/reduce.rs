//! Vectorisable reductions, with an order of summation that is independent of the instruction set.

/// The number of partial sums: slices padded to a multiple of it run fastest.
pub const LANES: usize = 8;

/// Pairwise summation of the partial sums.
#[inline(always)]
fn sum_lanes([a, b, c, d, e, f, g, h]: [f64; LANES]) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// Σ aᵢ bᵢ over the length of the shorter slice.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let (a_chunks, a_remainder) = a[..length].as_chunks::<LANES>();
    let (b_chunks, b_remainder) = b[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let mut remainder_sum = 0.0;
    for (a, b) in a_remainder.iter().zip(b_remainder) {
        remainder_sum += a * b;
    }
    // Without `black_box` the optimiser narrows the vectors of the loop above
    // to the width of the final additions.
    sum_lanes(std::hint::black_box(sums)) + remainder_sum
}

/// Σ xᵢ.
#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let (chunks, remainder) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += chunk[lane];
        }
    }
    sum_lanes(std::hint::black_box(sums)) + remainder.iter().sum::<f64>()
}

/// Σ term(xᵢ). Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn sum_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let mut terms = [0.0; 8 * LANES];
    let mut total = 0.0;
    for chunk in values.chunks(terms.len()) {
        for (element, value) in terms.iter_mut().zip(chunk) {
            *element = term(*value);
        }
        total += sum(&terms[..chunk.len()]);
    }
    total
}

/// The largest value that is not NaN, or −∞ if there is none.
#[inline(always)]
pub fn max(values: &[f64]) -> f64 {
    let select_larger = |maximum: f64, value: &f64| if *value > maximum { *value } else { maximum };
    let (chunks, remainder) = values.as_chunks::<LANES>();
    let mut maxima = [f64::NEG_INFINITY; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            maxima[lane] = select_larger(maxima[lane], &chunk[lane]);
        }
    }
    maxima
        .iter()
        .chain(remainder)
        .fold(f64::NEG_INFINITY, select_larger)
}
