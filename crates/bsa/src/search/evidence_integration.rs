//! The evidence for one frequency, summed over a model space.
//!
//! Coarse scans under a few noise models locate the peaks. A window around each peak is integrated
//! exactly, and the scans approximate the rest of the range.

use circ_dist::log_space::{log_add_exp, log_sum_exp};
use circ_dist::vector::LANES;

use super::coarse_scan::find_candidate_peaks;
use super::constants::{
    LN_MODEL_MULTIPLICITY, LN_ZERO, MAX_SCANNED_NOISE_MODELS, MAX_SUBHARMONIC_DIVISOR,
    MAX_WINDOW_COUNT, MIN_WINDOW_LN_MASS, QUADRATURE_TOLERANCE, SCAN_LN_MARGIN,
};
use super::model_space::{ModelSpace, WHITE_NOISE_INDEX};
use super::window_integrator::{WindowIntegral, WindowIntegrator};
use crate::SearchLimit;
use crate::maxima::argmax;

/// The first evaluation of a full window has one SIMD lane for each node.
const NODES_PER_WINDOW: usize = LANES;

pub(crate) struct SearchResult {
    pub(crate) ln_evidence_null: f64,
    /// The log evidence for one frequency.
    pub(crate) ln_evidence_single: f64,
    /// The index of the most probable noise model under the null hypothesis.
    pub(crate) best_null_noise: usize,
    pub(crate) limits_reached: Vec<SearchLimit>,
    pub(super) integrals: Vec<WindowIntegral>,
    /// The log density at each node of the coarse scan, or [`LN_ZERO`] inside a window.
    pub(super) coarse_ln_densities: Vec<f64>,
}

impl SearchResult {
    pub(crate) fn ln_bayes_factor(&self) -> f64 {
        self.ln_evidence_single - self.ln_evidence_null
    }
}

/// Integrates the posterior of the standardised `values` over frequency and over `space`.
pub(crate) fn integrate_evidence(space: &ModelSpace, values: &[f64]) -> SearchResult {
    let mut search = Search {
        space,
        integrator: WindowIntegrator::new(space, values),
        scanned_noise_models: Vec::new(),
        coarse_ln_densities: vec![LN_ZERO; space.coarse_scan.node_count],
    };
    let null_ln_masses = search.integrator.map_null_models(|noise, null_model| {
        space.compute_ln_null_prior(noise) + null_model.compute_ln_evidence_sum()
    });
    let ln_evidence_null = log_sum_exp(null_ln_masses.iter().copied());
    let mut ranked_noise_models: Vec<usize> = (0..null_ln_masses.len()).collect();
    ranked_noise_models.sort_by(|a, b| null_ln_masses[*b].total_cmp(&null_ln_masses[*a]));
    let best_null_noise = ranked_noise_models[0];

    search.integrate_candidate_peaks(best_null_noise);
    search.integrate_candidate_peaks(WHITE_NOISE_INDEX);
    if let Some(best) = search.integrator.find_best_key() {
        search.integrate_candidate_peaks(best.noise);
    }
    // Away from the peaks, a noise model's mass is at most about its null evidence.
    let ln_reference_mass = ln_evidence_null.max(search.integrator.ln_total_mass - SCAN_LN_MARGIN);
    for &noise in ranked_noise_models.iter().take(MAX_SCANNED_NOISE_MODELS) {
        if null_ln_masses[noise] > ln_reference_mass + MIN_WINDOW_LN_MASS {
            search.scan_noise_model(noise);
        }
    }
    let mut limits_reached = Vec::new();
    while let Some(candidate) = search.find_window_candidate(best_null_noise) {
        if search.integrator.windows.len() >= MAX_WINDOW_COUNT {
            limits_reached.push(SearchLimit::PeakWindows);
            break;
        }
        search.integrate_window_at(candidate.node, candidate.noise);
    }

    let ln_remainder = search.integrate_coarse_remainder();
    let ln_evidence_single = log_add_exp(search.integrator.ln_total_mass, ln_remainder);
    let integrals = search.integrator.integrals;
    let ln_tolerance = ln_evidence_single + QUADRATURE_TOLERANCE.ln();
    if integrals
        .iter()
        .any(|integral| integral.quadrature.ln_unresolved_error > ln_tolerance)
    {
        limits_reached.push(SearchLimit::QuadratureRounds);
    }
    SearchResult {
        ln_evidence_null,
        ln_evidence_single,
        best_null_noise,
        limits_reached,
        integrals,
        coarse_ln_densities: search.coarse_ln_densities,
    }
}

struct Search<'a> {
    space: &'a ModelSpace,
    integrator: WindowIntegrator<'a>,
    scanned_noise_models: Vec<usize>,
    /// The sum over the scanned noise models.
    coarse_ln_densities: Vec<f64>,
}

/// A node outside the windows, with its approximate density and the noise model to try first.
#[derive(Clone, Copy)]
struct WindowCandidate {
    node: usize,
    noise: usize,
    ln_density: f64,
}

