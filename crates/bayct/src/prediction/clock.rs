//! The parameters of a trained clock.

use circ_cosinor::Transform;
use nalgebra::DMatrix;

/// The format that this release writes. Every earlier version must remain readable.
pub(super) const FORMAT_VERSION: u32 = 2;

/// A model that predicts the molecular time of new samples, from [`Fit::clock`](crate::Fit::clock).
///
/// With the `serde` feature it can be serialised, and every later release will read it.
///
/// ```
/// use bayct::{BayCt, simulate::Simulation};
///
/// let study = Simulation::single_tissue().genes(50).with_clock_genes().generate()?.study;
/// let fit = BayCt::new().fit(&study)?;
/// let prediction = fit.clock.unwrap().predict(study.tissues()[0].expression(), None)?;
/// let fitted = fit.times[0].molecular_time.estimate;
/// assert!(prediction.samples[0].molecular_time.contains_on_cycle(fitted, 24.0));
/// # Ok::<(), bayct::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Clock {
    format_version: u32,
    period: f64,
    pub(super) tissues: Vec<TissueClock>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct TissueClock {
    pub name: Option<String>,
    /// The conversion that was applied to the training data. Format 1 did not record it.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub transform: Option<Transform>,
    /// The standard deviation, in radians, of the training samples' deviations.
    #[cfg_attr(feature = "serde", serde(rename = "deviation"))]
    pub deviation_sd: f64,
    pub genes: Vec<GeneCurve>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct GeneCurve {
    pub name: String,
    /// The training mean, with which new values are standardised.
    pub mean: f64,
    /// The training standard deviation, likewise.
    #[cfg_attr(feature = "serde", serde(rename = "spread"))]
    pub standard_deviation: f64,
    /// The intercept of the standardised curve.
    #[cfg_attr(feature = "serde", serde(rename = "level"))]
    pub intercept: f64,
    /// Its coefficients of cos θ, sin θ, cos 2θ and sin 2θ.
    pub harmonics: [f64; 4],
    /// This gene's row of the lower triangle of the predictive covariance matrix.
    pub covariances: Vec<f64>,
}

impl TissueClock {
    pub(super) fn list_gene_names(&self) -> Vec<String> {
        self.genes.iter().map(|gene| gene.name.clone()).collect()
    }

    /// The lower Cholesky factor of the predictive covariance of `gene_indices`, which must be
    /// increasing. It is `None` unless the matrix is positive definite.
    pub(super) fn compute_cholesky_factor(&self, gene_indices: &[usize]) -> Option<DMatrix<f64>> {
        let size = gene_indices.len();
        let covariance = DMatrix::from_fn(size, size, |row, column| {
            self.genes[gene_indices[row.max(column)]].covariances[gene_indices[row.min(column)]]
        });
        Some(covariance.cholesky()?.unpack())
    }
}

impl Clock {
    pub(super) fn new(format_version: u32, period: f64, tissues: Vec<TissueClock>) -> Self {
        Self {
            format_version,
            period,
            tissues,
        }
    }

    /// The period, in the unit of the training samples' times.
    pub fn period(&self) -> f64 {
        self.period
    }

    /// The names of the tissues on which it was trained; `None` for an unnamed tissue.
    pub fn tissues(&self) -> impl Iterator<Item = Option<&str>> {
        self.tissues.iter().map(|tissue| tissue.name.as_deref())
    }
}
