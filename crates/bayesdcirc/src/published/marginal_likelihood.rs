//! The likelihood of a block of genes with their coefficients and indicators integrated out.
//! Each gene occupies one SIMD lane.
//!
//! Given a gene's two residual variances, let d be the group's estimate minus the posterior
//! mean of the reference's coefficients. Then d is normal around the true differences, and
//! under their spike-and-slab priors it is a mixture of four trivariate normals.

use circ_dist::vector::{self, Lanes, exp, ln};

use super::hyperparameters::{Hyperparameters, SpikeSlab};
use crate::pairs::{ByEffect, GroupPair};

pub(super) const LANE_COUNT: usize = 64;
pub(super) type GeneLanes = Lanes<LANE_COUNT>;

/// The storage order of a symmetric 3 × 3 matrix, whose axes are cosine, sine and MESOR.
pub(super) const PACKED_ENTRIES: [(usize, usize); 6] =
    [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)];
/// The lower limit of a component's exponent relative to the largest. It avoids subnormal
/// numbers, which are slow.
const MIN_EXPONENT: f64 = -200.0;

/// The least-squares fits in one group.
#[derive(Clone, Debug)]
pub(super) struct GroupLanes {
    pub coefficients: [GeneLanes; 3],
    /// Their packed covariance for unit residual variance.
    pub covariance: [GeneLanes; 6],
    /// The shape of the inverse gamma posterior of the variance, given the residuals alone.
    pub variance_shape: GeneLanes,
    /// The scale of that posterior.
    pub variance_scale: GeneLanes,
}

/// The terms of the likelihood that depend on the residual variances but not on the
/// hyperparameters.
#[derive(Clone, Debug)]
pub(super) struct VarianceTerms {
    pub variances: GroupPair<GeneLanes>,
    /// The vector d.
    pub difference: [GeneLanes; 3],
    /// The packed covariance of d, given the true differences.
    pub covariance: [GeneLanes; 6],
    /// The log marginal density of the reference's estimate, up to a constant.
    pub ln_reference_density: GeneLanes,
}

/// The terms that also depend on the hyperparameters.
#[derive(Clone, Debug)]
pub(super) struct MixtureTerms {
    /// The log mixture density of d, up to a constant.
    pub ln_density: GeneLanes,
    /// The conditional probability of the slab, which is that of a change.
    pub probabilities: ByEffect<GeneLanes>,
}

impl MixtureTerms {
    pub(super) const ZERO: Self = Self {
        ln_density: GeneLanes::ZERO,
        probabilities: ByEffect {
            shape: GeneLanes::ZERO,
            mesor: GeneLanes::ZERO,
        },
    };
}

/// The product of a packed symmetric matrix and a vector.
#[inline(always)]
fn multiply_symmetric([a, b, c, d, e, f]: [f64; 6], [x, y, z]: [f64; 3]) -> [f64; 3] {
    [
        a * x + b * y + d * z,
        b * x + c * y + e * z,
        d * x + e * y + f * z,
    ]
}

/// The packed adjugate and the determinant of I + E, for a packed symmetric matrix E.
#[inline(always)]
fn compute_shifted_adjugate([a, b, c, d, e, f]: [f64; 6]) -> ([f64; 6], f64) {
    let (a, c, f) = (1.0 + a, 1.0 + c, 1.0 + f);
    let adjugate = [
        c * f - e * e,
        d * e - b * f,
        a * f - d * d,
        b * e - c * d,
        b * d - a * e,
        a * c - b * b,
    ];
    (
        adjugate,
        a * adjugate[0] + b * adjugate[1] + d * adjugate[3],
    )
}

/// Integrates out the reference's coefficients, whose prior is N(0, `prior_variance` I).
pub(super) fn integrate_reference(
    fits: &GroupPair<GroupLanes>,
    prior_variance: f64,
    variances: GroupPair<GeneLanes>,
) -> VarianceTerms {
    let GroupPair { reference, group } = fits;
    vector::dispatch(
        #[inline(always)]
        || {
            let mut terms = VarianceTerms {
                variances,
                difference: [GeneLanes::ZERO; 3],
                covariance: [GeneLanes::ZERO; 6],
                ln_reference_density: GeneLanes::ZERO,
            };
            let prior_precision = prior_variance.recip();
            for lane in 0..LANE_COUNT {
                // E is the covariance of the reference's estimate b, divided by the prior variance.
                // The posterior mean is (I + E)⁻¹ b, and its covariance is prior_variance (I + E)⁻¹ E.
                let relative_variance = variances.reference[lane] * prior_precision;
                let mut e = [0.0; 6];
                for (entry, covariance) in e.iter_mut().zip(&reference.covariance) {
                    *entry = relative_variance * covariance[lane];
                }
                let (adjugate, determinant) = compute_shifted_adjugate(e);
                let inverse_determinant = determinant.recip();
                let b = [
                    reference.coefficients[0][lane],
                    reference.coefficients[1][lane],
                    reference.coefficients[2][lane],
                ];
                let scaled_mean = multiply_symmetric(adjugate, b);
                let cos = multiply_symmetric(adjugate, [e[0], e[1], e[3]]);
                let sin = multiply_symmetric(adjugate, [e[1], e[2], e[4]]);
                let mesor = multiply_symmetric(adjugate, [e[3], e[4], e[5]]);
                let scaled_covariance = [cos[0], cos[1], sin[1], cos[2], sin[2], mesor[2]];
                for (entry, scaled) in scaled_covariance.iter().enumerate() {
                    terms.covariance[entry][lane] = prior_variance * inverse_determinant * scaled
                        + variances.group[lane] * group.covariance[entry][lane];
                }
                for (axis, scaled) in scaled_mean.iter().enumerate() {
                    terms.difference[axis][lane] =
                        group.coefficients[axis][lane] - inverse_determinant * scaled;
                }
                let squared_distance =
                    (scaled_mean[0] * b[0] + scaled_mean[1] * b[1] + scaled_mean[2] * b[2])
                        * inverse_determinant
                        * prior_precision;
                terms.ln_reference_density[lane] = -0.5 * (squared_distance + ln(determinant));
            }
            terms
        },
    )
}

