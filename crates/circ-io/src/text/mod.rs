//! Parsing of text into rows of cells, and of cells into numbers, times and names.

pub(crate) mod column_table;
mod delimited;
pub(crate) mod headers;
pub(crate) mod identifiers;
pub(crate) mod number;
pub(crate) mod row;
pub(crate) mod row_reader;
pub(crate) mod summary_statistic;
pub(crate) mod thousands;
pub(crate) mod time;
