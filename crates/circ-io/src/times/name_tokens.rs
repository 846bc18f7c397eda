//! The numbers in a sample name, and the words that mark one as a time.

use crate::text::time::{HOUR_UNITS, MINUTE_UNITS, ParsedTime, parse_any_time};

const MERIDIEMS: [&str; 2] = ["am", "pm"];

/// A number in a name, with the text on each side of it up to the adjacent numbers.
pub(super) struct NumberToken<'a> {
    pub(super) prefix: &'a str,
    pub(super) digits: &'a str,
    pub(super) suffix: &'a str,
}

/// Finds each run of digits, including one continuation as in `2.5`, `2:30`, `2h30` or `2p5`.
pub(super) fn tokenise_numbers(name: &str) -> Vec<NumberToken<'_>> {
    let is_digit = |character: char| character.is_ascii_digit();
    let count_leading_digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut tokens = Vec::new();
    let mut remainder = name;
    while let Some(start) = remainder.find(is_digit) {
        let (prefix, tail) = remainder.split_at(start);
        let mut end = count_leading_digits(tail);
        let next_digits = tail
            .get(end + 1..)
            .map_or("", |text| &text[..count_leading_digits(text)]);
        let has_continuation = match tail.as_bytes().get(end) {
            Some(b'.' | b',' | b':') => !next_digits.is_empty(),
            Some(b'h') => matches!(next_digits, "00" | "15" | "20" | "30" | "40" | "45"),
            Some(b'p') => matches!(next_digits, "25" | "5" | "75"),
            _ => false,
        };
        if has_continuation {
            end += 1 + count_leading_digits(&tail[end + 1..]);
        }
        remainder = &tail[end..];
        tokens.push(NumberToken {
            prefix,
            digits: &tail[..end],
            suffix: &remainder[..remainder.find(is_digit).unwrap_or(remainder.len())],
        });
    }
    tokens
}

impl NumberToken<'_> {
    /// Whether the word before the number is one of `labels`. `Liver_ZT` and `liverZT`
    /// end in the word `zt`, but `Oct` does not end in the word `ct`.
    pub(super) fn follows_label(&self, labels: &[&str]) -> bool {
        let prefix = self.prefix.trim_end_matches(['_', ' ', '.', '-', '=']);
        labels.iter().any(|label| {
            let Some((stem, word)) = prefix
                .len()
                .checked_sub(label.len())
                .and_then(|word_start| prefix.split_at_checked(word_start))
            else {
                return false;
            };
            let is_word_boundary = !stem.ends_with(char::is_alphabetic)
                || word.starts_with(char::is_uppercase)
                    && (stem.ends_with(char::is_lowercase) || *label == "zt");
            word.eq_ignore_ascii_case(label) && is_word_boundary
        })
    }

    /// The word after the number, in lower case.
    fn extract_next_word(&self) -> String {
        let characters = self.suffix.trim_start_matches([' ', '.']).chars();
        let word: String = characters
            .take_while(|character| character.is_alphabetic())
            .collect();
        word.to_lowercase()
    }

    /// Whether a unit, AM or PM follows the number, and no letter but `X` or `T` precedes it.
    pub(super) fn has_unit(&self) -> bool {
        let is_part_of_identifier =
            (self.prefix).ends_with(|last: char| last.is_alphabetic() && !"XxTt".contains(last));
        let word = self.extract_next_word();
        let mut units = HOUR_UNITS.iter().chain(&MINUTE_UNITS).chain(&MERIDIEMS);
        (units.any(|unit| word == *unit) || self.digits.contains('h')) && !is_part_of_identifier
    }

    /// Whether no letter adjoins the number. R adds `X` to a name that starts with a digit.
    pub(super) fn is_bare(&self) -> bool {
        (self.prefix.eq_ignore_ascii_case("x") || !self.prefix.ends_with(char::is_alphabetic))
            && !self.suffix.starts_with(char::is_alphabetic)
    }

    /// Parses `2.5`, `2,5`, `2:30`, `30min` or `8pm`. With `has_replicate_suffix`, the digits after
    /// a point are ignored.
    pub(super) fn parse_hours(&self, has_replicate_suffix: bool) -> Option<f64> {
        let word = self.extract_next_word();
        let text = match self.digits.split_once(['.', ',']) {
            _ if MERIDIEMS.contains(&word.as_str()) => format!("{}{word}", self.digits),
            Some((stem, _)) if has_replicate_suffix => stem.to_owned(),
            _ => self.digits.replace([',', 'p'], "."),
        };
        match parse_any_time(text.as_bytes())? {
            ParsedTime::Number(minutes) if MINUTE_UNITS.contains(&word.as_str()) => {
                Some(minutes / 60.0)
            }
            ParsedTime::Number(hours) | ParsedTime::Duration(hours) => Some(hours),
            ParsedTime::Clock(time) => Some(time.hours),
            ParsedTime::Timestamp(_) => None,
        }
    }
}
