//! The posterior of an effect's norm and direction, conditional on a non-zero effect, by
//! midpoint quadrature.
//!
//! The coordinates are whitened, in units of the moderated standard error, with the
//! least-squares estimate on the first axis.

use std::f64::consts::PI;

use circ_dist::empirical::histogram_quantile;
use circ_mcmc::{Interval, parallel};

use super::constants::{DIFFUSE_MEDIAN_NORM, DIFFUSE_PSEUDO_COUNT, MIN_DIFFUSE_WEIGHT};
use super::effect_size_prior::{Evidence, compute_next_norm};
use super::interpolation::InterpolationGrid;
use super::statistic::Statistic;

/// The spacing of the interpolation nodes. Quantiles vary slowly with the statistic.
const NODE_SPACING: f64 = 0.3;
const NORM_BIN_COUNT: usize = 64;
const ANGLE_BIN_COUNT: usize = 24;
const SIGNED_BIN_COUNT: usize = 256;
/// The half-width of the integration range for a normal likelihood, in standard errors.
const NORMAL_HALF_WIDTH: f64 = 7.0;
/// The tails of Student's t add this value divided by df² to the half-width (empirical).
const STUDENT_HALF_WIDTH: f64 = 300.0;
/// The lower bound of df in that formula, which keeps the range finite.
const MIN_DF: f64 = 0.5;
/// The cumulative probabilities of an interval's lower limit, estimate and upper limit.
const INTERVAL_PROBABILITIES: [f64; 3] = {
    let tail = (1.0 - Interval::LEVEL) / 2.0;
    [tail, 0.5, 1.0 - tail]
};

/// The posterior of an effect with two coefficients, in standard errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BivariateEffect {
    /// The posterior median and 95% interval of its norm.
    pub norm: Interval,
    /// Its direction is within this many radians of the estimate's, with probability 0.95.
    pub half_angle: f64,
    /// The mean cosine of the angle between its direction and the estimate's.
    pub mean_resultant_length: f64,
}

impl Evidence {
    /// The posterior of each effect with two coefficients, conditional on a non-zero effect.
    /// [`Cosinor::estimates`](crate::Cosinor::estimates) converts it to an amplitude and a phase.
    pub fn estimate_bivariate_effects(&self, statistics: &[Statistic]) -> Vec<BivariateEffect> {
        let prior = NormPrior::new(self);
        let grid = InterpolationGrid::new(statistics, NODE_SPACING);
        let node_values = parallel::map(grid.nodes(), |&node| integrate_bivariate(&prior, node));
        grid.interpolate(&node_values)
            .zip(statistics)
            .map(|(values, statistic)| {
                let [
                    lower,
                    estimate,
                    upper,
                    scaled_half_angle,
                    mean_resultant_length,
                ] = values;
                let offsets = Interval {
                    estimate,
                    lower,
                    upper,
                };
                BivariateEffect {
                    norm: offsets.map(|offset| (statistic.length + offset).abs()),
                    half_angle: scaled_half_angle / statistic.length.hypot(1.0),
                    mean_resultant_length,
                }
            })
            .collect()
    }

    /// The posterior median and 95% interval of each effect with one coefficient, conditional
    /// on a non-zero effect. They are in standard errors, and the estimate's sign is positive.
    pub fn estimate_signed_effects(&self, statistics: &[Statistic]) -> Vec<Interval> {
        let prior = NormPrior::new(self);
        let grid = InterpolationGrid::new(statistics, NODE_SPACING);
        let node_values = parallel::map(grid.nodes(), |&node| integrate_signed(&prior, node));
        grid.interpolate(&node_values)
            .zip(statistics)
            .map(|([lower, estimate, upper], statistic)| {
                Interval {
                    estimate,
                    lower,
                    upper,
                }
                .map(|offset| statistic.length + offset)
            })
            .collect()
    }
}

/// Returns three quantiles of norm − statistic, the half angle times √(1 + statistic²), and
/// the mean resultant length. Each tends to a constant as the statistic grows, so they can be
/// interpolated and extrapolated.
fn integrate_bivariate(prior: &NormPrior, statistic: Statistic) -> [f64; 5] {
    let observed_norm = statistic.length;
    let offset_bins = Bins::new(
        -observed_norm,
        compute_half_width(statistic),
        1.0,
        NORM_BIN_COUNT,
    );
    let angle_bins = Bins::new(0.0, PI, 1.0 / observed_norm.hypot(1.0), ANGLE_BIN_COUNT);
    let squared_chords: Vec<(f64, f64)> = angle_bins
        .iter()
        .map(|(angle, width)| (2.0 - 2.0 * angle.cos(), width))
        .collect();
    let (mut offset_masses, mut angle_masses) = ([0.0; NORM_BIN_COUNT], [0.0; ANGLE_BIN_COUNT]);
    for (offset_mass, (offset, offset_width)) in offset_masses.iter_mut().zip(offset_bins.iter()) {
        let norm = observed_norm + offset;
        for (angle_mass, (squared_chord, angle_width)) in
            angle_masses.iter_mut().zip(&squared_chords)
        {
            let squared_distance = offset * offset + norm * observed_norm * squared_chord;
            let density = prior.compute_posterior_density(norm, squared_distance, statistic.df);
            let mass = density * offset_width * angle_width;
            *offset_mass += mass;
            *angle_mass += mass;
        }
    }
    let [lower, estimate, upper] =
        INTERVAL_PROBABILITIES.map(|probability| offset_bins.quantile(&offset_masses, probability));
    let half_angle = angle_bins.quantile(&angle_masses, Interval::LEVEL);
    let cosine_sum: f64 = squared_chords
        .iter()
        .zip(angle_masses)
        .map(|((squared_chord, _), mass)| (1.0 - 0.5 * squared_chord) * mass)
        .sum();
    [
        lower,
        estimate,
        upper,
        half_angle * observed_norm.hypot(1.0),
        cosine_sum / angle_masses.iter().sum::<f64>(),
    ]
}

