//! Joining matrices with a sample sheet, and validation of matrices.

use std::assert_matches;

use circ_cosinor::{Error, Expression, Sample, SampleSheet, Study};

fn build_sheet() -> SampleSheet {
    let rows = [
        ("a", "liver"),
        ("b", "heart"),
        ("c", "liver"),
        ("unused", "lung"),
    ];
    SampleSheet::new(rows.map(|(name, tissue)| Sample::new(name, 0.0).tissue(tissue))).unwrap()
}

#[test]
fn matrices_are_joined_by_name_and_split_by_tissue() {
    let first = Expression::new(["x", "y"], ["c", "b"], vec![1.0, 2.0, 3.0, 4.0]).unwrap();
    let second = Expression::new(["y"], ["a"], vec![5.0]).unwrap();
    let study = Study::new([first, second], &build_sheet()).unwrap();
    let [heart, liver] = study.tissues() else {
        panic!("expected two tissues")
    };
    assert_eq!(
        (heart.name(), heart.expression().values()),
        (Some("heart"), &[2.0, 4.0][..])
    );
    assert_eq!(liver.expression().row(1), [5.0, 3.0]);
    assert!(liver.expression().row(0)[0].is_nan());
    assert_eq!(study.unused_row_count(), 1);
}

#[test]
fn invalid_matrices_give_errors_that_name_the_cause() {
    let unmatched = Expression::new(["x"], ["z"], vec![1.0]).unwrap();
    assert_matches!(Study::new([unmatched], &build_sheet()), Err(Error::Unmatched { first, .. }) if first == "z");
    assert_matches!(Expression::new(["x"], ["a", "a"], vec![1.0, 2.0]), Err(Error::Repeated { name, .. }) if name == "a");
    assert_matches!(Expression::new(["x"], ["a"], vec![f64::INFINITY]), Err(Error::Value { gene, .. }) if gene == "x");
    assert_matches!(
        Expression::new(["x"], ["a"], vec![]),
        Err(Error::Shape { .. })
    );
}
