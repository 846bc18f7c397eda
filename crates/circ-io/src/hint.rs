//! Typed references from errors and notes to the settings that resolve them.

use std::fmt;

/// The setting that resolves an [`Error`](crate::Error), or that overrides the
/// choice reported by a [`Note`](crate::Note).
///
/// A hint displays as an instruction, and the text of an error or note ends with
/// that instruction. An application can therefore append the name of its own
/// option for the setting.
///
/// ```
/// use circ_io::{Hint, Input, read_series};
///
/// let file = Input::from_bytes("a.tsv", "time\tsignal\n0\t1,250\n1\t2,500\n");
/// let error = read_series(file).unwrap_err();
/// assert_eq!(error.hint(), Some(Hint::Decimal));
/// assert!(error.to_string().ends_with("specify the decimal mark (point or comma)"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hint {
    /// Set [`Input::decimal`](crate::Input::decimal).
    Decimal,
    /// Set [`Input::date_order`](crate::Input::date_order).
    DateOrder,
    /// Set [`Input::worksheet`](crate::Input::worksheet) on a matrix or series file.
    Worksheet,
    /// Set [`Input::worksheet`](crate::Input::worksheet) on the sample sheet.
    SheetWorksheet,
    /// Set `StudyFiles::gene_column` or `MatrixLayout::gene_column`.
    GeneColumn,
    /// Set `StudyFiles::sheet`.
    SampleSheet,
    /// Set `SheetColumns::sample`.
    SampleColumn,
    /// Set `SheetColumns::time` or [`SeriesFile::time_column`](crate::SeriesFile::time_column).
    TimeColumn,
    /// Set `SheetColumns::subject`.
    SubjectColumn,
    /// Set `SheetColumns::tissue`.
    TissueColumn,
    /// Set `SheetColumns::group`.
    GroupColumn,
    /// Set [`Input::time_unit`](crate::Input::time_unit).
    TimeUnit,
    /// Set [`SeriesFile::time_zone`](crate::SeriesFile::time_zone).
    TimeZone,
    /// Set [`SeriesFile::step`](crate::SeriesFile::step), or the time column.
    Step,
    /// Set [`SeriesFile::series_column`](crate::SeriesFile::series_column).
    SeriesColumn,
    /// Set the series column, or else the time column to accept its order.
    SeriesOrTimeColumn,
    /// Set `StudyFiles::value_column` or [`SeriesFile::value_column`](crate::SeriesFile::value_column).
    ValueColumn,
    /// Set [`SeriesFile::orientation`](crate::SeriesFile::orientation).
    Orientation,
}

impl fmt::Display for Hint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Decimal => "specify the decimal mark (point or comma)",
            Self::DateOrder => "specify the date order",
            Self::Worksheet => "specify the worksheet",
            Self::SheetWorksheet => "specify the worksheet of the sample sheet",
            Self::GeneColumn => "specify the column of gene names",
            Self::SampleSheet => "provide a sample sheet",
            Self::SampleColumn => "specify the column of sample names",
            Self::TimeColumn => "specify the time column",
            Self::SubjectColumn => "specify the subject column (or none)",
            Self::TissueColumn => "specify the tissue column",
            Self::GroupColumn => "specify the group column",
            Self::TimeUnit => "specify the unit of the times",
            Self::TimeZone => "specify the time zone (UTC if the clock did not change)",
            Self::Step => "specify the time column, or the interval between rows",
            Self::SeriesColumn => "specify the column of series labels (or none)",
            Self::SeriesOrTimeColumn => {
                "specify the column of series labels or, for replicates, the time column"
            }
            Self::ValueColumn => "specify the column of values",
            Self::Orientation => "specify whether the series are in rows or in columns",
        })
    }
}
