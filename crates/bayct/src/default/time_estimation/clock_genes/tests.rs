//! Geweke's test and simulation-based calibration of the clock-gene kernel, on a design with
//! repeated measures, an untimed sample, a covariate and a missing value.

use circ_cosinor::Subjects;
use circ_dist::vector::dot;
use circ_mcmc::kernel::Kernel;
use circ_mcmc::testing::{Calibration, Geweke, Model, Report, Statistics};
use circ_mcmc::{Error, Stream, gibbs};

use super::ClockGeneLikelihood;
use crate::clock_model::constants::{
    FIXED_EFFECT_PRIOR_PRECISION, HARMONIC_PRIOR_PRECISIONS, NOISE_DEGREES_OF_FREEDOM,
    NOISE_PRECISION_SHAPE, NOISE_RATE_PRIOR, RANDOM_EFFECT_PRECISION_PRIOR,
};
use crate::clock_model::{ClockGeneModel, ClockGeneParameters, GeneScale, StandardisedGenes};
use crate::default::time_estimation::kernel::{ChainState, PhaseKernel, TissueModel};
use crate::default::time_estimation::phase_state::PhaseState;
use crate::default::time_estimation::sampling_design::SamplingDesign;
use crate::default::time_estimation::tests::{
    build_design, build_study, compute_phase_statistics, sample_normal, sample_prior_phases,
};
use crate::phase::{compute_harmonic_basis, rotate_point};

const GENE_COUNT: usize = 2;
const SAMPLE_COUNT: usize = 4;
/// It has mean 0 and variance 1, so the model does not rescale it.
const COVARIATE: [f64; SAMPLE_COUNT] = [1.0, -1.0, -1.0, 1.0];

struct JointModel<'a> {
    design: &'a SamplingDesign,
    subjects: &'a Subjects,
    /// The planted bug: the coefficients are not rotated with the phases.
    omits_rotation: bool,
}

struct Parameters<'a> {
    phase_state: PhaseState<'a>,
    genes: Vec<ClockGeneParameters>,
    loading_variances: [f64; 2],
    noise_prior: gibbs::Gamma,
}

fn sample_random_effect_variance(rng: &mut Stream) -> f64 {
    gibbs::variance(rng, RANDOM_EFFECT_PRECISION_PRIOR, 0.0, 0.0).unwrap()
}

/// Wraps `values` without rescaling them, and marks the first gene's last value as missing.
fn build_data(mut values: Vec<f64>) -> StandardisedGenes {
    values[SAMPLE_COUNT - 1] = f64::NAN;
    let build_scale = |row| GeneScale {
        row,
        mean: 0.0,
        standard_deviation: 1.0,
        observed_count: (SAMPLE_COUNT - usize::from(row == 0)) as f64,
    };
    StandardisedGenes {
        sample_count: SAMPLE_COUNT,
        genes: (0..GENE_COUNT).map(build_scale).collect(),
        values,
    }
}

impl<'a> JointModel<'a> {
    fn build_model<'d>(&self, data: &'d StandardisedGenes, rng: &mut Stream) -> ClockGeneModel<'d>
    where
        'a: 'd,
    {
        ClockGeneModel::new(data, &[COVARIATE.to_vec()], Some(self.subjects), rng)
    }

    /// The expected value, averaged over the factor scores.
    fn compute_mean(&self, parameters: &Parameters<'_>, gene: usize, sample: usize) -> f64 {
        let gene = &parameters.genes[gene];
        let basis = compute_harmonic_basis(parameters.phase_state.phases[sample]);
        dot(&gene.fixed_effects, &[1.0, COVARIATE[sample]])
            + gene.subject_intercepts[self.subjects.subject_indices()[sample]]
            + dot(&gene.coefficients[..4], &basis[..4])
    }
}

impl<'a> Model for JointModel<'a> {
    type State = Parameters<'a>;
    type Data = StandardisedGenes;

