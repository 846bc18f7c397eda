//! Tests of the published model through the public API.

mod exact;
mod inputs;
mod properties;
mod quadrature;
mod recovery;

use bayct::{Expression, Sample, SampleSheet, Study};

/// A study of one tissue, from each sample's time and each gene's name and values.
fn build_study(times: &[Option<f64>], genes: &[(&str, Vec<f64>)]) -> Study {
    let names: Vec<String> = (0..times.len())
        .map(|index| format!("s{index:03}"))
        .collect();
    let samples = (names.iter().zip(times)).map(|(name, time)| Sample::new(name, *time));
    let values = genes.iter().flat_map(|(_, row)| row.clone()).collect();
    let matrix = Expression::new(genes.iter().map(|(name, _)| *name), &names, values).unwrap();
    Study::new([matrix], &SampleSheet::new(samples).unwrap()).unwrap()
}
