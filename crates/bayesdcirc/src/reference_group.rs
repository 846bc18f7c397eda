//! The choice of the group with which the others are compared.

use crate::Error;

/// Names that denote a reference, in order of preference, in lower case and without
/// punctuation.
const REFERENCE_NAMES: [&str; 17] = [
    "control",
    "ctrl",
    "wt",
    "ctl",
    "con",
    "wildtype",
    "reference",
    "baseline",
    "vehicle",
    "sham",
    "untreated",
    "placebo",
    "chow",
    "healthy",
    "normal",
    "normalchow",
    "nc",
];

/// The number of leading [`REFERENCE_NAMES`] that are recognised at either end of an unseparated
/// name, such as `BMWT`. The later ones occur by coincidence in other words.
const AFFIX_NAME_COUNT: usize = 3;
/// Words that negate the following word, as in `non-healthy`.
const NEGATIONS: [&str; 3] = ["non", "not", "no"];

/// The index of the `requested` group, preferring an exact match to one that ignores case.
/// Without a request, it is that of the name that most resembles a control's, or else 0.
pub(crate) fn find_reference(
    group_names: &[String],
    requested: Option<&str>,
) -> Result<usize, Error> {
    let names = || group_names.iter().map(String::as_str);
    let Some(requested) = requested else {
        // `max_by_key` returns the last maximum, so reversing resolves ties to the first name.
        let best = names()
            .enumerate()
            .rev()
            .max_by_key(|(_, name)| score_name(name));
        return Ok(best.map_or(0, |(index, _)| index));
    };
    names()
        .position(|name| name == requested)
        .or_else(|| names().position(|name| name.eq_ignore_ascii_case(requested)))
        .ok_or_else(|| Error::from_unknown_name("reference", names(), Some(requested)))
}

/// Orders names by the preference of the whole name, then by their number of control words, then
/// by whether they start or end with one.
fn score_name(name: &str) -> (Option<usize>, usize, bool) {
    let words = split_words(name);
    let joined = words.concat();
    let preference = REFERENCE_NAMES
        .iter()
        .rev()
        .position(|candidate| *candidate == joined);
    if words.iter().any(|word| NEGATIONS.contains(&word.as_str())) {
        return (None, 0, false);
    }
    let word_pairs = words.windows(2).map(<[String]>::concat);
    let control_word_count = (words.iter().cloned().chain(word_pairs))
        .filter(|word| REFERENCE_NAMES.contains(&word.as_str()))
        .count();
    let has_affix = REFERENCE_NAMES[..AFFIX_NAME_COUNT]
        .iter()
        .any(|affix| joined.starts_with(affix) || joined.ends_with(affix));
    (preference, control_word_count, has_affix)
}

/// Splits at every character that is not a letter, and before a capital that starts a word.
fn split_words(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    characters
        .chunk_by(|a, b| {
            a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
        })
        .filter(|word| word[0].is_alphabetic())
        .map(|word| String::from_iter(word).to_lowercase())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_words_are_recognised_within_names() {
        for (names, expected) in [
            (&["BmKo", "BmWt"][..], "BmWt"),
            (&["case_1", "ctrl_1"], "ctrl_1"),
            (&["BMKO", "BMWT"], "BMWT"),
            (&["KO chow", "WT HFD", "WT chow"], "WT chow"),
            (&["mutant male", "wild-type male"], "wild-type male"),
            (&["WT", "control"], "control"),
            (&["abnormal", "constant light", "non-healthy"], "abnormal"),
        ] {
            let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
            assert_eq!(names[find_reference(&names, None).unwrap()], expected);
        }
    }
}