/// One normal component of the mixture. Its density is `factor` · exp(`exponent`).
struct ComponentDensity {
    /// Minus half of the squared Mahalanobis distance.
    exponent: GeneLanes,
    /// The reciprocal square root of the covariance's determinant.
    factor: GeneLanes,
}

/// Evaluates the two components whose difference in shape has the prior variance
/// `shape_variance`: one with the MESOR's spike, and one with its slab.
///
/// The density is the marginal of the shape times the conditional of the MESOR. Intermediate
/// values are multiplied by the determinant of the shape's block, which leaves one division.
#[inline(always)]
fn evaluate_components(
    terms: &VarianceTerms,
    shape_variance: f64,
    mesor: &SpikeSlab,
    mesor_spike: &mut ComponentDensity,
    mesor_slab: &mut ComponentDensity,
) {
    let ([x, y, z], [a, b, c, d, e, f]) = (&terms.difference, &terms.covariance);
    for lane in 0..LANE_COUNT {
        let (x, y, z) = (x[lane], y[lane], z[lane]);
        let (a, b, c) = (a[lane] + shape_variance, b[lane], c[lane] + shape_variance);
        let (d, e, f) = (d[lane], e[lane], f[lane]);
        let determinant = a * c - b * b;
        let shape_distance = c * x * x - 2.0 * b * x * y + a * y * y;
        let (cos_slope, sin_slope) = (c * d - b * e, a * e - b * d);
        let residual = determinant * z - cos_slope * x - sin_slope * y;
        let conditional_variance = determinant * f - cos_slope * d - sin_slope * e;
        let spike_variance = conditional_variance + determinant * mesor.spike_variance;
        let slab_variance = conditional_variance + determinant * mesor.slab_variance;
        let reciprocal = 1.0 / (determinant * spike_variance * slab_variance);
        let (spike_precision, slab_precision) =
            (slab_variance * reciprocal, spike_variance * reciprocal);
        let shape_distance = shape_distance * spike_variance * slab_variance * reciprocal;
        mesor_spike.exponent[lane] =
            -0.5 * (shape_distance + residual * residual * spike_precision);
        mesor_slab.exponent[lane] = -0.5 * (shape_distance + residual * residual * slab_precision);
        mesor_spike.factor[lane] = (determinant * spike_precision).sqrt();
        mesor_slab.factor[lane] = (determinant * slab_precision).sqrt();
    }
}

/// The maximum without the NaN handling of `f64::max`, so that it is one vector instruction.
#[inline(always)]
fn select_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The prior probability of the slab, where `is_listed` is 0 or 1.
#[inline(always)]
fn select_slab_probability(prior: &SpikeSlab, is_listed: f64) -> f64 {
    prior.unlisted_probability + is_listed * (prior.listed_probability - prior.unlisted_probability)
}

/// Sums over both indicators, and writes the result to `out`.
pub(super) fn evaluate_mixture(
    terms: &VarianceTerms,
    is_listed: &ByEffect<GeneLanes>,
    hyperparameters: &Hyperparameters,
    out: &mut MixtureTerms,
) {
    let ByEffect { shape, mesor } = *hyperparameters;
    vector::dispatch(
        #[inline(always)]
        || {
            let mut components = [const {
                ComponentDensity {
                    exponent: GeneLanes::ZERO,
                    factor: GeneLanes::ZERO,
                }
            }; 4];
            // Each component is named by the effects that are in their slab.
            let [neither, mesor_only, shape_only, both] = &mut components;
            evaluate_components(terms, shape.spike_variance, &mesor, neither, mesor_only);
            evaluate_components(terms, shape.slab_variance, &mesor, shape_only, both);

            let mut max_exponent = GeneLanes::ZERO;
            for (lane, max_exponent) in max_exponent.iter_mut().enumerate() {
                *max_exponent = select_max(
                    select_max(neither.exponent[lane], mesor_only.exponent[lane]),
                    select_max(shape_only.exponent[lane], both.exponent[lane]),
                );
            }
            // From here on, `factor` is the density divided by exp(max_exponent).
            for ComponentDensity { exponent, factor } in &mut components {
                for lane in 0..LANE_COUNT {
                    factor[lane] *= exp(select_max(
                        exponent[lane] - max_exponent[lane],
                        MIN_EXPONENT,
                    ));
                }
            }
            let [neither, mesor_only, shape_only, both] = &components;
            for (lane, max_exponent) in max_exponent.iter().enumerate() {
                let prior_shape = select_slab_probability(&shape, is_listed.shape[lane]);
                let prior_mesor = select_slab_probability(&mesor, is_listed.mesor[lane]);
                let neither = (1.0 - prior_shape) * (1.0 - prior_mesor) * neither.factor[lane];
                let mesor_only = (1.0 - prior_shape) * prior_mesor * mesor_only.factor[lane];
                let shape_only = prior_shape * (1.0 - prior_mesor) * shape_only.factor[lane];
                let both = prior_shape * prior_mesor * both.factor[lane];
                let total = neither + mesor_only + shape_only + both;
                let reciprocal = total.recip();
                out.probabilities.shape[lane] = (shape_only + both) * reciprocal;
                out.probabilities.mesor[lane] = (mesor_only + both) * reciprocal;
                out.ln_density[lane] = max_exponent + ln(total);
            }
        },
    );
}
