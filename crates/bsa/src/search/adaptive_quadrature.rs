//! The adaptive midpoint rule for a log density. A bin is split in three, so that its midpoint
//! is reused.

use std::cmp::Reverse;

use circ_dist::vector::LANES;

use super::constants::{MAX_REFINEMENT_ROUNDS, QUADRATURE_TOLERANCE};
use super::frequency_posterior::{ConditionalProbabilities, Evaluation};
use super::piecewise_distribution::Segment;
use crate::Lanes;

/// Each split needs two new evaluations.
const SPLITS_PER_ROUND: usize = LANES / 2;
/// Above this curvature, a peak between the midpoints may be far higher than any of them (empirical).
const UNRESOLVED_CURVATURE: f64 = 1.0;
/// The multiple of the curvature that is then added to the bound on the log density (empirical).
const UNRESOLVED_PEAK_FACTOR: f64 = 2.0;
/// The floor on the residual fraction flattens every peak over a width of about 10⁻⁶ radians per
/// span or more. Curvature across a narrower bin than this is a discontinuity of the prior.
const MIN_PEAK_WIDTH: f64 = 1e-7;
/// Scales the squared difference of log densities, in the error due to the slope (empirical).
const SLOPE_ERROR_DIVISOR: f64 = 16.0;

/// An interval of frequency, with the posterior at its midpoint.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bin {
    pub(super) midpoint: f64,
    pub(super) width: f64,
    pub(super) ln_density: f64,
    pub(super) probabilities: ConditionalProbabilities,
}

impl Bin {
    fn new(midpoint: f64, width: f64, evaluation: Evaluation) -> Self {
        Self {
            midpoint,
            width,
            ln_density: evaluation.ln_density,
            probabilities: evaluation.probabilities,
        }
    }

    pub(super) fn to_segment(self) -> Segment {
        let half_width = 0.5 * self.width;
        Segment {
            start: self.midpoint - half_width,
            end: self.midpoint + half_width,
            ln_mass: self.ln_density + self.width.ln(),
        }
    }
}

pub(super) struct Quadrature {
    /// Adjacent, in ascending order.
    pub(super) bins: Vec<Bin>,
    pub(super) ln_mass: f64,
    /// The log of the largest error estimate that was above the tolerance when refinement reached
    /// its limit, or −∞ if the quadrature converged.
    pub(super) ln_unresolved_error: f64,
}

struct BinError {
    index: usize,
    ln_error: f64,
}

/// Integrates from `start` over `width`. The tolerance is relative to the integral or to
/// exp(`ln_reference_mass`), whichever is larger.
pub(super) fn integrate_adaptively(
    start: f64,
    width: f64,
    ln_reference_mass: f64,
    evaluate_lanes: impl Fn(Lanes) -> [Evaluation; LANES],
) -> Quadrature {
    let bin_width = width / LANES as f64;
    let midpoints = Lanes::from_fn(|lane| start + (lane as f64 + 0.5) * bin_width);
    let evaluations = midpoints.0.into_iter().zip(evaluate_lanes(midpoints));
    let mut bins: Vec<Bin> = evaluations
        .map(|(midpoint, evaluation)| Bin::new(midpoint, bin_width, evaluation))
        .collect();
    let mut inaccurate_bins: Vec<BinError> = Vec::new();
    let mut round = 0;
    loop {
        let ln_mass = compute_ln_mass(&bins);
        let ln_tolerance = ln_mass.max(ln_reference_mass) + QUADRATURE_TOLERANCE.ln();
        inaccurate_bins.clear();
        inaccurate_bins.extend(
            (0..bins.len())
                .map(|index| BinError {
                    index,
                    ln_error: estimate_ln_error(&bins, index),
                })
                .filter(|bin| bin.ln_error > ln_tolerance && bin.ln_error.is_finite()),
        );
        inaccurate_bins.sort_by(|a, b| {
            b.ln_error.total_cmp(&a.ln_error).then(
                bins[b.index]
                    .ln_density
                    .total_cmp(&bins[a.index].ln_density),
            )
        });
        if inaccurate_bins.is_empty() || round == MAX_REFINEMENT_ROUNDS {
            let ln_unresolved_error = inaccurate_bins
                .first()
                .map_or(f64::NEG_INFINITY, |bin| bin.ln_error);
            return Quadrature {
                bins,
                ln_mass,
                ln_unresolved_error,
            };
        }
        inaccurate_bins.truncate(SPLITS_PER_ROUND);
        split_bins(&mut bins, &mut inaccurate_bins, &evaluate_lanes);
        round += 1;
    }
}

