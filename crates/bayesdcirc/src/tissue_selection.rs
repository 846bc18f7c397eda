//! Selection of the samples to compare in a study with several tissues.

use std::borrow::Cow;

use circ_cosinor::{Sample, SampleSheet, Study, Tissue};

use crate::{BayesDCirc, Error};

impl BayesDCirc {
    /// The samples and expression values that [`fit`](Self::fit) compares.
    ///
    /// This is the [named](Self::tissue) tissue, or the only one. If no tissue is named and
    /// each has a single group, the tissues are merged into one matrix, and a sample without
    /// a group gets its tissue's name as its group.
    ///
    /// ```
    /// use bayesdcirc::{BayesDCirc, Expression, Sample, SampleSheet, Study};
    ///
    /// let matrix = Expression::new(["Per1"], ["a", "b"], vec![1.0, 2.0])?;
    /// let samples = [Sample::new("a", 0.0).tissue("liver"), Sample::new("b", 0.0).tissue("heart")];
    /// let study = Study::new([matrix], &SampleSheet::new(samples)?)?;
    ///
    /// let merged = BayesDCirc::new().select_tissue(&study)?;
    /// assert_eq!(merged.expression().row(0), [1.0, 2.0]);
    /// assert_eq!(merged.samples()[1].group.as_deref(), Some("heart"));
    /// # Ok::<(), bayesdcirc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the named tissue is not in the study, or if none is named although there are
    /// several tissues and one of them has several groups.
    pub fn select_tissue<'a>(&self, study: &'a Study) -> Result<Cow<'a, Tissue>, Error> {
        let (tissues, requested) = (study.tissues(), self.tissue.as_deref());
        let selected = match (requested, tissues) {
            (Some(_), _) => tissues.iter().find(|tissue| tissue.name() == requested),
            (None, [only]) => Some(only),
            (None, _) if tissues.iter().all(has_single_group) => {
                return merge_tissues(study).map(Cow::Owned);
            }
            (None, _) => None,
        };
        selected.map(Cow::Borrowed).ok_or_else(|| {
            Error::from_unknown_name("tissue", tissues.iter().filter_map(Tissue::name), requested)
        })
    }
}

fn has_single_group(tissue: &Tissue) -> bool {
    let samples = tissue.samples();
    samples
        .iter()
        .all(|sample| sample.group == samples[0].group)
}

fn merge_tissues(study: &Study) -> Result<Tissue, Error> {
    let convert_tissue_to_group = |sample: &Sample| {
        let mut sample = sample.clone();
        let tissue = sample.tissue.take();
        sample.group = sample.group.or(tissue);
        sample
    };
    let merged = Study::new(
        study
            .tissues()
            .iter()
            .map(|tissue| tissue.expression().clone()),
        &SampleSheet::new(study.samples().map(convert_tissue_to_group))?,
    )?;
    Ok(merged.tissues()[0].clone())
}
