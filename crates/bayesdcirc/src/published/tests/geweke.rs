//! Geweke's joint distribution test of the sweep. The data are simulated from the model as the
//! paper states it, without the marginalisation that the sampler uses.

use circ_mcmc::kernel::Kernel;
use circ_mcmc::testing::{Geweke, Model, Statistics};
use circ_mcmc::{Error, Stream, gibbs};
use nalgebra::{DMatrix, DVector, Matrix3, SMatrix, SVector, Vector3};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::pairs::{ByEffect, Effect, GroupPair};
use crate::published::gene_block::{GeneBlock, GeneData, GenePriors};
use crate::published::group_fits::GroupFit;
use crate::published::hyperparameters::{Component, Coordinate, Hyperpriors, Point, SpikeSlab};
use crate::published::kernel::{State, SweepKernel};
use crate::published::mode_proposal::ModeProposal;

const GENE_COUNT: usize = 3;
const PHASES: GroupPair<[f64; 5]> = GroupPair {
    reference: [0.0, 0.5, 1.0, 2.5, 3.0],
    group: [0.3, 1.9, 4.0, 4.4, 5.0],
};
const GENE_PRIORS: GenePriors = GenePriors {
    coefficient_variance: 0.5,
    variance_shape_and_scale: 3.0,
};

struct PublishedModel {
    /// The priors that generate the data.
    true_priors: Hyperpriors,
    /// The priors that the sampler is given.
    assumed_priors: Hyperpriors,
}

#[derive(Clone)]
struct Parameters {
    point: Point,
    variances: [GroupPair<f64>; GENE_COUNT],
}

fn sample_normals<const N: usize>(rng: &mut Stream, variance: f64) -> SVector<f64, N> {
    SVector::from_fn(|_, _| variance.sqrt() * rng.sample::<f64, _>(StandardNormal))
}

fn sample_difference_sd(rng: &mut Stream, prior: SpikeSlab, is_listed: bool) -> f64 {
    let probability = if is_listed {
        prior.listed_probability
    } else {
        prior.unlisted_probability
    };
    let variance = if rng.random_bool(probability) {
        prior.slab_variance
    } else {
        prior.spike_variance
    };
    variance.sqrt()
}

fn simulate_group_fit(
    rng: &mut Stream,
    phases: [f64; 5],
    true_coefficients: Vector3<f64>,
    variance: f64,
) -> GroupFit {
    let design = SMatrix::<f64, 5, 3>::from_fn(|sample, axis| {
        [phases[sample].cos(), phases[sample].sin(), 1.0][axis]
    });
    let values = design * true_coefficients + sample_normals::<5>(rng, variance);
    let covariance: Matrix3<f64> = design.tr_mul(&design).try_inverse().unwrap();
    let coefficients = covariance * design.tr_mul(&values);
    GroupFit {
        coefficients,
        covariance,
        rss: (values - design * coefficients).norm_squared(),
        df: 2.0,
    }
}

impl Model for PublishedModel {
    type State = Parameters;
    type Data = Vec<GeneData>;

    fn prior(&self, rng: &mut Stream) -> Parameters {
        let sample_coordinate = |coordinate: &Coordinate| match *coordinate {
            Coordinate::LnVariance { prior, .. } => {
                gibbs::variance(rng, prior, 0.0, 0.0).unwrap().ln()
            }
            Coordinate::LnOdds { prior, .. } => {
                let probability = gibbs::beta(rng, prior, 0.0, 0.0).unwrap();
                (probability / (1.0 - probability)).ln()
            }
        };
        let point: Vec<f64> = self
            .true_priors
            .coordinates
            .iter()
            .map(sample_coordinate)
            .collect();
        let variance_prior = gibbs::Gamma {
            shape: GENE_PRIORS.variance_shape_and_scale,
            rate: GENE_PRIORS.variance_shape_and_scale,
        };
        let mut sample_variance = || gibbs::variance(rng, variance_prior, 0.0, 0.0).unwrap();
        Parameters {
            point: point.into(),
            variances: std::array::from_fn(|_| GroupPair {
                reference: sample_variance(),
                group: sample_variance(),
            }),
        }
    }

