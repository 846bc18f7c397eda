//! The variance model for groups with unequal residual variances.
//!
//! The variance of gene i in group g is r_g σᵢ². The ratio r_g is estimated from all genes.
//! The factor σᵢ² is a weighted mean of the groups' estimates, with weights equal to their
//! contributions to the variance of the contrast, and Welch-Satterthwaite degrees of freedom.

use circ_cosinor::Residual;

use super::constants::MIN_GROUP_DF;
use super::gene_fit::GroupResidual;

/// Each group's mean ratio of its residual variance to the gene's pooled variance.
///
/// A gene's ratios are bounded, so no gene dominates. One pseudo-gene with ratios of 1 keeps
/// the means defined.
pub(super) fn estimate_variance_ratios<'a>(
    genes: impl Iterator<Item = &'a [GroupResidual]>,
    group_count: usize,
) -> Vec<f64> {
    let (mut sums, mut counts) = (vec![1.0; group_count], vec![1.0; group_count]);
    for residuals in genes {
        let pooled_variance = residuals.iter().map(|residual| residual.rss).sum::<f64>()
            / residuals.iter().map(|residual| residual.df).sum::<f64>();
        for (group, residual) in residuals.iter().enumerate() {
            if residual.df >= MIN_GROUP_DF {
                sums[group] += residual.rss / residual.df / pooled_variance;
                counts[group] += 1.0;
            }
        }
    }
    sums.iter()
        .zip(counts)
        .map(|(sum, count)| sum / count)
        .collect()
}

/// One group's part in the variance of a contrast.
#[derive(Clone, Copy)]
pub(super) struct VarianceComponent {
    pub residual: GroupResidual,
    /// The group's variance ratio r_g.
    pub ratio: f64,
    /// Proportional to the group's contribution to the variance of the contrast.
    pub weight: f64,
}

/// Estimates the factor σᵢ² of a gene whose mean expression is `mean`.
pub(super) fn pool_variances(
    components: impl IntoIterator<Item = VarianceComponent>,
    mean: f64,
) -> Residual {
    let (mut weight_sum, mut weighted_variance_sum, mut satterthwaite_sum) = (0.0, 0.0, 0.0);
    for VarianceComponent {
        residual,
        ratio,
        weight,
    } in components
    {
        let weight = weight * (residual.df / MIN_GROUP_DF).min(1.0);
        weight_sum += weight;
        weighted_variance_sum += weight * residual.rss / residual.df / ratio;
        satterthwaite_sum += weight * weight / residual.df;
    }
    let df = weight_sum * weight_sum / satterthwaite_sum;
    Residual {
        rss: df * weighted_variance_sum / weight_sum,
        df,
        mean,
    }
}
