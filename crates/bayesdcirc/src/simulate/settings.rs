//! The settings of a simulation.

/// The distribution of the genes' parameters and of their changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Scenario {
    /// The paper's scenario: amplitude 5, MESOR from 3 to 7, a common variance, and the
    /// same change in every changed gene.
    Paper {
        /// Added to the amplitude.
        amplitude: f64,
        /// Added to the peak time, in hours.
        peak_shift: f64,
        /// Added to the MESOR.
        mesor: f64,
    },
    /// Mostly arrhythmic genes, gene-specific variances, and changes of random size and of
    /// the listed types. The MESOR changes in a fifth of all genes.
    Realistic(Vec<ChangeType>),
}

/// A type of change in a rhythm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeType {
    /// The amplitude is multiplied or divided by 1.5 to 3.
    Amplitude,
    /// The peak moves by 2 to 8 hours.
    Phase,
    /// Both the amplitude and the peak time change.
    Both,
    /// An arrhythmic gene becomes rhythmic.
    Gain,
    /// A rhythmic gene becomes arrhythmic.
    Loss,
}

/// One experimental group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    /// The number of samples.
    pub samples: usize,
    /// The residual standard deviation, before gene-specific factors.
    pub noise: f64,
}

/// A study to simulate. Start from [`paper`](Self::paper) or
/// [`realistic`](Self::realistic) and change fields as needed.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {
    /// The number of genes.
    pub genes: usize,
    /// The proportion of genes whose rhythm changes in the groups after the first.
    pub changed_fraction: f64,
    /// The distribution of the genes' parameters and changes.
    pub scenario: Scenario,
    /// The groups, named `control`, `treated`, `treated2` and so on.
    pub groups: Vec<Group>,
    /// Whether times are drawn uniformly, or cycle through the day in steps of 4 hours.
    pub random_times: bool,
    /// Degrees of freedom of Student's t noise; `None` for normal noise.
    pub noise_df: Option<f64>,
    /// The standard deviation of the logarithm of a factor, drawn for each gene and group,
    /// that multiplies the residual standard deviation.
    pub ln_noise_sd: f64,
    /// The number of consecutive samples of a group that share a subject. If it is above 1,
    /// subjects have random intercepts with twice the residual standard deviation.
    pub samples_per_subject: usize,
    /// The number of numeric covariates `x1`, `x2`, …, which are correlated with the group
    /// and affect every gene.
    pub covariates: usize,
    /// The probability that a value is missing, independently of all others.
    pub missing_fraction: f64,
    /// The seed.
    pub seed: u64,
}

impl Simulation {
    /// The paper's baseline, with these changes in a tenth of 1,000 genes: 24
    /// samples a group at random times, and noise of variance 0.25.
    pub fn paper(amplitude: f64, peak_shift: f64, mesor: f64) -> Self {
        let group = Group {
            samples: 24,
            noise: 0.5,
        };
        Self {
            genes: 1000,
            changed_fraction: 0.1,
            scenario: Scenario::Paper {
                amplitude,
                peak_shift,
                mesor,
            },
            groups: vec![group; 2],
            random_times: true,
            noise_df: None,
            ln_noise_sd: 0.0,
            samples_per_subject: 1,
            covariates: 0,
            missing_fraction: 0.0,
            seed: circ_mcmc::DEFAULT_SEED,
        }
    }

    /// A typical mouse study: 2,000 genes, of which a tenth change, with equal numbers of
    /// each type of change, and two samples every 4 hours in each group.
    pub fn realistic() -> Self {
        use ChangeType::{Amplitude, Both, Gain, Loss, Phase};
        let group = Group {
            samples: 12,
            noise: 0.2,
        };
        Self {
            genes: 2000,
            scenario: Scenario::Realistic(vec![Amplitude, Phase, Both, Gain, Loss]),
            groups: vec![group; 2],
            random_times: false,
            ..Self::paper(0.0, 0.0, 0.0)
        }
    }

    /// Sets the number of genes.
    #[must_use]
    pub fn genes(mut self, genes: usize) -> Self {
        self.genes = genes;
        self
    }

    /// Sets every group's number of samples.
    #[must_use]
    pub fn samples(mut self, samples: usize) -> Self {
        for group in &mut self.groups {
            group.samples = samples;
        }
        self
    }

    /// Sets every group's residual standard deviation.
    #[must_use]
    pub fn noise(mut self, noise: f64) -> Self {
        for group in &mut self.groups {
            group.noise = noise;
        }
        self
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
