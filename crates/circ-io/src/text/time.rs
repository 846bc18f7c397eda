//! Parsing of times: `ZT4`, `6 h`, `14:30`, `2:30 PM` and timestamps.

use jiff::civil::Date;

use super::number::{DECIMAL_MARKS, NumberFormat, is_number};
use crate::error::Expected;
use crate::source::input::DateOrder;

pub(crate) const HOURS_PER_DAY: f64 = 24.0;
/// Spellings of the unit "hour".
pub(crate) const HOUR_UNITS: [&str; 5] = ["hours", "hour", "hrs", "hr", "h"];
pub(crate) const MINUTE_UNITS: [&str; 3] = ["minutes", "mins", "min"];
/// Prefixes of a numeric time: zeitgeber time, circadian time, time point and time.
const TIME_PREFIXES: [&str; 4] = ["zt", "ct", "tp", "t"];
/// Suffixes of the 12-hour clock, each with the hour at which its half of the day starts.
const MERIDIEM_SUFFIXES: [(&str, f64); 4] =
    [("am", 0.0), ("a.m.", 0.0), ("pm", 12.0), ("p.m.", 12.0)];
const UTC_SUFFIXES: [&str; 3] = ["z", "utc", "gmt"];
/// Two-digit years below this are in the 2000s and the others in the 1900s, as in POSIX `strptime`.
const TWO_DIGIT_YEAR_PIVOT: i16 = 69;
pub(crate) const DATE_ORDERS: [DateOrder; 3] = [
    DateOrder::DayFirst,
    DateOrder::MonthFirst,
    DateOrder::YearFirst,
];

/// The time in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ParsedTime {
    /// A number in the time unit of the file, or NaN for a missing value.
    Number(f64),
    /// A time of day or a duration written as hours and minutes, converted to hours.
    Clock(ClockTime),
    /// An elapsed time with a unit other than hours, converted to hours.
    Duration(f64),
    /// A date, with or without a time of day.
    Timestamp(Timestamp),
}

impl ParsedTime {
    pub(crate) const MISSING: Self = Self::Number(f64::NAN);

    /// Whether it is a date without a time of day.
    pub(crate) fn is_date(self) -> bool {
        matches!(self, Self::Timestamp(Timestamp { time: None, .. }))
    }

    /// Applies AM or PM from another cell. Returns `None` if this is not on a 12-hour clock.
    pub(crate) fn apply_meridiem(self, marker: &[u8]) -> Option<Self> {
        let convert = |hours: f64| {
            let start = find_meridiem_start(marker).filter(|_| (1.0..13.0).contains(&hours))?;
            Some(ClockTime {
                hours: hours % 12.0 + start,
                has_meridiem: true,
            })
        };
        match self {
            _ if self.is_missing() => Some(self),
            Self::Number(hours)
            | Self::Clock(ClockTime {
                hours,
                has_meridiem: false,
            }) => convert(hours).map(Self::Clock),
            Self::Timestamp(
                timestamp @ Timestamp {
                    time: Some(time), ..
                },
            ) if !time.has_meridiem => Some(Self::Timestamp(Timestamp {
                time: Some(convert(time.hours)?),
                ..timestamp
            })),
            _ => None,
        }
    }

    pub(crate) fn is_missing(self) -> bool {
        matches!(self, Self::Number(time) if time.is_nan())
    }
}

/// Hours and minutes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ClockTime {
    pub(crate) hours: f64,
    /// Whether it was marked AM or PM.
    pub(crate) has_meridiem: bool,
}

/// A date under each order of its fields, and a time of day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timestamp {
    /// The date under each of [`DATE_ORDERS`], if it is valid in that order.
    pub(crate) dates: [Option<Date>; 3],
    /// `None` for a date alone.
    pub(crate) time: Option<ClockTime>,
    /// Hours ahead of UTC, if the timestamp states it.
    pub(crate) utc_offset: Option<f32>,
}

/// Parses a cell as a time, or reports what was expected instead.
pub(crate) fn parse_time(cell: &[u8], format: NumberFormat) -> Result<ParsedTime, Expected> {
    try_parse_time(cell, format).ok_or_else(|| match format.parse_cell(cell) {
        // A number with the wrong decimal mark has a more specific error.
        Err(expected) if is_number(cell) => expected,
        _ => Expected::Time,
    })
}

