//! The live points in the unit cube, and sampling from the prior above a likelihood threshold: by
//! rejection from bounding ellipsoids, or by slice sampling (Neal 2003) if that fails.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rand::{Rng, RngExt};

use super::ellipsoids::{EllipsoidUnion, is_in_unit_cube, sample_unit_cube};
use crate::Error;
use crate::maxima::argmax;

/// The ellipsoids are refitted whenever the log volume has decreased by this much (empirical).
const REFIT_LN_VOLUME_DECREASE: f64 = 0.35;
/// Slice steps per dimension, to decorrelate a new point from its start (empirical).
const SLICE_STEPS_PER_DIMENSION: usize = 5;
/// Rejection sampling gets this many proposals for each slice step that would replace it (empirical).
const PROPOSALS_PER_SLICE_STEP: usize = 12;
/// The initial width of a slice's bracket, as a multiple of its direction vector (empirical).
const BRACKET_WIDTH: f64 = 3.0;
/// Each rejection halves the bracket on average, so after this many it contains only the current
/// point, which is inside the slice.
const MAX_SHRINKAGE_STEPS: usize = 100;

/// The log likelihood at a point of the unit cube.
pub(super) trait CubeLikelihood: FnMut(&[f64]) -> Result<f64, Error> {}
impl<F: FnMut(&[f64]) -> Result<f64, Error>> CubeLikelihood for F {}

#[derive(Clone)]
struct LivePoint {
    ln_likelihood: f64,
    coordinates: Vec<f64>,
}

impl Ord for LivePoint {
    /// Reversed, so that a `BinaryHeap` yields the lowest likelihood first.
    fn cmp(&self, other: &Self) -> Ordering {
        other.ln_likelihood.total_cmp(&self.ln_likelihood)
    }
}

impl PartialOrd for LivePoint {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for LivePoint {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for LivePoint {}

pub(super) struct LivePoints<'a> {
    dimension: usize,
    target_count: usize,
    periodic_axes: &'a [usize],
    points: BinaryHeap<LivePoint>,
    pub(super) max_ln_likelihood: f64,
    bound: EllipsoidUnion,
    /// The log prior volume when `bound` was fitted.
    bound_ln_volume: f64,
    /// Added to the periodic coordinates in `bound`, so that the cube's faces avoid the points.
    shifts: Vec<f64>,
}

impl<'a> LivePoints<'a> {
    /// Draws `target_count` points from the prior.
    pub(super) fn new<R: Rng + ?Sized>(
        dimension: usize,
        target_count: usize,
        periodic_axes: &'a [usize],
        rng: &mut R,
        evaluate_point: &mut impl CubeLikelihood,
    ) -> Result<Self, Error> {
        let mut live = Self {
            dimension,
            target_count,
            periodic_axes,
            points: BinaryHeap::new(),
            max_ln_likelihood: f64::NEG_INFINITY,
            bound: EllipsoidUnion::default(),
            bound_ln_volume: 0.0,
            shifts: vec![0.0; dimension],
        };
        for _ in 0..target_count {
            let mut coordinates = vec![0.0; dimension];
            sample_unit_cube(rng, &mut coordinates);
            live.insert_point(LivePoint {
                ln_likelihood: evaluate_point(&coordinates)?,
                coordinates,
            });
        }
        Ok(live)
    }

    pub(super) fn count(&self) -> usize {
        self.points.len()
    }

    pub(super) fn min_ln_likelihood(&self) -> Option<f64> {
        self.points.peek().map(|point| point.ln_likelihood)
    }

    /// Removes the lowest point if its log likelihood equals `threshold`, and returns its coordinates.
    pub(super) fn remove_point_at(&mut self, threshold: f64) -> Option<Vec<f64>> {
        if self.min_ln_likelihood()? != threshold {
            return None;
        }
        self.points.pop().map(|point| point.coordinates)
    }

    /// Adds a draw from the prior, restricted to log likelihoods above `threshold`. `ln_volume` is
    /// the estimated log prior volume of that region.
    pub(super) fn add_point_above<R: Rng + ?Sized>(
        &mut self,
        threshold: f64,
        ln_volume: f64,
        rng: &mut R,
        evaluate_point: &mut impl CubeLikelihood,
    ) -> Result<(), Error> {
        // After a plateau, too few points may remain to fit a bound.
        if ln_volume < self.bound_ln_volume - REFIT_LN_VOLUME_DECREASE
            && 2 * self.count() > self.target_count
        {
            self.refit_bound(ln_volume);
        }
        let point = match self.sample_by_rejection(threshold, rng, evaluate_point)? {
            Some(point) => point,
            None => self.sample_by_slicing(threshold, rng, evaluate_point)?,
        };
        self.insert_point(point);
        Ok(())
    }

