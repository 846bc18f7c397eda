//! A reference distribution in one dimension, computed by midpoint-rule quadrature.

use circ_dist::{check_positive, log_space};

use crate::error::{Error, check_current_ln_density, check_ln_density};

/// Gives about 100 bins to a feature whose width is 1/300 of the range.
const BIN_COUNT: usize = 1 << 15;

const KERNEL_NAME: &str = "quadrature";

/// A univariate density, normalised by the midpoint rule on 32,768 equal bins.
///
/// Choose bounds that contain nearly all the probability, and whose range is at most a few
/// hundred times the width of the density's narrowest feature.
///
/// ```
/// use circ_mcmc::testing::Quadrature;
///
/// let exponential = Quadrature::new(0.0, 30.0, |x| -x)?;
/// assert!((exponential.cdf(2f64.ln()) - 0.5).abs() < 1e-6);
/// assert!((exponential.expectation(|x| x * x) - 2.0).abs() < 1e-6);
/// # Ok::<(), circ_mcmc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Quadrature {
    lower: f64,
    bin_width: f64,
    /// The distribution function at each bin edge.
    edge_cdf: Vec<f64>,
    ln_integral: f64,
}

impl Quadrature {
    /// Integrates the unnormalised density exp(`ln_density`) from `lower` to `upper`.
    ///
    /// # Errors
    ///
    /// Returns an error unless the bounds are finite with `lower` < `upper`, or if `ln_density`
    /// is NaN or +∞ at any midpoint or −∞ at all of them.
    pub fn new(
        lower: f64,
        upper: f64,
        mut ln_density: impl FnMut(f64) -> f64,
    ) -> Result<Self, Error> {
        check_positive("upper - lower", upper - lower)?;
        let bin_width = (upper - lower) / BIN_COUNT as f64;
        let mut weights = (0..BIN_COUNT)
            .map(|index| lower + (index as f64 + 0.5) * bin_width)
            .map(|midpoint| check_ln_density(KERNEL_NAME, ln_density(midpoint)))
            .collect::<Result<Vec<_>, _>>()?;
        let max_ln_density = log_space::exp_shifted_in_place(&mut weights);
        check_current_ln_density(KERNEL_NAME, max_ln_density)?;
        let (mut edge_cdf, mut total) = (vec![0.0], 0.0);
        for weight in weights {
            total += weight;
            edge_cdf.push(total);
        }
        edge_cdf.iter_mut().for_each(|value| *value /= total);
        Ok(Self {
            lower,
            bin_width,
            edge_cdf,
            ln_integral: max_ln_density + (total * bin_width).ln(),
        })
    }

    /// Returns the logarithm of the normalising constant.
    pub fn ln_integral(&self) -> f64 {
        self.ln_integral
    }

    /// Evaluates the cumulative distribution function at `x`.
    pub fn cdf(&self, x: f64) -> f64 {
        let position = ((x - self.lower) / self.bin_width).clamp(0.0, BIN_COUNT as f64);
        let index = (position as usize).min(BIN_COUNT - 1);
        let (lower_cdf, upper_cdf) = (self.edge_cdf[index], self.edge_cdf[index + 1]);
        lower_cdf + (upper_cdf - lower_cdf) * (position - index as f64)
    }

    /// Evaluates the quantile function. A uniform `probability` gives a draw from the density.
    pub fn quantile(&self, probability: f64) -> f64 {
        let probability = probability.clamp(f64::MIN_POSITIVE, 1.0);
        let index = self.edge_cdf[1..BIN_COUNT].partition_point(|cdf| *cdf < probability);
        let (lower_cdf, upper_cdf) = (self.edge_cdf[index], self.edge_cdf[index + 1]);
        let fraction = (probability - lower_cdf) / (upper_cdf - lower_cdf);
        self.lower + self.bin_width * (index as f64 + fraction)
    }

    /// Computes the expected value of `function`.
    pub fn expectation(&self, function: impl Fn(f64) -> f64) -> f64 {
        self.edge_cdf
            .array_windows()
            .map(|[lower_cdf, upper_cdf]| upper_cdf - lower_cdf)
            .enumerate()
            .filter(|&(_, probability)| probability > 0.0)
            .map(|(index, probability)| {
                probability * function(self.lower + (index as f64 + 0.5) * self.bin_width)
            })
            .sum()
    }
}
