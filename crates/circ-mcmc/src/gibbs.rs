//! Gibbs updates: exact draws from conjugate full conditional distributions.
//!
//! Each function is named after the parameter or distribution that it samples. It takes a prior
//! and the sufficient statistics of the data, and does not allocate.
//!
//! ```
//! use circ_mcmc::{gibbs, stream};
//!
//! let data = [4.8, 5.1, 5.3, 4.9, 5.0, 4.9];
//! let (mut rng, count, mut variance) = (stream(1, 0), data.len() as f64, 1.0);
//! let mean_prior = gibbs::Normal { mean: 0.0, variance: 100.0 };
//! let precision_prior = gibbs::Gamma { shape: 1.0, rate: 0.01 };
//! for _ in 0..100 {
//!     let mean = gibbs::normal_mean(&mut rng, mean_prior, count, data.iter().sum(), variance)?;
//!     let sum_of_squares = data.iter().map(|y| (y - mean).powi(2)).sum();
//!     variance = gibbs::variance(&mut rng, precision_prior, count, sum_of_squares)?;
//! }
//! assert!(variance < 0.5);
//! # Ok::<(), circ_mcmc::Error>(())
//! ```

use circ_dist::{
    ConcentrationPosterior, ParameterError, VonMises, check_parameter, check_positive,
    circular::Resultant, log_space, vector,
};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use crate::error::{Error, check_current_ln_density, check_length, check_ln_density};
use crate::linalg::InPlaceCholesky;

/// A normal prior. An infinite variance makes it flat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    /// The prior mean.
    pub mean: f64,
    /// The prior variance.
    pub variance: f64,
}

/// A gamma prior: density ∝ x^(shape − 1) exp(−rate · x).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    /// The shape parameter.
    pub shape: f64,
    /// The rate parameter, which is the reciprocal of the scale.
    pub rate: f64,
}

fn check_non_negative(name: &'static str, value: f64) -> Result<(), ParameterError> {
    check_parameter(
        value >= 0.0 && value.is_finite(),
        name,
        "a finite number, at least 0",
        value,
    )
}

/// Samples the mean of a normal distribution with known `variance`, given the `count` and `sum` of
/// the observations.
///
/// # Errors
///
/// Returns an error if a variance is not positive, `count` is negative, or the posterior is
/// improper or has a non-finite mean.
#[inline]
pub fn normal_mean<R: Rng + ?Sized>(
    rng: &mut R,
    prior: Normal,
    count: f64,
    sum: f64,
    variance: f64,
) -> Result<f64, Error> {
    check_parameter(
        prior.variance > 0.0,
        "prior variance",
        "a positive number",
        prior.variance,
    )?;
    check_positive("variance", variance)?;
    check_non_negative("count", count)?;
    let precision = 1.0 / prior.variance + count / variance;
    check_positive("posterior precision", precision)?;
    let mean = (prior.mean / prior.variance + sum / variance) / precision;
    check_parameter(mean.is_finite(), "posterior mean", "a finite number", mean)?;
    Ok(mean + rng.sample::<f64, _>(StandardNormal) / precision.sqrt())
}

/// Samples the variance of a normal distribution, given the `count` of residuals and their
/// `sum_of_squares`.
///
/// `prior` is on the precision, 1 / variance. The variance therefore has an inverse gamma prior
/// with shape `prior.shape` and scale `prior.rate`.
///
/// # Errors
///
/// Returns an error if an argument is negative or not finite, or the posterior is improper.
#[inline]
pub fn variance<R: Rng + ?Sized>(
    rng: &mut R,
    prior: Gamma,
    count: f64,
    sum_of_squares: f64,
) -> Result<f64, Error> {
    check_non_negative("sum_of_squares", sum_of_squares)?;
    check_non_negative("count", count)?;
    Ok(1.0 / rate(rng, prior, 0.5 * count, 0.5 * sum_of_squares)?)
}

