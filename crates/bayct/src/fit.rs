//! The fitting pipeline: validate the settings, run the preset, call genes and train the clock.

use circ_cosinor::{Fdr, Period, Study};

use crate::prediction::train_clock;
use crate::settings::Preset;
use crate::study_index::StudyIndex;
use crate::{BayCt, Error, Fit, default, published};

/// An upper bound on the parameters whose draws are stored for each tissue and each kept gene.
const MAX_TRACED_PARAMETER_COUNT: usize = 6;

impl BayCt {
    /// Fits the model.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a tissue has fewer than three distinct times of day, a
    /// covariate is missing or confounded, the times estimated from all genes are
    /// [implausible](Error::ImplausibleTimes), or the fit is cancelled.
    pub fn fit(&self, study: &Study) -> Result<Fit, Error> {
        let fdr = Fdr::new(self.fdr)?;
        let study = StudyIndex::new(study, Period::new(self.period)?)?;
        let traced_count = study.tissues.len() * (1 + self.kept_genes.len());
        let max_parameter_count =
            study.subjects.members().len() + MAX_TRACED_PARAMETER_COUNT * traced_count;
        self.schedule.validate_storage(max_parameter_count)?;
        let estimates = match &self.preset {
            Preset::Default => default::fit(self, &study)?,
            Preset::Published(_) if !self.covariates.is_empty() => {
                return Err(Error::NotPublished("covariates"));
            }
            Preset::Published(priors) => published::fit(self, *priors, &study)?,
        };
        let calls = estimates.call_rhythms(fdr);
        let clock = train_clock(&study, &estimates, &calls, self.schedule.seed)?;
        Ok(Fit::new(&study, estimates, &calls, clock))
    }
}
