//! Both sides of each plausibility threshold, on constructed phase estimates.

use std::assert_matches;
use std::f64::consts::TAU;

use circ_cosinor::{Expression, Period, Sample, SampleSheet, Study};

use super::*;
use crate::estimates::SamplePhaseEstimate;

/// Two samples at each of 10 evenly spaced times.
const SAMPLE_COUNT: usize = 20;

fn compute_recorded_phase(sample: usize) -> f64 {
    TAU * (sample / 2) as f64 / (SAMPLE_COUNT / 2) as f64
}

/// Checks estimates that are alternately `deviation` radians early and late. Each gene is
/// `amplitude` × cos(recorded phase) + cos(4 × recorded phase), of which the second term acts as
/// noise of variance 1/2 that is orthogonal to every predictor.
fn check_estimates(
    genes: &[&str],
    amplitude: f64,
    deviation: f64,
    mislabelled_count: usize,
) -> Result<(), Error> {
    let recorded_phases = (0..SAMPLE_COUNT).map(compute_recorded_phase);
    let samples: Vec<Sample> = (recorded_phases.clone().enumerate())
        .map(|(sample, phase)| Sample::new(format!("sample{sample:02}"), Period::DAY.time(phase)))
        .collect();
    let row: Vec<f64> = (recorded_phases.clone())
        .map(|phase| amplitude * phase.cos() + (4.0 * phase).cos())
        .collect();
    let names = samples.iter().map(|sample| &sample.name);
    let expression = Expression::new(genes.iter().copied(), names, row.repeat(genes.len()))?;
    let study = Study::new([expression], &SampleSheet::new(samples)?)?;
    let phases = (recorded_phases.zip([deviation, -deviation].into_iter().cycle()))
        .map(|(recorded, deviation)| recorded + deviation);
    let estimates = PhaseEstimates {
        schedule: None,
        samples: (phases.clone().enumerate())
            .map(|(sample, phase)| SamplePhaseEstimate {
                prob_mislabelled: if sample < mislabelled_count {
                    0.51
                } else {
                    0.49
                },
                ..SamplePhaseEstimate::recorded(Some(phase))
            })
            .collect(),
        mean_cos_sin: phases
            .map(|phase| Some([phase.cos(), phase.sin()]))
            .collect(),
        held_out_cos_sin: Vec::new(),
        origin_sd: 0.0,
    };
    check_phase_plausibility(
        &StudyIndex::new(&study, Period::DAY)?,
        &[Design::new(SAMPLE_COUNT)],
        &estimates,
    )
}

#[test]
fn mean_cosine_below_threshold_is_implausible() {
    assert_eq!(check_estimates(&["gene"], 1.0, 0.43_f64.acos(), 0), Ok(()));
    assert_matches!(
        check_estimates(&["gene"], 1.0, 0.41_f64.acos(), 0),
        Err(Error::ImplausibleTimes { reason }) if reason.ends_with("expected at most 5.0, found 5.1")
    );
}

#[test]
fn mislabelled_fraction_above_threshold_is_implausible() {
    assert_eq!(check_estimates(&["gene"], 1.0, 0.0, 8), Ok(()));
    assert_matches!(
        check_estimates(&["gene"], 1.0, 0.0, 9),
        Err(Error::ImplausibleTimes { reason }) if reason.ends_with("expected at most 8 of 20, found 9")
    );
}

#[test]
fn worse_fit_of_rhythmic_core_clock_genes_is_implausible() {
    // With amplitude A and c = cos²(deviation), F = 8.5 A² c / (1 + A² (1 − c)). For A = 1, its
    // ratio to the value at the recorded times is c / (2 − c).
    let compute_deviation = |f_ratio: f64| (2.0 * f_ratio / (1.0 + f_ratio)).sqrt().acos();
    let clock_genes = ["PER1", "PER2", "PER3"];
    assert_eq!(
        check_estimates(&clock_genes, 1.0, compute_deviation(0.81), 0),
        Ok(())
    );
    assert_matches!(
        check_estimates(&clock_genes, 1.0, compute_deviation(0.79), 0),
        Err(Error::ImplausibleTimes { reason }) if reason.ends_with("at least 6.8, given 8.5 at the recorded times, found 6.7")
    );

    // The check needs three clock genes whose mean F at the recorded times exceeds 3.
    let compute_amplitude = |recorded_f: f64| (recorded_f / 8.5).sqrt();
    assert_eq!(check_estimates(&clock_genes[..2], 1.0, 1.0, 0), Ok(()));
    assert_eq!(
        check_estimates(&clock_genes, compute_amplitude(2.9), 1.0, 0),
        Ok(())
    );
    assert_matches!(
        check_estimates(&clock_genes, compute_amplitude(3.1), 1.0, 0),
        Err(Error::ImplausibleTimes { .. })
    );
}