/// Samples the rate of a Poisson process, given `event_count` events in a total time `exposure`.
/// The result is at least `f64::MIN_POSITIVE`.
///
/// # Errors
///
/// Returns an error if an argument is negative or not finite, or the posterior is improper.
#[inline]
pub fn rate<R: Rng + ?Sized>(
    rng: &mut R,
    prior: Gamma,
    event_count: f64,
    exposure: f64,
) -> Result<f64, Error> {
    check_non_negative("prior shape", prior.shape)?;
    check_non_negative("prior rate", prior.rate)?;
    check_non_negative("event_count", event_count)?;
    check_non_negative("exposure", exposure)?;
    check_positive("posterior rate", prior.rate + exposure)?;
    let draw = sample_gamma(rng, prior.shape + event_count)? / (prior.rate + exposure);
    Ok(draw.clamp(f64::MIN_POSITIVE, f64::MAX))
}

/// Samples from Gamma(`shape`, 1).
#[inline]
fn sample_gamma<R: Rng + ?Sized>(rng: &mut R, shape: f64) -> Result<f64, Error> {
    check_positive("posterior shape", shape)?;
    Ok(rand_distr::Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| rng.sample(gamma)))
}

/// Samples ln X for X ~ Gamma(`shape`, 1). For a shape below 1, X may underflow, so this uses the
/// identity X = Y · U^(1 / shape), with Y ~ Gamma(`shape` + 1, 1) and U uniform.
fn sample_ln_of_gamma<R: Rng + ?Sized>(rng: &mut R, shape: f64) -> Result<f64, Error> {
    check_positive("posterior shape", shape)?;
    if shape >= 1.0 {
        return Ok(sample_gamma(rng, shape)?.ln());
    }
    Ok((sample_gamma(rng, shape + 1.0)?.ln() - rng.sample::<f64, _>(Exp1) / shape).max(f64::MIN))
}

/// Samples a binomial probability, given `successes` and `failures`, under a Beta(`prior[0]`,
/// `prior[1]`) prior. The result is in the open interval (0, 1), so its log odds are finite.
///
/// # Errors
///
/// The same as [`dirichlet`].
pub fn beta<R: Rng + ?Sized>(
    rng: &mut R,
    prior: [f64; 2],
    successes: f64,
    failures: f64,
) -> Result<f64, Error> {
    let mut probabilities = [0.0; 2];
    dirichlet(rng, &prior, &[successes, failures], &mut probabilities)?;
    Ok(probabilities[0].min(1.0 - f64::EPSILON / 2.0))
}

/// Samples multinomial `probabilities`, given the category `counts`, under a Dirichlet prior with
/// pseudo-counts `prior`. Every probability is positive, however small the pseudo-counts are.
///
/// # Errors
///
/// Returns an error if the lengths differ, a value is negative or not finite, or a category's
/// pseudo-count and count are both zero.
pub fn dirichlet<R: Rng + ?Sized>(
    rng: &mut R,
    prior: &[f64],
    counts: &[f64],
    probabilities: &mut [f64],
) -> Result<(), Error> {
    check_length("counts", prior.len(), counts.len())?;
    check_length("probabilities", prior.len(), probabilities.len())?;
    for ((probability, &pseudo_count), &count) in probabilities.iter_mut().zip(prior).zip(counts) {
        check_non_negative("prior pseudo-count", pseudo_count)?;
        check_non_negative("count", count)?;
        *probability = sample_ln_of_gamma(rng, pseudo_count + count)?;
    }
    log_space::exp_shifted_in_place(probabilities);
    let total: f64 = probabilities.iter().sum();
    probabilities
        .iter_mut()
        .for_each(|probability| *probability = (*probability / total).max(f64::MIN_POSITIVE));
    Ok(())
}

