//! Time series.

use circ_io::{DateOrder, Hint, Input, read_series};

use crate::encodings::{build_encoding_variants, compress_gzip, format_debug};

const CANONICAL: &str = "time\twt\tko\n0\t1.5\t7.25\n0.5\t2.5\tNA\n1.5\t-3.5\t9.25\n";

/// Reads series, and formats the result or the error.
fn read_series_text(file: impl AsRef<[u8]>) -> String {
    read_series(Input::from_bytes("series", file)).map_or_else(
        |error| error.to_string(),
        |loaded| format_debug(loaded.data),
    )
}

#[test]
fn encoding_variants_give_the_same_series() {
    assert_eq!(
        read_series_text(CANONICAL),
        r#"Series { times: [0.0, 0.5, 1.5], names: ["wt", "ko"], values: [[1.5, 2.5, -3.5], [7.25, NaN, 9.25]] }"#
    );
    for (description, file) in build_encoding_variants(CANONICAL) {
        assert_eq!(
            read_series_text(file),
            read_series_text(CANONICAL),
            "{description}"
        );
    }
}

#[test]
fn layout_variants_give_the_same_series() {
    let variants = [
        "label,0,0.5,1.5\nwt,1.5,2.5,-3.5\nko,7.25,,9.25\n",
        "time,wt,ko\n0:00,1.5,7.25\n0:30,2.5,\n1:30,-3.5,9.25\n",
        "time,wt,ko\n2024-02-29 00:00,1.5,7.25\n2024-02-29 00:30,2.5,\n2024-02-29 01:30,-3.5,9.25\n",
        "time,line,value\n0,wt,1.5\n0,ko,7.25\n0.5,wt,2.5\n1.5,wt,-3.5\n1.5,ko,9.25\n",
    ];
    for variant in variants {
        assert_eq!(
            read_series_text(variant),
            read_series_text(CANONICAL),
            "{variant}"
        );
    }
}

#[test]
fn header_rows_are_joined_into_one_name() {
    let names = read_series(Input::from_bytes(
        "series",
        "well,A1,A2\nline,wt,ko\n0,1,2\n1,3,4\n2,5,6\n",
    ))
    .unwrap()
    .data
    .names;
    assert!(
        names[0].contains("A1") && names[0].contains("wt") && names[1].contains("ko"),
        "{names:?}"
    );
}

#[test]
fn first_data_row_with_invalid_time_is_an_error() {
    for time in ["about 0", "NA", ""] {
        assert!(
            read_series_text(CANONICAL.replace("\n0\t", &format!("\n{time}\t")))
                .contains(r#"row 2, column "time""#),
            "{time}"
        );
    }
}

#[test]
fn ambiguous_dates_require_a_date_order() {
    let file = Input::from_bytes(
        "series",
        "time,a\n01/02/2024 06:00,1\n02/02/2024 06:00,2\n03/02/2024 06:00,3\n",
    );
    let error = read_series(file.clone()).unwrap_err();
    assert!(error.to_string().contains("02/2024"));
    assert_eq!(error.hint(), Some(Hint::DateOrder));
    let times = read_series(file.date_order(DateOrder::DayFirst))
        .unwrap()
        .data
        .times;
    assert_eq!(times[2] - times[0], 48.0);
}

#[test]
fn truncated_and_oversized_files_are_rejected() {
    let compressed = compress_gzip(CANONICAL.as_bytes());
    assert!(read_series_text(&compressed[..compressed.len() - 12]).starts_with("series: "));
    let oversized_padding = compress_gzip(&vec![b'\n'; 8 << 20]).repeat(64);
    assert!(read_series_text([compressed, oversized_padding].concat()).contains("limit"));
}

proptest::proptest! {
    #![proptest_config(circ_mcmc::testing::strategies::seeded(1))]

    #[test]
    fn arbitrary_text_gives_equal_length_series_or_an_error(text in "[-0-9a.,;:\t\n\" #]{0,80}") {
        if let Ok(loaded) = read_series(Input::from_bytes("series", text)) {
            proptest::prop_assert!(loaded.data.values.iter().all(|values| values.len() == loaded.data.times.len()));
        }
    }
}
