//! A custom kernel that adapts during warm-up, validated by simulation-based calibration.

use circ_mcmc::kernel::Kernel;
use circ_mcmc::metropolis::{self, StepSize};
use circ_mcmc::testing::{Calibration, Model, Statistics};
use circ_mcmc::{Error, Parameter, Runner, Schedule, Stream};
use rand::RngExt;
use rand_distr::Exp1;

/// A multiplicative random-walk kernel for the rate of exponential waiting times, under a standard
/// exponential prior.
struct MultiplicativeWalk<'a> {
    waiting_times: &'a [f64],
    step_size: StepSize,
}

impl<'a> MultiplicativeWalk<'a> {
    fn new(waiting_times: &'a [f64]) -> Result<Self, Error> {
        Ok(Self {
            waiting_times,
            step_size: StepSize::new(1.0, 0.44)?,
        })
    }

    /// Returns whether the proposal was accepted.
    fn update_rate(&self, rate: &mut f64, rng: &mut Stream) -> Result<bool, Error> {
        let exposure = 1.0 + self.waiting_times.iter().sum::<f64>();
        let ln_density = |rate: f64| self.waiting_times.len() as f64 * rate.ln() - rate * exposure;
        let ln_factor = self.step_size.get() * rng.random_range(-1.0..1.0);
        let proposal = *rate * ln_factor.exp();
        // The proposal is symmetric in ln(rate), so the Hastings correction is `ln_factor`.
        let is_accepted =
            metropolis::accept(rng, ln_density(proposal) - ln_density(*rate) + ln_factor)?;
        if is_accepted {
            *rate = proposal;
        }
        Ok(is_accepted)
    }
}

impl Kernel<f64> for MultiplicativeWalk<'_> {
    fn step(&mut self, rate: &mut f64, rng: &mut Stream) -> Result<(), Error> {
        self.update_rate(rate, rng).map(drop)
    }

    fn warm_up(&mut self, rate: &mut f64, rng: &mut Stream) -> Result<(), Error> {
        let is_accepted = self.update_rate(rate, rng)?;
        self.step_size.adapt(is_accepted);
        Ok(())
    }
}

struct TestModel;

impl Model for TestModel {
    type State = f64;
    type Data = [f64; 3];

    fn prior(&self, rng: &mut Stream) -> f64 {
        rng.sample(Exp1)
    }

    fn simulate(&self, rate: &f64, rng: &mut Stream) -> [f64; 3] {
        std::array::from_fn(|_| rng.sample::<f64, _>(Exp1) / rate)
    }

    fn step(
        &mut self,
        rate: &mut f64,
        waiting_times: &[f64; 3],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        MultiplicativeWalk::new(waiting_times)?.step(rate, rng)
    }

    fn statistics(&self, rate: &f64, _: &[f64; 3]) -> Statistics {
        vec![("rate", *rate)]
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Error> {
    Calibration::default().run(&mut TestModel)?.assert_passes();

    let waiting_times = [0.2, 0.9, 0.4, 0.1, 0.6];
    let draws = Runner::new(Schedule::default()).draws(
        vec![Parameter::real("rate")],
        |rng| Ok((rng.sample(Exp1), MultiplicativeWalk::new(&waiting_times)?)),
        |rate, row| row[0] = *rate,
    )?;
    println!("{}", draws.convergence());
    Ok(())
}
