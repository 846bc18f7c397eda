//! Excel workbooks.

use std::io::{Cursor, Write};

use circ_io::{Decimal, Hint, Input, read_series};

use crate::encodings::format_debug;

const RELATIONSHIP_SCHEMA: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

type Rows<'a> = &'a [&'a [&'a str]];

const COVER: Rows = &[&["Exported on Monday"]];
const PLATE: Rows = &[
    &["Plate 7"],
    &["time", "wt", "ko"],
    &["0", "1.125", "2"],
    &["1", "3", "NA"],
    &["2", "5", "6"],
];

fn format_worksheet(rows: Rows) -> String {
    let format_cell = |text: &&str| match text.parse::<f64>() {
        Ok(number) => format!("<c><v>{number}</v></c>"),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let rows: String = rows
        .iter()
        .map(|row| {
            format!(
                "<row>{}</row>",
                row.iter().map(format_cell).collect::<String>()
            )
        })
        .collect();
    format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
}

/// Builds a minimal xlsx file from named worksheets.
fn build_workbook(worksheets: &[(&str, Rows)]) -> Input {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add_entry = |path: &str, xml: String| {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(path, options).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let format_relationship = |id: &str, kind: &str, target: &str| {
        format!(
            "<Relationship Id=\"{id}\" Type=\"{RELATIONSHIP_SCHEMA}/{kind}\" Target=\"{target}\"/>"
        )
    };
    let (mut relationships, mut sheets) = (String::new(), String::new());
    for (id, (name, rows)) in (1..).zip(worksheets) {
        let target = format!("worksheets/sheet{id}.xml");
        add_entry(&format!("xl/{target}"), format_worksheet(rows));
        relationships += &format_relationship(name, "worksheet", &target);
        sheets += &format!("<sheet name=\"{name}\" sheetId=\"{id}\" r:id=\"{name}\"/>");
    }
    let root = format_relationship("root", "officeDocument", "xl/workbook.xml");
    add_entry(
        "_rels/.rels",
        format!("<Relationships>{root}</Relationships>"),
    );
    add_entry(
        "xl/_rels/workbook.xml.rels",
        format!("<Relationships>{relationships}</Relationships>"),
    );
    add_entry(
        "xl/workbook.xml",
        format!("<workbook xmlns:r=\"{RELATIONSHIP_SCHEMA}\"><sheets>{sheets}</sheets></workbook>"),
    );
    Input::from_bytes("workbook.xlsx", archive.finish().unwrap().into_inner())
}

#[test]
fn first_worksheet_with_a_table_is_read() {
    let loaded = read_series(build_workbook(&[("Cover", COVER), ("Plate", PLATE)])).unwrap();
    assert_eq!(
        format_debug((loaded.data.names, loaded.data.values)),
        r#"(["wt", "ko"], [[1.125, 3.0, 5.0], [2.0, NaN, 6.0]])"#
    );
    assert_eq!(loaded.notes[0].hint(), Some(Hint::Worksheet));
}

#[test]
fn decimal_mark_applies_to_text_cells_only() {
    let mixed: Rows = &[
        &["time", "wt"],
        &["0", "1.125"],
        &["0.5", "2,5"],
        &["1", "797"],
    ];
    for (rows, expected) in [(PLATE, [1.125, 3.0, 5.0]), (mixed, [1.125, 2.5, 797.0])] {
        let file = build_workbook(&[("Plate", rows)]).decimal(Decimal::Comma);
        assert_eq!(read_series(file).unwrap().data.values[0], expected);
    }
}

#[test]
fn missing_worksheet_error_lists_the_worksheets() {
    let file = build_workbook(&[("Plate", PLATE)]).worksheet("Other".to_owned());
    assert!(read_series(file).unwrap_err().to_string().contains("Plate"));
}

#[cfg(feature = "genes")]
#[test]
fn sample_sheet_note_refers_to_its_own_worksheet_setting() {
    let samples: Rows = &[&["sample", "time"], &["a", "0"], &["b", "8"]];
    let file = build_workbook(&[("Cover", COVER), ("Samples", samples)]);
    let loaded = circ_io::read_sheet(file, &circ_io::SheetColumns::default()).unwrap();
    assert_eq!(loaded.notes[0].hint(), Some(Hint::SheetWorksheet));
}