/// Parses a cell as a time, or returns `None` if it is not one.
pub(crate) fn try_parse_time(cell: &[u8], format: NumberFormat) -> Option<ParsedTime> {
    if let Ok(number) = format.parse_cell(cell) {
        return Some(ParsedTime::Number(number));
    }
    let text = str::from_utf8(cell).ok()?.trim().to_ascii_lowercase();
    parse_labelled_number(&text, format)
        .map(ParsedTime::Number)
        .or_else(|| parse_clock_time(&text).map(ParsedTime::Clock))
        .or_else(|| parse_timestamp(&text).map(ParsedTime::Timestamp))
        .or_else(|| parse_duration(&text, format).map(ParsedTime::Duration))
}

/// Parses a non-missing time under either decimal mark, to classify a cell.
pub(crate) fn parse_any_time(cell: &[u8]) -> Option<ParsedTime> {
    DECIMAL_MARKS
        .into_iter()
        .find_map(|decimal| try_parse_time(cell, NumberFormat::new(decimal)))
        .filter(|time| !time.is_missing())
}

/// Removes the first of `suffixes` that `text` ends with, if any.
fn strip_any_suffix<'a>(text: &'a str, suffixes: &[&str]) -> &'a str {
    suffixes
        .iter()
        .find_map(|suffix| text.strip_suffix(suffix))
        .unwrap_or(text)
}

/// Parses a number with a time prefix or an hour unit: `zt4`, `ct 18`, `t_6`, `6 h`.
fn parse_labelled_number(text: &str, format: NumberFormat) -> Option<f64> {
    let unprefixed = TIME_PREFIXES
        .iter()
        .find_map(|prefix| text.strip_prefix(prefix))
        .unwrap_or(text)
        .trim_start_matches([' ', '_']);
    let number = strip_any_suffix(unprefixed, &HOUR_UNITS).trim();
    format
        .parse_cell(number.as_bytes())
        .ok()
        .or_else(|| number.parse().ok())
        .filter(|value: &f64| value.is_finite())
}

/// Parses `30 min`, or the `1 days 04:00:00` of pandas, into hours.
fn parse_duration(text: &str, format: NumberFormat) -> Option<f64> {
    if let Some((days, time)) = text.split_once(" days ").or(text.split_once(" day ")) {
        return Some(
            f64::from(parse_digits::<u32>(days)?) * HOURS_PER_DAY + parse_clock_time(time)?.hours,
        );
    }
    let number = MINUTE_UNITS
        .iter()
        .find_map(|unit| text.strip_suffix(unit))?;
    let minutes = format.parse_cell(number.trim().as_bytes()).ok()?;
    minutes.is_finite().then_some(minutes / 60.0)
}

fn find_meridiem_start(marker: &[u8]) -> Option<f64> {
    let is_match = |(suffix, _): &&(&str, f64)| marker.eq_ignore_ascii_case(suffix.as_bytes());
    MERIDIEM_SUFFIXES
        .iter()
        .find(is_match)
        .map(|(_, start)| *start)
}

pub(crate) fn is_meridiem(cell: &[u8]) -> bool {
    find_meridiem_start(cell).is_some()
}

/// Parses an integer that consists of digits only, without a sign.
fn parse_digits<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| text.parse().ok())?
}

/// Parses `14:30`, `36:00:15.5`, `-0:30`, `14h30`, `2:30 pm` or `2 p.m.` into hours.
fn parse_clock_time(text: &str) -> Option<ClockTime> {
    let text = match text {
        "noon" => "12 pm",
        "midnight" => "12 am",
        _ => text,
    };
    let (text, meridiem_start) = MERIDIEM_SUFFIXES
        .iter()
        .find_map(|&(suffix, start)| Some((text.strip_suffix(suffix)?.trim_end(), Some(start))))
        .unwrap_or((text, None));
    let (sign, text) = text
        .strip_prefix('-')
        .map_or((1.0, text), |unsigned| (-1.0, unsigned));
    // `8.30` is a clock time only if AM or PM follows it.
    let is_separator =
        |character| matches!(character, ':' | 'h') || character == '.' && meridiem_start.is_some();
    let mut fields = text.splitn(3, is_separator);
    let hour = f64::from(parse_digits::<u32>(fields.next()?)?);
    let minute = match fields.next() {
        Some(field) if field.len() == 2 => {
            parse_digits::<u8>(field).filter(|&minute| minute < 60)?
        }
        None if meridiem_start.is_some() => 0,
        _ => return None,
    };
    let second: f64 = match fields.next() {
        Some(field) => field.replace(',', ".").parse().ok()?,
        None => 0.0,
    };
    let hour = match meridiem_start {
        Some(start) if (1.0..=12.0).contains(&hour) && sign > 0.0 => hour % 12.0 + start,
        Some(_) => return None,
        None => hour,
    };
    (0.0..=60.0).contains(&second).then_some(ClockTime {
        hours: sign * (hour + f64::from(minute) / 60.0 + second / 3600.0),
        has_meridiem: meridiem_start.is_some(),
    })
}