    fn insert_point(&mut self, point: LivePoint) {
        self.max_ln_likelihood = self.max_ln_likelihood.max(point.ln_likelihood);
        self.points.push(point);
    }

    fn refit_bound(&mut self, ln_volume: f64) {
        for &axis in self.periodic_axes {
            let mut sorted: Vec<f64> = self
                .points
                .iter()
                .map(|point| point.coordinates[axis])
                .collect();
            sorted.sort_by(f64::total_cmp);
            sorted.push(sorted[0] + 1.0);
            let widest_gap = argmax(sorted.array_windows().map(|[lower, upper]| upper - lower));
            // Moves the gap's midpoint to an integer. The 2 keeps the shift positive.
            self.shifts[axis] = 2.0 - 0.5 * (sorted[widest_gap] + sorted[widest_gap + 1]);
        }
        let shifted: Vec<f64> = self
            .points
            .iter()
            .flat_map(|point| point.coordinates.iter().zip(&self.shifts))
            .map(|(coordinate, shift)| (coordinate + shift).fract())
            .collect();
        self.bound = EllipsoidUnion::new(&shifted, self.dimension, ln_volume);
        self.bound_ln_volume = ln_volume;
    }

    /// `None` if every proposal is rejected.
    fn sample_by_rejection<R: Rng + ?Sized>(
        &mut self,
        threshold: f64,
        rng: &mut R,
        evaluate_point: &mut impl CubeLikelihood,
    ) -> Result<Option<LivePoint>, Error> {
        // Slice sampling from only a few live points gives correlated draws, so rejection sampling
        // then gets more proposals.
        let depletion_factor = (self.target_count / self.count()).pow(2);
        let proposal_count = PROPOSALS_PER_SLICE_STEP
            * SLICE_STEPS_PER_DIMENSION
            * self.dimension
            * depletion_factor;
        let mut coordinates = vec![0.0; self.dimension];
        for _ in 0..proposal_count {
            if !self.bound.propose_point(rng, &mut coordinates) {
                continue;
            }
            for &axis in self.periodic_axes {
                coordinates[axis] = (coordinates[axis] + 2.0 - self.shifts[axis]).fract();
            }
            let ln_likelihood = evaluate_point(&coordinates)?;
            if ln_likelihood > threshold {
                return Ok(Some(LivePoint {
                    ln_likelihood,
                    coordinates,
                }));
            }
        }
        Ok(None)
    }

    /// Takes slice steps from a random live point, along differences between random live points.
    fn sample_by_slicing<R: Rng + ?Sized>(
        &self,
        threshold: f64,
        rng: &mut R,
        evaluate_point: &mut impl CubeLikelihood,
    ) -> Result<LivePoint, Error> {
        let points = self.points.as_slice();
        let choose_point = |rng: &mut R| &points[rng.random_range(0..points.len())];
        let mut current = choose_point(rng).clone();
        let mut proposal = vec![0.0; self.dimension];
        'steps: for _ in 0..SLICE_STEPS_PER_DIMENSION * self.dimension {
            let (head, tail) = (
                &choose_point(rng).coordinates,
                &choose_point(rng).coordinates,
            );
            let mut lower = -BRACKET_WIDTH * rng.random::<f64>();
            let mut upper = lower + BRACKET_WIDTH;
            for _ in 0..MAX_SHRINKAGE_STEPS {
                let offset = lower + (upper - lower) * rng.random::<f64>();
                for (axis, coordinate) in proposal.iter_mut().enumerate() {
                    *coordinate = current.coordinates[axis] + offset * (head[axis] - tail[axis]);
                }
                for &axis in self.periodic_axes {
                    proposal[axis] = proposal[axis].rem_euclid(1.0);
                }
                let ln_likelihood = if is_in_unit_cube(&proposal) {
                    evaluate_point(&proposal)?
                } else {
                    f64::NEG_INFINITY
                };
                if ln_likelihood > threshold {
                    current.ln_likelihood = ln_likelihood;
                    current.coordinates.copy_from_slice(&proposal);
                    continue 'steps;
                }
                if offset < 0.0 {
                    lower = offset
                } else {
                    upper = offset
                }
            }
            return Err(Error::SliceShrinkageLimitExceeded(MAX_SHRINKAGE_STEPS));
        }
        Ok(current)
    }
}
