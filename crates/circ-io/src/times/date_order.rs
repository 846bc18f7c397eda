//! Detection of the order of day, month and year in a column of timestamps.

use jiff::civil::Date;

use crate::candidates::Candidates;
use crate::error::Problem;
use crate::hint::Hint;
use crate::source::input::DateOrder;
use crate::text::time::{DATE_ORDERS, HOURS_PER_DAY, Timestamp};

/// The names of [`DATE_ORDERS`].
const ORDER_NAMES: [&str; 3] = ["day-first", "month-first", "year-first"];

/// The timestamps under one order.
pub(super) struct DatedTimes {
    pub(super) first_day: Date,
    /// Local hours since 00:00 on `first_day`, or NaN for a missing timestamp.
    pub(super) hours: Vec<f64>,
    /// The name of the order, if another one was valid too.
    pub(super) selected_order: Option<&'static str>,
}

impl DatedTimes {
    /// Returns `None` if a date is invalid in the order with this index.
    fn new(timestamps: &[Option<Timestamp>], order_index: usize) -> Option<Self> {
        let dates = timestamps
            .iter()
            .flatten()
            .map(|timestamp| timestamp.dates[order_index]);
        // `None` is the smallest value.
        let first_day = dates.min()??;
        let convert = |timestamp: &Timestamp| {
            let day_start = timestamp.dates[order_index]?
                .duration_since(first_day)
                .as_hours();
            Some(day_start as f64 + timestamp.time.map_or(0.0, |time| time.hours))
        };
        Some(Self {
            first_day,
            hours: (timestamps.iter())
                .map(|timestamp| timestamp.as_ref().and_then(convert).unwrap_or(f64::NAN))
                .collect(),
            selected_order: Some(ORDER_NAMES[order_index]),
        })
    }

    /// Whether these are several readings a day on consecutive days. In the wrong order, such
    /// days are months or years apart.
    fn is_continuous(&self) -> bool {
        let times = super::spacing::sort_distinct(&self.hours);
        let mut days: Vec<f64> = times
            .iter()
            .map(|time| (time / HOURS_PER_DAY).floor())
            .collect();
        days.dedup();
        times.len() >= 2 * days.len() && super::spacing::are_consecutive(&days)
    }
}

/// Converts `timestamps`, of which at least one is present, in the given order or else in the
/// only plausible one.
pub(super) fn convert_timestamps(
    timestamps: &[Option<Timestamp>],
    order: Option<DateOrder>,
) -> Result<DatedTimes, Problem> {
    let is_fixed = |timestamp: &Timestamp| {
        timestamp
            .dates
            .iter()
            .all(|date| *date == timestamp.dates[0])
    };
    let order =
        order.or((timestamps.iter().flatten().all(is_fixed)).then_some(DateOrder::DayFirst));
    let mut valid: Vec<DatedTimes> = (0..DATE_ORDERS.len())
        .filter(|&index| order.is_none_or(|order| order == DATE_ORDERS[index]))
        .filter_map(|index| DatedTimes::new(timestamps, index))
        .collect();
    let are_equal = |a: &DatedTimes, b: &DatedTimes| {
        (a.hours.iter().map(|time| time.to_bits())).eq(b.hours.iter().map(|time| time.to_bits()))
    };
    if valid.iter().all(|times| are_equal(times, &valid[0])) {
        valid.truncate(1);
        let mut times = valid.pop().ok_or_else(|| match order {
            Some(_) => Problem::new("the dates are not all valid in the specified order", None),
            None => Problem::new(
                "the dates are not all valid in one order of day, month and year",
                None,
            ),
        })?;
        times.selected_order = None;
        return Ok(times);
    }
    let describe = |times: DatedTimes| {
        let name = times.selected_order.unwrap_or_default();
        (format!("{name} (starting on {})", times.first_day), times)
    };
    let chosen = Candidates::from_iter(valid.into_iter().map(describe))
        .keep_best(DatedTimes::is_continuous)
        .merge_equivalent(are_equal)
        .choose("the order of dates such as 01/02/2024", Hint::DateOrder)?;
    Ok(chosen.expect("several orders are valid, so one is the best"))
}
