//! A file of series, and the settings that resolve an ambiguous layout.

use crate::source::input::Input;

/// Where each series lies in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    /// The times are in a column. This includes the long format.
    Columns,
    /// The times are in a row, and each following row is a series.
    Rows,
}

impl Orientation {
    pub(super) fn get_name(self) -> &'static str {
        match self {
            Self::Columns => "columns",
            Self::Rows => "rows",
        }
    }
}

/// A file of time series. Each part of its layout is detected unless it is set.
///
/// ```
/// # use circ_io::{Input, SeriesFile};
/// let text = "mouse,time,wheel\nA,0,5\nA,1,7\nA,2,4\nB,0.2,9\nB,1.2,8\nB,2.2,6\n";
/// let sets = SeriesFile::new(Input::from_bytes("wheel.csv", text)).read()?.data;
/// assert_eq!(sets[1].names, ["B"]);
/// assert_eq!(sets[1].times, [0.2, 1.2, 2.2]);
///
/// let file = SeriesFile::new(Input::from_bytes("counts.csv", "a,b\n5,2\n1,8\n4,3\n"));
/// assert!(file.read().is_err());
/// assert_eq!(file.step(0.5).read()?.data[0].times, [0.0, 0.5, 1.0]);
/// # Ok::<(), circ_io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SeriesFile {
    pub(super) input: Input,
    pub(super) orientation: Option<Orientation>,
    pub(super) time_column: Option<String>,
    pub(super) series_column: Option<String>,
    pub(super) value_column: Option<String>,
    pub(super) step: Option<f64>,
    pub(super) time_zone: Option<String>,
}

impl SeriesFile {
    /// A file whose whole layout is detected.
    pub fn new(input: impl Into<Input>) -> Self {
        Self {
            input: input.into(),
            orientation: None,
            time_column: None,
            series_column: None,
            value_column: None,
            step: None,
            time_zone: None,
        }
    }

    /// Sets whether the series are in columns or in rows.
    pub fn orientation(mut self, orientation: impl Into<Option<Orientation>>) -> Self {
        self.orientation = orientation.into();
        self
    }

    /// Sets the column of times, which may then be in any order. Several columns that form one
    /// time are separated by commas, as in `Day,Hour`.
    pub fn time_column(mut self, name: impl Into<Option<String>>) -> Self {
        self.time_column = name.into();
        self
    }

    /// Sets the column that labels the series of a long-format table. It may be several columns
    /// separated by commas, or `none`.
    pub fn series_column(mut self, name: impl Into<Option<String>>) -> Self {
        self.series_column = name.into();
        self
    }

    /// Sets the column of values, or several columns separated by commas.
    pub fn value_column(mut self, name: impl Into<Option<String>>) -> Self {
        self.value_column = name.into();
        self
    }

    /// Gives each series the times 0, `step`, 2 × `step`, … instead of reading times.
    pub fn step(mut self, step: impl Into<Option<f64>>) -> Self {
        self.step = step.into();
        self
    }

    /// Sets the IANA time zone, such as `Europe/Berlin`, of timestamps that state no offset.
    pub fn time_zone(mut self, name: impl Into<Option<String>>) -> Self {
        self.time_zone = name.into();
        self
    }
}
