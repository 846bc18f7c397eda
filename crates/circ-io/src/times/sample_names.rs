//! Extraction of collection times from sample names such as `ZT4_rep1`.
//!
//! A number that a label or a unit marks is the time. Otherwise each position of a number in the
//! names is a candidate, and is valid if its values over all the names look like a time course.

use std::collections::{BTreeSet, HashMap};

use super::name_tokens::{NumberToken, tokenise_numbers};
use super::spacing::{are_integers, compute_median_step, iter_steps, sort_distinct};
use crate::candidates::Candidates;
use crate::error::{Error, Problem, truncate_text};
use crate::hint::Hint;
use crate::text::time::{ParsedTime, parse_any_time};

/// Words that mark the following number as a zeitgeber or circadian time.
const CIRCADIAN_LABELS: [&str; 2] = ["zt", "ct"];
/// Words that mark the following number as a time if no more specific marker is present.
const GENERIC_TIME_LABELS: [&str; 4] = ["time", "tod", "hour", "hr"];
/// Words that precede either a time or the index of a time point.
const WEAK_TIME_LABELS: [&str; 4] = ["t", "tp", "timepoint", "h"];
const REPLICATE_LABELS: [&str; 3] = ["rep", "r", "replicate"];
/// A time course has at least this many distinct times.
const MIN_TIME_COUNT: usize = 3;
/// Values of n for which the numbers 1, 2, …, n are hourly samples over one or two days.
const HOURLY_DESIGN_ENDS: [f64; 2] = [24.0, 48.0];
/// An unlabelled number among other text is a time only if its values have a step of this many
/// hours, and span at least [`MIN_UNLABELLED_SPAN`].
const UNLABELLED_STEP_RANGE: std::ops::RangeInclusive<f64> = 2.0..=12.0;
const MIN_UNLABELLED_SPAN: f64 = 12.0;
/// An unlabelled time course starts within this many hours. Larger numbers are identifiers.
const MAX_UNLABELLED_START: f64 = 72.0;
/// Suffixes from `.1` to this, on consecutive integers, are tenths.
const MAX_TENTH: usize = 9;

/// Extracts each sample's time from its name: `ZT0_rep1`, `CT18`, `ZT_4_REP_2`,
/// `Liver_ZT2.5_1`, `6h`, `8pm`, `T4_1`, `4_WT_1`, `X18`, `14:30` or a plain number.
///
/// ```
/// # use circ_io::times_from_names;
/// assert_eq!(times_from_names("a.csv", &["ZT0_rep1", "Liver_ZT2.5_1", "X18"])?, [0.0, 2.5, 18.0]);
/// assert!(times_from_names("a.csv", &["S1_4"]).is_err());
/// # Ok::<(), circ_io::Error>(())
/// ```
///
/// # Errors
///
/// If a name contains no time or more than one, or the names appear to be sample
/// numbers. The message refers to the file as `file`.
pub fn times_from_names(file: &str, names: &[impl AsRef<str>]) -> Result<Vec<f64>, Error> {
    let names: Vec<ParsedName> = names
        .iter()
        .map(|name| ParsedName::new(name.as_ref()))
        .collect();
    extract_times(&names).map_err(|problem| problem.into_error(file))
}

/// Whether `name` contains a time that is explicitly marked as one, as in `ZT4` or `6h`.
pub(crate) fn has_labelled_time(name: &str) -> bool {
    matches!(ParsedName::new(name).find_marked_token(), Ok(Some(_)))
}

/// Whether the `times` count upwards in steps of 1, perhaps with gaps, and are not an hourly course.
pub(crate) fn resemble_indices(times: &[f64]) -> bool {
    let distinct = sort_distinct(times);
    let (Some(&first), Some(&last)) = (distinct.first(), distinct.last()) else {
        return false;
    };
    distinct.len() >= MIN_TIME_COUNT
        && are_integers(&distinct)
        && compute_median_step(&distinct) == 1.0
        && match first {
            0.0 => last < 0.5 * HOURLY_DESIGN_ENDS[0] - 1.0,
            1.0 => !HOURLY_DESIGN_ENDS.contains(&last),
            _ => first > MAX_UNLABELLED_START,
        }
}

struct ParsedName<'a> {
    text: &'a str,
    tokens: Vec<NumberToken<'a>>,
}

