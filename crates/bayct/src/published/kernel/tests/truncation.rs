//! The initial states and the rejected proposals under truncation.

use circ_dist::circular::difference;
use circ_mcmc::kernel::Kernel;
use circ_mcmc::stream;
use circ_mcmc::testing::Model;

use super::model::PublishedModel;
use crate::published::kernel::joint::JointKernel;

#[test]
fn initial_deviations_are_dispersed_and_in_the_support() {
    const CHAIN_COUNT: usize = 400;
    let (model, mut rng) = (PublishedModel::new(1), stream(1, 0));
    let parameters = model.prior(&mut rng);
    let data = model.simulate(&parameters, &mut rng);
    let mut state = model.build_state(&parameters, &data, &mut rng);
    let recorded_dispersion = model.compute_dispersion(&vec![0.0; parameters.deviations.len()]);
    let mut compute_initial_sd = |min_dispersion: Option<f64>| {
        let mut kernel = JointKernel::new(&model.samples, &model.priors, min_dispersion, 10);
        let mut sum_of_squares = 0.0;
        for _ in 0..CHAIN_COUNT {
            kernel.initialise_chain(&mut state, &mut rng).unwrap();
            let dispersion = model.compute_dispersion(state.deviations());
            assert!(dispersion >= min_dispersion.unwrap_or(0.0) - 1e-9);
            sum_of_squares += state
                .deviations()
                .iter()
                .map(|value| value * value)
                .sum::<f64>();
        }
        (sum_of_squares / (CHAIN_COUNT * parameters.deviations.len()) as f64).sqrt()
    };
    // Von Mises with concentration 6 has standard deviation 0.429; the standard error is 0.006.
    assert!((compute_initial_sd(None) - 0.429).abs() < 0.03);
    // This bound excludes most draws from the prior, which are then shrunk towards 0.
    assert!(compute_initial_sd(Some(0.95 * recorded_dispersion)) < 0.4);
}

#[test]
fn rotation_follows_a_rejected_proposal() {
    let (model, mut rng) = (PublishedModel::new(1), stream(2, 0));
    let parameters = model.prior(&mut rng);
    let data = model.simulate(&parameters, &mut rng);
    let mut state = model.build_state(&parameters, &data, &mut rng);
    // No dispersion exceeds 1/2, so every proposal is rejected.
    let mut kernel = JointKernel::new(&model.samples, &model.priors, Some(1.0), 0);
    kernel.step(&mut state, &mut rng).unwrap();
    let changes: Vec<f64> = (state.deviations().iter().zip(&parameters.deviations))
        .map(|(after, before)| difference(*after, *before))
        .collect();
    assert!(changes[0].abs() > 1e-9, "{changes:?}");
    assert!(
        changes
            .iter()
            .all(|change| (change - changes[0]).abs() < 1e-12),
        "{changes:?}"
    );
}
