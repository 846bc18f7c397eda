//! What the header of a column says about its role.

use super::identifiers::split_words;
#[cfg(feature = "genes")]
use crate::source::input::TimeUnit;

/// The value of a column setting that selects no column.
pub(crate) const NO_COLUMN: &str = "none";

const TIME_WORDS: [&str; 11] = [
    "time",
    "times",
    "timestamp",
    "datetime",
    "date",
    "elapsed",
    "zt",
    "tod",
    "timepoint",
    "zeitgeber",
    "circadian",
];
/// Words that mean time only beside a unit, or in an ordered column. `Ct` is also a qPCR cycle.
const AMBIGUOUS_TIME_WORDS: [&str; 3] = ["t", "ct", "tp"];
/// Words that qualify a time without changing its meaning.
const TIME_QUALIFIERS: [&str; 21] = [
    "of",
    "in",
    "since",
    "from",
    "after",
    "start",
    "point",
    "stamp",
    "rel",
    "relative",
    "local",
    "utc",
    "gmt",
    "clock",
    "collection",
    "sampling",
    "death",
    "hh",
    "mm",
    "ss",
    "hhmm",
];
/// Each unit with its full spellings, which name a time column on their own, and its abbreviations.
const UNIT_WORDS: [(HeaderUnit, &[&str], &[&str]); 6] = [
    (HeaderUnit::Hour, &["hour", "hours", "hrs"], &["h", "hr"]),
    (HeaderUnit::Minute, &["minute", "minutes", "mins"], &["min"]),
    (
        HeaderUnit::Second,
        &["seconds", "secs"],
        &["s", "sec", "second"],
    ),
    (HeaderUnit::Day, &["day", "days", "doy", "weekday"], &["d"]),
    (HeaderUnit::Month, &["month", "months"], &[]),
    (HeaderUnit::Year, &["year", "years"], &["yr"]),
];
/// Words for things that are measured repeatedly, and so label series or subjects.
const LABEL_WORDS: [&str; 21] = [
    "subject",
    "series",
    "well",
    "animal",
    "replicate",
    "rep",
    "individual",
    "participant",
    "patient",
    "donor",
    "volunteer",
    "person",
    "sample",
    "roi",
    "channel",
    "cage",
    "plate",
    "tube",
    "gene",
    "probe",
    "tank",
];
/// Label words that are also plausible names of a series of counts.
const ORGANISM_WORDS: [&str; 7] = ["mouse", "rat", "fly", "fish", "worm", "plant", "cell"];
const IDENTIFIER_WORDS: [&str; 8] = ["id", "no", "nr", "num", "number", "name", "label", "code"];
const INDEX_WORDS: [&str; 12] = [
    "index", "idx", "row", "obs", "record", "frame", "cycle", "reading", "n", "x", "unnamed",
    "slice",
];

/// A unit of time that a header states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HeaderUnit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

#[cfg(feature = "genes")]
impl HeaderUnit {
    pub(crate) fn to_time_unit(self) -> Option<TimeUnit> {
        match self {
            Self::Year | Self::Month => None,
            Self::Day => Some(TimeUnit::Days),
            Self::Hour => Some(TimeUnit::Hours),
            Self::Minute => Some(TimeUnit::Minutes),
            Self::Second => Some(TimeUnit::Seconds),
        }
    }
}

/// A header that mentions time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TimeHeader {
    /// Whether it can only name a time column, as `Time (h)` does and `sleep time` does not.
    pub(crate) is_definite: bool,
    /// Whether it has a word for time, and not only a unit.
    pub(crate) has_time_word: bool,
    pub(crate) unit: Option<HeaderUnit>,
    /// Whether it gives the format of clock times as minutes and seconds.
    pub(crate) is_minutes_and_seconds: bool,
}

