//! One gene's least-squares estimates in all groups, with each group's residual variance.

use circ_cosinor::{Cosinor, LinearFit, Status};
use nalgebra::{DMatrix, DVector};

use super::constants::MIN_RELATIVE_GROUP_VARIANCE;
use super::group_regression::{GroupModel, GroupRegression};
use crate::group_design::REFERENCE;
use crate::pairs::ByEffect;

/// Added to each group's degrees of freedom, so that ratios of them are always defined.
const DF_OFFSET: f64 = 1e-9;

/// The part of a fit's residuals that belongs to one group.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GroupResidual {
    pub rss: f64,
    pub df: f64,
    pub observation_count: f64,
}

/// The least-squares estimates of one effect.
#[derive(Clone, Debug)]
pub(super) struct EffectEstimates {
    pub coefficients: DVector<f64>,
    /// Their covariance for unit residual variance. A coefficient that is not estimable has
    /// 0 on the diagonal.
    pub covariance: DMatrix<f64>,
    /// Indexed by group.
    pub residuals: Vec<GroupResidual>,
}

impl EffectEstimates {
    fn new(
        fit: &LinearFit<'_>,
        first_index: usize,
        count: usize,
        residuals: Vec<GroupResidual>,
    ) -> Self {
        Self {
            coefficients: DVector::from_fn(count, |index, _| fit.coefficient(first_index + index)),
            covariance: DMatrix::from_fn(count, count, |row, column| {
                fit.covariance(first_index + row, first_index + column)
            }),
            residuals,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct GeneFit {
    pub mean: f64,
    pub reference_mesor: f64,
    /// The shape coefficients are each group's cosine and sine. The MESOR coefficients are
    /// each non-reference group's difference from the reference.
    pub estimates: ByEffect<EffectEstimates>,
}

/// Reusable buffers for fitting a [`GroupRegression`].
pub(super) struct GeneWorkspace<'a> {
    regression: &'a GroupRegression,
    /// The most recent fit of the shape model.
    pub shape_fit: LinearFit<'a>,
    /// The most recent fit of the between-block model.
    pub between_block_fit: Option<LinearFit<'a>>,
    block_means: Vec<f64>,
    adjusted_values: Vec<f64>,
    residuals: Vec<f64>,
}

impl<'a> GeneWorkspace<'a> {
    pub(super) fn new(regression: &'a GroupRegression) -> Self {
        let between_block_model = regression.between_block_model.as_ref();
        Self {
            regression,
            shape_fit: regression.shape_model.least_squares.workspace(),
            between_block_fit: between_block_model.map(|model| model.least_squares.workspace()),
            block_means: Vec::new(),
            adjusted_values: Vec::new(),
            residuals: Vec::new(),
        }
    }

    pub(super) fn fit(&mut self, row: &[f64]) -> Result<GeneFit, Status> {
        let regression = self.regression;
        let (shape_model, group_count) = (&regression.shape_model, regression.group_count);
        let shape_fit = &mut self.shape_fit;
        let observations = regression.repeated_measures.reduce_values(
            row,
            &regression.blocks,
            &mut self.block_means,
        );
        shape_fit.fit(observations)?;
        // Every comparison needs the reference's rhythm to be estimable.
        Cosinor::from_fit(shape_fit, regression.shape_index)?;
        let residuals =
            partition_residuals(shape_model, shape_fit, observations, &mut self.residuals);
        let shape = EffectEstimates::new(
            shape_fit,
            regression.shape_index,
            2 * group_count,
            residuals,
        );

        let (reference_mesor, mesor) =
            match (&regression.between_block_model, &mut self.between_block_fit) {
                (Some(model), Some(fit)) => {
                    subtract_rhythms(regression, row, &shape, &mut self.adjusted_values);
                    self.block_means.clear();
                    self.block_means
                        .extend(regression.blocks.means(&self.adjusted_values));
                    fit.fit(&self.block_means)?;
                    let residuals =
                        partition_residuals(model, fit, &self.block_means, &mut self.residuals);
                    let mut mesor =
                        EffectEstimates::new(fit, model.mesor_index, group_count - 1, residuals);
                    let variance_ratio =
                        (shape_fit.rss() / shape_fit.df()) / (fit.rss() / fit.df());
                    for group in (1..group_count)
                        .filter(|group| fit.is_estimable(model.mesor_index + group - 1))
                    {
                        mesor.covariance[(group - 1, group - 1)] += variance_ratio
                            * propagate_shape_variance(regression, row, &shape, group);
                    }
                    (fit.coefficient(0), mesor)
                }
                _ => {
                    let residuals = shape.residuals.clone();
                    let mesor = EffectEstimates::new(
                        shape_fit,
                        shape_model.mesor_index,
                        group_count - 1,
                        residuals,
                    );
                    (shape_fit.coefficient(0), mesor)
                }
            };
        Ok(GeneFit {
            mean: shape_fit.mean(),
            reference_mesor,
            estimates: ByEffect { shape, mesor },
        })
    }
}

/// Divides the residual sum of squares and degrees of freedom of `fit` among the groups.
fn partition_residuals(
    model: &GroupModel,
    fit: &LinearFit<'_>,
    observations: &[f64],
    buffer: &mut Vec<f64>,
) -> Vec<GroupResidual> {
    buffer.resize(observations.len(), 0.0);
    fit.residuals(buffer);
    let mut groups = vec![GroupResidual::default(); model.model_df_by_group.len()];
    for ((&group, residual), value) in model
        .observation_groups
        .iter()
        .zip(&*buffer)
        .zip(observations)
    {
        groups[group].rss += residual * residual;
        groups[group].observation_count += f64::from(!value.is_nan());
    }
    for (group, model_df) in groups.iter_mut().zip(&model.model_df_by_group) {
        group.df = (group.observation_count - model_df).max(0.0) + DF_OFFSET;
    }
    // Rescaling to the fit's total charges the covariates to the groups proportionally.
    let total_df: f64 = groups.iter().map(|group| group.df).sum();
    for group in &mut groups {
        group.df = fit.df() * group.df / total_df;
        group.rss = group
            .rss
            .max(MIN_RELATIVE_GROUP_VARIANCE * fit.rss() * group.df / fit.df());
    }
    groups
}

/// Writes each sample's value minus the fitted rhythm of its group to `adjusted`.
fn subtract_rhythms(
    regression: &GroupRegression,
    row: &[f64],
    shape: &EffectEstimates,
    adjusted: &mut Vec<f64>,
) {
    let samples = row
        .iter()
        .zip(&regression.sample_groups)
        .zip(&regression.cos_sin);
    adjusted.clear();
    adjusted.extend(samples.map(|((value, &group), [cos, sin])| {
        value - (shape.coefficients[2 * group] * cos + shape.coefficients[2 * group + 1] * sin)
    }));
}

/// The variance that the error of the subtracted rhythms adds to the MESOR difference of
/// `group`, in units of the shape model's residual variance. It is zero if the observed phases
/// of both groups are balanced around the cycle.
fn propagate_shape_variance(
    regression: &GroupRegression,
    row: &[f64],
    shape: &EffectEstimates,
    group: usize,
) -> f64 {
    let mut gradient = DVector::zeros(2 * regression.group_count);
    for (group, sign) in [(REFERENCE, -1.0), (group, 1.0)] {
        let observed = (0..row.len())
            .filter(|&sample| regression.sample_groups[sample] == group && !row[sample].is_nan());
        let weight = sign / observed.clone().count() as f64;
        for axis in 0..2 {
            gradient[2 * group + axis] = observed
                .clone()
                .map(|sample| weight * regression.cos_sin[sample][axis])
                .sum();
        }
    }
    gradient.dot(&(&shape.covariance * &gradient))
}
