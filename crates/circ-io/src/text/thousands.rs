//! Detection of numbers such as `6.187` whose mark may separate thousands.
//!
//! If every such number has three digits after the mark, both interpretations parse. They differ
//! by more than a constant factor only if there are also plain integers, such as `797`.

use super::number::NumberFormat;
use crate::error::Problem;
use crate::hint::Hint;

/// The mark and the three digits after it.
const GROUP_LENGTH: usize = 4;
/// Some locales write four digits without a separator, but none writes five.
const MIN_SEPARATED_VALUE: f64 = 10_000.0;

/// If the mark separates thousands, the integers below 1,000 come within this factor of the values
/// above it. Logarithms such as `6` and `6.187` do not.
const MAX_GAP_FACTOR: f64 = 50.0;

/// The evidence from one set of comparable values, such as a series or a matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThousandsCheck {
    /// `None` once the mark is known to be a decimal mark.
    mark: Option<u8>,
    /// The smallest absolute value with the mark, and the largest integer without it.
    marked_value: f64,
    plain_integer: f64,
}

impl ThousandsCheck {
    pub(crate) fn new(format: NumberFormat) -> Self {
        Self {
            mark: format.assumed_mark,
            marked_value: f64::INFINITY,
            plain_integer: 0.0,
        }
    }

    /// Records a cell that was parsed as `value`.
    #[inline]
    pub(crate) fn observe(&mut self, cell: &[u8], value: f64) {
        let Some(mark) = self.mark else { return };
        let is_one_group = (1.0..1000.0).contains(&value.abs());
        if is_one_group && cell.len() > GROUP_LENGTH && cell[cell.len() - GROUP_LENGTH] == mark {
            self.marked_value = self.marked_value.min(value.abs());
        } else if !value.is_nan() && (value.abs() >= MIN_SEPARATED_VALUE || cell.contains(&mark)) {
            self.mark = None;
        } else if is_one_group {
            self.plain_integer = self.plain_integer.max(value.abs());
        }
    }

    /// Fails if one of the `checks` of a file is ambiguous, and none has identified the mark.
    pub(crate) fn validate_all(checks: &[Self]) -> Result<(), Problem> {
        let marks: Option<Vec<u8>> = checks.iter().map(|check| check.mark).collect();
        let example = (checks
            .iter()
            .map(|check| (check.marked_value, check.plain_integer)))
        .find(|(marked_value, integer)| 1000.0 * marked_value <= MAX_GAP_FACTOR * integer);
        let (Some([mark, ..]), Some((marked_value, integer))) = (marks.as_deref(), example) else {
            return Ok(());
        };
        let text = format!("{marked_value:.3}").replace('.', &char::from(*mark).to_string());
        let description = format!(
            "{text} beside {integer} is ambiguous: it could be {marked_value} or {:.0}",
            1000.0 * marked_value
        );
        Err(Problem::new(description, Hint::Decimal))
    }
}
