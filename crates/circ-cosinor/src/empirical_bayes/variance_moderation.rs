//! Empirical Bayes moderation of residual variances (Smyth 2004), with a mean-variance trend
//! and winsorised moment estimates.

use circ_dist::{empirical, vector};
use circ_mcmc::optimise::find_root_by_bisection;
use special::Gamma;

use super::constants::{
    MAX_TREND_BIN_COUNT, MIN_GENES_PER_TREND_BIN, TREND_Z_THRESHOLD, WINSORISATION_LIMIT,
};
use super::statistic::Statistic;

/// The range of half of the prior degrees of freedom. The upper limit represents infinity.
const MIN_HALF_DF: f64 = 1e-3;
const MAX_HALF_DF: f64 = 1e8;
const LN_DF_TOLERANCE: f64 = 1e-14;

/// The sufficient statistics of a gene's residual variance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residual {
    /// The residual sum of squares.
    pub rss: f64,
    /// The residual degrees of freedom, which may be fractional.
    pub df: f64,
    /// The gene's mean expression, which is the covariate of the mean-variance trend.
    pub mean: f64,
}

impl Residual {
    /// The value for a gene that was not fitted. It is skipped, and its variance is NaN.
    pub const UNDEFINED: Self = Self {
        rss: f64::NAN,
        df: f64::NAN,
        mean: f64::NAN,
    };

    fn is_valid(&self) -> bool {
        self.rss > 0.0 && self.df > 0.0 && (self.rss + self.df + self.mean).is_finite()
    }
}

/// The scaled inverse chi-square posterior of a residual variance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variance {
    /// The moderated variance estimate.
    pub scale: f64,
    /// The sum of the residual and the prior degrees of freedom.
    pub df: f64,
}

impl Variance {
    /// The moderated statistic of an effect with the explained sum of squares b′V⁻¹b.
    pub fn statistic(self, explained_sum_of_squares: f64) -> Statistic {
        Statistic {
            length: (explained_sum_of_squares / self.scale).abs().sqrt(),
            df: self.df,
        }
    }
}

/// Fits a scaled inverse chi-square prior by the moments of the log variances, and returns
/// each gene's posterior.
///
/// The prior's scale depends on mean expression if that trend is significant. Outliers are
/// winsorised when the prior is fitted, and a gene above the upper limit is not moderated.
/// The prior degrees of freedom are at most the number of other genes. A gene whose `rss` or
/// `df` is not positive and finite gets NaN.
///
/// ```
/// # use circ_cosinor::{Residual, moderate};
/// let genes = [8.0, 10.0, 12.0].map(|rss| Residual { rss, df: 10.0, mean: 5.0 });
/// let variances = moderate(&genes);
/// assert!(variances[0].scale > 0.8 && variances[0].df == 12.0);
/// ```
pub fn moderate(genes: &[Residual]) -> Vec<Variance> {
    let valid_genes = || genes.iter().filter(|gene| gene.is_valid());
    let means: Vec<f64> = valid_genes().map(|gene| gene.mean).collect();
    let (mut ln_variances, sampling_variance) = estimate_ln_variances(valid_genes());
    let trend = VarianceTrend::fit(&means, &winsorise(&ln_variances, sampling_variance).values);
    for (ln_variance, &mean) in ln_variances.iter_mut().zip(&means) {
        *ln_variance -= trend.evaluate(mean);
    }

    let Winsorised {
        values,
        upper_limit,
    } = winsorise(&ln_variances, sampling_variance);
    let other_gene_count = values.len().saturating_sub(1) as f64;
    let mean = vector::sum(&values) / values.len() as f64;
    let variance = vector::sum_by(&values, |value| (value - mean).powi(2)) / other_gene_count;
    let half_prior_df = invert_trigamma(variance - sampling_variance);
    let ln_prior_scale = mean + half_prior_df.digamma() - half_prior_df.ln();

    let mut values = values.into_iter();
    let compute_posterior = |gene: &Residual| {
        if !gene.is_valid() {
            return Variance {
                scale: f64::NAN,
                df: f64::NAN,
            };
        }
        let is_inlier = values.next().is_some_and(|value| value < upper_limit);
        let prior_df = if is_inlier {
            other_gene_count.min(2.0 * half_prior_df)
        } else {
            0.0
        };
        let prior_scale = (ln_prior_scale + trend.evaluate(gene.mean)).exp();
        let df = gene.df + prior_df;
        Variance {
            scale: (gene.rss + prior_df * prior_scale) / df,
            df,
        }
    };
    genes.iter().map(compute_posterior).collect()
}

