//! A Gibbs sampler for a mixture of two von Mises distributions, validated by Geweke's test.

use circ_dist::{VonMises, circular::Resultant};
use circ_mcmc::testing::{Geweke, Model, Statistics};
use circ_mcmc::{Error, Parameter, Runner, Schedule, Stream, gibbs, kernel, stream};
use rand::RngExt;

const MIXING_WEIGHT_PRIOR: [f64; 2] = [2.0, 2.0];
const CONCENTRATION_PRIOR: gibbs::Gamma = gibbs::Gamma {
    shape: 2.0,
    rate: 0.5,
};

struct Mixture {
    /// The probability of the first component.
    mixing_weight: f64,
    components: [VonMises; 2],
}

impl Mixture {
    /// With no data, a sweep draws from the prior.
    fn from_prior(rng: &mut Stream) -> Result<Self, Error> {
        let mut mixture = Self {
            mixing_weight: 0.5,
            components: [VonMises::new(0.0, 0.0)?; 2],
        };
        mixture.sweep(&[], rng)?;
        Ok(mixture)
    }

    fn compute_ln_weights(&self, angle: f64) -> [f64; 2] {
        let [first, second] = self.components.map(|component| component.ln_pdf(angle));
        [
            self.mixing_weight.ln() + first,
            (1.0 - self.mixing_weight).ln() + second,
        ]
    }

    fn sweep(&mut self, angles: &[f64], rng: &mut Stream) -> Result<(), Error> {
        let mut resultants = [Resultant::default(); 2];
        for &angle in angles {
            resultants[gibbs::categorical(rng, &self.compute_ln_weights(angle))?].add(angle);
        }
        self.mixing_weight = gibbs::beta(
            rng,
            MIXING_WEIGHT_PRIOR,
            resultants[0].weight,
            resultants[1].weight,
        )?;
        for (component, resultant) in self.components.iter_mut().zip(&resultants) {
            let mean = gibbs::von_mises_mean(
                rng,
                VonMises::new(0.0, 0.0)?,
                resultant,
                component.concentration(),
            )?;
            let concentration =
                gibbs::von_mises_concentration(rng, CONCENTRATION_PRIOR, resultant, mean)?;
            *component = VonMises::new(mean, concentration)?;
        }
        Ok(())
    }

    fn simulate(&self, count: usize, rng: &mut Stream) -> Vec<f64> {
        let sample_angle = |_| {
            let component = self.components[usize::from(!rng.random_bool(self.mixing_weight))];
            rng.sample(component)
        };
        (0..count).map(sample_angle).collect()
    }
}

struct TestModel;

impl Model for TestModel {
    type State = Mixture;
    type Data = Vec<f64>;

    fn prior(&self, rng: &mut Stream) -> Mixture {
        Mixture::from_prior(rng).expect("the priors are proper")
    }

    fn simulate(&self, mixture: &Mixture, rng: &mut Stream) -> Vec<f64> {
        mixture.simulate(5, rng)
    }

    fn step(
        &mut self,
        mixture: &mut Mixture,
        angles: &Vec<f64>,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        mixture.sweep(angles, rng)
    }

    fn statistics(&self, mixture: &Mixture, angles: &Vec<f64>) -> Statistics {
        let first = mixture.components[0];
        let ln_weight = mixture.compute_ln_weights(angles[0])[0];
        vec![
            ("mixing_weight", mixture.mixing_weight),
            ("mean", first.mean()),
            ("concentration", first.concentration()),
            ("ln_weight", ln_weight),
        ]
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Error> {
    Geweke::default().run(&mut TestModel)?.assert_passes();

    let true_mixture = Mixture {
        mixing_weight: 0.3,
        components: [VonMises::new(3.0, 8.0)?, VonMises::new(0.5, 4.0)?],
    };
    let angles = true_mixture.simulate(200, &mut stream(1, 0));
    let draws = Runner::new(Schedule::new(1_000)).draws(
        vec![Parameter::angle("mean of the smaller component")],
        |rng| {
            Ok((
                Mixture::from_prior(rng)?,
                kernel::from_fn(|mixture: &mut Mixture, rng| mixture.sweep(&angles, rng)),
            ))
        },
        // The labels can switch, so identify a component by its mixing weight.
        |mixture, row| row[0] = mixture.components[usize::from(mixture.mixing_weight > 0.5)].mean(),
    )?;
    for column in draws.columns() {
        println!("{}: {:.2?}", column.parameter().name, column.interval());
    }
    println!("{}", draws.convergence());
    Ok(())
}