impl TimeHeader {
    pub(crate) fn parse(header: &str) -> Option<Self> {
        let mut words = split_words(header);
        // `time.1` and `Time 2` are further time columns, but `ZT4` and `Day 2` are series.
        if words.len() > 1 && words[0] == "time" {
            words.retain(|word| !is_digits(word));
        }
        if words.iter().any(|word| is_digits(word)) {
            return None;
        }
        let contains = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let is_time_of_day = words.windows(2).any(|pair| pair == ["of", "day"]);
        let unit_entry = UNIT_WORDS.iter().find(|(unit, full, short)| {
            (contains(full) || contains(short)) && !(*unit == HeaderUnit::Day && is_time_of_day)
        });
        let (has_time_word, has_ambiguous_word) =
            (contains(&TIME_WORDS), contains(&AMBIGUOUS_TIME_WORDS));
        // In `Distance (m/s)` and `Age (days)`, the unit is that of a measurement.
        let is_named_by_unit = unit_entry.is_some_and(|(_, full, short)| {
            full.contains(&&*words[0])
                || short.contains(&&*words[0])
                || contains(full) && !header.contains(['(', '['])
        });
        if !has_time_word && !has_ambiguous_word && !is_named_by_unit {
            return None;
        }
        let is_known = |word: &String| {
            let unit_lists = UNIT_WORDS
                .iter()
                .flat_map(|&(_, full, short)| [full, short]);
            let mut lists =
                unit_lists.chain([&TIME_WORDS[..], &AMBIGUOUS_TIME_WORDS, &TIME_QUALIFIERS]);
            lists.any(|list| list.contains(&word.as_str()))
        };
        let names_time = has_time_word
            || unit_entry.is_some_and(|(_, full, _)| contains(full) || has_ambiguous_word);
        let is_in_hours = contains(&["zt", "ct", "zeitgeber", "circadian"]);
        let unit = (unit_entry.map(|entry| entry.0)).or(is_in_hours.then_some(HeaderUnit::Hour));
        Some(Self {
            is_definite: names_time && words.iter().all(is_known),
            has_time_word,
            unit,
            is_minutes_and_seconds: contains(&["mm", "min"])
                && contains(&["ss", "sec", "s"])
                && !contains(&["hh", "h", "hr"]),
        })
    }
}

/// How strongly a header suggests that its column identifies series or subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LabelEvidence {
    None,
    /// An organism alone, such as `mouse`.
    Organism,
    /// A word such as `well` or `subject`, or an identifier such as `mouse_id`.
    Identifier,
}

pub(crate) fn assess_label_header(header: &str) -> LabelEvidence {
    let words = split_words(header);
    let is_in = |word: &String, list: &[&str]| list.contains(&word.as_str());
    let is_unseparated_id = |word: &String| {
        let stem = word.strip_suffix("id").unwrap_or_default();
        LABEL_WORDS.contains(&stem) || ORGANISM_WORDS.contains(&stem)
    };
    let is_identifier = |word: &String| {
        is_in(word, &LABEL_WORDS) || is_in(word, &IDENTIFIER_WORDS) || is_unseparated_id(word)
    };
    match &words[..] {
        [word] if is_in(word, &ORGANISM_WORDS) => LabelEvidence::Organism,
        [.., last] if last == "id" => LabelEvidence::Identifier,
        [_, ..]
            if words
                .iter()
                .all(|word| is_identifier(word) || is_in(word, &ORGANISM_WORDS)) =>
        {
            LabelEvidence::Identifier
        }
        _ => LabelEvidence::None,
    }
}

/// Whether a column of consecutive integers under this header counts the rows. R, pandas and
/// readr give such a column an empty header, `X`, `Unnamed: 0` or `...1`.
pub(crate) fn is_index_header(header: &str) -> bool {
    let mut words = split_words(header);
    words.retain(|word| !is_digits(word) && !IDENTIFIER_WORDS.contains(&word.as_str()));
    words
        .iter()
        .all(|word| INDEX_WORDS.contains(&word.as_str()))
}

/// The words of a header without its numbers, which `signal1` and `signal2` have in common.
pub(crate) fn extract_stem(header: &str) -> String {
    let mut words = split_words(header);
    words.retain(|word| !is_digits(word));
    words.concat()
}

pub(crate) fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
