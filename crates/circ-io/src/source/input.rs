//! An input file and its format settings.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The decimal mark, which separates the integer part of a number from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// The order of the fields in a date such as `01/02/2024` or `01/02/03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// `01/02/2024` is the first of February.
    DayFirst,
    /// `01/02/2024` is the second of January.
    MonthFirst,
    /// `24/01/02` is the second of January 2024.
    YearFirst,
}

/// The unit of the times in a file, from which they are converted to hours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeUnit {
    /// No conversion. Clock times without AM or PM are on the 24-hour clock.
    Hours,
    /// Minutes. A clock time such as `14:30` is minutes and seconds.
    Minutes,
    /// Seconds.
    Seconds,
    /// Days.
    Days,
    /// Hours and minutes without a colon: `1430` is 14.5 hours.
    Hhmm,
}

#[derive(Clone, Debug)]
enum Storage {
    Path(PathBuf),
    Memory(Arc<[u8]>),
}

/// A file to read, with optional settings that resolve an ambiguous format. Any
/// path converts into an `Input`.
///
/// ```
/// use circ_io::{Decimal, Input, read_series};
///
/// let file = Input::from_bytes("a.tsv", "time\tsignal\n0\t1,250\n1\t2,500\n");
/// assert!(read_series(file.clone()).is_err());
/// assert_eq!(read_series(file.decimal(Decimal::Comma))?.data.values[0], [1.25, 2.5]);
/// # Ok::<(), circ_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    storage: Storage,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) time_unit: Option<TimeUnit>,
    pub(crate) worksheet: Option<String>,
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        let path = path.as_ref();
        Self::new(path.display().to_string(), Storage::Path(path.to_owned()))
    }
}

impl Input {
    fn new(name: String, storage: Storage) -> Self {
        Self {
            name,
            storage,
            decimal: None,
            date_order: None,
            time_unit: None,
            worksheet: None,
        }
    }

    /// A file held in memory. Messages refer to it as `name`.
    pub fn from_bytes(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::new(name.into(), Storage::Memory(bytes.as_ref().into()))
    }

    /// Sets the decimal mark. By default it is detected from the numbers.
    #[must_use]
    pub fn decimal(mut self, decimal: impl Into<Option<Decimal>>) -> Self {
        self.decimal = decimal.into();
        self
    }

    /// Sets the order of day and month. By default it is detected from the dates.
    #[must_use]
    pub fn date_order(mut self, order: impl Into<Option<DateOrder>>) -> Self {
        self.date_order = order.into();
        self
    }

    /// Sets the unit of the times, which are then converted to hours. By default the unit of
    /// sample times is detected, and series keep the unit of their file.
    #[must_use]
    pub fn time_unit(mut self, unit: impl Into<Option<TimeUnit>>) -> Self {
        self.time_unit = unit.into();
        self
    }

    /// Selects a worksheet of a workbook. The default is the first that contains a table.
    #[must_use]
    pub fn worksheet(mut self, name: impl Into<Option<String>>) -> Self {
        self.worksheet = name.into();
        self
    }

    /// The file name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Opens the stored bytes, and returns their count if it is known (a pipe has none).
    pub(super) fn open_stream(&self) -> io::Result<(Box<dyn Read>, Option<u64>)> {
        Ok(match &self.storage {
            Storage::Memory(bytes) => (
                Box::new(Cursor::new(bytes.clone())),
                Some(bytes.len() as u64),
            ),
            Storage::Path(path) => {
                let file = File::open(path)?;
                let metadata = file.metadata()?;
                (Box::new(file), metadata.is_file().then_some(metadata.len()))
            }
        })
    }
}
