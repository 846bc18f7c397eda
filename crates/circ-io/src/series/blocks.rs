//! Division of a series table into blocks of columns that share their times.

use crate::text::column_table::{Cells, ColumnTable};
use crate::text::headers::{TimeHeader, extract_stem, is_index_header};
use crate::text::time::ParsedTime;

/// Columns that share their times.
pub(super) struct Block {
    /// The columns whose header or format identifies them as times. It may be empty.
    pub(super) time_columns: Vec<usize>,
    pub(super) other_columns: Vec<usize>,
}

impl Block {
    /// The block of all the columns.
    pub(super) fn from_table(table: &ColumnTable) -> Self {
        let headers: Vec<Option<TimeHeader>> = table
            .columns
            .iter()
            .map(|column| TimeHeader::parse(&column.header))
            .collect();
        let has_definite_header = headers.iter().flatten().any(|header| header.is_definite);
        let is_time = |&index: &usize| match (&table.columns[index].cells, headers[index]) {
            (Cells::Times(cells), header) => {
                header.is_some()
                    || !has_definite_header
                    || matches!(cells.first(), Some(ParsedTime::Timestamp(_)))
            }
            (_, header) => header.is_some_and(|header| header.is_definite),
        };
        let (time_columns, other_columns) = (0..table.columns.len()).partition(is_time);
        Self {
            time_columns,
            other_columns,
        }
    }
}

/// Splits a table such as `time,a,time,b`, in which times and values alternate, into blocks.
/// Any other table is one block. Every block has all the columns of labels.
pub(super) fn split_blocks(table: &ColumnTable) -> Vec<Block> {
    let whole_table = Block::from_table(table);
    let is_label = |&index: &usize| matches!(table.columns[index].cells, Cells::Labels(_));
    let (label_columns, mut sequence): (Vec<usize>, Vec<usize>) =
        (0..table.columns.len()).partition(is_label);
    sequence.retain(|&index| {
        let column = &table.columns[index];
        let is_empty = column.header.is_empty()
            && column
                .get_numbers()
                .is_some_and(|numbers| numbers.iter().all(|value| value.is_nan()));
        let is_row_index =
            index == 0 && is_index_header(&column.header) && !column.header.starts_with(['x', 'X']);
        !is_empty && !is_row_index
    });
    let time_columns = list_repeated_times(table, &whole_table, &sequence);
    let is_time = |index: &usize| time_columns.binary_search(index).is_ok();
    let runs: Vec<&[usize]> = sequence.chunk_by(|a, b| is_time(a) == is_time(b)).collect();
    let (pairs @ [_, _, ..], []) = runs.as_chunks::<2>() else {
        return vec![whole_table];
    };
    let build_block = |&[first, second]: &[&[usize]; 2]| {
        let (times, values) = if is_time(&first[0]) {
            (first, second)
        } else {
            (second, first)
        };
        Block {
            time_columns: times.to_vec(),
            other_columns: [values, &label_columns].concat(),
        }
    };
    let blocks: Vec<Block> = pairs.iter().map(build_block).collect();
    // In `day,dose,hour,value` or `time,a,ZT,b` the time columns are not a repeated pattern.
    let get_unit = |block: &Block| {
        TimeHeader::parse(&extract_stem(&table.columns[block.time_columns[0]].header))
            .and_then(|header| header.unit)
    };
    if blocks
        .iter()
        .all(|block| get_unit(block) == get_unit(&blocks[0]))
    {
        blocks
    } else {
        vec![whole_table]
    }
}

/// Lists those of `columns` that could each be the time of a block: the time columns of
/// `whole_table`, and ascending columns such as `time_b`, `Hours.1` or the `x2` of `x1,y1,x2,y2`.
fn list_repeated_times(table: &ColumnTable, whole_table: &Block, columns: &[usize]) -> Vec<usize> {
    let get_stem = |index: usize| extract_stem(&table.columns[index].header);
    let repeated_stem = match (whole_table.time_columns.first(), columns) {
        (Some(&first), _) => Some(get_stem(first)),
        (None, &[first, second, ..]) => {
            Some(get_stem(first)).filter(|stem| *stem != get_stem(second))
        }
        _ => None,
    };
    let is_time = |&index: &usize| {
        let column = &table.columns[index];
        let has_time_name = || {
            TimeHeader::parse(&column.header).is_some_and(|header| header.has_time_word)
                || repeated_stem == Some(get_stem(index))
        };
        whole_table.time_columns.binary_search(&index).is_ok()
            || column.get_numbers().is_some_and(|numbers| {
                let observed = numbers.iter().filter(|value| !value.is_nan());
                observed.is_sorted_by(|a, b| a < b) && has_time_name()
            })
    };
    columns.iter().copied().filter(is_time).collect()
}
