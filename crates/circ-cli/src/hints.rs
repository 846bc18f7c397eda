//! Converts the libraries' typed hints to command-line options.
//!
//! The libraries do not know this program's options. A library message that has a hint ends with
//! an instruction such as "specify the date order", to which this module appends the option.

/// Formats an error and its causes on one line, with the option that resolves it, if any.
pub(crate) fn format_error(error: &anyhow::Error) -> String {
    let messages: Vec<String> = error
        .chain()
        .map(|cause| {
            let hint = cause.downcast_ref().and_then(circ_io::Error::hint);
            match cause.downcast_ref() {
                Some(bayesdcirc::Error::TooFewGroups(_)) => {
                    format!("{cause}; specify the group column with --group")
                }
                _ => append_option(&cause.to_string(), hint.and_then(get_reader_option)),
            }
        })
        .collect();
    messages.join(": ")
}

/// Formats a reader's note as a sentence, with the option that overrides the reader's choice.
pub(crate) fn format_reader_note(note: &circ_io::Note) -> String {
    append_option(&format!("{note}."), note.hint().and_then(get_reader_option))
}

/// Formats a warning of `circ rhythms`, with the option that may resolve it.
pub(crate) fn format_rhythms_warning(warning: &bayct::Warning) -> String {
    append_option(
        &warning.to_string(),
        warning.hint().and_then(get_rhythms_option),
    )
}

/// The key, under `settings` in `run.json`, of the option that corresponds to `hint`.
pub(crate) fn get_setting_key(hint: circ_io::Hint) -> Option<String> {
    let option = get_reader_option(hint)?.split(' ').next()?;
    Some(option.trim_start_matches('-').replace('-', "_"))
}

fn get_reader_option(hint: circ_io::Hint) -> Option<&'static str> {
    use circ_io::Hint;
    Some(match hint {
        Hint::Decimal => "--decimal",
        Hint::DateOrder => "--date-order",
        Hint::Worksheet => "--worksheet",
        Hint::SheetWorksheet => "--samples-worksheet",
        Hint::GeneColumn => "--gene-column",
        Hint::SampleSheet => "--samples",
        Hint::SampleColumn => "--sample-column",
        Hint::TimeColumn => "--time-column",
        Hint::SubjectColumn => "--subject-column",
        Hint::TissueColumn => "--tissue-column",
        // Every command that reads a sample sheet can produce this hint, but only one uses groups.
        Hint::GroupColumn => "--group (circ compare only)",
        Hint::TimeUnit => "--time-unit",
        Hint::TimeZone => "--time-zone",
        Hint::Step => "--time-column or --step",
        Hint::SeriesColumn => "--series-column",
        Hint::SeriesOrTimeColumn => "--series-column or --time-column",
        Hint::ValueColumn => "--value-column",
        Hint::Orientation => "--series-in",
        _ => return None,
    })
}

fn get_rhythms_option(hint: bayct::Hint) -> Option<&'static str> {
    match hint {
        bayct::Hint::SpecifyClockGenes => Some("--clock-genes FILE (one gene per line)"),
        _ => None,
    }
}

/// Appends " with `option`" to `message`, before its final full stop if it has one.
fn append_option(message: &str, option: Option<&str>) -> String {
    match (option, message.strip_suffix('.')) {
        (None, _) => message.to_owned(),
        (Some(option), Some(sentence)) => format!("{sentence} with {option}."),
        (Some(option), None) => format!("{message} with {option}"),
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;
    use circ_io::{Hint, Input};

    use super::*;

    #[test]
    fn option_is_appended_to_the_cause_that_has_the_hint() {
        let input = Input::from_bytes("a.tsv", "time\tsignal\n0\t1,250\n1\t2,500\n");
        let cause = circ_io::read_series(input).unwrap_err();
        let expected = format!("cannot load: {cause} with --decimal");
        assert_eq!(
            format_error(&anyhow!(cause).context("cannot load")),
            expected
        );
    }

    #[test]
    fn error_without_hint_is_unchanged() {
        let error = anyhow!("cause").context("context");
        assert_eq!(format_error(&error), "context: cause");
    }

    /// The end-to-end tests cover the other hints. These two would need a workbook.
    #[test]
    fn worksheet_hints_distinguish_the_matrix_from_the_sample_sheet() {
        assert_eq!(
            [Hint::Worksheet, Hint::SheetWorksheet].map(get_reader_option),
            [Some("--worksheet"), Some("--samples-worksheet")]
        );
    }
}
