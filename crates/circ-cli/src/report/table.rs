//! The report's result table. The rows are embedded as JSON, and `table.js` displays, sorts and
//! filters them.

use circ_io::{Column, Table};
use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use crate::format::round_to_significant_digits;

/// The limit on the embedded JSON. Further rows are omitted, to bound the size of the report.
const MAX_JSON_BYTES: usize = 3_700_000;

/// Rounds to three significant digits, or to one decimal if that is more precise. A value that is
/// not finite becomes `null`.
fn encode_number(value: f64) -> Value {
    json!(if value.abs() >= 100.0 {
        format!("{value:.1}").parse().unwrap_or(value)
    } else {
        round_to_significant_digits(value, 3)
    })
}

fn encode_cell(column: &Column, row_index: usize) -> Value {
    match column {
        Column::Text(cells) if cells[row_index].is_empty() => Value::Null,
        Column::Text(cells) => json!(cells[row_index]),
        Column::Number(cells) => encode_number(cells[row_index]),
        Column::Flag(cells) => json!(cells[row_index].map(|flag| if flag { "yes" } else { "no" })),
        Column::Interval(cells) => {
            let interval = cells[row_index];
            if interval.estimate.is_nan() || interval.lower.is_nan() {
                encode_number(interval.estimate)
            } else {
                json!([interval.estimate, interval.lower, interval.upper].map(encode_number))
            }
        }
    }
}

/// Renders the rows of `table` in `row_order`, omitting columns in which every value is missing.
pub(super) fn render_table(table: &Table, row_order: &[usize]) -> Markup {
    let has_value = |column| {
        row_order
            .iter()
            .any(|&row_index| !encode_cell(column, row_index).is_null())
    };
    let columns: Vec<_> = table
        .columns()
        .iter()
        .filter(|(_, column)| has_value(column))
        .collect();
    let (mut json_rows, mut byte_count) = (Vec::new(), 0);
    for &row_index in row_order {
        let cells = columns
            .iter()
            .map(|(_, column)| encode_cell(column, row_index));
        // Escaping "<" prevents a name from closing the script element.
        let json_row = Value::from_iter(cells).to_string().replace('<', "\\u003c");
        byte_count += json_row.len();
        if byte_count > MAX_JSON_BYTES {
            break;
        }
        json_rows.push(json_row);
    }
    html! {
        p.caption {
            "Click a column header to sort. Values in parentheses are 95% credible intervals."
            @if json_rows.len() < row_order.len() {
                " This table has the first " (json_rows.len()) " of " (row_order.len())
                " rows; the TSV file has all of them."
            }
        }
        input #search type="search" placeholder="Search" aria-label="Search the table";
        span #row-count {}
        div.table-container {
            table #results {
                thead { tr { @for (name, _) in &columns { th { button { (name) } } } } }
                tbody {}
            }
        }
        button #show-more { "Show more" }
        script #rows type="application/json" { "[" (PreEscaped(json_rows.join(","))) "]" }
        script { (PreEscaped(include_str!("table.js"))) }
    }
}