impl<'a> ParsedName<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            tokens: tokenise_numbers(text),
        }
    }

    fn build_problem(&self, cause: &str) -> Problem {
        let name = truncate_text(self.text);
        let description = format!(
            "expected a time in each sample name, as in ZT4_rep1, found {name:?} ({cause})"
        );
        Problem::new(description, Hint::SampleSheet)
    }

    /// The time, if the whole name is a clock time.
    fn parse_clock_time(&self) -> Option<f64> {
        match parse_any_time(self.text.as_bytes())? {
            ParsedTime::Clock(time) => Some(time.hours),
            _ => None,
        }
    }

    fn find_marked_token(&self) -> Result<Option<&NumberToken<'a>>, Problem> {
        let markers_by_priority: [fn(&NumberToken) -> bool; 3] = [
            |token| token.follows_label(&CIRCADIAN_LABELS),
            |token| token.has_unit(),
            |token| token.follows_label(&GENERIC_TIME_LABELS),
        ];
        if self.text.contains([':', 'h']) && self.parse_clock_time().is_some() {
            return Ok(self.tokens.first());
        }
        for is_marked in markers_by_priority {
            let mut marked_tokens = self.tokens.iter().filter(|token| is_marked(token));
            match (marked_tokens.next(), marked_tokens.next()) {
                (None, _) => {}
                (Some(token), None) => return Ok(Some(token)),
                (Some(_), Some(_)) => {
                    return Err(self.build_problem("it contains more than one time"));
                }
            }
        }
        Ok(None)
    }

    /// The number of a name that has nothing else, except a replicate: `18`, `X18_rep2`.
    fn find_sole_token(&self) -> Option<&NumberToken<'a>> {
        let token = match &self.tokens[..] {
            [token] if token.suffix.is_empty() => token,
            [token, replicate] if replicate.follows_label(&REPLICATE_LABELS) => token,
            _ => return None,
        };
        ["", "X", "x", "T", "t", "-"]
            .contains(&token.prefix)
            .then_some(token)
    }
}

fn extract_times(names: &[ParsedName]) -> Result<Vec<f64>, Problem> {
    let marked: Vec<Option<&NumberToken>> =
        (names.iter().map(ParsedName::find_marked_token)).collect::<Result<_, _>>()?;
    let tokens: Vec<Option<&NumberToken>> = std::iter::zip(&marked, names)
        .map(|(token, name)| token.or_else(|| name.find_sole_token()))
        .collect();
    let has_marked_time = marked.iter().any(Option::is_some);
    match tokens.iter().position(Option::is_none) {
        None => {
            let tokens: Vec<&NumberToken> = tokens.into_iter().flatten().collect();
            let times = parse_tokens(names, &tokens)?;
            let states_hours = |token: &&NumberToken| {
                token.has_unit()
                    || token.follows_label(&CIRCADIAN_LABELS)
                    || token.follows_label(&GENERIC_TIME_LABELS[1..])
            };
            if !tokens.iter().any(states_hours) && resemble_indices(&times) {
                return Err(
                    names[0].build_problem("the names count 1, 2, 3 and may be sample numbers")
                );
            }
            // `CT3` can be the third control, and `16h` the length of a fast.
            if (resemble_indices(&times) || sort_distinct(&times).len() == 1)
                && choose_position(names)?.is_some_and(|other| other != times)
            {
                return Err(names[0].build_problem("it contains more than one time"));
            }
            Ok(times)
        }
        Some(index) => {
            let times = if has_marked_time {
                None
            } else {
                choose_position(names)?
            };
            times.ok_or_else(|| {
                names[index].build_problem(match names[index].tokens.len() {
                    0 => "it contains no number",
                    _ => "none of its numbers is marked as the time",
                })
            })
        }
    }
}

