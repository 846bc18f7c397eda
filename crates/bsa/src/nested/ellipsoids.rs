//! A union of ellipsoids that bounds the region of the live points, fitted by recursive two-means
//! clustering. The constants are empirical.

use std::f64::consts::PI;

use circ_dist::log_space::log_sum_exp;
use circ_mcmc::linalg::Cholesky;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use crate::likelihood::g_prior::ln_gamma;
use crate::maxima::argmax;

/// The log of the safety factor on each ellipsoid's volume.
const LN_ENLARGEMENT: f64 = 0.5;
/// A split is tried if an ellipsoid's log volume exceeds its points' expected log volume by this.
const MIN_LN_EXCESS_VOLUME: f64 = 1.4;
/// A split is kept if it decreases the log volume by this.
const MIN_LN_VOLUME_DECREASE: f64 = 0.4;
/// Bounds the recursion. An ellipsoid that is not split is less efficient but still valid.
const MAX_SPLIT_DEPTH: usize = 32;
/// Bounds Lloyd's algorithm. Any partition gives a valid bound.
const MAX_LLOYD_ITERATIONS: usize = 6;
/// An ellipsoid needs this many points for each vertex of a simplex.
const POINTS_PER_SIMPLEX_VERTEX: usize = 5;
/// A relative and an absolute ridge keep the covariance of collinear points positive definite.
const RELATIVE_RIDGE: f64 = 1e-12;
const ABSOLUTE_RIDGE: f64 = 1e-32;
/// Keeps the leave-one-out distance finite when one point alone determines a direction.
const MIN_LEAVE_ONE_OUT_DENOMINATOR: f64 = 0.1;
/// A cluster too small for its own covariance gets at least this multiple of its radius.
const SMALL_CLUSTER_RADIUS_FACTOR: f64 = 2.0;

/// The fewest points to which an ellipsoid is fitted.
pub(super) fn compute_min_point_count(dimension: usize) -> usize {
    POINTS_PER_SIMPLEX_VERTEX * (dimension + 1)
}

pub(super) fn is_in_unit_cube(point: &[f64]) -> bool {
    point.iter().all(|x| *x > 0.0 && *x < 1.0)
}

pub(super) fn sample_unit_cube<R: Rng + ?Sized>(rng: &mut R, point: &mut [f64]) {
    point.fill_with(|| rng.sample(rand::distr::Open01));
}

/// The points within Mahalanobis distance `radius` of `centre`.
#[derive(Clone)]
struct Ellipsoid {
    centre: Vec<f64>,
    covariance_factor: Cholesky,
    radius: f64,
}

impl Ellipsoid {
    /// Contains each point even if it were left out of the fit, and has at least the points'
    /// expected volume. `None` if their covariance is singular.
    fn new(points: &[&[f64]], ln_volume_per_point: f64) -> Option<Self> {
        let (count, centre) = (points.len() as f64, compute_centroid(points));
        let covariance_factor = Cholesky::from_fn(centre.len(), |i, j| {
            let products = points
                .iter()
                .map(|point| (point[i] - centre[i]) * (point[j] - centre[j]));
            let covariance = products.sum::<f64>() / count;
            if i == j {
                covariance * (1.0 + RELATIVE_RIDGE) + ABSOLUTE_RIDGE
            } else {
                covariance
            }
        })?;
        let mut ellipsoid = Self {
            centre,
            covariance_factor,
            radius: 1.0,
        };
        let max_squared_distance = ellipsoid.compute_max_squared_distance(points);
        let denominator = (count - 1.0 - max_squared_distance).max(MIN_LEAVE_ONE_OUT_DENOMINATOR);
        ellipsoid.radius = (count * max_squared_distance / denominator).sqrt();
        let ln_volume_deficit = (ln_volume_per_point + count.ln() - ellipsoid.ln_volume()).max(0.0);
        ellipsoid.radius *=
            ((ln_volume_deficit + LN_ENLARGEMENT) / ellipsoid.centre.len() as f64).exp();
        ellipsoid.radius.is_finite().then_some(ellipsoid)
    }

