//! The [`Kernel`] trait and its combinators: sequence, mixture and projection.

use std::marker::PhantomData;

use circ_dist::check_parameter;
use rand::RngExt;

use crate::error::Error;
use crate::rng::Stream;

/// A Markov transition on states of type `S` that leaves the posterior invariant.
pub trait Kernel<S> {
    /// Applies one transition to `state`.
    ///
    /// # Errors
    ///
    /// Returns an error if a log density is NaN, or `state` is outside the support.
    fn step(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error>;

    /// Applies one warm-up transition, in which the kernel may adapt its tuning parameters.
    ///
    /// # Errors
    ///
    /// The same as [`step`](Self::step).
    fn warm_up(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        self.step(state, rng)
    }

    /// Returns the kernel that applies `self` and then `next`.
    fn then<K: Kernel<S>>(self, next: K) -> impl Kernel<S>
    where
        Self: Sized,
    {
        Sequence {
            first: self,
            second: next,
        }
    }

    /// Returns the mixture kernel that applies `other` with the given `probability`, and `self`
    /// otherwise.
    ///
    /// # Errors
    ///
    /// Returns an error unless `probability` is in [0, 1].
    fn or<K: Kernel<S>>(self, probability: f64, other: K) -> Result<impl Kernel<S>, Error>
    where
        Self: Sized,
    {
        let is_valid = (0.0..=1.0).contains(&probability);
        check_parameter(is_valid, "probability", "a number in [0, 1]", probability)?;
        Ok(Mixture {
            first: self,
            second: other,
            second_probability: probability,
        })
    }

    /// Returns the kernel that applies `self` to the component of a larger state that `accessor`
    /// selects. The component's conditional distribution must not depend on the rest of the
    /// state, which `self` cannot read.
    fn on<Outer>(self, accessor: impl Fn(&mut Outer) -> &mut S) -> impl Kernel<Outer>
    where
        Self: Sized,
    {
        Projection {
            kernel: self,
            accessor,
            component_type: PhantomData,
        }
    }
}

/// Creates a kernel from a closure. Use it for [`gibbs`](crate::gibbs) updates,
/// [`jump`](crate::jump) moves and [`slice`](mod@crate::slice) steps that have no kernel type.
pub fn from_fn<S>(step: impl FnMut(&mut S, &mut Stream) -> Result<(), Error>) -> impl Kernel<S> {
    FromFn(step)
}

struct FromFn<F>(F);

impl<S, F: FnMut(&mut S, &mut Stream) -> Result<(), Error>> Kernel<S> for FromFn<F> {
    #[inline]
    fn step(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        (self.0)(state, rng)
    }
}

struct Sequence<A, B> {
    first: A,
    second: B,
}

impl<S, A: Kernel<S>, B: Kernel<S>> Kernel<S> for Sequence<A, B> {
    fn step(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        self.first.step(state, rng)?;
        self.second.step(state, rng)
    }

    fn warm_up(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        self.first.warm_up(state, rng)?;
        self.second.warm_up(state, rng)
    }
}

struct Mixture<A, B> {
    first: A,
    second: B,
    second_probability: f64,
}

impl<S, A: Kernel<S>, B: Kernel<S>> Kernel<S> for Mixture<A, B> {
    fn step(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        if rng.random_bool(self.second_probability) {
            self.second.step(state, rng)
        } else {
            self.first.step(state, rng)
        }
    }

    fn warm_up(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        if rng.random_bool(self.second_probability) {
            self.second.warm_up(state, rng)
        } else {
            self.first.warm_up(state, rng)
        }
    }
}

struct Projection<K, F, S> {
    kernel: K,
    accessor: F,
    component_type: PhantomData<fn(S)>,
}

impl<Outer, S, K: Kernel<S>, F: Fn(&mut Outer) -> &mut S> Kernel<Outer> for Projection<K, F, S> {
    fn step(&mut self, state: &mut Outer, rng: &mut Stream) -> Result<(), Error> {
        self.kernel.step((self.accessor)(state), rng)
    }

    fn warm_up(&mut self, state: &mut Outer, rng: &mut Stream) -> Result<(), Error> {
        self.kernel.warm_up((self.accessor)(state), rng)
    }
}
