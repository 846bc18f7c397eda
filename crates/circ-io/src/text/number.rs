//! Parsing of numbers and missing values, and detection of the decimal mark.

use crate::error::Expected;
use crate::source::input::Decimal;

/// Spellings of a missing value, matched in any letter case.
const MISSING_VALUES: [&str; 31] = [
    "",
    "NA",
    "N/A",
    "N.A.",
    "<NA>",
    "NaN",
    "-NaN",
    "null",
    "\\N",
    "None",
    "nil",
    "ND",
    "N.D.",
    "missing",
    "-",
    "--",
    "–",
    "—",
    ".",
    "?",
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#NUM!",
    "#REF!",
    "#NAME?",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#FIELD!",
    "#GETTING_DATA",
];
pub(crate) const DECIMAL_MARKS: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
/// Cells with a point or a comma that are examined to detect the decimal mark.
const DETECTION_CELL_COUNT: usize = 5_000;
/// Length of the stack buffer for a number without its sign and thousands separators.
const MAX_NUMBER_BYTES: usize = 80;
const DIGITS_PER_GROUP: usize = 3;

pub(crate) fn is_missing(cell: &[u8]) -> bool {
    !cell.first().is_some_and(u8::is_ascii_digit)
        && MISSING_VALUES
            .iter()
            .any(|spelling| cell.eq_ignore_ascii_case(spelling.as_bytes()))
}

/// Whether the cell is a finite number under either decimal mark.
pub(crate) fn is_number(cell: &[u8]) -> bool {
    DECIMAL_MARKS
        .into_iter()
        .any(|decimal| parse_localised_number(cell, decimal).is_some())
}

/// Counts of the numeric and the non-numeric cells of a column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CellCounts {
    pub(crate) numeric: usize,
    pub(crate) text: usize,
}

impl CellCounts {
    /// Counts the first `max_count` cells that are not missing values.
    pub(crate) fn from_cells<'a>(cells: impl Iterator<Item = &'a [u8]>, max_count: usize) -> Self {
        let (mut numeric, mut text) = (0, 0);
        for cell in cells.filter(|cell| !is_missing(cell)).take(max_count) {
            if is_number(cell) {
                numeric += 1;
            } else {
                text += 1;
            }
        }
        Self { numeric, text }
    }

    pub(crate) fn is_mostly_text(self) -> bool {
        self.text > self.numeric
    }
}

/// The number format of one file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NumberFormat {
    /// `None` if no cell determines the mark, in which case `1,234` is ambiguous.
    decimal: Option<Decimal>,
    /// The mark that is assumed to be the decimal mark, if no cell has proved it to be.
    pub(super) assumed_mark: Option<u8>,
}

impl NumberFormat {
    pub(crate) fn new(decimal: Decimal) -> Self {
        Self {
            decimal: Some(decimal),
            assumed_mark: None,
        }
    }

    /// Selects the decimal mark by a majority of the cells that are valid under only one mark.
    pub(super) fn detect<'a>(cells: impl Iterator<Item = &'a [u8]>, delimiter: u8) -> Self {
        let (mut point_count, mut comma_count, mut has_ambiguous_comma) = (0, 0, false);
        for cell in cells
            .filter(|cell| cell.contains(&b'.') || cell.contains(&b','))
            .take(DETECTION_CELL_COUNT)
        {
            let with_point = parse_localised_number(cell, Decimal::Point);
            let with_comma = parse_localised_number(cell, Decimal::Comma);
            match (with_point, with_comma) {
                (Some(_), None) => point_count += 1,
                (None, Some(_)) => comma_count += 1,
                (Some(_), Some(_)) => has_ambiguous_comma |= cell.contains(&b','),
                (None, None) => {}
            }
        }
        // Spreadsheets delimit with semicolons only in locales with a decimal comma.
        let has_comma_locale = point_count == 0 && has_ambiguous_comma && delimiter == b';';
        let decimal = if comma_count > point_count || has_comma_locale {
            Some(Decimal::Comma)
        } else {
            (point_count > 0).then_some(Decimal::Point)
        };
        let assumed_mark =
            (point_count + comma_count == 0).then_some(if has_comma_locale { b',' } else { b'.' });
        Self {
            decimal,
            assumed_mark,
        }
    }

    /// Parses a finite number. A missing value gives NaN.
    #[inline]
    pub(crate) fn parse_cell(self, cell: &[u8]) -> Result<f64, Expected> {
        if self.decimal != Some(Decimal::Comma)
            && let Ok(value) = fast_float2::parse::<f64, _>(cell)
            && value.is_finite()
        {
            return Ok(value);
        }
        self.parse_cell_slow_path(cell)
    }

    fn parse_cell_slow_path(self, cell: &[u8]) -> Result<f64, Expected> {
        let value = match self.decimal {
            Some(decimal) => parse_localised_number(cell, decimal),
            None if cell.contains(&b',') => None,
            None => parse_localised_number(cell, Decimal::Point),
        };
        match value {
            Some(value) => Ok(value),
            // `-Inf` is the logarithm of zero, which is not a measurement.
            None if is_missing(cell) || fast_float2::parse(cell) == Ok(f64::NEG_INFINITY) => {
                Ok(f64::NAN)
            }
            None if !is_number(cell) => Err(Expected::Number),
            None => Err(match self.decimal {
                Some(Decimal::Point) => Expected::DecimalPoint,
                Some(Decimal::Comma) => Expected::DecimalComma,
                None => Expected::UnambiguousNumber,
            }),
        }
    }
}

/// Parses a finite number whose thousands may be separated by the other mark, a
/// space or an apostrophe.
fn parse_localised_number(cell: &[u8], decimal: Decimal) -> Option<f64> {
    let (decimal_mark, thousands_mark) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let text = str::from_utf8(cell).ok()?.trim();
    let (sign, text) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => (-1.0, unsigned),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == decimal_mark) {
        return None;
    }
    let (integer_part, fraction) = match text.split_once(decimal_mark) {
        Some((integer_part, fraction)) => (integer_part, Some(fraction)),
        None => (text, None),
    };
    let groups = integer_part.split([thousands_mark, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let is_grouped = groups.clone().nth(1).is_some();
    let (mut buffer, mut length) = ([0; MAX_NUMBER_BYTES], 0);
    let mut append_text = |part: &str| {
        buffer
            .get_mut(length..length + part.len())?
            .copy_from_slice(part.as_bytes());
        length += part.len();
        Some(())
    };
    for (index, group) in groups.enumerate() {
        if is_grouped && !is_digit_group(group, index == 0) {
            return None;
        }
        append_text(group)?;
    }
    if let Some(fraction) = fraction {
        append_text(".")?;
        append_text(fraction)?;
    }
    let value: f64 = fast_float2::parse(&buffer[..length]).ok()?;
    value.is_finite().then_some(sign * value)
}

/// Whether `group` is valid between thousands separators, or before the first one.
fn is_digit_group(group: &str, is_leading: bool) -> bool {
    let has_valid_length = if is_leading {
        (1..=DIGITS_PER_GROUP).contains(&group.len()) && !group.starts_with('0')
    } else {
        group.len() == DIGITS_PER_GROUP
    };
    has_valid_length && group.bytes().all(|byte| byte.is_ascii_digit())
}
