#![doc = include_str!("../README.md")]

mod candidates;
mod error;
#[cfg(feature = "genes")]
mod genes;
mod hint;
#[cfg(feature = "json")]
mod json;
mod keyed_table;
mod note;
mod result_table;
mod series;
mod source;
mod text;
mod times;

pub use error::Error;
#[cfg(feature = "genes")]
pub use genes::{
    FileRole, Matrix, MatrixLayout, SheetColumns, StudyFiles, read_matrix, read_sheet,
};
pub use hint::Hint;
#[cfg(feature = "json")]
pub use json::{read_json, write_json};
pub use keyed_table::{Records, read_list, read_records};
pub use note::{Loaded, Note};
pub use result_table::{Column, Table};
pub use series::{Orientation, Series, SeriesFile, read_series};
pub use source::input::{DateOrder, Decimal, Input, TimeUnit};
pub use source::limits;
pub use times::sample_names::times_from_names;
