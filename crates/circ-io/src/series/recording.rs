//! Conversion of the times of one continuous recording to elapsed times.

use super::settings::SeriesFile;
use crate::error::Problem;
use crate::hint::Hint;
use crate::note::ReadLog;
use crate::source::input::TimeUnit;
use crate::text::time::HOURS_PER_DAY;
use crate::times::axis::{
    TimeAxis, TimeFormat, TimeSettings, build_meridiem_problem, has_clock_wrap, unwrap_midnight,
};
use crate::times::spacing::are_within;
use crate::times::zone::ZoneConverter;

pub(super) struct TimeConverter {
    pub(super) settings: TimeSettings,
    zone: ZoneConverter,
}

impl TimeConverter {
    /// Validates the settings of `file` that concern times.
    pub(super) fn new(file: &SeriesFile) -> Result<Self, Problem> {
        match file.step {
            Some(step) if !(step.is_normal() && step > 0.0) => {
                return Err(Problem::new(
                    format!("expected a positive step, found {step}"),
                    None,
                ));
            }
            Some(_) if file.time_column.is_some() => {
                return Err(Problem::new(
                    "expected a time column or a step, found both",
                    None,
                ));
            }
            _ => {}
        }
        Ok(Self {
            settings: (&file.input).into(),
            zone: ZoneConverter::new(file.time_zone.as_deref())?,
        })
    }

    /// The elapsed times of the series that consists of these `rows` of `axis`.
    pub(super) fn convert(&self, axis: &TimeAxis, rows: &[usize]) -> Result<Vec<f64>, Problem> {
        let descent_count = rows
            .array_windows()
            .filter(|&&[a, b]| axis.times[b] < axis.times[a])
            .count();
        if 4 * descent_count <= 3 * rows.len() {
            return self.convert_in_order(axis, rows);
        }
        // The newest reading is first.
        let mut times = self.convert_in_order(axis, &Vec::from_iter(rows.iter().rev().copied()))?;
        times.reverse();
        Ok(times)
    }

    fn convert_in_order(&self, axis: &TimeAxis, rows: &[usize]) -> Result<Vec<f64>, Problem> {
        let mut times: Vec<f64> = rows.iter().map(|&row| axis.times[row]).collect();
        if axis.may_be_twelve_hour && has_clock_wrap(&times) {
            return Err(build_meridiem_problem(
                "every time is between 1:00 and 12:59",
            ));
        }
        match (axis.format, self.settings.unit, &axis.utc_offsets) {
            (TimeFormat::Timestamp(_), _, Some(offsets)) => {
                for (time, &row) in times.iter_mut().zip(rows) {
                    *time -= f64::from(offsets[row] - offsets[0]);
                }
            }
            (TimeFormat::Timestamp(first_day), _, None) => {
                self.zone.convert(&mut times, first_day)?
            }
            (TimeFormat::Clock, Some(TimeUnit::Minutes), _) => {
                times = TimeUnit::Minutes.convert_to_hours(&times)?
            }
            (TimeFormat::Clock, ..) if is_time_of_day(axis) => unwrap_midnight(&mut times),
            (TimeFormat::Number, Some(unit), _) => times = unit.convert_to_hours(&times)?,
            _ => {}
        }
        Ok(times)
    }

    /// Notes how the times of `axis` were converted.
    pub(super) fn describe_conversion(&self, axis: &TimeAxis, log: &mut ReadLog) {
        if let Some(order) = axis.selected_date_order {
            log.add_note(
                format!("the dates were read {order}, which makes them consecutive days"),
                Hint::DateOrder,
            );
            log.record_setting(Hint::DateOrder, order);
        }
        let message = match (axis.format, self.settings.unit) {
            (TimeFormat::Timestamp(_), _) => {
                "timestamps were converted to hours since 00:00 on the first day"
            }
            (TimeFormat::Clock, None | Some(TimeUnit::Hours | TimeUnit::Hhmm)) => {
                "clock times were converted to hours, with 14:30 as 14.5"
            }
            (TimeFormat::Duration, _) | (_, Some(_)) => "the times were converted to hours",
            (TimeFormat::Number, None) => return,
        };
        log.add_note(message, None);
    }
}

/// Whether the times are read from a clock, and so restart at midnight.
pub(super) fn is_time_of_day(axis: &TimeAxis) -> bool {
    axis.format == TimeFormat::Clock && are_within(&axis.times, 0.0, HOURS_PER_DAY)
}
