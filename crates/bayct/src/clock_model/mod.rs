//! The regression model of one tissue's clock genes, used for time estimation and for prediction.
//!
//! The standardised expression of gene g in sample i, at phase θᵢ, is
//!
//! ```text
//! y[g,i] = a₁ cos θᵢ + b₁ sin θᵢ + a₂ cos 2θᵢ + b₂ sin 2θᵢ + λ′fᵢ + μ + γ′xᵢ + u[subject(i)] + σ ε[g,i]
//! ```
//!
//! where fᵢ are two standard normal latent factors, xᵢ are the covariates, u is a random intercept
//! (with repeated measures only) and ε has Student's t distribution. All coefficients are specific
//! to the gene; [`constants`] has their priors.

pub(crate) mod constants;
mod design_matrix;
mod gene_parameters;
mod gibbs;
mod standardise;
mod sufficient_statistics;

pub(crate) use gene_parameters::ClockGeneParameters;
pub(crate) use gibbs::ClockGeneModel;
pub(crate) use standardise::{GeneScale, StandardisedGenes, quantise};
