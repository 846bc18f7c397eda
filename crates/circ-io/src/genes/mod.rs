//! Readers for the inputs of the gene models: expression matrices and sample sheets.

mod file_labels;
mod long_matrix;
mod matrix;
mod matrix_header;
mod matrix_layout;
mod matrix_reader;
mod measurement_families;
mod name_matching;
mod sample_sheet;
mod sample_time_unit;
mod sheet_columns;
mod sheet_labels;
mod sheet_matching;
mod sheet_times;
mod study_loader;
mod wide_matrix;

pub use matrix::{Matrix, MatrixLayout};
pub use matrix_reader::read_matrix;
pub use sample_sheet::read_sheet;
pub use sheet_columns::SheetColumns;
pub use study_loader::{FileRole, StudyFiles};
