//! The conditionals of the subjects' deviations Δ, and of a common rotation of all phases.
//!
//! Given the genes, a deviation has the generalised von Mises conditional
//! exp(a cos Δ + b sin Δ + c cos 2Δ + d sin 2Δ).

use circ_dist::vector::sin_cos;
use circ_dist::{GeneralisedVonMises, VonMises};
use circ_mcmc::{Error, Stream};
use rand::RngExt;

use crate::phase::{FourierSeries, SampleIndex};
use crate::published::data::PhaseCoefficients;
use crate::published::priors::ValidatedPriors;

/// Some genes' contribution to the natural parameters of the conditionals of the phases.
#[derive(Clone, Debug)]
pub(crate) struct PhaseNaturalParameters {
    /// The log likelihood of each sample's phase, by tissue.
    pub(super) tissues: Vec<PhaseCoefficients>,
    /// The coefficient of cos c in the genes' log prior when all their phases are rotated by c.
    pub(super) rotation_cos: f64,
    /// The coefficient of sin c.
    pub(super) rotation_sin: f64,
}

impl PhaseNaturalParameters {
    pub(super) fn new(samples: &SampleIndex) -> Self {
        Self {
            tissues: (0..samples.tissue_count())
                .map(|tissue| {
                    PhaseCoefficients::zeros(samples.iter_modelled_samples(tissue).count())
                })
                .collect(),
            rotation_cos: 0.0,
            rotation_sin: 0.0,
        }
    }

    pub(super) fn clear(&mut self) {
        for column in self
            .tissues
            .iter_mut()
            .flat_map(PhaseCoefficients::columns_mut)
        {
            column.fill(0.0);
        }
        (self.rotation_cos, self.rotation_sin) = (0.0, 0.0);
    }

    fn add(&mut self, other: &Self) {
        let columns = self
            .tissues
            .iter_mut()
            .flat_map(PhaseCoefficients::columns_mut);
        for (sums, terms) in columns.zip(other.tissues.iter().flat_map(PhaseCoefficients::columns))
        {
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += term;
            }
        }
        self.rotation_cos += other.rotation_cos;
        self.rotation_sin += other.rotation_sin;
    }
}

/// The conditionals of the deviations and of the rotation, given the genes.
pub(super) struct DeviationConditionals<'a> {
    samples: &'a SampleIndex,
    priors: &'a ValidatedPriors,
    /// Summed over all genes.
    phase_terms: PhaseNaturalParameters,
    /// For each subject, the unnormalised log density of the deviation.
    ln_densities: Vec<FourierSeries<4>>,
}

impl<'a> DeviationConditionals<'a> {
    pub(super) fn new(samples: &'a SampleIndex, priors: &'a ValidatedPriors) -> Self {
        Self {
            samples,
            priors,
            phase_terms: PhaseNaturalParameters::new(samples),
            ln_densities: vec![FourierSeries::ZERO; samples.subjects.len()],
        }
    }

    /// Conditions on the genes whose contributions are `partial_sums`.
    pub(super) fn set_phase_terms<'b>(
        &mut self,
        partial_sums: impl Iterator<Item = &'b PhaseNaturalParameters>,
    ) {
        self.phase_terms.clear();
        partial_sums.for_each(|terms| self.phase_terms.add(terms));
        for (ln_density, subject) in self.ln_densities.iter_mut().zip(&self.samples.subjects) {
            ln_density.coefficients = [
                self.priors.get_deviation_concentration(subject),
                0.0,
                0.0,
                0.0,
            ];
        }
        for (tissue, coefficients) in self.phase_terms.tissues.iter().enumerate() {
            for (index, (subject, record)) in self.samples.iter_modelled_samples(tissue).enumerate()
            {
                let ln_likelihood = FourierSeries {
                    coefficients: coefficients.columns().map(|column| column[index]),
                };
                self.ln_densities[subject] += ln_likelihood.shift_origin(&record.basis);
            }
        }
    }

    /// Draws every deviation, in radians, from its untruncated conditional.
    pub(super) fn sample_deviations(
        &self,
        deviations: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        for (deviation, ln_density) in deviations.iter_mut().zip(&self.ln_densities) {
            let [a, b, c, d] = ln_density.coefficients;
            *deviation = rng.sample(GeneralisedVonMises::new(a, b, c, d)?);
        }
        Ok(())
    }

    /// Draws an angle to add to `deviations` and to every gene's phase. The likelihood is
    /// invariant to it, so its conditional is von Mises and comes from the priors alone.
    pub(super) fn sample_rotation(
        &self,
        deviations: &[f64],
        rng: &mut Stream,
    ) -> Result<f64, Error> {
        let (mut cos_coefficient, mut sin_coefficient) =
            (self.phase_terms.rotation_cos, self.phase_terms.rotation_sin);
        for (deviation, subject) in deviations.iter().zip(&self.samples.subjects) {
            let concentration = self.priors.get_deviation_concentration(subject);
            let (sin, cos) = sin_cos(*deviation);
            cos_coefficient += concentration * cos;
            sin_coefficient -= concentration * sin;
        }
        Ok(rng.sample(VonMises::from_coefficients(
            cos_coefficient,
            sin_coefficient,
        )?))
    }
}
