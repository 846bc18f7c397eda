//! Empirical Bayes tests of an effect in each gene, with priors estimated from all genes.
//!
//! [`test_effects`] runs the whole procedure:
//!
//! 1. [`moderate`] shrinks each gene's residual variance towards a common prior.
//! 2. Each effect becomes a [`Statistic`], its norm in moderated standard errors.
//! 3. [`Evidence`] estimates the proportion and the sizes of the non-null effects. The
//!    [`variance_inflation`] of correlated genes strengthens the prior on the null hypothesis.
//! 4. Bayes' rule gives each gene's posterior probability of an effect.

mod constants;
mod cosinor_posterior;
mod effect_posterior;
mod effect_size_prior;
mod effect_tests;
mod interpolation;
mod known_genes;
mod mixture_weights;
mod noncentral_f;
mod statistic;
mod variance_inflation;
mod variance_moderation;

pub use effect_posterior::BivariateEffect;
pub use effect_size_prior::Evidence;
pub use effect_tests::{EffectTest, EffectTests, Hypothesis, test_cosinors, test_effects};
pub use mixture_weights::{MixtureFit, fit_mixture_weights, mixture_weights};
pub use statistic::Statistic;
pub use variance_inflation::{ResidualSample, representative_rows, variance_inflation};
pub use variance_moderation::{Residual, Variance, moderate};
