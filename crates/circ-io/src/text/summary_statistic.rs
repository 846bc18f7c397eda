//! Detection of columns and rows that summarise the others, such as a mean or an SD.

use super::identifiers::split_words;

/// Prefixes of the summary rows of HTSeq (`__no_feature`) and featureCounts.
const SUMMARY_ROW_PREFIXES: [&[u8]; 2] = [b"__", b"Unassigned_"];
/// Names of the summary rows that HTSeq, STAR and spreadsheets add, in any letter case and with a
/// space or an underscore between words.
const SUMMARY_ROW_NAMES: [&str; 25] = [
    "no_feature",
    "ambiguous",
    "too_low_aqual",
    "not_aligned",
    "alignment_not_unique",
    "n_unmapped",
    "n_multimapping",
    "n_nofeature",
    "n_ambiguous",
    "unmapped",
    "total",
    "totals",
    "grand_total",
    "total_counts",
    "total_reads",
    "library_size",
    "lib_size",
    "sum",
    "mean",
    "average",
    "median",
    "stdev",
    "colsums",
    "sem",
    "standard_deviation",
];
/// Endings of the normalised headers of test results.
const TEST_RESULT_SUFFIXES: [&str; 7] = [
    "log2fc",
    "logfc",
    "foldchange",
    "padj",
    "pvalue",
    "qvalue",
    "fdr",
];
/// The values of each column that are compared with the other columns.
const MAX_COMPARED_VALUES: usize = 300;
/// The fraction of the values that must agree with the statistic. The rest allows for rounding.
const MIN_AGREEMENT: f64 = 0.95;
/// A statistic summarises at least this many other columns.
const MIN_SUMMARISED_COUNT: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Statistic {
    /// A mean, median or extreme, which lies within the range of the values.
    Location,
    /// A standard deviation or error, which is at most their range.
    Dispersion,
    /// A sum, which is at least their maximum if they are positive.
    Total,
    /// A count, coefficient of variation or test result, which the values do not bound.
    Other,
}

impl Statistic {
    fn from_name(name: &str) -> Option<Self> {
        let words = split_words(name);
        let is_test_result = |suffix: &&str| words.concat().ends_with(suffix);
        if words == ["n"] || words == ["cv"] || TEST_RESULT_SUFFIXES.iter().any(is_test_result) {
            return Some(Self::Other);
        }
        let statistics = words.iter().filter_map(|word| match word.as_str() {
            "mean" | "average" | "avg" | "ave" | "av" | "median" | "min" | "max" => {
                Some(Self::Location)
            }
            "sd" | "se" | "sem" | "std" | "stdev" | "stddev" | "stderr" | "err" | "error"
            | "deviation" | "variance" | "ci" => Some(Self::Dispersion),
            "total" | "sum" => Some(Self::Total),
            _ => None,
        });
        // In `SD mean`, SD is the name of a condition.
        statistics.min()
    }

    fn agrees_with(self, value: f64, minimum: f64, maximum: f64) -> bool {
        match self {
            Self::Location => (minimum..=maximum).contains(&value),
            Self::Dispersion => (0.0..=maximum - minimum).contains(&value),
            Self::Total => value >= maximum || minimum < 0.0,
            Self::Other => true,
        }
    }
}

/// Flags the columns whose name is that of a statistic and whose values agree with it.
///
/// A name is not enough: `Mean1` and `Mean2` are ImageJ's measurements, and `SD` can be short
/// days. `get_value` takes a column index and a row index below `row_count`.
pub(crate) fn flag_summaries(
    names: &[impl AsRef<str>],
    row_count: usize,
    get_value: impl Fn(usize, usize) -> f64,
) -> Vec<bool> {
    let statistics: Vec<Option<Statistic>> = (names.iter())
        .map(|name| Statistic::from_name(name.as_ref()))
        .collect();
    let measured: Vec<usize> = (0..names.len())
        .filter(|&c| statistics[c].is_none())
        .collect();
    if measured.len() == names.len() {
        return vec![false; names.len()];
    }
    let has_location = statistics.contains(&Some(Statistic::Location));
    let ranges: Vec<(usize, f64, f64)> = (0..row_count)
        .step_by(row_count.div_ceil(MAX_COMPARED_VALUES).max(1))
        .map(|row| {
            let values = || measured.iter().map(|&column| get_value(column, row));
            (
                row,
                values().fold(f64::NAN, f64::min),
                values().fold(f64::NAN, f64::max),
            )
        })
        .collect();
    let is_summary = |column: usize, statistic: Statistic| {
        // Without the replicates, the means are the data and their spread is not.
        if has_location && matches!(statistic, Statistic::Dispersion | Statistic::Other) {
            return true;
        }
        let agreements: Vec<bool> = (ranges.iter())
            .map(|&(row, minimum, maximum)| (get_value(column, row), minimum, maximum))
            .filter(|(value, minimum, _)| !value.is_nan() && !minimum.is_nan())
            .map(|(value, minimum, maximum)| statistic.agrees_with(value, minimum, maximum))
            .collect();
        let agreement_count = agreements.iter().filter(|agrees| **agrees).count();
        measured.len() >= MIN_SUMMARISED_COUNT
            && agreement_count as f64 >= MIN_AGREEMENT * agreements.len() as f64
    };
    (statistics.iter().enumerate())
        .map(|(column, statistic)| statistic.is_some_and(|statistic| is_summary(column, statistic)))
        .collect()
}

/// Whether a row with this name is a total or a statistic of the other rows. `sd` is a fly gene.
pub(crate) fn is_summary_row_name(name: &[u8]) -> bool {
    let name = name.strip_suffix(b":").unwrap_or(name);
    let normalise = |byte: &u8| {
        if *byte == b' ' {
            b'_'
        } else {
            byte.to_ascii_lowercase()
        }
    };
    name == b"SD"
        || name
            .get(..6)
            .is_some_and(|start| start.eq_ignore_ascii_case(b"total "))
            && name.ends_with(b"reads")
        || SUMMARY_ROW_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
        || (SUMMARY_ROW_NAMES.iter()).any(|summary| {
            summary.len() == name.len() && summary.bytes().eq(name.iter().map(normalise))
        })
}