/// Returns three quantiles of effect − statistic.
fn integrate_signed(prior: &NormPrior, statistic: Statistic) -> [f64; 3] {
    let half_width = compute_half_width(statistic);
    let bins = Bins::new(-half_width, half_width, 1.0, SIGNED_BIN_COUNT);
    let masses: Vec<f64> = bins
        .iter()
        .map(|(offset, width)| {
            let norm = (statistic.length + offset).abs();
            prior.compute_posterior_density(norm, offset * offset, statistic.df) * width
        })
        .collect();
    INTERVAL_PROBABILITIES.map(|probability| bins.quantile(&masses, probability))
}

/// The distance from the estimate beyond which the posterior mass is neglected.
fn compute_half_width(statistic: Statistic) -> f64 {
    NORMAL_HALF_WIDTH + STUDENT_HALF_WIDTH / statistic.df.max(MIN_DF).powi(2)
}

/// A continuous prior on the norm: the linear interpolant of the estimated component weights,
/// mixed with a heavy-tailed (Lomax) density that gives every norm positive density.
struct NormPrior {
    dimension: f64,
    /// The (norm, density) knots of the interpolant.
    knots: Vec<(f64, f64)>,
    diffuse_weight: f64,
}

impl NormPrior {
    fn new(evidence: &Evidence) -> Self {
        let count = evidence.non_null_count;
        let diffuse_weight =
            (MIN_DIFFUSE_WEIGHT * count + DIFFUSE_PSEUDO_COUNT) / (count + DIFFUSE_PSEUDO_COUNT);
        let (mut knots, mut previous_norm) = (Vec::new(), 0.0);
        for (norm, weight) in evidence.components() {
            let next_norm = compute_next_norm(norm);
            // The first component also covers all smaller norms, uniformly.
            let width = if knots.is_empty() {
                (norm + next_norm) / 2.0
            } else {
                (next_norm - previous_norm) / 2.0
            };
            knots.push((norm, (1.0 - diffuse_weight) * weight / width));
            previous_norm = norm;
        }
        knots.insert(0, (0.0, knots[0].1));
        knots.push((compute_next_norm(previous_norm), 0.0));
        Self {
            dimension: evidence.dimension as f64,
            knots,
            diffuse_weight,
        }
    }

    fn pdf(&self, norm: f64) -> f64 {
        let index = self.knots.partition_point(|knot| knot.0 <= norm);
        let interpolant = match self.knots.get(index - 1..=index) {
            Some(&[(x0, y0), (x1, y1)]) => y0 + (y1 - y0) * (norm - x0) / (x1 - x0),
            _ => 0.0,
        };
        interpolant
            + self.diffuse_weight * DIFFUSE_MEDIAN_NORM / (DIFFUSE_MEDIAN_NORM + norm).powi(2)
    }

    /// The unnormalised posterior density, in norm and angle, of an effect at
    /// `squared_distance` from the estimate.
    fn compute_posterior_density(&self, norm: f64, squared_distance: f64, df: f64) -> f64 {
        let shape = (df + self.dimension + 1.0) / 2.0;
        // The prior is on norm / σ. Three-point Gauss-Hermite quadrature averages it over the
        // gamma posterior of 1/σ², whose square root is nearly normal.
        let centre = norm * ((2.0 * shape - 0.5) / (df + squared_distance)).sqrt();
        let step = (3.0 / (4.0 * shape)).sqrt() * centre;
        let prior = 4.0 * self.pdf(centre) + self.pdf(centre - step) + self.pdf(centre + step);
        prior * (-shape * (squared_distance / df).ln_1p()).exp()
    }
}

/// Quadrature bins that are evenly spaced in asinh(x / scale), and so narrowest near zero.
struct Bins {
    edges: Vec<f64>,
}

impl Bins {
    fn new(lower: f64, upper: f64, scale: f64, count: usize) -> Self {
        let (start, end) = ((lower / scale).asinh(), (upper / scale).asinh());
        let edges = (0..=count)
            .map(|index| scale * (start + (end - start) * index as f64 / count as f64).sinh())
            .collect();
        Self { edges }
    }

    /// Each bin's midpoint and width.
    fn iter(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        self.edges
            .array_windows()
            .map(|[lower, upper]| ((lower + upper) / 2.0, upper - lower))
    }

    /// The quantile of the piecewise-uniform distribution with unnormalised bin `masses`.
    fn quantile(&self, masses: &[f64], probability: f64) -> f64 {
        histogram_quantile(masses, |index| self.edges[index], probability)
    }
}
