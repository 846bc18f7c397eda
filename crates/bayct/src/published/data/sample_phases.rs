//! The samples' molecular phases θ, as the cosinor design matrix and its cross-products.

use circ_dist::vector::{self, sin_cos};

use crate::phase::SampleIndex;

/// Σ cos θ, Σ sin θ, Σ cos² θ and Σ cos θ sin θ over samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DesignSums<T> {
    pub cos: T,
    pub sin: T,
    pub cos_cos: T,
    pub cos_sin: T,
}

/// cos θ and sin θ of each sample of one tissue.
#[derive(Clone, Debug)]
pub(crate) struct TissuePhases {
    pub cos: Vec<f64>,
    pub sin: Vec<f64>,
    pub sums: DesignSums<f64>,
}

/// The phases of every tissue's samples.
#[derive(Clone, Debug)]
pub(crate) struct SamplePhases {
    pub tissues: Vec<TissuePhases>,
}

impl SamplePhases {
    /// The phases with every deviation at 0.
    pub(crate) fn from_recorded(samples: &SampleIndex) -> Self {
        let allocate_tissue = |tissue| {
            let sample_count = samples.iter_modelled_samples(tissue).count();
            TissuePhases {
                cos: vec![0.0; sample_count],
                sin: vec![0.0; sample_count],
                sums: DesignSums::default(),
            }
        };
        let mut phases = Self {
            tissues: (0..samples.tissue_count()).map(allocate_tissue).collect(),
        };
        phases.set_deviations(samples, &vec![0.0; samples.subjects.len()]);
        phases
    }

    /// Sets each phase to the recorded phase plus the subject's deviation, in radians.
    pub(crate) fn set_deviations(&mut self, samples: &SampleIndex, deviations: &[f64]) {
        for (tissue, TissuePhases { cos, sin, sums }) in self.tissues.iter_mut().enumerate() {
            // `cos` holds the angles until the vectorised pass below.
            for (angle, (subject, record)) in
                cos.iter_mut().zip(samples.iter_modelled_samples(tissue))
            {
                *angle = record.recorded_phase + deviations[subject];
            }
            vector::dispatch(
                #[inline(always)]
                || {
                    for (cos, sin) in cos.iter_mut().zip(sin.iter_mut()) {
                        (*sin, *cos) = sin_cos(*cos);
                    }
                    *sums = DesignSums {
                        cos: vector::sum(cos),
                        sin: vector::sum(sin),
                        cos_cos: vector::dot(cos, cos),
                        cos_sin: vector::dot(cos, sin),
                    };
                },
            );
        }
    }

    /// The smaller eigenvalue of the covariance matrix of (cos θ, sin θ) over all samples. It
    /// is 1/2 for uniform phases, 0 for one or two distinct phases, and invariant to rotation.
    pub(crate) fn compute_dispersion(&self) -> f64 {
        let tissues = self.tissues.iter();
        let sample_count = tissues
            .clone()
            .map(|phases| phases.cos.len())
            .sum::<usize>() as f64;
        let compute_mean = |select: fn(&DesignSums<f64>) -> f64| {
            tissues
                .clone()
                .map(|phases| select(&phases.sums))
                .sum::<f64>()
                / sample_count
        };
        let (cos, sin) = (compute_mean(|sums| sums.cos), compute_mean(|sums| sums.sin));
        let cos_cos = compute_mean(|sums| sums.cos_cos);
        let (cos_variance, sin_variance) = (cos_cos - cos * cos, 1.0 - cos_cos - sin * sin);
        let covariance = compute_mean(|sums| sums.cos_sin) - cos * sin;
        0.5 * (cos_variance + sin_variance)
            - (0.5 * (cos_variance - sin_variance)).hypot(covariance)
    }
}
