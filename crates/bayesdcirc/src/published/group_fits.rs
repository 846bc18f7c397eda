//! Each gene's least-squares fit in each group, which is a sufficient statistic for the model.

use circ_cosinor::{Cosinor, Design, LeastSquares, LinearFit, Status};
use circ_mcmc::parallel;
use nalgebra::{Matrix3, Vector3};

use crate::Error;
use crate::contrast::PolarCurve;
use crate::group_design::{GroupDesign, REFERENCE};
use crate::pairs::GroupPair;

/// The lower limit of a variance estimate, which keeps the standard errors of a constant group
/// positive.
const MIN_VARIANCE: f64 = 1e-100;

#[derive(Clone, Copy, Debug)]
pub(super) struct GroupFit {
    /// The cosine's coefficient, the sine's coefficient and the MESOR.
    pub coefficients: Vector3<f64>,
    /// Their covariance for unit residual variance.
    pub covariance: Matrix3<f64>,
    pub rss: f64,
    pub df: f64,
}

impl GroupFit {
    pub(super) fn estimate_variance(&self) -> f64 {
        (self.rss / self.df).max(MIN_VARIANCE)
    }

    pub(super) fn to_polar(self) -> PolarCurve {
        PolarCurve::new(
            self.coefficients.z,
            self.coefficients.xy(),
            self.covariance.fixed_view::<2, 2>(0, 0) * self.estimate_variance(),
        )
    }
}

/// Fits both groups of a two-group design. The result is indexed by row.
pub(super) fn fit_groups(
    design: &GroupDesign<'_>,
) -> Result<Vec<Result<GroupPair<GroupFit>, Status>>, Error> {
    let (reference_fits, group_fits) =
        parallel::join(|| fit_group(design, REFERENCE), || fit_group(design, 1));
    let combine = |(reference, group): (Result<GroupFit, Status>, Result<GroupFit, Status>)| {
        let (reference, group) = (reference?, group?);
        (reference.rss + group.rss > 0.0)
            .then_some(GroupPair { reference, group })
            .ok_or(Status::Constant)
    };
    Ok(reference_fits?
        .into_iter()
        .zip(group_fits?)
        .map(combine)
        .collect())
}

fn fit_group(
    groups: &GroupDesign<'_>,
    group: usize,
) -> Result<Vec<Result<GroupFit, Status>>, Error> {
    let samples: Vec<usize> = (0..groups.phases.len())
        .filter(|&sample| groups.sample_groups[sample] == group)
        .collect();
    let phases: Vec<f64> = samples
        .iter()
        .map(|&sample| groups.phases[sample])
        .collect();
    let mut design = Design::new(samples.len());
    let cosine_index = design.push_rhythm(&phases)?.start;
    let model = LeastSquares::new(&design);
    let (mut fit, mut values) = (model.workspace(), Vec::new());
    let fit_row = |row: &[f64]| {
        values.clear();
        values.extend(samples.iter().map(|&sample| row[sample]));
        match fit.fit(&values) {
            Ok(()) => extract_group_fit(&fit, cosine_index),
            Err(Status::Constant) => fit_constant(&mut fit, &mut values, cosine_index),
            Err(status) => Err(status),
        }
    };
    Ok(groups.tissue.expression().rows().map(fit_row).collect())
}

fn extract_group_fit(fit: &LinearFit<'_>, cosine_index: usize) -> Result<GroupFit, Status> {
    let Cosinor { rss, df, .. } = Cosinor::from_fit(fit, cosine_index)?;
    let indices = [cosine_index, cosine_index + 1, 0];
    Ok(GroupFit {
        coefficients: indices.map(|index| fit.coefficient(index)).into(),
        covariance: Matrix3::from_fn(|i, j| fit.covariance(indices[i], indices[j])),
        rss,
        df,
    })
}

/// The exact fit of constant `values`, which it overwrites. A gene that is constant in one
/// group only can be analysed, because the prior keeps its variance positive.
fn fit_constant(
    fit: &mut LinearFit<'_>,
    values: &mut [f64],
    cosine_index: usize,
) -> Result<GroupFit, Status> {
    let mesor = values.iter().copied().fold(f64::NAN, f64::max);
    // The covariance depends only on which values are missing, so fit arbitrary varying values.
    for (index, value) in values
        .iter_mut()
        .enumerate()
        .filter(|(_, value)| !value.is_nan())
    {
        *value = index as f64;
    }
    fit.fit(values)?;
    Ok(GroupFit {
        coefficients: Vector3::z() * mesor,
        rss: 0.0,
        ..extract_group_fit(fit, cosine_index)?
    })
}
