//! Time series in wide format (one series per column or per row), in long format (one value per
//! row), and in Trikinetics monitor files.
//!
//! The orientation is detected from the first rows. A table of columns is then parsed in full, so
//! that the roles of its columns are validated against every row.

mod assembly;
mod blocks;
mod cell_repair;
mod columns;
mod data;
mod labels;
mod monitor;
mod order;
mod orientation;
mod recording;
mod rows;
mod settings;
mod time_candidates;
mod time_column;
mod time_parts;
mod value_columns;

pub use data::Series;
use orientation::{SeriesLayout, detect_layout};
use recording::TimeConverter;
pub use settings::{Orientation, SeriesFile};

use crate::error::Error;
use crate::hint::Hint;
use crate::note::Loaded;
use crate::source::input::Input;
use crate::source::limits;
use crate::text::identifiers::deduplicate_names;
use crate::text::row_reader::RowReader;

/// Reads series from columns beside a time column, from rows below a time row, or
/// from a long-format table of time, label and value, and puts them on one time axis.
///
/// [`SeriesFile`] has settings for the layout, and keeps the separate times of each series.
///
/// ```
/// # use circ_io::{Input, read_series};
/// let file = Input::from_bytes("traces.csv", "id,0,2,4\nwild type,1,2,3\nmutant,4,5,6\n");
/// let series = read_series(file)?.data;
/// assert_eq!(series.times, [0.0, 2.0, 4.0]);
/// assert_eq!(series.values[1], [4.0, 5.0, 6.0]);
/// # Ok::<(), circ_io::Error>(())
/// ```
///
/// # Errors
///
/// As [`SeriesFile::read`], and if the common axis would be large and nearly all missing values.
pub fn read_series(input: impl Into<Input>) -> Result<Loaded<Series>, Error> {
    let file = SeriesFile::new(input);
    let Loaded {
        data,
        notes,
        settings,
    } = file.read()?;
    let data = Series::merge_sets(data).map_err(|problem| problem.into_error(file.input.name()))?;
    Ok(Loaded {
        data,
        notes,
        settings,
    })
}

impl SeriesFile {
    /// Reads the series in the order of the file. Consecutive series with the same times form one
    /// set, so a wide table gives a single set.
    ///
    /// # Errors
    ///
    /// If a setting is invalid, or the file cannot be read, has an ambiguous layout, or has a value
    /// that is not a number.
    pub fn read(&self) -> Result<Loaded<Vec<Series>>, Error> {
        let converter =
            TimeConverter::new(self).map_err(|problem| problem.into_error(self.input.name()))?;
        let mut reader = RowReader::open(&self.input, limits::TEXT_BYTES)?;
        reader.skip_title_rows();
        let layout = detect_layout(&reader, self)?;
        let orientation = match layout {
            SeriesLayout::Rows(_) => Orientation::Rows,
            _ => Orientation::Columns,
        };
        reader
            .log
            .record_setting(Hint::Orientation, orientation.get_name());
        let mut sets = match layout {
            SeriesLayout::Monitor { header_row_count } => {
                monitor::read_monitor(&mut reader, header_row_count, self, &converter)?
            }
            SeriesLayout::Rows(time_row) => {
                vec![rows::read_rows(&mut reader, &time_row, self, &converter)?]
            }
            SeriesLayout::Columns { header_row_count } => {
                columns::read_columns(&mut reader, header_row_count, self, &converter)?
            }
        };
        sets.retain(|set| !set.names.is_empty() && !set.times.is_empty());
        if sets.is_empty() {
            return Err(reader.build_error("expected at least one numeric series, found none"));
        }
        let mut names: Vec<String> = sets
            .iter_mut()
            .flat_map(|set| set.names.drain(..))
            .collect();
        reader.check_size_limits("series", names.len(), 0)?;
        let duplicate_note = deduplicate_names(&mut names, "series", &reader.file);
        reader.log.notes.extend(duplicate_note);
        let mut names = names.into_iter();
        for set in &mut sets {
            set.names.extend(names.by_ref().take(set.values.len()));
        }
        Ok(reader.finish(sets))
    }
}
