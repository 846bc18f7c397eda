//! Result tables and lists.

use circ_io::{Input, Table, read_list, read_records};

#[test]
fn escaped_text_and_extreme_numbers_round_trip() {
    let (names, numbers) = (
        ["=SUM(A1)", "a\tb", "say \"hi\"", "@x"],
        [0.1 + 0.2, -1e-300, 1e300, 3.0],
    );
    let mut file = Vec::new();
    Table::new()
        .text("gene", names)
        .number("value", numbers)
        .write_tsv(&mut file)
        .unwrap();
    assert!(
        String::from_utf8_lossy(&file)
            .lines()
            .all(|line| !line.starts_with(['=', '@']))
    );
    let records = read_records(Input::from_bytes("table", file), "gene").unwrap();
    assert_eq!(records.texts("gene").unwrap(), names);
    assert_eq!(records.numbers("value").unwrap(), numbers);
}

#[test]
fn list_skips_comments_and_blank_lines() {
    assert_eq!(
        read_list(Input::from_bytes(
            "list",
            "\u{feff}# clock\r\nPer1 \r\n\r\nDbp\r\n"
        ))
        .unwrap(),
        ["Per1", "Dbp"]
    );
    assert!(read_list(Input::from_bytes("list", "\n")).is_err());
}
