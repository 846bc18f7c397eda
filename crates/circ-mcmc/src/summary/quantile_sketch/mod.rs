//! Quantile sketches: credible intervals of weighted draws in constant memory.
//!
//! [`centroids`] adapts to any distribution, but it sorts its draws, which is too slow for every
//! parameter of a vectorised sampler. [`histogram`] does not sort, but it needs the approximate
//! location and scale of the distribution, and it cannot resolve a point mass.

pub(crate) mod centroids;
pub(crate) mod histogram;
#[cfg(test)]
mod tests;
