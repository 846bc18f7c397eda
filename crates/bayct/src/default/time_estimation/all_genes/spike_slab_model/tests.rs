//! Geweke's test of the all-genes kernel, with a covariate, repeated measures and an untimed sample.
//!
//! The kernel resamples every gene's parameters from scratch, so the state is only the phases and
//! the slab weights. The data are residuals, whose distribution does not depend on γ.

use circ_cosinor::Design;
use circ_mcmc::kernel::Kernel;
use circ_mcmc::testing::{Geweke, Model, Report, Statistics};

use super::*;
use crate::default::time_estimation::all_genes::residualised_genes::{
    NullVariancePosterior, build_nuisance_basis,
};
use crate::default::time_estimation::kernel::{ChainState, PhaseKernel, TissueModel};
use crate::default::time_estimation::phase_state::PhaseState;
use crate::default::time_estimation::sampling_design::SamplingDesign;
use crate::default::time_estimation::tests::{
    build_design, build_study, compute_phase_statistics, sample_normal, sample_prior_phases,
};

/// The first fold has a full block and a partial one.
const FIRST_FOLD_GENE_COUNT: usize = BLOCK_WIDTH + 8;
const GENE_COUNT: usize = 2 * BLOCK_WIDTH;
const SAMPLE_COUNT: usize = 6;
const NOISE_PRECISION_PRIOR: gibbs::Gamma = gibbs::Gamma {
    shape: 4.0,
    rate: 4.0,
};

#[derive(Clone, Copy)]
enum PlantedBug {
    /// γ is fixed at its conditional mean.
    NoNuisanceNoise,
    /// The likelihood omits the projection of (cos θ, sin θ) on the nuisance terms.
    NoProjection,
}

/// The real model, optionally corrupted after each update.
struct TestedModel<'a> {
    model: SpikeSlabModel<'a>,
    bug: Option<PlantedBug>,
}

impl PhaseLikelihood for TestedModel<'_> {
    fn sample_parameters(&mut self, phases: &[f64], rng: &mut Stream) -> Result<(), Error> {
        self.model.sample_parameters(phases, rng)?;
        match self.bug {
            Some(PlantedBug::NoNuisanceNoise) => self.model.nuisance_noise.fill(0.0),
            Some(PlantedBug::NoProjection) => self.model.projected_cos_sin.fill(0.0),
            None => {}
        }
        Ok(())
    }

    fn compute_ln_likelihoods(&self, excluded_fold: Option<usize>, output: &mut [FourierSeries]) {
        self.model.compute_ln_likelihoods(excluded_fold, output);
    }
}

struct JointModel<'a> {
    design: &'a SamplingDesign,
    nuisance_basis: DMatrix<f64>,
    bug: Option<PlantedBug>,
}

struct Parameters<'a> {
    phase_state: PhaseState<'a>,
    slab_weights: [f64; SLAB_COUNT],
}

impl JointModel<'_> {
    fn residualise(&self, columns: DMatrix<f64>) -> DMatrix<f64> {
        &columns - &self.nuisance_basis * self.nuisance_basis.tr_mul(&columns)
    }
}

fn build_cos_sin(phases: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(SAMPLE_COUNT, 2, |sample, term| {
        [f64::cos, f64::sin][term](phases[sample])
    })
}

impl<'a> Model for JointModel<'a> {
    type State = Parameters<'a>;
    /// Samples × genes.
    type Data = DMatrix<f64>;

