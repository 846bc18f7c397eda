//! Vectorised random number generation, from parallel xoshiro256++ streams (Blackman and Vigna).

use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::cpu::dispatch;
use super::elementary::{exp, ln, ln_unchecked};
use super::trigonometric::sin_cos_turns;

const STREAM_COUNT: usize = 16;
/// The number of gamma draws per batch, which is the length of the stack buffers.
const BATCH_SIZE: usize = 128;
/// 2⁶⁴ divided by the golden ratio: an odd multiplier that mixes bits.
const GOLDEN_RATIO_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Sixteen interleaved xoshiro256++ generators, which fill slices with draws
/// several times faster than a scalar generator.
///
/// The draws depend on the seed and on the slices' lengths, and not on the
/// processor. Each method calls [`dispatch`] itself.
///
/// ```
/// use circ_dist::vector::Generator;
/// use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
///
/// let mut generator = Generator::new(&mut Xoshiro256PlusPlus::seed_from_u64(1));
/// let mut draws = vec![0.0; 10_000];
/// generator.fill_gamma(3.0, &mut draws);
/// assert!((draws.iter().sum::<f64>() / 1e4 - 3.0).abs() < 0.1);
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    state: [[u64; STREAM_COUNT]; 4],
    scalar: Xoshiro256PlusPlus,
}

/// Maps the 52 most significant bits to a float strictly inside (0, 1).
#[inline(always)]
pub(crate) fn to_open_unit_interval(bits: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | (bits >> 12)) - (1.0 - f64::EPSILON / 2.0)
}

impl Generator {
    /// Seeds a generator from `rng`.
    pub fn new<R: Rng + ?Sized>(rng: &mut R) -> Self {
        // Seeding through SplitMix64 decorrelates the streams even if `rng` is
        // itself a xoshiro, whose outputs are nearly linear in its state.
        let mut seeder = Xoshiro256PlusPlus::seed_from_u64(rng.next_u64());
        let salt = rng.next_u64();
        let mut next_word = || (seeder.next_u64() ^ salt).wrapping_mul(GOLDEN_RATIO_MULTIPLIER);
        Self {
            state: std::array::from_fn(|_| std::array::from_fn(|_| next_word())),
            scalar: Xoshiro256PlusPlus::seed_from_u64(next_word()),
        }
    }

    /// A generator for single draws, independent of the vectorised streams.
    pub fn scalar(&mut self) -> &mut impl Rng {
        &mut self.scalar
    }

    /// Advances every stream by one step, and writes one uniform draw from each.
    #[inline(always)]
    fn advance_streams(&mut self, output: &mut [f64; STREAM_COUNT]) {
        let [a, b, c, d] = &mut self.state;
        for lane in 0..STREAM_COUNT {
            let bits = a[lane]
                .wrapping_add(d[lane])
                .rotate_left(23)
                .wrapping_add(a[lane]);
            output[lane] = to_open_unit_interval(bits);
            let shifted = b[lane] << 17;
            c[lane] ^= a[lane];
            d[lane] ^= b[lane];
            b[lane] ^= c[lane];
            a[lane] ^= d[lane];
            c[lane] ^= shifted;
            d[lane] = d[lane].rotate_left(45);
        }
    }

    /// Fills `output` with uniform draws strictly inside (0, 1).
    pub fn fill_uniform(&mut self, output: &mut [f64]) {
        dispatch(
            #[inline(always)]
            || {
                let (chunks, remainder) = output.as_chunks_mut();
                for chunk in chunks {
                    self.advance_streams(chunk);
                }
                if !remainder.is_empty() {
                    let mut buffer = [0.0; STREAM_COUNT];
                    self.advance_streams(&mut buffer);
                    remainder.copy_from_slice(&buffer[..remainder.len()]);
                }
            },
        );
    }

    /// Fills `output` with exponential draws of mean 1, by inversion.
    pub fn fill_exponential(&mut self, output: &mut [f64]) {
        self.fill_uniform(output);
        dispatch(
            #[inline(always)]
            || {
                for value in output {
                    *value = -ln_unchecked(*value, 0.0);
                }
            },
        );
    }

