//! One gene's estimates in the reference and one other group, and the sums of squares of their
//! contrasts under unequal variances.

use circ_cosinor::{Residual, Status};
use nalgebra::{Matrix2, Vector2};

use super::constants::MIN_GROUP_DF;
use super::gene_fit::GeneFit;
use super::variance_ratio::{VarianceComponent, pool_variances};
use crate::group_design::REFERENCE;
use crate::pairs::{ByEffect, Effect, GroupPair};

/// One gene's estimated curve in one group.
#[derive(Clone, Copy)]
pub(super) struct CurveEstimate {
    pub mesor: f64,
    pub coefficients: Vector2<f64>,
    pub covariance: Matrix2<f64>,
}

/// One gene's estimates in two groups. Variances are in units of the gene's variance factor.
pub(super) struct PairEstimates {
    pub curves: GroupPair<CurveEstimate>,
    shape_difference_covariance: Matrix2<f64>,
    pub mesor_difference_variance: f64,
    /// The estimate of the variance factor for each contrast.
    pub residuals: ByEffect<Residual>,
}

/// v′ C⁻¹ v, or NaN if the covariance C is singular.
fn mahalanobis_squared(vector: Vector2<f64>, covariance: &Matrix2<f64>) -> f64 {
    covariance
        .try_inverse()
        .map_or(f64::NAN, |precision| vector.dot(&(precision * vector)))
}

impl PairEstimates {
    pub(super) fn new(
        fit: &GeneFit,
        group: usize,
        ratios: &ByEffect<Vec<f64>>,
    ) -> Result<Self, Status> {
        let ByEffect { shape, mesor } = &fit.estimates;
        let indices = GroupPair {
            reference: REFERENCE,
            group,
        };
        let unit_mesor_variance = mesor.covariance[(group - 1, group - 1)];
        let is_shape_estimable =
            (2 * group..2 * group + 2).all(|index| shape.covariance[(index, index)] > 0.0);
        if !(unit_mesor_variance > 0.0 && is_shape_estimable) {
            return Err(Status::TooFewTimes);
        }
        let scale_covariance = |a: usize, b: usize| {
            shape.covariance.fixed_view::<2, 2>(2 * a, 2 * b)
                * (ratios.shape[a] * ratios.shape[b]).sqrt()
        };
        let build_curve = |index: usize, mesor: f64| CurveEstimate {
            mesor,
            coefficients: shape.coefficients.fixed_rows::<2>(2 * index).into(),
            covariance: scale_covariance(index, index),
        };
        let curves = GroupPair {
            reference: build_curve(REFERENCE, fit.reference_mesor),
            group: build_curve(group, fit.reference_mesor + mesor.coefficients[group - 1]),
        };
        let covariance_sum = curves.reference.covariance + curves.group.covariance;
        let precision = covariance_sum.try_inverse().ok_or(Status::TooFewTimes)?;
        if shape.residuals[REFERENCE].df + shape.residuals[group].df < MIN_GROUP_DF {
            return Err(Status::TooFewValues);
        }

        let shape_components =
            [(REFERENCE, &curves.reference), (group, &curves.group)].map(|(index, curve)| {
                VarianceComponent {
                    residual: shape.residuals[index],
                    ratio: ratios.shape[index],
                    weight: (precision * curve.covariance).trace(),
                }
            });
        let mesor_components = indices.map(|index| VarianceComponent {
            residual: mesor.residuals[index],
            ratio: ratios.mesor[index],
            weight: ratios.mesor[index] / mesor.residuals[index].observation_count,
        });
        // The mean of the two variance ratios, weighted by the reciprocals of the group sizes.
        let reciprocal_sizes =
            indices.map(|index| mesor.residuals[index].observation_count.recip());
        let mesor_ratio = (mesor_components.reference.weight + mesor_components.group.weight)
            / (reciprocal_sizes.reference + reciprocal_sizes.group);
        Ok(Self {
            curves,
            shape_difference_covariance: covariance_sum
                - scale_covariance(REFERENCE, group)
                - scale_covariance(group, REFERENCE),
            mesor_difference_variance: unit_mesor_variance * mesor_ratio,
            residuals: ByEffect {
                shape: pool_variances(shape_components, fit.mean),
                mesor: pool_variances(mesor_components.into_array(), fit.mean),
            },
        })
    }

    pub(super) fn compute_mesor_difference(&self) -> f64 {
        self.curves.group.mesor - self.curves.reference.mesor
    }

    /// The sum of squares explained by the difference between the groups in `effect`.
    pub(super) fn compute_difference_sum_of_squares(&self, effect: Effect) -> f64 {
        match effect {
            Effect::Shape => mahalanobis_squared(
                self.curves.group.coefficients - self.curves.reference.coefficients,
                &self.shape_difference_covariance,
            ),
            Effect::Mesor => {
                self.compute_mesor_difference().powi(2) / self.mesor_difference_variance
            }
        }
    }

    /// The sum of squares explained by one rhythm that is common to both groups.
    pub(super) fn compute_common_sum_of_squares(&self) -> f64 {
        let precisions = self
            .curves
            .map(|curve| curve.covariance.try_inverse().unwrap_or_default());
        mahalanobis_squared(
            precisions.reference * self.curves.reference.coefficients
                + precisions.group * self.curves.group.coefficients,
            &(precisions.reference + precisions.group),
        )
    }
}

impl CurveEstimate {
    /// The sum of squares explained by this group's rhythm.
    pub(super) fn compute_sum_of_squares(&self) -> f64 {
        mahalanobis_squared(self.coefficients, &self.covariance)
    }
}