/// Samples an index i with probability proportional to exp(`ln_weights[i]`).
///
/// # Errors
///
/// Returns an error if a log weight is NaN or +∞, or none is finite.
#[inline]
pub fn categorical<R: Rng + ?Sized>(rng: &mut R, ln_weights: &[f64]) -> Result<usize, Error> {
    const KERNEL_NAME: &str = "categorical draw";
    let max_ln_weight = vector::max(ln_weights);
    let mut total = 0.0;
    for &ln_weight in ln_weights {
        total += (check_ln_density(KERNEL_NAME, ln_weight)? - max_ln_weight).exp();
    }
    check_current_ln_density(KERNEL_NAME, max_ln_weight)?;
    // The cumulative sum repeats the additions above exactly, so it exceeds the threshold by the
    // last index.
    let (threshold, mut cumulative_weight) = (total * rng.random::<f64>(), 0.0);
    let is_below_threshold = |ln_weight: &&f64| {
        cumulative_weight += (**ln_weight - max_ln_weight).exp();
        cumulative_weight <= threshold
    };
    Ok(ln_weights.iter().take_while(is_below_threshold).count())
}

/// Samples the coefficients of a linear regression from N(Q⁻¹ b, Q⁻¹), where Q is `precision` and b
/// is `information`.
///
/// With noise variance σ² and prior N(m, P⁻¹), Q = XᵀX / σ² + P in row-major order, and
/// b = Xᵀy / σ² + P m. Only the lower triangle of `precision` is read, and it is overwritten by
/// its Cholesky factor. `information` is overwritten by the draw.
///
/// # Errors
///
/// Returns an error if the dimensions differ, `information` is not finite, or `precision` is not
/// positive definite.
pub fn regression<R: Rng + ?Sized>(
    rng: &mut R,
    precision: &mut [f64],
    information: &mut [f64],
) -> Result<(), Error> {
    let factor = InPlaceCholesky::new("precision", precision, information.len())?;
    factor.solve_lower(information);
    for value in information.iter_mut() {
        check_parameter(value.is_finite(), "information", "finite numbers", *value)?;
        *value += rng.sample::<f64, _>(StandardNormal);
    }
    factor.solve_lower_transposed(information);
    Ok(())
}

/// Computes (bᵀ Q⁻¹ b − ln det Q) / 2, in the notation of [`regression`]. This is the log marginal
/// likelihood without the terms that depend only on y, σ² and the prior, so it can compare two
/// design matrices. Both arguments are overwritten.
///
/// # Errors
///
/// Returns an error if the dimensions differ, or `precision` is not positive definite.
pub fn regression_ln_evidence(
    precision: &mut [f64],
    information: &mut [f64],
) -> Result<f64, Error> {
    let factor = InPlaceCholesky::new("precision", precision, information.len())?;
    factor.solve_lower(information);
    let quadratic_form: f64 = information.iter().map(|value| value * value).sum();
    Ok(0.5 * quadratic_form - factor.compute_ln_sqrt_determinant())
}

/// Samples the mean direction of a von Mises distribution with known `concentration`, given the
/// `resultant` of the observed angles. The result is in radians in (−π, π].
///
/// # Errors
///
/// Returns an error if `concentration` is negative or not finite, or `resultant` is not finite.
#[inline]
pub fn von_mises_mean<R: Rng + ?Sized>(
    rng: &mut R,
    prior: VonMises,
    resultant: &Resultant,
    concentration: f64,
) -> Result<f64, Error> {
    check_non_negative("concentration", concentration)?;
    let (sin, cos) = vector::sin_cos(prior.mean());
    Ok(rng.sample(VonMises::from_coefficients(
        prior.concentration() * cos + concentration * resultant.cos,
        prior.concentration() * sin + concentration * resultant.sin,
    )?))
}

/// Samples the concentration of a von Mises distribution with known `mean` in radians, given the
/// `resultant` of the observed angles.
///
/// # Errors
///
/// The same as [`ConcentrationPosterior::new`].
pub fn von_mises_concentration<R: Rng + ?Sized>(
    rng: &mut R,
    prior: Gamma,
    resultant: &Resultant,
    mean: f64,
) -> Result<f64, Error> {
    check_parameter(mean.is_finite(), "mean", "a finite angle", mean)?;
    let (sin, cos) = mean.sin_cos();
    let cosine_sum = resultant.cos * cos + resultant.sin * sin;
    Ok(rng.sample(ConcentrationPosterior::new(
        resultant.weight,
        cosine_sum,
        prior.shape,
        prior.rate,
    )?))
}
