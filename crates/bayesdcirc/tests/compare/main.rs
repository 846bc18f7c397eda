//! Both presets on simulations with known parameters.

mod any_group;
mod detection;
mod false_discovery_rate;
mod inputs;
mod properties;

use bayesdcirc::simulate::{Simulated, Simulation, Truth};
use bayesdcirc::{BayesDCirc, Expression, Fit, GeneResult, Sample, SampleSheet, Study};

const NOMINAL_FDR: f64 = 0.05;

/// The genes with a q-value of at most `NOMINAL_FDR`.
#[derive(Clone, Copy, Debug, Default)]
struct Discoveries {
    true_count: usize,
    false_count: usize,
}

impl Discoveries {
    /// A discovery is true if `is_changed` holds for its gene.
    fn count(
        q_values: impl IntoIterator<Item = f64>,
        data: &Simulated,
        is_changed: fn(&Truth) -> bool,
    ) -> Self {
        let mut discoveries = Self::default();
        for (q_value, truth) in q_values.into_iter().zip(&data.truth) {
            if q_value <= NOMINAL_FDR {
                discoveries.true_count += usize::from(is_changed(truth));
                discoveries.false_count += usize::from(!is_changed(truth));
            }
        }
        discoveries
    }

    fn count_shape_changes(fit: &Fit, data: &Simulated) -> Self {
        Self::count(
            fit.genes.iter().map(|gene| gene.shape.q_value),
            data,
            Truth::shape_changed,
        )
    }

    fn total_count(self) -> usize {
        self.true_count + self.false_count
    }
}

fn simulate_and_fit(simulation: &Simulation, model: &BayesDCirc, seed: u64) -> (Simulated, Fit) {
    let data = simulation.clone().seed(seed).generate().unwrap();
    let covariates = (1..=simulation.covariates).map(|index| format!("x{index}"));
    let fit = model
        .clone()
        .covariates(covariates)
        .fit(&data.study)
        .unwrap();
    (data, fit)
}

fn count_genes(fit: &Fit, predicate: impl Fn(&GeneResult) -> bool) -> usize {
    fit.genes.iter().filter(|gene| predicate(gene)).count()
}

/// Copies a single-tissue study, replacing each value by `transform(row, sample, value)`.
fn transform_values(study: &Study, transform: impl Fn(usize, &Sample, f64) -> f64) -> Study {
    let tissue = &study.tissues()[0];
    let (genes, names, mut values) = tissue.expression().clone().into_parts();
    for (index, value) in values.iter_mut().enumerate() {
        *value = transform(
            index / names.len(),
            &tissue.samples()[index % names.len()],
            *value,
        );
    }
    let sheet = SampleSheet::new(study.samples().cloned()).unwrap();
    Study::new([Expression::new(genes, names, values).unwrap()], &sheet).unwrap()
}

/// Copies a single-tissue study, applying `edit` to each sample.
fn transform_samples(study: &Study, edit: impl Fn(&mut Sample)) -> Study {
    let mut samples: Vec<Sample> = study.samples().cloned().collect();
    samples.iter_mut().for_each(edit);
    let matrix = study.tissues()[0].expression().clone();
    Study::new([matrix], &SampleSheet::new(samples).unwrap()).unwrap()
}
