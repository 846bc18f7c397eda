//! The description of a model and its sampler that the joint distribution tests require.

use circ_dist::check_parameter;

use crate::error::{Error, check_length};
use crate::rng::Stream;

/// Named test statistics of a state and its data.
pub type Statistics = Vec<(&'static str, f64)>;

/// A model with a proper prior, and the sampler under test.
///
/// Use few observations, so that the prior influences the posterior and the chain mixes quickly.
pub trait Model {
    /// The parameters and latent variables.
    type State;
    /// The observations, or `()` to test a step on a distribution with no data.
    type Data;

    /// Samples a state exactly from the prior.
    fn prior(&self, rng: &mut Stream) -> Self::State;

    /// Samples data exactly from the likelihood, given `state`.
    fn simulate(&self, state: &Self::State, rng: &mut Stream) -> Self::Data;

    /// Runs one iteration of the sampler. `data` changes between calls, so recompute any cached
    /// values that depend on it.
    ///
    /// # Errors
    ///
    /// Returns the sampler's error, which aborts the test.
    fn step(
        &mut self,
        state: &mut Self::State,
        data: &Self::Data,
        rng: &mut Stream,
    ) -> Result<(), Error>;

    /// Computes the test statistics, with the same names in the same order on every call.
    ///
    /// Include each parameter, and a function of both the parameters and the data, such as the log
    /// likelihood. The tests use only ranks, so a statistic may be heavy-tailed, discrete or an
    /// angle.
    fn statistics(&self, state: &Self::State, data: &Self::Data) -> Statistics;
}

/// Gets the names of the model's statistics by evaluating them on one joint draw.
pub(super) fn get_statistic_names<M: Model>(model: &M, rng: &mut Stream) -> Vec<&'static str> {
    let (state, data) = sample_joint(model, rng);
    let statistics = model.statistics(&state, &data);
    statistics.into_iter().map(|(name, _)| name).collect()
}

/// Samples a state from the prior, and data given that state.
pub(super) fn sample_joint<M: Model>(model: &M, rng: &mut Stream) -> (M::State, M::Data) {
    let state = model.prior(rng);
    let data = model.simulate(&state, rng);
    (state, data)
}

/// Evaluates the statistics, and checks that there are `expected_count` of them and none is NaN.
pub(super) fn evaluate_statistics<M: Model>(
    model: &M,
    state: &M::State,
    data: &M::Data,
    expected_count: usize,
) -> Result<Vec<f64>, Error> {
    let statistics = model.statistics(state, data);
    check_length("statistics", expected_count, statistics.len())?;
    statistics
        .into_iter()
        .map(|(name, value)| {
            check_parameter(!value.is_nan(), name, "a number", value)?;
            Ok(value)
        })
        .collect()
}