    /// Fills `output` with standard normal draws, by the Box-Muller transform.
    pub fn fill_normal(&mut self, output: &mut [f64]) {
        self.fill_uniform(output);
        let (first_half, rest) = output.split_at_mut(output.len() / 2);
        let (second_half, unpaired) = rest.split_at_mut(first_half.len());
        dispatch(
            #[inline(always)]
            || {
                for (first, second) in first_half.iter_mut().zip(second_half) {
                    let radius = (-2.0 * ln_unchecked(*first, 0.0)).sqrt();
                    let (sin, cos) = sin_cos_turns(*second);
                    (*first, *second) = (radius * cos, radius * sin);
                }
            },
        );
        if let [last] = unpaired {
            *last = self.scalar.sample(rand_distr::StandardNormal);
        }
    }

    /// Fills `output` with gamma draws of scale 1 (Marsaglia and Tsang 2000).
    /// They are NaN unless `shape` is positive and finite.
    pub fn fill_gamma(&mut self, shape: f64, output: &mut [f64]) {
        let shapes = [shape; BATCH_SIZE];
        for batch in output.chunks_mut(BATCH_SIZE) {
            self.fill_gamma_batch(&shapes[..batch.len()], batch);
        }
    }

    /// As [`fill_gamma`](Self::fill_gamma) with a shape for each draw, over the
    /// length of the shorter slice.
    pub fn fill_gamma_each(&mut self, shapes: &[f64], output: &mut [f64]) {
        let length = shapes.len().min(output.len());
        for (shapes, batch) in shapes[..length]
            .chunks(BATCH_SIZE)
            .zip(output[..length].chunks_mut(BATCH_SIZE))
        {
            self.fill_gamma_batch(shapes, batch);
        }
    }

    /// Makes one vectorised trial for each draw, then completes the rest with scalar code.
    fn fill_gamma_batch(&mut self, shapes: &[f64], output: &mut [f64]) {
        let uniforms = &mut [0.0; BATCH_SIZE][..output.len()];
        self.fill_normal(output);
        self.fill_uniform(uniforms);
        let is_incomplete = dispatch(
            #[inline(always)]
            || {
                let mut is_incomplete = false;
                for ((value, shape), uniform) in output.iter_mut().zip(shapes).zip(&*uniforms) {
                    *value = try_gamma(*shape, *value, *uniform);
                    is_incomplete |= value.is_nan() | (*shape < 1.0);
                }
                is_incomplete
            },
        );
        if is_incomplete {
            for (value, shape) in output.iter_mut().zip(shapes) {
                if value.is_nan() || *shape < 1.0 {
                    *value = self.complete_gamma_draw(*shape, *value);
                }
            }
        }
    }

    /// Repeats a rejected trial (the acceptance rate is at least 0.95). For a
    /// shape below 1, multiplies the draw of shape + 1 by U^(1/shape).
    fn complete_gamma_draw(&mut self, shape: f64, mut value: f64) -> f64 {
        if !(shape > 0.0 && shape.is_finite()) {
            return f64::NAN;
        }
        while value.is_nan() {
            let normal = self.scalar.sample(rand_distr::StandardNormal);
            value = try_gamma(shape, normal, to_open_unit_interval(self.scalar.next_u64()));
        }
        if shape < 1.0 {
            value *= exp(ln(to_open_unit_interval(self.scalar.next_u64())) / shape);
        }
        value
    }
}

/// One trial of Marsaglia and Tsang's method, or NaN if it is rejected. A
/// `shape` below 1 is replaced by `shape` + 1.
#[inline(always)]
fn try_gamma(shape: f64, normal: f64, uniform: f64) -> f64 {
    let d = if shape < 1.0 {
        shape + 2.0 / 3.0
    } else {
        shape - 1.0 / 3.0
    };
    let cube_root = 1.0 + normal / (3.0 * d.sqrt());
    let v = cube_root * cube_root * cube_root;
    let ln_acceptance = 0.5 * normal * normal + d * (1.0 - v + ln_unchecked(v, 0.0));
    if (cube_root > 0.0) & (ln_unchecked(uniform, 0.0) < ln_acceptance) {
        d * v
    } else {
        f64::NAN
    }
}
