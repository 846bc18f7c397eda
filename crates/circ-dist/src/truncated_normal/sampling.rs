//! Rejection sampling from the truncated normal distribution, with a uniform, normal
//! or exponential envelope (Robert 1995). Each is used where its acceptance rate exceeds ½.
//!
//! In a tail, a draw is computed as an offset from the nearer bound, so a distant
//! or narrow interval loses no precision.

use rand::{Rng, RngExt, distr::Distribution};
use rand_distr::{Exp1, StandardNormal};

use super::TruncatedNormal;
use crate::vector::to_open_unit_interval;

/// The uniform envelope is used while z² varies by less than this over the interval.
const UNIFORM_ENVELOPE_LIMIT: f64 = 2.0;
/// The normal envelope is used while the standardised nearer bound is below
/// this, where its acceptance rate is about that of the exponential envelope.
const NORMAL_ENVELOPE_LIMIT: f64 = -0.45;
/// Above this standardised bound the optimal exponential rate rounds to the bound.
const ASYMPTOTIC_RATE_LIMIT: f64 = 1e9;

impl Distribution<f64> for TruncatedNormal {
    /// A finite draw in [lower, upper].
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        // The standardised mode, and its offset from the nearer bound.
        let (mode, mode_offset) = if self.standard_bound > 0.0 {
            (self.standard_bound, 0.0)
        } else {
            (0.0, -self.standard_bound)
        };
        let twice_ln_density_drop =
            |offset: f64| (offset - mode_offset) * (offset - mode_offset + 2.0 * mode);
        let value = if twice_ln_density_drop(self.standard_width) < UNIFORM_ENVELOPE_LIMIT {
            loop {
                let offset = self.standard_width * to_open_unit_interval(rng.next_u64());
                if twice_ln_density_drop(offset) <= 2.0 * rng.sample::<f64, _>(Exp1) {
                    break self.nearer_bound + self.signed_scale * offset;
                }
            }
        } else if self.standard_bound < NORMAL_ENVELOPE_LIMIT {
            loop {
                let value =
                    self.location + self.signed_scale * rng.sample::<f64, _>(StandardNormal);
                if (value >= self.lower) & (value <= self.upper) {
                    break value;
                }
            }
        } else {
            self.nearer_bound + self.signed_scale * self.sample_tail_offset(rng)
        };
        self.clamp_to_support(value)
    }
}

impl TruncatedNormal {
    /// Samples the standardised offset from the nearer bound with an exponential envelope.
    #[inline(always)]
    fn sample_tail_offset<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        // The optimal rate λ solves λ − 1/λ = bound, so the density ratio is greatest at offset 1/λ.
        let bound = self.standard_bound;
        let mean = if bound < ASYMPTOTIC_RATE_LIMIT {
            2.0 / (bound + (bound * bound + 4.0).sqrt())
        } else {
            1.0 / bound
        };
        loop {
            let offset = mean * rng.sample::<f64, _>(Exp1);
            let deviation = offset - mean;
            if (deviation * deviation <= 2.0 * rng.sample::<f64, _>(Exp1))
                & (offset <= self.standard_width)
            {
                return offset;
            }
        }
    }
}
