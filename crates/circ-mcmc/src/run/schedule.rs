//! Run settings: iterations, warm-up, thinning, number of chains and seed.

use circ_dist::check_parameter;

use crate::error::Error;
use crate::rng::DEFAULT_SEED;

/// The defaults are those of RStan.
const DEFAULT_CHAINS: usize = 4;
const DEFAULT_ITERATIONS: usize = 2_000;

/// Sanity limits that reject mistyped settings and keep chains × iterations within 64 bits.
const MAX_CHAINS: f64 = 1e4;
const MAX_ITERATIONS: f64 = 1e12;

/// Limits on a run that stores its draws: 2 GB of values, and far more chains than a machine has
/// cores, since each chain has its own state.
const MAX_STORED_VALUES: f64 = 2.5e8;
const MAX_STORED_CHAINS: usize = 256;

/// The length, number and seed of a run's chains.
///
/// ```
/// use circ_mcmc::Schedule;
///
/// let schedule = Schedule::new(3_000).warm_up(1_000).thinning(2).chains(2);
/// assert_eq!(schedule.validate().map(|schedule| schedule.kept()), Ok(1_000));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule {
    /// The number of iterations of each chain, including warm-up.
    pub iterations: usize,
    /// The number of initial iterations, during which the kernel adapts. They are discarded.
    pub warm_up: usize,
    /// The thinning interval: the number of iterations between retained draws.
    pub thinning: usize,
    /// The number of independent chains.
    pub chains: usize,
    /// The seed from which every chain's random number stream is derived.
    pub seed: u64,
}

impl Default for Schedule {
    /// Four chains of 2,000 iterations, half of them warm-up.
    fn default() -> Self {
        Self::new(DEFAULT_ITERATIONS)
    }
}

impl Schedule {
    /// Creates a schedule of four chains of `iterations`, half of them warm-up, with no thinning.
    pub const fn new(iterations: usize) -> Self {
        Self {
            iterations,
            warm_up: iterations / 2,
            thinning: 1,
            chains: DEFAULT_CHAINS,
            seed: DEFAULT_SEED,
        }
    }

    /// Sets the number of iterations, preserving the fraction that is warm-up.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        let scaled_warm_up =
            self.warm_up as u128 * iterations as u128 / self.iterations.max(1) as u128;
        Self {
            iterations,
            warm_up: scaled_warm_up as usize,
            ..self
        }
    }

    /// Sets the number of warm-up iterations.
    #[must_use]
    pub const fn warm_up(self, warm_up: usize) -> Self {
        Self { warm_up, ..self }
    }

    /// Sets the thinning interval.
    #[must_use]
    pub const fn thinning(self, thinning: usize) -> Self {
        Self { thinning, ..self }
    }

    /// Sets the number of chains.
    #[must_use]
    pub const fn chains(self, chains: usize) -> Self {
        Self { chains, ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub const fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Returns the schedule if it is valid. A valid schedule retains at least one draw.
    ///
    /// # Errors
    ///
    /// Returns an error unless 1 ≤ `chains` ≤ 10,000, `thinning` ≥ 1 and
    /// `warm_up` < `iterations` ≤ 10¹².
    pub fn validate(self) -> Result<Self, Error> {
        let (chains, iterations) = (self.chains as f64, self.iterations as f64);
        check_parameter(
            (1.0..=MAX_CHAINS).contains(&chains),
            "chains",
            "1 to 10,000",
            chains,
        )?;
        check_parameter(
            self.thinning >= 1,
            "thinning",
            "at least 1",
            self.thinning as f64,
        )?;
        check_parameter(
            iterations <= MAX_ITERATIONS,
            "iterations",
            "at most 10^12",
            iterations,
        )?;
        check_parameter(
            self.iterations > self.warm_up,
            "iterations",
            "more than the warm-up, which they include",
            iterations,
        )?;
        Ok(self)
    }

    /// As [`validate`](Self::validate), for a model that keeps the state of every chain and stores
    /// `parameter_count` values at each retained iteration.
    ///
    /// # Errors
    ///
    /// Also returns an error if there are over 256 chains, or over 2.5 × 10⁸ values to store.
    pub fn validate_storage(self, parameter_count: usize) -> Result<Self, Error> {
        let chains = self.chains as f64;
        check_parameter(
            self.chains <= MAX_STORED_CHAINS,
            "chains",
            "1 to 256",
            chains,
        )?;
        self.validate()?;
        check_parameter(
            chains * self.kept() as f64 * parameter_count as f64 <= MAX_STORED_VALUES,
            "iterations",
            "few enough that chains × retained iterations × parameters is at most 2.5 × 10^8",
            self.iterations as f64,
        )?;
        Ok(self)
    }

    /// Returns the number of draws retained from each chain.
    pub fn kept(&self) -> usize {
        self.iterations
            .saturating_sub(self.warm_up)
            .div_ceil(self.thinning.max(1))
    }

    /// Returns whether the draw at the zero-based index `iteration` is retained.
    #[inline]
    pub fn is_retained(&self, iteration: usize) -> bool {
        iteration >= self.warm_up && (iteration - self.warm_up).is_multiple_of(self.thinning)
    }
}
