//! The roles of the columns of a sample sheet, and the headers that identify them.

use crate::hint::Hint;
use crate::text::headers::{HeaderUnit, TimeHeader};
use crate::text::identifiers::{matches_alias, normalise_header, split_words};

/// Endings of a subject's header, as in `mouse_id` and `Animal No.`.
const IDENTIFIER_SUFFIXES: [&str; 7] = ["id", "no", "nr", "num", "number", "name", "code"];

/// The columns of a sample sheet to use. A column that is `None` is detected from
/// its conventional headers, such as `SampleID`, `ZT`, `donor` and `condition`.
///
/// The subject, tissue or group may be several columns separated by commas, or `none`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SheetColumns {
    /// The column of sample names.
    pub sample: Option<String>,
    /// The column of collection times.
    pub time: Option<String>,
    /// The column of subjects.
    pub subject: Option<String>,
    /// The column of tissues.
    pub tissue: Option<String>,
    /// The column of groups.
    pub group: Option<String>,
    /// The columns of covariates. Each sample stores its covariates under these names.
    pub covariates: Vec<String>,
}

impl SheetColumns {
    /// Returns the column name that the caller specified for `role`, if any.
    pub(super) fn get_name(&self, role: SheetRole) -> Option<&String> {
        match role {
            SheetRole::Sample => self.sample.as_ref(),
            SheetRole::Time => self.time.as_ref(),
            SheetRole::Subject => self.subject.as_ref(),
            SheetRole::Tissue => self.tissue.as_ref(),
            SheetRole::Group => self.group.as_ref(),
        }
    }

    /// Iterates over the specified column names, excluding the covariates.
    pub(super) fn iter_specified_names(&self) -> impl Iterator<Item = &String> {
        SheetRole::ALL
            .into_iter()
            .filter_map(|role| self.get_name(role))
    }
}

/// The role of a column of a sample sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SheetRole {
    Sample,
    Time,
    Subject,
    Tissue,
    Group,
}

impl SheetRole {
    pub(super) const ALL: [Self; 5] = [
        Self::Sample,
        Self::Time,
        Self::Subject,
        Self::Tissue,
        Self::Group,
    ];

    /// The documented header of the column.
    pub(super) fn standard_name(self) -> &'static str {
        self.aliases()[0]
    }

    pub(super) fn is_standard_header(self, header: &[u8]) -> bool {
        matches_alias(header, &[self.standard_name()])
    }

    /// Whether `header` is a conventional one for this role.
    pub(super) fn matches_header(self, header: &str) -> bool {
        let name = normalise_header(header.as_bytes());
        // `Ct` is a qPCR cycle number.
        header != "Ct" && self.aliases().contains(&name.as_str())
            || match self {
                Self::Time => TimeHeader::parse(header).is_some_and(|time| {
                    let has_circadian_word = split_words(header).iter().any(|word| word == "zt");
                    (time.is_definite || has_circadian_word)
                        && !matches!(time.unit, Some(HeaderUnit::Month | HeaderUnit::Year))
                }),
                Self::Subject => (IDENTIFIER_SUFFIXES
                    .iter()
                    .filter_map(|suffix| name.strip_suffix(suffix)))
                .any(|stem| stem != "id" && self.aliases().contains(&stem)),
                _ => false,
            }
    }

    /// The setting that selects the column.
    pub(super) fn hint(self) -> Hint {
        match self {
            Self::Sample => Hint::SampleColumn,
            Self::Time => Hint::TimeColumn,
            Self::Subject => Hint::SubjectColumn,
            Self::Tissue => Hint::TissueColumn,
            Self::Group => Hint::GroupColumn,
        }
    }

    /// The normalised headers that identify the column. The first is the documented one.
    pub(super) fn aliases(self) -> &'static [&'static str] {
        match self {
            Self::Sample => &[
                "sample",
                "sampleid",
                "samplename",
                "samples",
                "id",
                "name",
                "library",
                "run",
                "geoaccession",
                "gsm",
            ],
            Self::Time => &[
                "time",
                "zt",
                "ct",
                "tod",
                "timeh",
                "timehr",
                "timehrs",
                "timehours",
                "zeitgebertime",
                "circadiantime",
                "timeofday",
                "timeofdeath",
                "timepoint",
                "hour",
                "hours",
                "clocktime",
                "collectiontime",
                "datetime",
            ],
            Self::Subject => &[
                "subject",
                "subj",
                "pid",
                "donor",
                "individual",
                "participant",
                "patient",
                "volunteer",
                "person",
                "animal",
                "mouse",
                "rat",
                "fish",
                "id",
            ],
            Self::Tissue => &["tissue", "organ", "region", "brainregion"],
            Self::Group => &["group", "condition", "genotype", "treatment", "diet"],
        }
    }
}