    /// An ellipsoid of the same shape around a few other `points`.
    fn translate_to(&self, points: &[&[f64]]) -> Self {
        let mut translated = Self {
            centre: compute_centroid(points),
            ..self.clone()
        };
        let cluster_radius = translated.compute_max_squared_distance(points).sqrt();
        translated.radius = translated
            .radius
            .max(SMALL_CLUSTER_RADIUS_FACTOR * cluster_radius);
        translated
    }

    fn compute_squared_distance(&self, point: &[f64], scratch: &mut Vec<f64>) -> f64 {
        scratch.clear();
        scratch.extend(point.iter().zip(&self.centre).map(|(x, centre)| x - centre));
        self.covariance_factor.solve_lower(scratch);
        scratch.iter().map(|x| x * x).sum()
    }

    fn compute_max_squared_distance(&self, points: &[&[f64]]) -> f64 {
        let mut scratch = Vec::new();
        points
            .iter()
            .map(|point| self.compute_squared_distance(point, &mut scratch))
            .fold(0.0, f64::max)
    }

    fn ln_volume(&self) -> f64 {
        let half_dimension = 0.5 * self.centre.len() as f64;
        half_dimension * (PI * self.radius * self.radius).ln() - ln_gamma(half_dimension + 1.0)
            + self.covariance_factor.compute_ln_sqrt_determinant()
    }

    fn sample_point<R: Rng + ?Sized>(&self, rng: &mut R, point: &mut [f64]) {
        // A uniform point on the sphere in two more dimensions projects to a uniform point in the
        // ball. The two extra squared normals sum to twice an exponential.
        point.fill_with(|| rng.sample(StandardNormal));
        let extra_squared_norm = 2.0 * rng.sample::<f64, _>(Exp1);
        let scale = self.radius
            / point
                .iter()
                .fold(extra_squared_norm, |sum, x| sum + x * x)
                .sqrt();
        for i in (0..point.len()).rev() {
            let products = self
                .covariance_factor
                .row(i)
                .iter()
                .zip(&*point)
                .map(|(a, b)| a * b);
            point[i] = self.centre[i] + scale * products.sum::<f64>();
        }
    }
}

fn compute_centroid(points: &[&[f64]]) -> Vec<f64> {
    let mut centroid = vec![0.0; points.first().map_or(0, |point| point.len())];
    for point in points {
        centroid
            .iter_mut()
            .zip(*point)
            .for_each(|(sum, x)| *sum += x);
    }
    centroid
        .iter_mut()
        .for_each(|sum| *sum /= points.len() as f64);
    centroid
}

/// Lloyd's algorithm for two clusters, from two distant points. The larger cluster comes first.
fn split_two_means<'a>(points: &[&'a [f64]], centroid: &[f64]) -> [Vec<&'a [f64]>; 2] {
    let compute_squared_distance =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    let find_farthest = |origin: &[f64]| {
        points[argmax(
            points
                .iter()
                .map(|point| compute_squared_distance(point, origin)),
        )]
    };
    let first_centre = find_farthest(centroid);
    let mut centres = [first_centre.to_vec(), find_farthest(first_centre).to_vec()];
    let mut clusters: [Vec<&[f64]>; 2] = Default::default();
    for _ in 0..MAX_LLOYD_ITERATIONS {
        let previous_size = clusters[0].len();
        clusters.iter_mut().for_each(Vec::clear);
        for point in points {
            let is_second = compute_squared_distance(point, &centres[1])
                < compute_squared_distance(point, &centres[0]);
            clusters[usize::from(is_second)].push(point);
        }
        if clusters[0].len() == previous_size || clusters[1].is_empty() {
            break;
        }
        centres = clusters.each_ref().map(|cluster| compute_centroid(cluster));
    }
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
    clusters
}