fn split_bins(
    bins: &mut Vec<Bin>,
    selected: &mut [BinError],
    evaluate_lanes: impl Fn(Lanes) -> [Evaluation; LANES],
) {
    // In descending order, an insertion does not move a bin that is yet to be split.
    selected.sort_by_key(|bin| Reverse(bin.index));
    let midpoints = Lanes::from_fn(|lane| {
        let bin = &bins[selected[lane / 2 % selected.len()].index];
        bin.midpoint + bin.width / [-3.0, 3.0][lane % 2]
    });
    let evaluations = evaluate_lanes(midpoints);
    for (pair, &BinError { index, .. }) in selected.iter().enumerate() {
        bins[index].width /= 3.0;
        let width = bins[index].width;
        let build_bin = |lane: usize| Bin::new(midpoints.0[lane], width, evaluations[lane]);
        bins.insert(index + 1, build_bin(2 * pair + 1));
        bins.insert(index, build_bin(2 * pair));
    }
}

fn compute_ln_mass(bins: &[Bin]) -> f64 {
    let max_ln_density = bins
        .iter()
        .fold(f64::MIN, |max, bin| max.max(bin.ln_density));
    let scaled_masses = bins
        .iter()
        .map(|bin| bin.width * (bin.ln_density - max_ln_density).exp());
    max_ln_density + scaled_masses.sum::<f64>().ln()
}

/// |f″| · width² for the log density f, from the nearest three bins.
fn estimate_curvature(bins: &[Bin], index: usize) -> f64 {
    let centre = index.clamp(1, bins.len() - 2);
    let [left, middle, right] = [&bins[centre - 1], &bins[centre], &bins[centre + 1]];
    let compute_slope =
        |a: &Bin, b: &Bin| (b.ln_density - a.ln_density) / (b.midpoint - a.midpoint);
    let slope_change = compute_slope(middle, right) - compute_slope(left, middle);
    (2.0 * slope_change / (right.midpoint - left.midpoint)).abs() * bins[index].width.powi(2)
}

/// The index of the highest density among a bin and its two neighbours.
fn find_highest_neighbour(bins: &[Bin], index: usize) -> usize {
    (index.saturating_sub(1)..bins.len().min(index + 2)).fold(index, |best, other| {
        if bins[best].ln_density >= bins[other].ln_density {
            best
        } else {
            other
        }
    })
}

/// A conservative estimate of the log of a bin's absolute error. The relative error of the midpoint
/// rule is (f″ + f′²) · width² / 24 for the log density f.
fn estimate_ln_error(bins: &[Bin], index: usize) -> f64 {
    let highest = find_highest_neighbour(bins, index);
    let mut ln_density_bound = bins[highest].ln_density;
    let is_local_maximum = find_highest_neighbour(bins, highest) == highest;
    if is_local_maximum && bins[highest].width > MIN_PEAK_WIDTH {
        let curvature = estimate_curvature(bins, highest);
        if curvature > UNRESOLVED_CURVATURE {
            ln_density_bound += UNRESOLVED_PEAK_FACTOR * curvature;
        }
        if highest == 0 || highest == bins.len() - 1 {
            // Extrapolates by half a bin, to the end of the interval.
            let inner_bin = &bins[if highest == 0 { 1 } else { highest - 1 }];
            ln_density_bound += 0.5 * (bins[highest].ln_density - inner_bin.ln_density);
        }
    }
    let slope_term =
        (bins[highest].ln_density - bins[index].ln_density).powi(2) / SLOPE_ERROR_DIVISOR;
    let relative_error = ((estimate_curvature(bins, index) + slope_term) / 24.0).min(1.0);
    ln_density_bound + (bins[index].width * relative_error).ln()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::search::constants::LN_ZERO;

    fn integrate_unit_interval(ln_density: fn(f64) -> f64) -> Quadrature {
        integrate_adaptively(0.0, 1.0, f64::NEG_INFINITY, |points| {
            points.0.map(|x| Evaluation {
                ln_density: ln_density(x),
                probabilities: ConditionalProbabilities::default(),
            })
        })
    }

    #[test]
    fn narrow_peak_is_integrated() {
        let quadrature = integrate_unit_interval(|x| -0.5 * ((x - 0.3) / 1e-6).powi(2));
        assert_eq!(quadrature.ln_unresolved_error, f64::NEG_INFINITY);
        assert_abs_diff_eq!(quadrature.ln_mass, (1e-6 * TAU.sqrt()).ln(), epsilon = 0.03);
    }

    #[test]
    fn quadrature_converges_at_a_boundary_of_the_support() {
        let quadrature = integrate_unit_interval(|x| if x < 0.3 { LN_ZERO } else { -x });
        assert_eq!(quadrature.ln_unresolved_error, f64::NEG_INFINITY);
        assert_abs_diff_eq!(
            quadrature.ln_mass,
            ((-0.3_f64).exp() - (-1.0_f64).exp()).ln(),
            epsilon = 0.01
        );
    }

    #[test]
    fn round_limit_is_reported() {
        let quadrature = integrate_unit_interval(|x| 100.0 * (1e5 * x).sin());
        assert!(quadrature.ln_unresolved_error > quadrature.ln_mass + QUADRATURE_TOLERANCE.ln());
    }
}
