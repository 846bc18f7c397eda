//! Structure-of-arrays types for SIMD, with one lane for each gene of a block.

/// The number of genes in a block.
pub(super) const LANE_COUNT: usize = 64;

/// One value for each gene of a block.
pub(super) type Lanes = circ_dist::vector::Lanes<LANE_COUNT>;

/// [`circ_dist::lanes!`] at the width of a block.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {
        circ_dist::lanes!($crate::published::lanes::LANE_COUNT, |$lane| $value)
    };
}
pub(super) use lanes;

/// A two-dimensional vector for each lane: an amplitude times (cos, sin) of a phase.
#[derive(Clone, Debug)]
pub(super) struct Phasors {
    pub cos: Lanes,
    pub sin: Lanes,
}

impl Phasors {
    pub(super) const ZERO: Self = Self {
        cos: Lanes::ZERO,
        sin: Lanes::ZERO,
    };

    #[inline(always)]
    pub(super) fn dot(&self, other: &Self, lane: usize) -> f64 {
        self.cos[lane] * other.cos[lane] + self.sin[lane] * other.sin[lane]
    }

    /// The sine of the angle from `self` to `other`, times their amplitudes.
    #[inline(always)]
    pub(super) fn cross(&self, other: &Self, lane: usize) -> f64 {
        self.cos[lane] * other.sin[lane] - self.sin[lane] * other.cos[lane]
    }

    /// The phase in radians, in [−π, π].
    pub(super) fn compute_phase(&self, lane: usize) -> f64 {
        self.sin[lane].atan2(self.cos[lane])
    }

    /// Adds to every phase the angle with this sine and cosine.
    #[inline(always)]
    pub(super) fn rotate(&mut self, (sin, cos): (f64, f64)) {
        for (x, y) in self.cos.iter_mut().zip(self.sin.iter_mut()) {
            (*x, *y) = (*x * cos - *y * sin, *x * sin + *y * cos);
        }
    }
}

/// The larger of `value` and `min`, in one instruction. `f64::max` needs three to handle NaN.
#[inline(always)]
pub(super) fn clamp_min(value: f64, min: f64) -> f64 {
    if value > min { value } else { min }
}
