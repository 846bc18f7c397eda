//! Change-point detection in the mean of a series by reversible-jump MCMC, validated by Geweke's
//! test.

use circ_mcmc::jump::Jump;
use circ_mcmc::kernel::{self, Kernel, Slice};
use circ_mcmc::testing::{Geweke, Model, Statistics};
use circ_mcmc::{Error, Runner, Running, Schedule, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;

const SERIES_LENGTH: usize = 8;
type Series = [f64; SERIES_LENGTH];

/// Each segment mean has a standard normal prior. A change point exists with prior probability 1/2,
/// and its index is uniform. The observations have unit variance.
#[derive(Clone, Copy)]
struct Segments {
    first_mean: f64,
    /// The first index and the mean of the second segment, if there is one.
    change: Option<(usize, f64)>,
}

fn ln_normal_pdf(x: f64) -> f64 {
    -0.5 * (x * x + std::f64::consts::TAU.ln())
}

impl Segments {
    fn get_mean_at(&self, index: usize) -> f64 {
        self.change
            .filter(|(start, _)| index >= *start)
            .map_or(self.first_mean, |(_, second_mean)| second_mean)
    }

    /// Omits the prior of the change-point index, which cancels with its proposal probability.
    fn compute_ln_posterior(&self, series: &Series) -> f64 {
        let ln_likelihood: f64 = (0..SERIES_LENGTH)
            .map(|index| ln_normal_pdf(series[index] - self.get_mean_at(index)))
            .sum();
        ln_likelihood
            + ln_normal_pdf(self.first_mean)
            + self
                .change
                .map_or(0.0, |(_, second_mean)| ln_normal_pdf(second_mean))
    }
}

/// The birth move splits a mean m into m − u and m + u, with Jacobian 2. The death move reverses
/// it.
fn propose_birth_or_death(
    segments: &mut Segments,
    series: &Series,
    jacobian: f64,
    rng: &mut Stream,
) -> Result<(), Error> {
    let (mean, start, half_difference) = match segments.change {
        None => (
            segments.first_mean,
            rng.random_range(1..SERIES_LENGTH),
            rng.sample(StandardNormal),
        ),
        Some((start, second_mean)) => (
            0.5 * (second_mean + segments.first_mean),
            start,
            0.5 * (second_mean - segments.first_mean),
        ),
    };
    let merged = Segments {
        first_mean: mean,
        change: None,
    };
    let split = Segments {
        first_mean: mean - half_difference,
        change: Some((start, mean + half_difference)),
    };
    let birth = Jump {
        ln_target_ratio: split.compute_ln_posterior(series) - merged.compute_ln_posterior(series),
        ln_forward: ln_normal_pdf(half_difference),
        ln_backward: 0.0,
        ln_jacobian: jacobian.ln(),
    };
    let (jump, proposal) = if segments.change.is_none() {
        (birth, split)
    } else {
        (birth.reversed(), merged)
    };
    if jump.accept(rng)? {
        *segments = proposal;
    }
    Ok(())
}

fn build_kernel(series: Series, jacobian: f64) -> Result<impl Kernel<Segments>, Error> {
    let update_mean = Slice::new(
        2.0,
        |segments: &mut Segments| &mut segments.first_mean,
        move |segments| segments.compute_ln_posterior(&series),
    )?;
    Ok(update_mean.then(kernel::from_fn(move |segments, rng| {
        propose_birth_or_death(segments, &series, jacobian, rng)
    })))
}

struct TestModel {
    jacobian: f64,
}

impl Model for TestModel {
    type State = Segments;
    type Data = Series;

    fn prior(&self, rng: &mut Stream) -> Segments {
        let change = rng.random_bool(0.5).then(|| {
            (
                rng.random_range(1..SERIES_LENGTH),
                rng.sample(StandardNormal),
            )
        });
        Segments {
            first_mean: rng.sample(StandardNormal),
            change,
        }
    }

    fn simulate(&self, segments: &Segments, rng: &mut Stream) -> Series {
        std::array::from_fn(|index| {
            segments.get_mean_at(index) + rng.sample::<f64, _>(StandardNormal)
        })
    }

    fn step(
        &mut self,
        segments: &mut Segments,
        series: &Series,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        build_kernel(*series, self.jacobian)?.step(segments, rng)
    }

    fn statistics(&self, segments: &Segments, series: &Series) -> Statistics {
        let change_index = segments.change.map_or(0.0, |(start, _)| start as f64);
        vec![
            ("first_mean", segments.first_mean),
            ("change_index", change_index),
            ("ln_posterior", segments.compute_ln_posterior(series)),
        ]
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Error> {
    Geweke::default()
        .run(&mut TestModel { jacobian: 2.0 })?
        .assert_passes();
    // Check the power of the test: it must detect an omitted Jacobian.
    assert!(
        !Geweke::default()
            .run(&mut TestModel { jacobian: 1.0 })?
            .passes()
    );

    let series = [-0.9, -1.2, -0.4, -1.0, 1.1, 0.7, 1.6, 0.9];
    let chains = Runner::new(Schedule::new(20_000)).summarise(
        |_| {
            Ok((
                Segments {
                    first_mean: 0.0,
                    change: None,
                },
                build_kernel(series, 2.0)?,
            ))
        },
        Running::new,
        |change_indicator, segments| change_indicator.add(f64::from(segments.change.is_some())),
    )?;
    for change_indicator in chains {
        println!("probability of a change: {:.2}", change_indicator.mean());
    }
    Ok(())
}
