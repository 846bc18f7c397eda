//! Warnings about study designs that can be fitted but limit the conclusions.

use std::collections::BTreeMap;
use std::fmt;

use super::duplicates::find_duplicate_columns;
use crate::{Period, Sample, Study, Tissue};

/// With fewer samples the tests have power only for large effects (empirical).
const MIN_SAMPLE_COUNT: usize = 12;
/// The most duplicate pairs that a message lists.
const MAX_LISTED_PAIR_COUNT: usize = 3;

/// A limitation of a study's design, from [`Study::review`]. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DesignWarning {
    /// There are exactly three times of day, so the cosinor is a saturated model.
    ThreeTimes {
        /// The tissue or group.
        context: String,
    },
    /// Half of the cycle or more has no sample.
    Gap {
        /// The tissue or group.
        context: String,
        /// The last time of day before the gap.
        from: f64,
        /// The first time of day after the gap.
        to: f64,
    },
    /// There are fewer than 12 samples with a time.
    FewSamples {
        /// The tissue or group.
        context: String,
        /// The number of samples with a time.
        samples: usize,
    },
    /// Some samples have the same values as an earlier sample.
    Duplicates {
        /// The name of each duplicate, and of the earlier sample that it equals.
        pairs: Vec<(String, String)>,
    },
}

impl fmt::Display for DesignWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ThreeTimes { context } => write!(
                formatter,
                "There are only three times of day in {context}, so a rhythm cannot be distinguished from any other difference between those times."
            ),
            Self::Gap { context, from, to } => write!(
                formatter,
                "Half the cycle or more is unsampled in {context}, from {from:.1} to {to:.1}: a trend is confounded with a rhythm, and amplitudes and peak times are imprecise."
            ),
            Self::FewSamples { context, samples } => write!(
                formatter,
                "There are only {samples} timed samples in {context}, so only large effects can be detected."
            ),
            Self::Duplicates { pairs } => {
                let examples: Vec<String> = pairs
                    .iter()
                    .take(MAX_LISTED_PAIR_COUNT)
                    .map(|(duplicate, original)| format!("{duplicate:?} = {original:?}"))
                    .collect();
                write!(
                    formatter,
                    "{} sample(s) are duplicates of others ({}). Duplicates inflate the false discovery rate; remove them.",
                    pairs.len(),
                    examples.join(", ")
                )
            }
        }
    }
}

impl Study {
    /// Checks the design of each tissue or, if `by_group` is set, of each group within it.
    pub fn review(&self, period: Period, by_group: bool) -> Vec<DesignWarning> {
        let mut warnings = Vec::new();
        for tissue in self.tissues() {
            let mut times_by_group: BTreeMap<Option<&String>, Vec<f64>> = BTreeMap::new();
            for Sample { group, time, .. } in tissue.samples() {
                times_by_group
                    .entry(group.as_ref().filter(|_| by_group))
                    .or_default()
                    .extend(time.map(|time| period.time_of_day(time)));
            }
            for (group, times) in times_by_group {
                let context = group.map_or(tissue.label(), |name| format!("group {name:?}"));
                warnings.extend(check_sampling_times(context, times, period));
            }
            warnings.extend(find_duplicate_samples(tissue));
        }
        warnings
    }
}

fn check_sampling_times(
    context: String,
    mut times: Vec<f64>,
    period: Period,
) -> Vec<DesignWarning> {
    let mut warnings = Vec::new();
    match period.count_distinct_times(times.iter().copied()) {
        // The fit reports this case as an error.
        0..3 => return warnings,
        3 => warnings.push(DesignWarning::ThreeTimes {
            context: context.clone(),
        }),
        _ => {}
    }
    let sample_count = times.len();
    times.sort_by(f64::total_cmp);
    times.push(times[0] + period.length());
    let is_gap = |[from, to]: &&[f64; 2]| to - from >= 0.5 * period.length();
    if let Some(&[from, to]) = times.array_windows().find(is_gap) {
        warnings.push(DesignWarning::Gap {
            context: context.clone(),
            from,
            to: period.time_of_day(to),
        });
    }
    if sample_count < MIN_SAMPLE_COUNT {
        warnings.push(DesignWarning::FewSamples {
            context,
            samples: sample_count,
        });
    }
    warnings
}

fn find_duplicate_samples(tissue: &Tissue) -> Option<DesignWarning> {
    let names = tissue.expression().samples();
    let pairs: Vec<(String, String)> = find_duplicate_columns(tissue.expression())
        .into_iter()
        .map(|(copy, original)| (names[copy].clone(), names[original].clone()))
        .collect();
    (!pairs.is_empty()).then_some(DesignWarning::Duplicates { pairs })
}
