//! A fixed-width array of floats for code that the compiler vectorises.
//!
//! The vector types of `fearless_simd` hold at most eight `f64` values and are
//! generic over the instruction set, which every structure that stores them
//! would have to be too. A plain aligned array has neither restriction.

use std::hint::select_unpredictable;
use std::ops::{
    Add, AddAssign, Deref, DerefMut, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign,
};

use super::batch_rng::Generator;

/// `N` floats, one per lane, with element-wise arithmetic. It dereferences to a slice.
///
/// Inside [`dispatch`](super::dispatch) the operations compile to vector
/// instructions, and their results do not depend on the instruction set. The
/// array is aligned to a cache line, so no vector load spans two lines.
///
/// Operators suit a width that fits in registers, such as [`LANES`](super::LANES).
/// For wider blocks, [`lanes!`](crate::lanes) evaluates a whole expression in one loop.
///
/// ```
/// use circ_dist::vector::{self, Lanes};
///
/// let x = Lanes([0.0, 1.0, 2.0, 3.0]);
/// let y = vector::dispatch(#[inline(always)] || (x * x + 1.0).max(Lanes::splat(2.0)));
/// assert_eq!(y.0, [2.0, 2.0, 5.0, 10.0]);
/// assert_eq!(vector::sum(&y), 19.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Lanes<const N: usize>(pub [f64; N]);

/// Builds a [`Lanes`](crate::vector::Lanes) of the given width from an expression in the lane index.
///
/// It expands to a plain loop, which, unlike a closure, is always compiled with
/// the caller's instruction set.
///
/// ```
/// use circ_dist::{lanes, vector::Lanes};
///
/// let x = Lanes([1.0, 2.0, 3.0]);
/// assert_eq!(lanes!(3, |lane| x[lane] * x[lane] - 1.0).0, [0.0, 3.0, 8.0]);
/// ```
#[macro_export]
macro_rules! lanes {
    ($width:expr, |$lane:ident| $value:expr $(,)?) => {{
        let mut values = $crate::vector::Lanes::<{ $width }>::ZERO;
        for $lane in 0..$width {
            values[$lane] = $value;
        }
        values
    }};
}

impl<const N: usize> Lanes<N> {
    /// Zero in every lane.
    pub const ZERO: Self = Self::splat(0.0);

    /// `value` in every lane.
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; N])
    }

    /// `function` of each lane index, called in increasing order.
    #[inline(always)]
    pub fn from_fn(mut function: impl FnMut(usize) -> f64) -> Self {
        lanes!(N, |lane| function(lane))
    }

    /// Independent uniform draws strictly inside (0, 1).
    #[inline(always)]
    pub fn sample_uniform(generator: &mut Generator) -> Self {
        let mut draws = Self::ZERO;
        generator.fill_uniform(&mut draws);
        draws
    }

    /// Applies `function` to each lane.
    #[inline(always)]
    pub fn map(mut self, function: impl Fn(f64) -> f64) -> Self {
        for value in &mut self.0 {
            *value = function(*value);
        }
        self
    }

    /// Applies `function` to the corresponding lanes of `self` and `other`.
    #[inline(always)]
    pub fn zip(mut self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..N {
            self.0[lane] = function(self.0[lane], other.0[lane]);
        }
        self
    }

    /// The element-wise maximum. Where either lane is NaN, the result is the lane of `other`.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    /// Copies from `source` the lanes in which `margin` is positive, as in a
    /// vectorised Metropolis acceptance step. A NaN margin leaves its lane unchanged.
    #[inline(always)]
    pub fn assign_where_positive(&mut self, margin: &Self, source: &Self) {
        for lane in 0..N {
            self.0[lane] = select_unpredictable(margin.0[lane] > 0.0, source.0[lane], self.0[lane]);
        }
    }
}

impl<const N: usize> Deref for Lanes<N> {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl<const N: usize> DerefMut for Lanes<N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

impl<'a, const N: usize> IntoIterator for &'a Lanes<N> {
    type Item = &'a f64;
    type IntoIter = std::slice::Iter<'a, f64>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, const N: usize> IntoIterator for &'a mut Lanes<N> {
    type Item = &'a mut f64;
    type IntoIter = std::slice::IterMut<'a, f64>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<const N: usize> Neg for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(f64::neg)
    }
}

/// Implements an operator and its compound assignment, with lanes or a scalar on the right.
macro_rules! impl_operator {
    ($operator:ident, $method:ident, $assign_operator:ident, $assign_method:ident) => {
        impl<const N: usize> $operator for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }

        impl<const N: usize> $operator<f64> for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.zip(Self::splat(other), f64::$method)
            }
        }

        impl<T, const N: usize> $assign_operator<T> for Lanes<N>
        where
            Self: $operator<T, Output = Self>,
        {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) {
                *self = (*self).$method(other);
            }
        }
    };
}

impl_operator!(Add, add, AddAssign, add_assign);
impl_operator!(Sub, sub, SubAssign, sub_assign);
impl_operator!(Mul, mul, MulAssign, mul_assign);
impl_operator!(Div, div, DivAssign, div_assign);
