//! The input of `circ spectrum`: its arguments, and reading.

use std::path::PathBuf;

use anyhow::Result;
use bsa::Series;
use circ_io::{Orientation, SeriesFile};
use serde::Serialize;

use crate::arguments::{AMBIGUOUS_INPUT_HEADING, FileFormatArguments};
use crate::format::{format_count, format_significant};
use crate::run_context::RunContext;

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum OrientationArgument {
    Columns,
    Rows,
}

/// The file of series, and how to read it.
#[derive(clap::Args, Serialize)]
pub(super) struct SeriesArguments {
    /// Table of series in wide or long format (CSV, TSV or xlsx), or a Trikinetics monitor file
    #[arg(value_name = "SERIES")]
    pub series: PathBuf,
    /// Exclude observations before this time
    #[arg(long, value_name = "T")]
    from: Option<f64>,
    /// Exclude observations after this time
    #[arg(long, value_name = "T")]
    to: Option<f64>,
    /// Column of times, or the columns that form one, as in Day,Hour
    #[arg(long, value_name = "NAME", help_heading = AMBIGUOUS_INPUT_HEADING)]
    time_column: Option<String>,
    /// Interval between rows, for a file without times
    #[arg(long, value_name = "X", conflicts_with = "time_column", help_heading = AMBIGUOUS_INPUT_HEADING)]
    step: Option<f64>,
    /// Columns that label the series of a long-format table, or none
    #[arg(long, value_name = "A,B", help_heading = AMBIGUOUS_INPUT_HEADING)]
    series_column: Option<String>,
    /// Columns of values [default: every column of measurements]
    #[arg(long, value_name = "A,B", help_heading = AMBIGUOUS_INPUT_HEADING)]
    value_column: Option<String>,
    /// Whether the series are in columns or in rows
    #[arg(long, value_name = "AXIS", help_heading = AMBIGUOUS_INPUT_HEADING)]
    series_in: Option<OrientationArgument>,
    /// Time zone of the timestamps, such as Europe/Berlin, to correct for daylight saving time
    #[arg(long, value_name = "NAME", help_heading = AMBIGUOUS_INPUT_HEADING)]
    time_zone: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    file_format: FileFormatArguments,
}

impl SeriesArguments {
    /// Reads the sets of series that share their times, within the range of `--from` and `--to`.
    pub(super) fn load_series(&self, context: &mut RunContext) -> Result<Vec<Series>> {
        let mut loaded = SeriesFile::new(self.file_format.build_input(&self.series))
            .orientation(self.series_in.map(|axis| match axis {
                OrientationArgument::Columns => Orientation::Columns,
                OrientationArgument::Rows => Orientation::Rows,
            }))
            .time_column(self.time_column.clone())
            .series_column(self.series_column.clone())
            .value_column(self.value_column.clone())
            .step(self.step)
            .time_zone(self.time_zone.clone())
            .read()?;
        let (mut sets, mut range_error) = (Vec::new(), None);
        for table in std::mem::take(&mut loaded.data) {
            let mut set = Series::new(table.times)?;
            for (name, values) in table.names.iter().zip(table.values) {
                set = set.with(name, values)?;
            }
            // Series that lie outside the range are reported as having no values.
            sets.push(match self.restrict_times(set) {
                Ok(set) => set,
                Err(error) => {
                    range_error = Some(error);
                    (table.names.iter())
                        .try_fold(Series::new([])?, |set, name| set.with(name, []))?
                }
            });
        }
        let times = || sets.iter().flat_map(Series::times).copied();
        if let Some(error) = range_error.filter(|_| times().next().is_none()) {
            return Err(error.into());
        }
        let (start, end) = (
            times().fold(f64::NAN, f64::min),
            times().fold(f64::NAN, f64::max),
        );
        let description = format!(
            "Read {} at {}{}, from {} to {}.",
            format_count(sets.iter().map(|set| set.names().len()).sum(), "series"),
            if sets.len() > 1 { "up to " } else { "" },
            format_count(
                sets.iter().map(|set| set.times().len()).max().unwrap_or(0),
                "time point"
            ),
            format_significant(start),
            format_significant(end)
        );
        context.record_input(description, &loaded);
        context.record_setting("from", self.from.unwrap_or(start));
        context.record_setting("to", self.to.unwrap_or(end));
        Ok(sets)
    }

    fn restrict_times(&self, set: Series) -> Result<Series, bsa::Error> {
        if self.from.is_none() && self.to.is_none() {
            return Ok(set);
        }
        set.between(
            self.from.unwrap_or(f64::NEG_INFINITY),
            self.to.unwrap_or(f64::INFINITY),
        )
    }
}
