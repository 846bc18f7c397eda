//! Rejection sampling from the von Mises distribution.
//!
//! Single draws use a normal or uniform envelope, which needs few instructions.
//! Slices use the wrapped Cauchy envelope of Best and Fisher (1979), which needs no branch.

use std::f64::consts::PI;

use rand::{Rng, RngExt, distr::Distribution};
use rand_distr::{Exp1, StandardNormal};

use super::VonMises;
use crate::vector::{self, Generator, WrappedCauchyEnvelope, to_open_unit_interval};

/// Below this concentration the uniform envelope has a higher acceptance rate than the normal one.
const UNIFORM_ENVELOPE_LIMIT: f64 = 0.4;
/// The normal envelope's precision over κ. It is below 4/π², so the envelope
/// bounds the density on the whole circle.
const PRECISION_FACTOR: f64 = 0.4;
/// Above κ = 25 the tighter precision κ − 15 is used. That envelope bounds the
/// density wherever the density exceeds e⁻⁵⁰ of its maximum.
const PRECISION_OFFSET: f64 = 15.0;
/// The number of trials per vectorised batch.
const BATCH_SIZE: usize = 256;
/// A shorter slice does not amortise the seeding of a [`Generator`]. Empirical.
const MIN_VECTORISED_LENGTH: usize = BATCH_SIZE / 4;
/// Fewer remaining draws do not amortise another batch. Empirical.
const MIN_BATCH_OUTPUT: usize = BATCH_SIZE / 8;

impl Distribution<f64> for VonMises {
    /// A draw in (−π, π].
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let kappa = self.concentration;
        // κ (1 − cos θ) ≥ precision · θ²/2. The acceptance rate is at least 0.63.
        let precision = (PRECISION_FACTOR * kappa).max(kappa - PRECISION_OFFSET);
        let standard_deviation = precision.sqrt().recip();
        loop {
            let (angle, ln_envelope_drop) = if kappa < UNIFORM_ENVELOPE_LIMIT {
                (
                    PI * (2.0 * to_open_unit_interval(rng.next_u64()) - 1.0),
                    0.0,
                )
            } else {
                let normal: f64 = rng.sample(StandardNormal);
                (standard_deviation * normal, 0.5 * normal * normal)
            };
            // 1 − cos θ = 8 s² (1 − s²) with s = sin(θ/4), which has no cancellation.
            let sin_squared = vector::sin_reduced(0.25 * angle).powi(2);
            let ln_density_drop = kappa * sin_squared * 8.0 * (1.0 - sin_squared);
            if (angle.abs() <= PI) & (ln_density_drop - ln_envelope_drop < rng.sample(Exp1)) {
                return vector::wrap(self.mean + angle);
            }
        }
    }
}

impl VonMises {
    /// Fills `output` with draws in (−π, π]. From a few hundred draws upwards it is
    /// several times faster than sampling them individually.
    pub fn fill<R: Rng + ?Sized>(&self, rng: &mut R, mut output: &mut [f64]) {
        let envelope = WrappedCauchyEnvelope::new(self.concentration);
        if output.len() >= MIN_VECTORISED_LENGTH {
            let mut generator = Generator::new(rng);
            while output.len() >= MIN_BATCH_OUTPUT {
                let draw_count = self.sample_batch(&envelope, &mut generator, output);
                output = &mut output[draw_count..];
            }
        }
        output.fill_with(|| self.sample(rng));
    }

    /// Makes `BATCH_SIZE` trials and returns the number of draws written to `output`.
    fn sample_batch(
        &self,
        envelope: &WrappedCauchyEnvelope,
        generator: &mut Generator,
        output: &mut [f64],
    ) -> usize {
        let (mut xs, mut ys, mut accepted) =
            ([0.0; BATCH_SIZE], [0.0; BATCH_SIZE], [0usize; BATCH_SIZE]);
        generator.fill_uniform(&mut xs);
        generator.fill_uniform(&mut ys);
        vector::dispatch(
            #[inline(always)]
            || {
                for index in 0..BATCH_SIZE {
                    ys[index] = 2.0 * ys[index] - 1.0;
                    accepted[index] = usize::from(envelope.is_accepted(xs[index], ys[index]));
                }
                // Branch-free compaction of the accepted points. The modulus removes the bounds check.
                let mut count = 0;
                for index in 0..BATCH_SIZE {
                    (xs[count % BATCH_SIZE], ys[count % BATCH_SIZE]) = (xs[index], ys[index]);
                    count += accepted[index];
                }
                let count = count.min(output.len());
                for ((draw, x), y) in output[..count].iter_mut().zip(&xs).zip(&ys) {
                    *draw = vector::wrap(self.mean + envelope.compute_angle(*x, *y));
                }
                count
            },
        )
    }
}
