//! `circ spectrum`.

use crate::test_directory::{TestDirectory, assert_contains, evaluate_cosine, parse_number};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// Writes `series.tsv`: a 24 h cosine and a constant, every 2 h for four days, in Unix seconds.
fn create_unix_time_series() -> TestDirectory {
    let mut table = "time\tcosine\tconstant\n".to_owned();
    for hours in (0..96).step_by(2).map(f64::from) {
        let (seconds, value) = (1.7e9 + 3600.0 * hours, evaluate_cosine(hours, 4.0));
        table += &format!("{seconds}\t{value:.3}\t5\n");
    }
    let directory = TestDirectory::new();
    directory.write_file("series.tsv", &table);
    directory
}

#[test]
fn period_is_estimated_in_unix_seconds_and_constant_series_gets_a_status() {
    let directory = create_unix_time_series();
    directory.run_circ("spectrum series.tsv --window 24 --out out");
    let periods = directory.read_table("out/periods.tsv");
    let windows = directory.read_table("out/local.tsv");
    for row in [&periods["cosine"], &windows["cosine"]] {
        let relative_error = parse_number(row, "period") / SECONDS_PER_DAY - 1.0;
        assert!(relative_error.abs() < 1e-3, "{row:?}");
    }
    assert_eq!(
        ["component", "status", "rhythmic", "period"].map(|column| &periods["constant"][column]),
        ["1", "constant", "FALSE", "NA"]
    );
}

#[test]
fn ranges_outside_the_data_are_rejected() {
    let directory = create_unix_time_series();
    for (option, expected_message) in [
        ("--max-period 30", "unit of the times"),
        ("--from 2e9", "from"),
    ] {
        let command = format!("spectrum series.tsv {option} --out out");
        assert_contains(&directory.run_expecting_failure(&command), expected_message);
    }
}

#[test]
fn median_of_two_periods_is_their_mean() {
    let mut table = "time\tshort\tlong\n".to_owned();
    for hours in (0..120).map(f64::from) {
        let [short, long] = [20.0, 30.0].map(|period| evaluate_cosine(hours * 24.0 / period, 0.0));
        table += &format!("{hours}\t{short:.4}\t{long:.4}\n");
    }
    let directory = TestDirectory::new();
    directory.write_file("series.tsv", &table);
    assert_contains(
        &directory.run_circ("spectrum series.tsv --frequencies 1 --out out --no-report"),
        "The median period is 25, and the range is 20 to 30.",
    );
}

#[test]
fn series_with_their_own_times_are_fitted_and_trimmed_separately() {
    let mut table = "mouse\ttime\tvalue\n".to_owned();
    for (name, start, period) in [("early", 0.0, 22.0), ("late", 200.3, 26.0)] {
        for hours in (0..96).map(|index| start + f64::from(index)) {
            table += &format!(
                "{name}\t{hours}\t{:.4}\n",
                evaluate_cosine(hours * 24.0 / period, 0.0)
            );
        }
    }
    let directory = TestDirectory::new();
    directory.write_file("series.tsv", &table);
    assert_contains(
        &directory.run_circ("spectrum series.tsv --window 48 --out out"),
        "the range is 22 to 26.",
    );
    directory.run_circ("spectrum series.tsv --from 100 --window 48 --out out");
    let periods = directory.read_table("out/periods.tsv");
    assert_eq!(
        ["early", "late"].map(|name| &periods[name]["status"]),
        ["all_missing", "ok"]
    );
}