impl Search<'_> {
    /// Adds a noise model's scan to the coarse densities, and returns the nodes of its highest
    /// peaks. A model that has been scanned returns none.
    fn scan_noise_model(&mut self, noise: usize) -> Vec<usize> {
        if self.scanned_noise_models.contains(&noise) {
            return Vec::new();
        }
        let Some(null_model) = self.integrator.get_null_model(noise) else {
            return Vec::new();
        };
        self.scanned_noise_models.push(noise);
        let space = self.space;
        let ln_densities = space.coarse_scan.compute_ln_densities(
            &space.axis.scaled_times,
            &null_model,
            &space.waveforms[0],
        );
        // Away from the peaks all decays have about the same evidence, so their prior sums to 1.
        let ln_prior = space.compute_ln_null_prior(noise);
        for (total, ln_density) in self.coarse_ln_densities.iter_mut().zip(&ln_densities) {
            *total = log_add_exp(*total, ln_density + ln_prior);
        }
        find_candidate_peaks(&ln_densities, space.axis.point_count())
    }

    fn integrate_candidate_peaks(&mut self, noise: usize) {
        let peaks = self.scan_noise_model(noise);
        for &node in &peaks {
            self.integrate_window_at(node, noise);
        }
        // The highest peak of a non-sinusoidal waveform may be a harmonic.
        let Some(&highest_peak) = peaks.first() else {
            return;
        };
        let (scan, waveforms) = (&self.space.coarse_scan, &self.space.waveforms);
        for divisor in 2..=waveforms.len().min(MAX_SUBHARMONIC_DIVISOR) {
            let fundamental = scan.get_frequency(highest_peak) / divisor as f64;
            if waveforms[divisor - 1].frequency_prior.contains(fundamental) {
                self.integrate_window_at(scan.find_node(fundamental), noise);
            }
        }
    }

    /// Whether `node` is on the grid and outside every window.
    fn is_uncovered(&self, node: usize) -> bool {
        node < self.coarse_ln_densities.len()
            && !self
                .integrator
                .windows
                .iter()
                .any(|window| window.contains(&node))
    }

    /// Adds a window of the uncovered nodes nearest to `node`, unless `node` is covered.
    fn integrate_window_at(&mut self, node: usize, initial_noise: usize) {
        if !self.is_uncovered(node) {
            return;
        }
        let mut window = node..node + 1;
        for _ in 0..NODES_PER_WINDOW {
            if window.len() < NODES_PER_WINDOW && self.is_uncovered(window.end) {
                window.end += 1;
            }
            if window.len() < NODES_PER_WINDOW && self.is_uncovered(window.start.wrapping_sub(1)) {
                window.start -= 1;
            }
        }
        self.integrator.add_window(window, initial_noise);
    }

    /// The uncovered node of highest density, if its mass calls for a window. Beside a window the
    /// density is that of the window's edge, and elsewhere that of the coarse scans.
    fn find_window_candidate(&mut self, default_noise: usize) -> Option<WindowCandidate> {
        let mut candidates = Vec::new();
        for (window_index, window) in self.integrator.windows.iter().enumerate() {
            self.coarse_ln_densities[window.clone()].fill(LN_ZERO);
            for node in [window.start.wrapping_sub(1), window.end] {
                let get_edge_density = |integral: &WindowIntegral| {
                    let bins = &integral.quadrature.bins;
                    let edge_bin = &bins[if node == window.end {
                        bins.len() - 1
                    } else {
                        0
                    }];
                    (edge_bin.ln_density, integral.key.noise)
                };
                let integrals = self
                    .integrator
                    .integrals
                    .iter()
                    .filter(|integral| integral.key.window == window_index);
                if self.is_uncovered(node)
                    && let Some((ln_density, noise)) = integrals
                        .map(get_edge_density)
                        .max_by(|a, b| a.0.total_cmp(&b.0))
                {
                    candidates.push(WindowCandidate {
                        node,
                        noise,
                        ln_density: ln_density + LN_MODEL_MULTIPLICITY,
                    });
                }
            }
        }
        let node = argmax(self.coarse_ln_densities.iter().copied());
        candidates.push(WindowCandidate {
            node,
            noise: default_noise,
            ln_density: self.coarse_ln_densities[node],
        });
        let best = candidates[argmax(candidates.iter().map(|candidate| candidate.ln_density))];
        let ln_mass = best.ln_density + self.space.coarse_scan.step.ln();
        (ln_mass > self.integrator.ln_total_mass + MIN_WINDOW_LN_MASS
            && self.is_uncovered(best.node))
        .then_some(best)
    }

    /// The log mass outside the windows, whose nodes `find_window_candidate` has cleared.
    fn integrate_coarse_remainder(&mut self) -> f64 {
        let scan = &self.space.coarse_scan;
        // An approximate node must not outweigh the exact windows.
        let max_ln_density = self.integrator.ln_total_mass + MIN_WINDOW_LN_MASS - scan.step.ln();
        for ln_density in &mut self.coarse_ln_densities[scan.exact_node_count..] {
            *ln_density = ln_density.min(max_ln_density);
        }
        log_sum_exp(self.coarse_ln_densities.iter().copied()) + scan.step.ln()
    }
}
