//! The entry point for reading an expression matrix in any layout.

use super::long_matrix::LongLayout;
use super::matrix::{Matrix, MatrixLayout};
use super::matrix_header::MatrixHeader;
use super::wide_matrix::read_wide_matrix;
use crate::error::Error;
use crate::note::Loaded;
use crate::source::input::Input;
use crate::source::limits;
use crate::text::row_reader::RowReader;

/// Reads a matrix with genes in rows, a matrix with samples in rows if the row names are
/// recognised as sample names, or a long-format table with one row for each gene and sample.
///
/// ```
/// # use circ_io::{Input, MatrixLayout, read_matrix};
/// let file = Input::from_bytes("liver.csv", "id,symbol,ZT0,ZT12\n18626,Per1,5.5,NA\n");
/// let layout = MatrixLayout { gene_column: Some("symbol".into()), ..Default::default() };
/// let matrix = read_matrix(file, &layout)?.data.expression;
/// assert_eq!(matrix.genes(), ["Per1"]);
/// assert_eq!(matrix.samples(), ["ZT0", "ZT12"]);
/// # Ok::<(), circ_io::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read, has a row of the wrong length, or has a value that is
/// not a number.
pub fn read_matrix(
    input: impl Into<Input>,
    layout: &MatrixLayout,
) -> Result<Loaded<Matrix>, Error> {
    let mut reader = RowReader::open(&input.into(), limits::TEXT_BYTES)?;
    reader.skip_title_rows();
    let header = MatrixHeader::read(&mut reader, layout)?;
    let matrix = match LongLayout::detect(&reader, &header, layout) {
        Some(long_layout) => {
            header
                .other_rows
                .iter()
                .for_each(|row| reader.record_skipped_row(row));
            long_layout.read(&mut reader, &header, layout)?
        }
        None => read_wide_matrix(&mut reader, &header, layout)?,
    };
    Ok(reader.finish(matrix))
}
