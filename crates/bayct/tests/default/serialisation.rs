//! Reading of saved clocks.

use std::f64::consts::TAU;

use bayct::{Clock, Expression};
use circ_cosinor::Scale;
use serde_json::{Value, json};

/// Never edit these files: they represent the clocks that users have saved.
const FORMAT_1: &str = include_str!("clock-format-1.json");
const FORMAT_2: &str = include_str!("clock-format-2.json");

fn parse_format_1() -> Value {
    serde_json::from_str(FORMAT_1).unwrap()
}

#[test]
fn format_1_round_trips() {
    let clock: Clock = serde_json::from_str(FORMAT_1).unwrap();
    assert_eq!(serde_json::to_value(&clock).unwrap(), parse_format_1());
}

#[test]
fn format_2_round_trips_and_provides_its_transform() {
    let clock: Clock = serde_json::from_str(FORMAT_2).unwrap();
    assert_eq!(
        serde_json::to_value(&clock).unwrap(),
        serde_json::from_str::<Value>(FORMAT_2).unwrap()
    );
    let sample = Expression::new(["ARNTL", "PER1"], ["new"], vec![20.5, 60.5]).unwrap();
    let transform = clock.choose_transform(&sample, None).unwrap();
    assert_eq!(
        (
            transform.scale,
            transform.offset,
            transform.zeros_are_missing
        ),
        (Scale::Linear, 0.25, true)
    );
}

/// The expected values are the output of release 0.1.0 for a noiseless sample taken at 7 hours.
#[test]
fn format_1_predicts_as_in_the_release_that_wrote_it() {
    let clock: Clock = serde_json::from_str(FORMAT_1).unwrap();
    let values =
        [0.0, 6.0, 12.0, 18.0].map(|peak: f64| 5.0 + 2.0 * ((7.0 - peak) * TAU / 24.0).cos());
    let sample =
        Expression::new(["ARNTL", "NR1D1", "PER1", "CRY1"], ["new"], values.to_vec()).unwrap();
    let time = clock.predict(&sample, None).unwrap().samples[0].molecular_time;
    let errors = [
        time.estimate - 7.003_418_897,
        time.lower - 6.068_975_172,
        time.upper - 7.941_822_483,
    ];
    assert!(errors.iter().all(|error| error.abs() < 1e-8), "{time:?}");
}

#[test]
fn invalid_value_is_reported_with_its_path() {
    let cases = [
        (
            "/format_version",
            json!(9),
            "expected format_version 1 to 2, found format_version 9; a newer release may read this clock",
        ),
        (
            "/period",
            json!(-24),
            "period: expected a positive number, found -24",
        ),
        (
            "/tissues",
            json!([]),
            "tissues: expected at least one tissue, found none",
        ),
        (
            "/tissues/0/deviation",
            json!(-0.5),
            "tissues[0].deviation: expected a value in [0, 10], found -0.5",
        ),
        (
            "/tissues/0/genes/2/spread",
            json!(0),
            "tissues[0].genes[2].spread: expected a value in [1e-100, 1e100), found 0",
        ),
        (
            "/tissues/0/genes/1/level",
            json!(1e300),
            "tissues[0].genes[1].level: expected a magnitude below 10000, found 1e300",
        ),
        (
            "/tissues/0/genes/3/harmonics/2",
            json!(-1e4),
            "tissues[0].genes[3].harmonics[2]: expected a magnitude below 10000, found -10000",
        ),
        (
            "/tissues/0/genes/2/covariances",
            json!([0.1]),
            "tissues[0].genes[2].covariances: expected 3 value(s), found 1",
        ),
        (
            "/tissues/0/genes/1/covariances",
            json!([0.5, 0.07]),
            "tissues[0].genes[1].covariances: expected a row of a positive definite matrix, found [0.5, 0.07]",
        ),
    ];
    for (pointer, value, expected) in cases {
        let mut clock = parse_format_1();
        *clock.pointer_mut(pointer).unwrap() = value;
        assert_eq!(
            serde_json::from_value::<Clock>(clock)
                .unwrap_err()
                .to_string(),
            expected
        );
    }
}
