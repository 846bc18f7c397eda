//! The model's settings and their builder.

use circ_cosinor::Period;
use circ_mcmc::{Monitor, Schedule};

use crate::{ClockGenes, PublishedPriors};

/// The data from which the samples' molecular times are estimated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeSource {
    /// The recorded times, corrected using a list of clock genes. This is the default.
    ClockGenes(ClockGenes),
    /// The recorded times, corrected using every rhythmic gene. On real data the estimates can
    /// track a latent factor instead of time; the default model then returns
    /// [`Error::ImplausibleTimes`](crate::Error::ImplausibleTimes).
    AllGenes,
    /// The recorded times, treated as exact. The paper calls this model BayC.
    Recorded,
}

/// The choice between the default model and the paper's.
#[derive(Clone, Debug)]
pub(crate) enum Preset {
    Default,
    Published(PublishedPriors),
}

/// A model that detects rhythmic genes and estimates each subject's molecular time.
///
/// Settings are validated by [`fit`](Self::fit).
#[derive(Clone, Debug)]
#[must_use]
pub struct BayCt {
    pub(crate) preset: Preset,
    pub(crate) schedule: Schedule,
    /// Whether the caller set the chain length, which disables automatic reruns.
    pub(crate) length_is_set: bool,
    pub(crate) period: f64,
    pub(crate) fdr: f64,
    pub(crate) covariates: Vec<String>,
    pub(crate) time_source: TimeSource,
    pub(crate) kept_genes: Vec<String>,
    pub(crate) monitor: Monitor,
}

impl Default for BayCt {
    fn default() -> Self {
        Self::new()
    }
}

impl BayCt {
    /// The default model, recommended for real data.
    pub fn new() -> Self {
        Self {
            preset: Preset::Default,
            schedule: Schedule::new(900).warm_up(300),
            length_is_set: false,
            period: Period::DAY.length(),
            fdr: 0.05,
            covariates: Vec::new(),
            time_source: TimeSource::ClockGenes(ClockGenes::default()),
            kept_genes: Vec::new(),
            monitor: Monitor::default(),
        }
    }

    /// The paper's model, for reproducing its results and for comparison.
    pub fn published() -> Self {
        Self::published_with(PublishedPriors::default())
    }

    /// The paper's model with custom priors.
    pub fn published_with(priors: PublishedPriors) -> Self {
        Self {
            preset: Preset::Published(priors),
            schedule: Schedule::new(3_000).warm_up(1_000).chains(2),
            ..Self::new()
        }
    }

    /// Sets the seed. The same seed gives the same result on any number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.schedule = self.schedule.seed(seed);
        self
    }

    /// Sets the length of each chain, of which the first third is warm-up. If the length is not
    /// set, the default model reruns with longer chains when they have not converged.
    pub fn iterations(mut self, iterations: usize) -> Self {
        self.schedule = self.schedule.iterations(iterations);
        self.length_is_set = true;
        self
    }

    /// Sets the number of chains.
    pub fn chains(mut self, chains: usize) -> Self {
        self.schedule = self.schedule.chains(chains);
        self
    }

    /// Sets the period, in the unit of the sample times. The default is 24.
    pub fn period(self, period: f64) -> Self {
        Self { period, ..self }
    }

    /// Sets the false discovery rate at which genes are called. The default is 0.05.
    pub fn fdr(self, fdr: f64) -> Self {
        Self { fdr, ..self }
    }

    /// Sets the sample sheet's covariates to adjust for.
    pub fn covariates(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.covariates = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the data from which molecular times are estimated.
    pub fn time_source(self, time_source: TimeSource) -> Self {
        Self {
            time_source,
            ..self
        }
    }

    /// Estimates molecular times from these genes instead of the mammalian core clock genes.
    pub fn clock_genes(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.time_source(TimeSource::ClockGenes(ClockGenes::new(names)))
    }

    /// Treats the recorded times as exact.
    pub fn fixed_times(self) -> Self {
        self.time_source(TimeSource::Recorded)
    }

    /// Sets the genes whose posterior draws the published model retains. The default model
    /// integrates out each gene's parameters, so it has no such draws.
    pub fn keep_draws(mut self, genes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.kept_genes = genes.into_iter().map(Into::into).collect();
        self
    }

    /// Reports progress to `monitor`, which can also cancel the fit.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// The chain length, the number of chains and the seed.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }
}
