//! Slice sampling and random-walk Metropolis kernels that update one coordinate of a state.

use circ_dist::check_positive;

use super::composition::Kernel;
use crate::error::Error;
use crate::metropolis::{self, StepSize};
use crate::rng::Stream;
use crate::slice;

/// The optimal acceptance rate of random-walk Metropolis on a univariate normal target (Gelman,
/// Roberts and Gilks 1996).
const TARGET_ACCEPTANCE_RATE: f64 = 0.44;

/// An accessor for one coordinate of a state, and the log density of the whole state.
#[derive(Clone, Debug)]
struct Coordinate<A, D> {
    accessor: A,
    ln_density: D,
}

impl<A, D> Coordinate<A, D> {
    /// Sets the coordinate to the result of `step`, which receives its current value and its
    /// conditional log density. After an error, the coordinate is unchanged.
    #[inline]
    fn update_value<S>(
        &mut self,
        state: &mut S,
        step: impl FnOnce(f64, &mut dyn FnMut(f64) -> f64) -> Result<f64, Error>,
    ) -> Result<(), Error>
    where
        A: Fn(&mut S) -> &mut f64,
        D: FnMut(&S) -> f64,
    {
        let current = *(self.accessor)(state);
        let next = step(current, &mut |value| {
            *(self.accessor)(state) = value;
            (self.ln_density)(state)
        });
        *(self.accessor)(state) = *next.as_ref().unwrap_or(&current);
        next.map(drop)
    }
}

/// A kernel that updates one coordinate of a state with [`slice::stepping_out`].
#[derive(Clone, Debug)]
pub struct Slice<A, D> {
    width: f64,
    coordinate: Coordinate<A, D>,
}

impl<A, D> Slice<A, D> {
    /// Creates a kernel for the coordinate that `accessor` selects. `ln_density` is the
    /// unnormalised log density of the whole state.
    ///
    /// # Errors
    ///
    /// Returns an error unless `width` is positive and finite.
    pub fn new<S>(width: f64, accessor: A, ln_density: D) -> Result<Self, Error>
    where
        A: Fn(&mut S) -> &mut f64,
        D: FnMut(&S) -> f64,
    {
        check_positive("width", width)?;
        Ok(Self {
            width,
            coordinate: Coordinate {
                accessor,
                ln_density,
            },
        })
    }
}

impl<S, A: Fn(&mut S) -> &mut f64, D: FnMut(&S) -> f64> Kernel<S> for Slice<A, D> {
    #[inline]
    fn step(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        let width = self.width;
        self.coordinate.update_value(state, |current, ln_density| {
            slice::stepping_out(rng, current, width, ln_density)
        })
    }
}

/// A kernel that updates one coordinate of a state with [`metropolis::random_walk`], and adapts
/// its proposal scale during warm-up.
#[derive(Clone, Debug)]
pub struct RandomWalk<A, D> {
    step_size: StepSize,
    was_accepted: bool,
    coordinate: Coordinate<A, D>,
}

impl<A, D> RandomWalk<A, D> {
    /// Creates a kernel for the coordinate that `accessor` selects. `ln_density` is the
    /// unnormalised log density of the whole state.
    ///
    /// # Errors
    ///
    /// Returns an error unless `initial_scale` is positive and finite.
    pub fn new<S>(initial_scale: f64, accessor: A, ln_density: D) -> Result<Self, Error>
    where
        A: Fn(&mut S) -> &mut f64,
        D: FnMut(&S) -> f64,
    {
        Ok(Self {
            step_size: StepSize::new(initial_scale, TARGET_ACCEPTANCE_RATE)?,
            was_accepted: false,
            coordinate: Coordinate {
                accessor,
                ln_density,
            },
        })
    }
}

impl<S, A: Fn(&mut S) -> &mut f64, D: FnMut(&S) -> f64> Kernel<S> for RandomWalk<A, D> {
    fn step(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        let scale = self.step_size.get();
        self.coordinate
            .update_value(state, |mut value, ln_density| {
                self.was_accepted = metropolis::random_walk(rng, &mut value, scale, ln_density)?;
                Ok(value)
            })
    }

    fn warm_up(&mut self, state: &mut S, rng: &mut Stream) -> Result<(), Error> {
        self.step(state, rng)?;
        self.step_size.adapt(self.was_accepted);
        Ok(())
    }
}
