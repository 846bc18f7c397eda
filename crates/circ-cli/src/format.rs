//! Formats numbers, counts and lists of names for messages.

const MAX_LISTED_NAMES: usize = 8;

/// Formats `value` with four significant digits, or with all of its integer digits if it has more.
pub(crate) fn format_significant(value: f64) -> String {
    let rounded = if value.abs() >= 1000.0 {
        value.round()
    } else {
        round_to_significant_digits(value, 4)
    };
    rounded.to_string()
}

/// Rounds `value` to `digit_count` significant decimal digits, which must be at least 1.
pub(crate) fn round_to_significant_digits(value: f64, digit_count: usize) -> f64 {
    let precision = digit_count - 1;
    format!("{value:.precision$e}").parse().unwrap_or(value)
}

/// Formats a count with its noun: "1 gene", "2 genes", "2 series".
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    let suffix = if count == 1 || noun.ends_with('s') {
        ""
    } else {
        "s"
    };
    format!("{count} {noun}{suffix}")
}

/// Joins the first [`MAX_LISTED_NAMES`] names with commas, and counts the remainder.
pub(crate) fn format_name_list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let listed_names: Vec<String> = names
        .by_ref()
        .take(MAX_LISTED_NAMES)
        .map(|name| name.as_ref().to_owned())
        .collect();
    let list = listed_names.join(", ");
    match names.count() {
        0 => list,
        omitted_count => format!("{list} and {omitted_count} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_significant_digits_and_all_integer_digits() {
        assert_eq!(
            [23.987_654, 0.000_123_456, 24.0, 86_399.6, -999.96].map(format_significant),
            ["23.99", "0.0001235", "24", "86400", "-1000"]
        );
    }

    #[test]
    fn nouns_agree_with_their_count() {
        assert_eq!(format_count(1, "gene"), "1 gene");
        assert_eq!(format_count(0, "gene"), "0 genes");
        assert_eq!(format_count(2, "series"), "2 series");
    }

    #[test]
    fn name_lists_are_truncated_after_eight_names() {
        let format_first = |count: u8| format_name_list((1..=count).map(|name| name.to_string()));
        assert_eq!(format_first(8), "1, 2, 3, 4, 5, 6, 7, 8");
        assert_eq!(format_first(9), "1, 2, 3, 4, 5, 6, 7, 8 and 1 more");
    }
}