/// An unbiased estimate of each log variance, and the mean of their sampling variances.
fn estimate_ln_variances<'a>(genes: impl Iterator<Item = &'a Residual>) -> (Vec<f64>, f64) {
    // Consecutive genes often have equal degrees of freedom, so the polygammas are cached.
    let (mut df, mut bias, mut sampling_variance, mut variance_sum) = (0.0, 0.0, 0.0, 0.0);
    let estimates: Vec<f64> = genes
        .map(|gene| {
            if gene.df != df {
                df = gene.df;
                bias = (df / 2.0).digamma() + 2f64.ln();
                sampling_variance = (df / 2.0).trigamma();
            }
            variance_sum += sampling_variance;
            gene.rss.ln() - bias
        })
        .collect();
    let count = estimates.len() as f64;
    (estimates, variance_sum / count)
}

struct Winsorised {
    values: Vec<f64>,
    upper_limit: f64,
}

/// Clamps `values` to `WINSORISATION_LIMIT` robust standard deviations around their median.
/// The robust variance is at least `min_variance`.
fn winsorise(values: &[f64], min_variance: f64) -> Winsorised {
    let median = empirical::median(&mut values.to_vec());
    let deviations = values.iter().map(|value| (value - median).abs());
    let robust_sd = empirical::MAD_TO_SD * empirical::median(&mut deviations.collect::<Vec<f64>>());
    let half_width = WINSORISATION_LIMIT * robust_sd.max(min_variance.sqrt());
    let (lower_limit, upper_limit) = (median - half_width, median + half_width);
    Winsorised {
        values: values
            .iter()
            .map(|value| value.max(lower_limit).min(upper_limit))
            .collect(),
        upper_limit,
    }
}

/// Solves trigamma(x) = `value` by bisection in ln x, and clamps x to its range.
///
/// A `value` that is not positive means that the variances show no excess dispersion, and NaN
/// means that there are fewer than two genes. Both give `MAX_HALF_DF`.
fn invert_trigamma(value: f64) -> f64 {
    let compute_residual = |ln_x: f64| value.max(0.0) - ln_x.exp().trigamma();
    find_root_by_bisection(
        MIN_HALF_DF.ln(),
        MAX_HALF_DF.ln(),
        LN_DF_TOLERANCE,
        compute_residual,
    )
    .point
    .exp()
}

/// Centred log variance as a piecewise-linear function of mean expression.
struct VarianceTrend {
    /// The median expression and the mean centred log variance of each quantile bin. It is
    /// empty, and the trend is zero, if the bins do not differ significantly.
    knots: Vec<(f64, f64)>,
}

impl VarianceTrend {
    fn fit(means: &[f64], ln_variances: &[f64]) -> Self {
        let gene_count = means.len();
        let mut genes: Vec<(f64, f64)> = means
            .iter()
            .copied()
            .zip(ln_variances.iter().copied())
            .collect();
        genes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let bin_count = (gene_count / MIN_GENES_PER_TREND_BIN).clamp(1, MAX_TREND_BIN_COUNT);
        let grand_mean = vector::sum(ln_variances) / gene_count as f64;
        let (mut knots, mut between_sum_of_squares, mut start) = (Vec::new(), 0.0, 0);
        for last in (1..=bin_count).filter_map(|bin| (bin * gene_count / bin_count).checked_sub(1))
        {
            // Tied means go into one bin, so that the result does not depend on the row order.
            let end = genes.partition_point(|gene| gene.0 <= genes[last].0);
            let bin = &genes[std::mem::replace(&mut start, end)..end];
            if !bin.is_empty() {
                let offset =
                    bin.iter().map(|gene| gene.1).sum::<f64>() / bin.len() as f64 - grand_mean;
                between_sum_of_squares += bin.len() as f64 * offset * offset;
                knots.push((bin[bin.len() / 2].0, offset));
            }
        }
        let variance =
            vector::sum_by(ln_variances, |value| (value - grand_mean).powi(2)) / gene_count as f64;
        let df = knots.len() as f64 - 1.0;
        let threshold = variance * (df + TREND_Z_THRESHOLD * (2.0 * df).sqrt());
        let is_significant = df > 0.0 && between_sum_of_squares > threshold;
        Self {
            knots: if is_significant { knots } else { Vec::new() },
        }
    }

    fn evaluate(&self, mean: f64) -> f64 {
        let index = self.knots.partition_point(|knot| knot.0 <= mean);
        match (self.knots[..index].last(), self.knots.get(index)) {
            (Some((x0, y0)), Some((x1, y1))) => y0 + (y1 - y0) * (mean - x0) / (x1 - x0),
            (Some(&(_, y)), None) | (None, Some(&(_, y))) => y,
            (None, None) => 0.0,
        }
    }
}