    fn prior(&self, rng: &mut Stream) -> Parameters<'a> {
        let loading_variances = [(); 2].map(|()| sample_random_effect_variance(rng));
        let noise_prior = gibbs::Gamma {
            shape: NOISE_PRECISION_SHAPE,
            rate: gibbs::rate(rng, NOISE_RATE_PRIOR, 0.0, 0.0).unwrap(),
        };
        let data = build_data(vec![0.0; GENE_COUNT * SAMPLE_COUNT]);
        let mut genes = self.build_model(&data, rng).genes;
        for gene in &mut genes {
            let variances = HARMONIC_PRIOR_PRECISIONS
                .map(f64::recip)
                .into_iter()
                .chain(loading_variances);
            for (coefficient, variance) in gene.coefficients.iter_mut().zip(variances) {
                *coefficient = sample_normal(rng, variance);
            }
            gene.fixed_effects
                .fill_with(|| sample_normal(rng, FIXED_EFFECT_PRIOR_PRECISION.recip()));
            gene.noise_variance = gibbs::variance(rng, noise_prior, 0.0, 0.0).unwrap();
            gene.subject_variance = sample_random_effect_variance(rng);
            gene.subject_intercepts
                .fill_with(|| sample_normal(rng, gene.subject_variance));
            let precision_prior = gibbs::Gamma {
                shape: 0.5 * NOISE_DEGREES_OF_FREEDOM,
                rate: 0.5 * NOISE_DEGREES_OF_FREEDOM * gene.noise_variance,
            };
            for precision in gene
                .precisions
                .iter_mut()
                .filter(|precision| **precision > 0.0)
            {
                *precision = gibbs::rate(rng, precision_prior, 0.0, 0.0).unwrap();
            }
        }
        Parameters {
            phase_state: sample_prior_phases(self.design, rng),
            genes,
            loading_variances,
            noise_prior,
        }
    }

    fn simulate(&self, parameters: &Parameters<'a>, rng: &mut Stream) -> StandardisedGenes {
        let factor_scores =
            [(); SAMPLE_COUNT].map(|()| [sample_normal(rng, 1.0), sample_normal(rng, 1.0)]);
        let simulate_value = |index: usize| {
            let (gene, sample) = (index / SAMPLE_COUNT, index % SAMPLE_COUNT);
            self.compute_mean(parameters, gene, sample)
                + dot(
                    &parameters.genes[gene].coefficients[4..],
                    &factor_scores[sample],
                )
                + sample_normal(rng, parameters.genes[gene].precisions[sample].recip())
        };
        build_data((0..GENE_COUNT * SAMPLE_COUNT).map(simulate_value).collect())
    }

    fn step(
        &mut self,
        parameters: &mut Parameters<'a>,
        data: &StandardisedGenes,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let mut model = self.build_model(data, rng);
        model.genes = std::mem::take(&mut parameters.genes);
        model.loading_variances = parameters.loading_variances;
        model.noise_prior = parameters.noise_prior;
        model.update_phase_statistics();
        let mut state = ChainState {
            phase_state: parameters.phase_state.clone(),
            tissue_models: vec![TissueModel {
                samples: 0..SAMPLE_COUNT,
                likelihood: ClockGeneLikelihood { model, folds: &[] },
            }],
            pending_rotation: 0.0,
        };
        PhaseKernel::new(SAMPLE_COUNT, 0)?.step(&mut state, rng)?;
        let mut model = state.tissue_models.remove(0).likelihood.model;
        let rotation = if self.omits_rotation {
            0.0
        } else {
            state.pending_rotation
        };
        for gene in &mut model.genes {
            let (pairs, _) = gene.coefficients.as_chunks_mut::<2>();
            pairs[0] = rotate_point(pairs[0], rotation);
            pairs[1] = rotate_point(pairs[1], 2.0 * rotation);
        }
        *parameters = Parameters {
            phase_state: state.phase_state,
            genes: model.genes,
            loading_variances: model.loading_variances,
            noise_prior: model.noise_prior,
        };
        Ok(())
    }

    fn statistics(&self, parameters: &Parameters<'a>, data: &StandardisedGenes) -> Statistics {
        let gene = &parameters.genes[0];
        let compute_residual =
            |gene, sample| data.row(gene)[sample] - self.compute_mean(parameters, gene, sample);
        let mut statistics = vec![
            ("cosine coefficient", gene.coefficients[0]),
            ("second sine coefficient", gene.coefficients[3]),
            ("loading", gene.coefficients[4]),
            ("intercept", gene.fixed_effects[0]),
            ("covariate coefficient", gene.fixed_effects[1]),
            ("subject intercept", gene.subject_intercepts[0]),
            ("noise variance", gene.noise_variance),
            ("noise rate", parameters.noise_prior.rate),
            ("precision", gene.precisions[0]),
            ("subject variance", gene.subject_variance),
            ("loading variance", parameters.loading_variances[1]),
            ("residual", compute_residual(0, 0)),
            (
                "residual sum of squares",
                (0..SAMPLE_COUNT)
                    .map(|sample| compute_residual(1, sample).powi(2))
                    .sum(),
            ),
        ];
        statistics.extend(compute_phase_statistics(&parameters.phase_state));
        statistics
    }
}

/// Asserts that the kernel passes `run_test`, and fails it with the planted bug.
fn assert_only_correct_kernel_passes(
    run_test: impl Fn(&mut JointModel<'_>) -> Result<Report, Error>,
) {
    let study = build_study(&[
        ("liver", "a", Some(1.0)),
        ("liver", "a", Some(9.5)),
        ("liver", "b", Some(15.0)),
        ("liver", "c", None),
    ]);
    let mut model = JointModel {
        design: &build_design(&study),
        subjects: &Subjects::new(study.samples()),
        omits_rotation: false,
    };
    run_test(&mut model).unwrap().assert_passes();
    model.omits_rotation = true;
    let report = run_test(&mut model).unwrap();
    assert!(
        !report.passes(),
        "the planted bug was not detected:\n{report}"
    );
}

#[test]
fn kernel_passes_geweke_test() {
    assert_only_correct_kernel_passes(|model| Geweke::default().run(model));
}

#[test]
fn kernel_passes_simulation_based_calibration() {
    assert_only_correct_kernel_passes(|model| Calibration::default().run(model));
}
