//! Matching of two spellings of the same sample names.
//!
//! Names are matched exactly, then by their words, and then as the variable part of a pattern such
//! as `aligned/NAME.bam` or `LFQ intensity NAME`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use crate::candidates::Candidates;
use crate::error::Problem;
use crate::hint::Hint;
use crate::text::headers::is_digits;
use crate::text::identifiers::split_words;

/// Longer names are not searched for a pattern, because the search is quadratic in the words.
const MAX_PATTERN_WORD_COUNT: usize = 24;
/// The same for the number of names. Rows with more names are genes.
const MAX_PATTERN_NAME_COUNT: usize = 20_000;

/// Returns, for each of `names`, the index of the one of `known_names` that it matches, if any.
/// No index occurs for two different names.
pub(super) fn match_names(
    names: &[String],
    known_names: &[String],
) -> Result<Vec<Option<usize>>, Problem> {
    let index_by_name: HashMap<&String, usize> = known_names.iter().zip(0..).collect();
    let mut matches: Vec<Option<usize>> = names
        .iter()
        .map(|name| index_by_name.get(name).copied())
        .collect();
    if matches.iter().all(Option::is_some) {
        return Ok(matches);
    }
    let matched: HashSet<usize> = matches.iter().flatten().copied().collect();
    let [keys, known_keys] =
        [names, known_names].map(|names| Vec::from_iter(names.iter().map(|name| make_key(name))));
    let known_by_key = index_unique_keys(&known_keys, |index| !matched.contains(&index));
    for (key, index) in index_unique_keys(&keys, |index| matches[index].is_none()) {
        matches[index] = known_by_key.get(key).copied();
    }
    if matches.iter().any(Option::is_some)
        || names.len().max(known_names.len()) > MAX_PATTERN_NAME_COUNT
    {
        return Ok(matches);
    }
    let pairs = match match_pattern(names, &known_keys)? {
        Some(pairs) => pairs,
        None => (match_pattern(known_names, &keys)?.into_iter().flatten())
            .map(|(known, name)| (name, known))
            .collect(),
    };
    for (index, known_index) in pairs {
        matches[index] = Some(known_index);
    }
    Ok(matches)
}

/// The words of a name, without letter case, leading zeros, or the `X` that R's `make.names` puts
/// before a digit: `10-A` and `X10.a` have one key.
fn make_key(name: &str) -> Vec<String> {
    let has_r_prefix = name.starts_with('X') && !name[1..].starts_with(char::is_alphabetic);
    let mut words: Vec<String> = Vec::new();
    for word in split_words(&name[usize::from(has_r_prefix)..].to_lowercase()) {
        words.push(if is_digits(&word) {
            format!("0{}", word.trim_start_matches('0'))
        } else {
            word
        });
    }
    words
}

/// Maps each key that occurs once among the selected indices to its index.
fn index_unique_keys(
    keys: &[Vec<String>],
    is_selected: impl Fn(usize) -> bool,
) -> HashMap<&[String], usize> {
    let mut indices: HashMap<&[String], Option<usize>> = HashMap::new();
    for index in (0..keys.len()).filter(|&index| is_selected(index) && !keys[index].is_empty()) {
        indices
            .entry(&keys[index])
            .and_modify(|unique| *unique = None)
            .or_insert(Some(index));
    }
    indices
        .into_iter()
        .filter_map(|(key, index)| Some((key, index?)))
        .collect()
}

/// Finds the pattern around `inner_keys` that explains the most `names`, one to one. Returns
/// pairs of an index in `names` and an index in `inner_keys`.
fn match_pattern(
    names: &[String],
    inner_keys: &[Vec<String>],
) -> Result<Option<Vec<(usize, usize)>>, Problem> {
    let inner_by_key = index_unique_keys(inner_keys, |_| true);
    let mut pairs_by_pattern: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
    for (index, name) in names.iter().enumerate() {
        // The directories of a path can differ between samples, and one can be the sample's name.
        for (depth, component) in name
            .rsplit(['/', '\\'])
            .enumerate()
            .take(MAX_PATTERN_WORD_COUNT)
        {
            let words = make_key(component);
            let word_count = if words.len() <= MAX_PATTERN_WORD_COUNT {
                words.len()
            } else {
                0
            };
            for range in (0..word_count)
                .flat_map(|start| (start + 1..=word_count).map(move |end| start..end))
            {
                if let Some(&inner_index) = inner_by_key.get(&words[range.clone()]) {
                    let pattern = format_pattern(&words, range) + &"/…".repeat(depth);
                    pairs_by_pattern
                        .entry(pattern)
                        .or_default()
                        .push((index, inner_index));
                }
            }
        }
    }
    let is_one_to_one = |pairs: &Vec<(usize, usize)>| {
        pairs
            .iter()
            .map(|pair| pair.1)
            .collect::<HashSet<_>>()
            .len()
            == pairs.len()
            && 2 * pairs.len() > names.len().min(inner_keys.len())
    };
    (pairs_by_pattern
        .into_iter()
        .filter(|(_, pairs)| is_one_to_one(pairs)))
    .map(|(pattern, pairs)| (format!("{pattern:?}"), (pattern.starts_with(" *"), pairs)))
    .collect::<Candidates<_>>()
    .keep_best(|(starts_with_name, pairs)| (pairs.len(), *starts_with_name))
    .merge_equivalent(|a, b| a.1 == b.1)
    .choose(
        "the position * of the sample name within the column names",
        Hint::SampleColumn,
    )
    .map(|chosen| chosen.map(|(_, pairs)| pairs))
}

/// The words around `name_range`, with any number replaced, since lane numbers differ by sample.
fn format_pattern(words: &[String], name_range: Range<usize>) -> String {
    let format_words = |words: &[String]| {
        let words = words
            .iter()
            .map(|word| if is_digits(word) { "0" } else { word });
        words.collect::<Vec<_>>().join(" ")
    };
    format!(
        "{} * {}",
        format_words(&words[..name_range.start]),
        format_words(&words[name_range.end..])
    )
}