    fn prior(&self, rng: &mut Stream) -> Parameters<'a> {
        let mut slab_weights = [0.0; SLAB_COUNT];
        gibbs::dirichlet(
            rng,
            &SLAB_PRIOR_COUNTS,
            &[0.0; SLAB_COUNT],
            &mut slab_weights,
        )
        .unwrap();
        Parameters {
            phase_state: sample_prior_phases(self.design, rng),
            slab_weights,
        }
    }

    fn simulate(&self, parameters: &Parameters<'a>, rng: &mut Stream) -> DMatrix<f64> {
        let ln_weights = parameters.slab_weights.map(f64::ln);
        let cos_sin = build_cos_sin(&parameters.phase_state.phases);
        let mut values = DMatrix::zeros(SAMPLE_COUNT, GENE_COUNT);
        for mut gene in values.column_iter_mut() {
            let noise_variance = gibbs::variance(rng, NOISE_PRECISION_PRIOR, 0.0, 0.0).unwrap();
            let slab_variance = SLAB_VARIANCES[gibbs::categorical(rng, &ln_weights).unwrap()];
            let [a, b] = [(); 2].map(|()| sample_normal(rng, slab_variance * noise_variance));
            for (value, row) in gene.iter_mut().zip(cos_sin.row_iter()) {
                *value = a * row[0] + b * row[1] + sample_normal(rng, noise_variance);
            }
        }
        self.residualise(values)
    }

    fn step(
        &mut self,
        parameters: &mut Parameters<'a>,
        residuals: &DMatrix<f64>,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let residual_degrees_of_freedom = (SAMPLE_COUNT - self.nuisance_basis.ncols()) as f64;
        let posteriors: Vec<NullVariancePosterior> = residuals
            .column_iter()
            .map(|gene| NullVariancePosterior {
                sum_of_squares: 2.0 * NOISE_PRECISION_PRIOR.rate + gene.norm_squared(),
                degrees_of_freedom: 2.0 * NOISE_PRECISION_PRIOR.shape + residual_degrees_of_freedom,
            })
            .collect();
        let folds: Vec<usize> = (0..GENE_COUNT)
            .map(|gene| gene / FIRST_FOLD_GENE_COUNT)
            .collect();
        let genes = ResidualisedGenes::from_residuals(
            self.nuisance_basis.clone(),
            residuals,
            &posteriors,
            &folds,
        );
        let mut model = SpikeSlabModel::new(&genes, rng);
        model.slab_weights = parameters.slab_weights;
        let mut state = ChainState {
            phase_state: parameters.phase_state.clone(),
            tissue_models: vec![TissueModel {
                samples: 0..SAMPLE_COUNT,
                likelihood: TestedModel {
                    model,
                    bug: self.bug,
                },
            }],
            pending_rotation: 0.0,
        };
        PhaseKernel::new(SAMPLE_COUNT, 0)?.step(&mut state, rng)?;
        parameters.slab_weights = state.tissue_models[0].likelihood.model.slab_weights;
        parameters.phase_state = state.phase_state;
        Ok(())
    }

    fn statistics(&self, parameters: &Parameters<'a>, residuals: &DMatrix<f64>) -> Statistics {
        let cos_sin = self.residualise(build_cos_sin(&parameters.phase_state.phases));
        let explained = cos_sin.tr_mul(residuals).norm_squared() / cos_sin.norm_squared();
        let expected_variance = dot(&parameters.slab_weights, &SLAB_VARIANCES);
        let mut statistics = vec![
            ("spike weight", parameters.slab_weights[0]),
            (
                "widest slab weight",
                parameters.slab_weights[SLAB_COUNT - 1],
            ),
            ("variance of the predictors", cos_sin.norm_squared()),
            ("explained fraction", explained / residuals.norm_squared()),
            (
                "variance ratio",
                residuals.norm_squared() / (1.0 + expected_variance),
            ),
        ];
        statistics.extend(compute_phase_statistics(&parameters.phase_state));
        statistics
    }
}

fn run_geweke_test(bug: Option<PlantedBug>) -> Report {
    let study = build_study(&[
        ("liver", "a", Some(1.0)),
        ("liver", "a", Some(4.0)),
        ("liver", "b", Some(7.0)),
        ("liver", "c", Some(11.0)),
        ("liver", "d", Some(16.0)),
        ("liver", "e", None),
    ]);
    let mut covariates = Design::new(SAMPLE_COUNT);
    covariates
        .push("batch", vec![vec![0.0, 0.0, 0.0, 1.0, 1.0, 0.0]])
        .unwrap();
    let mut model = JointModel {
        design: &build_design(&study),
        nuisance_basis: build_nuisance_basis(&covariates, None),
        bug,
    };
    let geweke = Geweke {
        chains: 300,
        ..Geweke::default()
    };
    geweke.run(&mut model).unwrap()
}

#[test]
fn kernel_passes_geweke_test() {
    run_geweke_test(None).assert_passes();
}

#[test]
fn geweke_test_detects_planted_bugs() {
    for bug in [PlantedBug::NoNuisanceNoise, PlantedBug::NoProjection] {
        let report = run_geweke_test(Some(bug));
        assert!(
            !report.passes(),
            "the planted bug was not detected:\n{report}"
        );
    }
}
