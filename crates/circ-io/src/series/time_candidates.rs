//! The columns, and combinations of columns, that could be the times of a series table.

use super::time_parts::{TimeParts, number_days, resemble_hhmm};
use crate::error::{Expected, Problem, truncate_text};
use crate::source::input::TimeUnit;
use crate::text::column_table::{Cells, ColumnTable};
use crate::text::headers::{HeaderUnit, TimeHeader};
use crate::times::axis::{TimeAxis, TimeFormat, TimeSettings};
use crate::times::spacing::{are_consecutive, are_integers, sort_distinct};

pub(super) struct TimeCandidate {
    pub(super) columns: Vec<usize>,
    pub(super) axis: TimeAxis,
    /// The unit of the values of `axis`, if it is known.
    pub(super) unit: Option<HeaderUnit>,
    /// Whether the times are whole days, months or years.
    pub(super) is_calendar_part: bool,
}

impl TimeCandidate {
    /// Whether the times count 0, 1, 2 or 1, 2, 3 and have no unit.
    pub(super) fn resembles_index(&self) -> bool {
        let distinct = || sort_distinct(&self.axis.times);
        self.unit.is_none()
            && are_integers(&self.axis.times)
            && are_consecutive(&distinct())
            && distinct()[0] <= 1.0
    }

    pub(super) fn from_column(
        table: &ColumnTable,
        index: usize,
        settings: TimeSettings,
    ) -> Result<Self, Problem> {
        let column = &table.columns[index];
        let header = TimeHeader::parse(&column.header);
        let mut unit = header.and_then(|header| header.unit);
        let mut axis = match &column.cells {
            Cells::Times(cells) => TimeAxis::from_cells(cells, settings)?,
            Cells::Numbers(numbers) => TimeAxis::new(numbers.clone(), TimeFormat::Number),
            Cells::Labels(labels) if unit == Some(HeaderUnit::Day) => {
                TimeAxis::new(number_days(labels), TimeFormat::Number)
            }
            Cells::Labels(labels) => {
                let found = truncate_text(&String::from_utf8_lossy(
                    labels.texts.first().map_or_default(Vec::as_slice),
                ));
                return Err(Problem::new(
                    format!("expected {}, found {found:?}", Expected::Time.description()),
                    None,
                ));
            }
        };
        let is_calendar_part = !axis.has_time_of_day
            || matches!(
                unit,
                Some(HeaderUnit::Day | HeaderUnit::Month | HeaderUnit::Year)
            ) && are_integers(&axis.times);
        match axis.format {
            TimeFormat::Clock
                if settings.unit.is_none()
                    && header.is_some_and(|header| header.is_minutes_and_seconds) =>
            {
                axis = TimeAxis::new(axis.times, TimeFormat::Number);
                unit = Some(HeaderUnit::Minute);
            }
            TimeFormat::Number
                if settings.unit == Some(TimeUnit::Hhmm)
                    || settings.unit.is_none() && unit.is_none() && resemble_hhmm(&axis.times) =>
            {
                axis = TimeAxis::new(
                    TimeUnit::Hhmm.convert_to_hours(&axis.times)?,
                    TimeFormat::Clock,
                );
            }
            _ => {}
        }
        Ok(Self {
            columns: vec![index],
            unit: if axis.format == TimeFormat::Number {
                unit
            } else {
                Some(HeaderUnit::Hour)
            },
            axis,
            is_calendar_part,
        })
    }

    /// Combines those of `columns` that are parts of one time, such as a day and an hour. Returns
    /// `None` unless at least two are. If they are `specified`, their values are not validated.
    pub(super) fn from_parts(
        table: &ColumnTable,
        columns: &[usize],
        are_specified: bool,
        settings: TimeSettings,
    ) -> Option<Result<Self, Problem>> {
        let mut parts = TimeParts {
            table,
            available: columns,
            are_specified,
            used: Vec::new(),
        };
        let (axis, unit) = parts.combine(settings)?;
        parts.used.sort_unstable();
        let build_candidate = |axis| Self {
            columns: parts.used.clone(),
            axis,
            unit: Some(unit),
            is_calendar_part: false,
        };
        (parts.used.len() > 1).then(|| axis.map(build_candidate))
    }
}
