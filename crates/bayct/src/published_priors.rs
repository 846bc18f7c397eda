//! The prior parameters of the published model.

use circ_dist::{ParameterError, check_parameter};

/// The priors of [`BayCt::published`](crate::BayCt::published). The defaults
/// are the paper's, which suit expression on a log scale.
///
/// ```
/// use bayct::{BayCt, PublishedPriors, simulate::Simulation};
///
/// let priors = PublishedPriors { min_amplitude: 0.5, ..PublishedPriors::default() };
/// let data = Simulation::single_tissue().genes(20).generate()?;
/// let fit = BayCt::published_with(priors).fixed_times().fit(&data.study)?;
/// assert!(fit.genes.iter().all(|gene| gene.amplitude.lower >= 0.5));
/// # Ok::<(), bayct::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PublishedPriors {
    /// p = 0.2, the prior probability that a gene is rhythmic in a tissue.
    pub rhythmic_share: f64,
    /// μ_M = 0, the mean of the MESOR's normal prior.
    pub mesor_mean: f64,
    /// σ_M = 10, the standard deviation of the MESOR's prior.
    pub mesor_sd: f64,
    /// μ_A = 1, the location of the amplitude's truncated normal prior.
    pub amplitude_mean: f64,
    /// σ_A = 10, the scale of the amplitude's prior.
    pub amplitude_sd: f64,
    /// A_min = 0, the lower truncation point of the amplitude's prior.
    pub min_amplitude: f64,
    /// V₀ = 2, the prior degrees of freedom of the noise variance, which is
    /// inverse gamma (V₀ / 2, V₀ σ₀² / 2).
    pub noise_df: f64,
    /// σ₀² = 0, the prior scale of the noise variance. At 0 the prior is improper.
    pub noise_variance: f64,
    /// θ₀ = 0, the prior mean of the peak time, in the unit of the sample times.
    /// It matters only if `peak_concentration` or `canonical_resultant` is not 0.
    pub peak_time: f64,
    /// κ₀ = 0. With one tissue, a phase is von Mises about θ₀ with
    /// concentration κ₀ × amplitude.
    pub peak_concentration: f64,
    /// κ_t = 6, the von Mises concentration of a subject's deviation: a standard
    /// deviation of about 1.6 hours in 24.
    pub deviation_concentration: f64,
    /// c₀ = 1. With several tissues, a gene's canonical phase θ and concentration
    /// κ have density ∝ exp(κ R₀ cos(θ − θ₀)) / I₀(κ)^c₀.
    pub canonical_count: f64,
    /// R₀ = 0, which must be below c₀. The paper's R₀ = c₀ = 1 is improper.
    pub canonical_resultant: f64,
}

impl Default for PublishedPriors {
    fn default() -> Self {
        Self {
            rhythmic_share: 0.2,
            mesor_mean: 0.0,
            mesor_sd: 10.0,
            amplitude_mean: 1.0,
            amplitude_sd: 10.0,
            min_amplitude: 0.0,
            noise_df: 2.0,
            noise_variance: 0.0,
            peak_time: 0.0,
            peak_concentration: 0.0,
            deviation_concentration: 6.0,
            canonical_count: 1.0,
            canonical_resultant: 0.0,
        }
    }
}

impl PublishedPriors {
    /// Fails with the first field that is out of range or NaN.
    pub(crate) fn validate(&self) -> Result<(), ParameterError> {
        let location = (-1e12..=1e12, "a number from -1e12 to 1e12");
        let non_negative = (0.0..=1e12, "a number from 0 to 1e12");
        let scale = (1e-12..=1e12, "a number from 1e-12 to 1e12");
        let weight = (0.0..=1e6, "a number from 0 to 1e6");
        let probability = (
            f64::MIN_POSITIVE..=1.0_f64.next_down(),
            "a probability strictly between 0 and 1",
        );
        let count = (1e-3..=1e6, "a number from 0.001 to 1e6");
        let below_count = (
            0.0..=self.canonical_count.next_down(),
            "at least 0 and below canonical_count, or the prior is improper",
        );
        let rules = [
            ("rhythmic_share", self.rhythmic_share, &probability),
            ("mesor_mean", self.mesor_mean, &location),
            ("mesor_sd", self.mesor_sd, &scale),
            ("amplitude_mean", self.amplitude_mean, &location),
            ("amplitude_sd", self.amplitude_sd, &scale),
            ("min_amplitude", self.min_amplitude, &non_negative),
            ("noise_df", self.noise_df, &weight),
            ("noise_variance", self.noise_variance, &non_negative),
            ("peak_time", self.peak_time, &location),
            ("peak_concentration", self.peak_concentration, &weight),
            (
                "deviation_concentration",
                self.deviation_concentration,
                &weight,
            ),
            ("canonical_count", self.canonical_count, &count),
            (
                "canonical_resultant",
                self.canonical_resultant,
                &below_count,
            ),
        ];
        for (name, value, (range, expected)) in rules {
            check_parameter(range.contains(&value), name, expected, value)?;
        }
        Ok(())
    }
}