/// Parses a date, followed by an optional clock time and an optional offset from UTC.
fn parse_timestamp(text: &str) -> Option<Timestamp> {
    let (first, remainder) = split_date_field(text);
    let (second, remainder) = split_date_field(remainder);
    let (third, remainder) = split_date_field(remainder);
    let is_numeric = |field: &str| parse_digits::<i16>(field).is_some();
    let year_first = parse_date(first, second, third);
    let (day_first, month_first) = (
        parse_date(third, second, first),
        parse_date(third, first, second),
    );
    // A month name, or a leading four-digit year, determines the order.
    let dates = if first.len() == 4 && is_numeric(first) {
        [year_first; 3]
    } else if !is_numeric(first) || !is_numeric(second) {
        [day_first.or(month_first); 3]
    } else {
        [day_first, month_first, year_first]
    };
    dates.iter().flatten().next()?;

    let remainder = remainder.trim_start_matches([' ', ',', 't']);
    // A name such as CET does not identify an offset, so the time is read as a local one.
    let remainder = match remainder.rsplit_once(' ') {
        Some((time, zone))
            if zone.len() <= 4 && zone.ends_with('t') && !UTC_SUFFIXES.contains(&zone) =>
        {
            time
        }
        _ => remainder,
    };
    let unsuffixed = strip_any_suffix(remainder, &UTC_SUFFIXES);
    let (time, offset) =
        unsuffixed.split_at(unsuffixed.find(['+', '-']).unwrap_or(unsuffixed.len()));
    Some(Timestamp {
        dates,
        time: match time {
            "" => None,
            _ => Some(parse_clock_time(time.trim())?),
        },
        utc_offset: match offset {
            "" => (unsuffixed.len() < remainder.len()).then_some(0.0),
            _ => Some(parse_utc_offset(offset)?),
        },
    })
}

/// Splits off the next run of digits or of letters, after any separators.
fn split_date_field(text: &str) -> (&str, &str) {
    const SEPARATORS: [char; 5] = ['-', '/', '.', ' ', ','];
    let text = text.trim_start_matches(SEPARATORS);
    let is_numeric = text.starts_with(|first: char| first.is_ascii_digit());
    let end = text.find(|character: char| {
        SEPARATORS.contains(&character) || character.is_ascii_digit() != is_numeric
    });
    text.split_at(end.unwrap_or(text.len()))
}

/// Parses `+01`, `-0530` or `+05:30` into hours.
fn parse_utc_offset(text: &str) -> Option<f32> {
    let digits: u16 = parse_digits(&text.get(1..)?.replace(':', ""))?;
    let hours = if text.len() <= "+hh".len() {
        f32::from(digits)
    } else {
        f32::from(digits / 100) + f32::from(digits % 100) / 60.0
    };
    Some(if text.starts_with('-') { -hours } else { hours })
}

/// Parses a date whose month is a number, an English name or its abbreviation.
fn parse_date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), parse_digits::<i16>(year)?) {
        (4, year) => year,
        (2, year) if year < TWO_DIGIT_YEAR_PIVOT => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    let parse_month_name = |format| jiff::fmt::strtime::parse(format, month).ok()?.month();
    let month = parse_digits(month)
        .or_else(|| parse_month_name("%b"))
        .or_else(|| parse_month_name("%B"))?;
    Date::new(year, month, parse_digits(day)?).ok()
}