/// One ellipsoid around `points`, or several if their total volume is clearly smaller.
fn fit_ellipsoids(
    points: &[&[f64]],
    ln_volume_per_point: f64,
    depth: usize,
) -> Option<Vec<Ellipsoid>> {
    let single = Ellipsoid::new(points, ln_volume_per_point)?;
    let ln_volume = single.ln_volume();
    let ln_expected_volume = ln_volume_per_point + (points.len() as f64).ln();
    if ln_volume > ln_expected_volume + MIN_LN_EXCESS_VOLUME
        && depth < MAX_SPLIT_DEPTH
        && let Some(parts) =
            fit_two_clusters(points, &single.centre, ln_volume_per_point, depth + 1)
        && compute_ln_total_volume(&parts) < ln_volume - MIN_LN_VOLUME_DECREASE
    {
        return Some(parts);
    }
    Some(vec![single])
}

fn fit_two_clusters(
    points: &[&[f64]],
    centroid: &[f64],
    ln_volume_per_point: f64,
    depth: usize,
) -> Option<Vec<Ellipsoid>> {
    let min_count = compute_min_point_count(centroid.len());
    let [larger, smaller] = split_two_means(points, centroid);
    if larger.len() < min_count || smaller.is_empty() {
        return None;
    }
    let mut parts = fit_ellipsoids(&larger, ln_volume_per_point, depth)?;
    if smaller.len() >= min_count {
        parts.extend(fit_ellipsoids(&smaller, ln_volume_per_point, depth)?);
    } else {
        let smallest_part = argmax(parts.iter().map(|part| -part.ln_volume()));
        parts.push(parts[smallest_part].translate_to(&smaller));
    }
    Some(parts)
}

fn compute_ln_total_volume(ellipsoids: &[Ellipsoid]) -> f64 {
    log_sum_exp(ellipsoids.iter().map(Ellipsoid::ln_volume))
}

/// The part of the unit cube inside any of the ellipsoids, or the whole cube if there are none.
#[derive(Default)]
pub(super) struct EllipsoidUnion {
    ellipsoids: Vec<Ellipsoid>,
    cumulative_volume_fractions: Vec<f64>,
    scratch: Vec<f64>,
}

impl EllipsoidUnion {
    /// `coordinates` has one row for each point, and `ln_volume` is their region's expected log volume.
    pub(super) fn new(coordinates: &[f64], dimension: usize, ln_volume: f64) -> Self {
        let points: Vec<&[f64]> = coordinates.chunks(dimension).collect();
        let ellipsoids =
            fit_ellipsoids(&points, ln_volume - (points.len() as f64).ln(), 0).unwrap_or_default();
        let ln_total_volume = compute_ln_total_volume(&ellipsoids);
        if ln_total_volume > 0.0 {
            return Self::default();
        }
        let cumulative_fractions = ellipsoids.iter().scan(0.0, |sum, ellipsoid| {
            *sum += (ellipsoid.ln_volume() - ln_total_volume).exp();
            Some(*sum)
        });
        Self {
            cumulative_volume_fractions: cumulative_fractions.collect(),
            ellipsoids,
            scratch: Vec::new(),
        }
    }

    /// Writes a proposal to `point`. The proposals for which it returns true are uniform in the union.
    pub(super) fn propose_point<R: Rng + ?Sized>(
        &mut self,
        rng: &mut R,
        point: &mut [f64],
    ) -> bool {
        if self.ellipsoids.is_empty() {
            sample_unit_cube(rng, point);
            return true;
        }
        let uniform: f64 = rng.random();
        let index = self
            .cumulative_volume_fractions
            .partition_point(|fraction| *fraction < uniform)
            .min(self.ellipsoids.len() - 1);
        self.ellipsoids[index].sample_point(rng, point);
        // An overlap belongs to the first of its ellipsoids.
        let contains_point = |ellipsoid: &Ellipsoid| {
            ellipsoid.compute_squared_distance(point, &mut self.scratch)
                < ellipsoid.radius * ellipsoid.radius
        };
        is_in_unit_cube(point) && !self.ellipsoids[..index].iter().any(contains_point)
    }
}