/// Returns the times at the only position, counted from either end, whose numbers can be times.
fn choose_position(names: &[ParsedName]) -> Result<Option<Vec<f64>>, Problem> {
    let position_count = names
        .iter()
        .map(|name| name.tokens.len())
        .min()
        .unwrap_or(0);
    let positions = (0..position_count).flat_map(|position| [(position, false), (position, true)]);
    let candidates = positions.filter_map(|(position, is_from_end)| {
        let tokens: Vec<&NumberToken> = (names.iter())
            .map(|name| {
                &name.tokens[if is_from_end {
                    name.tokens.len() - 1 - position
                } else {
                    position
                }]
            })
            .collect();
        let is_labelled = tokens
            .iter()
            .all(|token| token.follows_label(&WEAK_TIME_LABELS) || token.has_unit());
        let is_bare = || {
            (tokens.iter()).all(|token| token.is_bare() && !token.follows_label(&REPLICATE_LABELS))
        };
        let times = parse_tokens(names, &tokens).ok()?;
        let is_valid = if is_labelled {
            sort_distinct(&times).len() >= MIN_TIME_COUNT && !resemble_indices(&times)
        } else {
            is_bare() && is_time_course(&times)
        };
        is_valid.then(|| {
            (
                tokens[tokens.len() - 1].digits.to_owned(),
                (is_labelled, times),
            )
        })
    });
    let subject = format!(
        "the time in {:?}",
        truncate_text(names[names.len() - 1].text)
    );
    let chosen = Candidates::from_iter(candidates)
        .keep_best(|(is_labelled, _)| *is_labelled)
        .merge_equivalent(|a, b| a.1 == b.1)
        .choose(&subject, Hint::SampleSheet)?;
    Ok(chosen.map(|(_, times)| times))
}

/// Whether the distinct `times` lie on a grid of a few hours, with at most one point in a row absent.
fn is_time_course(times: &[f64]) -> bool {
    let distinct = sort_distinct(times);
    let step = compute_median_step(&distinct);
    distinct.len() >= MIN_TIME_COUNT
        && UNLABELLED_STEP_RANGE.contains(&step)
        && distinct[0] <= MAX_UNLABELLED_START
        && distinct[distinct.len() - 1] - distinct[0] >= MIN_UNLABELLED_SPAN
        && iter_steps(&distinct).all(|gap| gap == step || gap == 2.0 * step)
}

/// Parses one token of each name.
fn parse_tokens(names: &[ParsedName], tokens: &[&NumberToken]) -> Result<Vec<f64>, Problem> {
    let has_suffixes = has_replicate_suffixes(tokens);
    // A hyphen before every number is a separator, and before only some it is a minus sign.
    let has_hyphen = |token: &NumberToken| token.prefix.ends_with('-');
    let unsigned_prefixes: BTreeSet<&str> = (tokens.iter().filter(|token| !has_hyphen(token)))
        .map(|token| token.prefix)
        .collect();
    let parse_name = |(name, token): (&ParsedName, &&NumberToken)| {
        let is_negative = (token.prefix.strip_suffix('-')).is_some_and(|stem| {
            stem.is_empty() && name.text.starts_with('-') || unsigned_prefixes.contains(stem)
        });
        let parse_token =
            || Some(token.parse_hours(has_suffixes)? * if is_negative { -1.0 } else { 1.0 });
        (name.parse_clock_time().or_else(parse_token))
            .ok_or_else(|| name.build_problem("its number is not a valid time"))
    };
    names.iter().zip(tokens).map(parse_name).collect()
}

/// Whether the digits after the points number replicates and are not fractions. R and pandas
/// rename duplicates of `ZT4` to `ZT4.1`, `ZT4.2`, and people number replicates in the same way.
fn has_replicate_suffixes(tokens: &[&NumberToken]) -> bool {
    let mut suffixes = BTreeSet::new();
    let mut names_by_stem: HashMap<&str, usize> = HashMap::new();
    for token in tokens {
        let (stem, suffix) = token
            .digits
            .split_once(['.', ','])
            .unwrap_or((token.digits, ""));
        *names_by_stem.entry(stem).or_default() += 1;
        match suffix.parse::<usize>() {
            Ok(_) if suffix.starts_with('0') => return false,
            Ok(suffix) => suffixes.extend([suffix]),
            Err(_) => {}
        }
    }
    let Some(&last_suffix) = suffixes.last() else {
        return false;
    };
    let stems: Vec<f64> = names_by_stem.keys().flat_map(|stem| stem.parse()).collect();
    let are_tenths = last_suffix == MAX_TENTH && compute_median_step(&sort_distinct(&stems)) < 2.0;
    let are_stems_shared = last_suffix == 1 || 3 * names_by_stem.len() <= 2 * tokens.len();
    suffixes.len() == last_suffix && are_stems_shared && !are_tenths
}
