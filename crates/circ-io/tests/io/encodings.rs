//! Equivalent encodings of a table, and the comparison of their results.

use std::io::Write;

pub(crate) fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Re-encodes a tab-separated table in other ways. Each variant has a description.
pub(crate) fn build_encoding_variants(canonical: &str) -> Vec<(&'static str, Vec<u8>)> {
    let csv = canonical.replace('\t', ",");
    let encode_utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{canonical}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let (first_half, second_half) = canonical.as_bytes().split_at(canonical.len() / 2);
    let quoted = canonical
        .lines()
        .map(|line| format!("\"{}\"\n", line.replace('\t', "\",\"")))
        .collect::<String>();
    vec![
        ("commas", csv.clone().into()),
        (
            "semicolons and decimal commas",
            canonical.replace('\t', ";").replace('.', ",").into(),
        ),
        (
            "tabs and decimal commas",
            canonical.replace('.', ",").into(),
        ),
        ("CRLF line endings", csv.replace('\n', "\r\n").into()),
        ("CR line endings", csv.replace('\n', "\r").into()),
        ("no final line ending", canonical.trim_end().into()),
        ("UTF-8 byte-order mark", format!("\u{feff}{csv}").into()),
        ("UTF-16 LE", encode_utf16(u16::to_le_bytes)),
        ("UTF-16 BE", encode_utf16(u16::to_be_bytes)),
        ("gzip", compress_gzip(canonical.as_bytes())),
        (
            "gzip in two members",
            [compress_gzip(first_half), compress_gzip(second_half)].concat(),
        ),
        ("title", format!("Exported on Monday\n\n{canonical}").into()),
        (
            "comments",
            format!("# made by a script, version 2\n{csv}# the end\n").into(),
        ),
        ("empty rows", csv.replace('\n', "\n,,\n\n").into()),
        ("trailing delimiters", csv.replace('\n', ",\n").into()),
        ("spaces", csv.replace(',', " , ").into()),
        ("quoted", quoted.into()),
    ]
}

/// Formats a value for a comparison in which NaN equals NaN.
pub(crate) fn format_debug(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}