    fn simulate(&self, parameters: &Parameters, rng: &mut Stream) -> Self::Data {
        let hyperparameters = self.true_priors.to_hyperparameters(&parameters.point);
        let simulate_gene = |(gene, variances): (usize, &GroupPair<f64>)| {
            let is_listed = ByEffect {
                shape: gene == 0,
                mesor: false,
            };
            let ByEffect { shape, mesor } = ByEffect::from_fn(|effect| {
                sample_difference_sd(rng, hyperparameters[effect], is_listed[effect])
            });
            let reference: Vector3<f64> = sample_normals(rng, GENE_PRIORS.coefficient_variance);
            let difference =
                sample_normals::<3>(rng, 1.0).component_mul(&Vector3::new(shape, shape, mesor));
            let fits = GroupPair {
                reference: simulate_group_fit(
                    rng,
                    PHASES.reference,
                    reference,
                    variances.reference,
                ),
                group: simulate_group_fit(
                    rng,
                    PHASES.group,
                    reference + difference,
                    variances.group,
                ),
            };
            GeneData { fits, is_listed }
        };
        parameters
            .variances
            .iter()
            .enumerate()
            .map(simulate_gene)
            .collect()
    }

    fn step(
        &mut self,
        parameters: &mut Parameters,
        data: &Self::Data,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let mut block = GeneBlock::new(data, GENE_PRIORS, rng);
        let mut lanes = block.variances();
        for (lane, variances) in parameters.variances.iter().enumerate() {
            (lanes.reference[lane], lanes.group[lane]) = (variances.reference, variances.group);
        }
        block.set_variances(lanes);
        let dimension = parameters.point.len();
        let modes = [(0.0, 0.9), (-1.0, 0.6)].map(|(centre, scale)| ModeProposal {
            centre: DVector::repeat(dimension, centre),
            cholesky_factor: DMatrix::identity(dimension, dimension) * scale,
        });
        let mut state = State::new(
            parameters.point.clone(),
            &[block],
            &self.assumed_priors,
            rng,
        );
        let mut kernel = SweepKernel::new(&self.assumed_priors, modes.into());
        for _ in 0..3 {
            kernel.step(&mut state, rng)?;
        }
        let lanes = state.blocks().next().unwrap().variances();
        parameters.variances =
            std::array::from_fn(|lane| lanes.each_ref().map(|lanes| lanes[lane]));
        parameters.point = state.point;
        Ok(())
    }

    fn statistics(&self, parameters: &Parameters, data: &Self::Data) -> Statistics {
        let GroupPair { reference, group } = data[0].fits;
        let squared_difference = (group.coefficients - reference.coefficients)
            .xy()
            .norm_squared();
        let slab_variance = self
            .true_priors
            .to_hyperparameters(&parameters.point)
            .shape
            .slab_variance;
        let names = self.true_priors.coordinates.iter().map(Coordinate::name);
        names
            .zip(parameters.point.iter().copied())
            .chain([
                ("reference variance", parameters.variances[0].reference),
                ("group variance", parameters.variances[0].group),
                (
                    "ln(squared difference / slab variance)",
                    (squared_difference / slab_variance).ln(),
                ),
            ])
            .collect()
    }
}

/// `slab_prior_shape` is the shape parameter of the prior on τ₁².
fn build_hyperpriors(slab_prior_shape: f64) -> Hyperpriors {
    let variances = [
        (Effect::Shape, Component::Spike, 3.0, 0.6),
        (Effect::Shape, Component::Slab, slab_prior_shape, 6.0),
        (Effect::Mesor, Component::Spike, 3.0, 0.9),
        (Effect::Mesor, Component::Slab, 4.0, 8.0),
    ]
    .map(|(effect, component, shape, rate)| Coordinate::LnVariance {
        effect,
        component,
        prior: gibbs::Gamma { shape, rate },
    });
    let probabilities = [
        (Effect::Shape, false, [1.0, 1.0]),
        (Effect::Mesor, false, [2.0, 3.0]),
        (Effect::Shape, true, [4.0, 2.0]),
    ]
    .map(|(effect, is_listed, prior)| Coordinate::LnOdds {
        effect,
        is_listed,
        prior,
    });
    Hyperpriors {
        coordinates: variances.into_iter().chain(probabilities).collect(),
    }
}

#[test]
fn sweep_passes_geweke_test() {
    let mut model = PublishedModel {
        true_priors: build_hyperpriors(3.0),
        assumed_priors: build_hyperpriors(3.0),
    };
    Geweke::default().run(&mut model).unwrap().assert_passes();
}

/// Omitting the Jacobian of a log variance is equivalent to adding 1 to its prior's shape.
#[test]
fn geweke_test_detects_a_missing_jacobian() {
    let mut model = PublishedModel {
        true_priors: build_hyperpriors(3.0),
        assumed_priors: build_hyperpriors(4.0),
    };
    assert!(!Geweke::default().run(&mut model).unwrap().passes());
}
