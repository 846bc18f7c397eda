//! Accuracy against mpmath, including extreme arguments at which other libraries are wrong.

use std::f64::consts::PI;

use circ_dist::{TruncatedNormal, VonMises, bessel, normal, student_t, vector};

fn build_von_mises(arguments: &[f64]) -> VonMises {
    VonMises::new(arguments[0], arguments[1]).unwrap()
}

fn build_truncated_normal(arguments: &[f64]) -> TruncatedNormal {
    TruncatedNormal::new(arguments[0], arguments[1], arguments[2], arguments[3]).unwrap()
}

fn read_reference() -> impl Iterator<Item = (&'static str, Vec<f64>, f64)> {
    include_str!("reference.txt").lines().map(|line| {
        let (name, numbers) = line.split_once(' ').unwrap();
        let mut numbers: Vec<f64> = numbers
            .split(' ')
            .map(|field| field.parse().unwrap())
            .collect();
        let value = numbers.pop().unwrap();
        (name, numbers, value)
    })
}

#[test]
fn every_function_matches_mpmath() {
    let mut failures = Vec::new();
    for (name, arguments, expected) in read_reference() {
        let x = arguments[arguments.len() - 1];
        let (values, tolerance) = match name {
            "i0" => (vec![bessel::i0(x)], 1e-14),
            "i1" => (vec![bessel::i1(x)], 1e-14),
            "i0_scaled" => (vec![bessel::i0_scaled(x), vector::i0_scaled(x)], 1e-14),
            "i1_scaled" => (vec![bessel::i1_scaled(x)], 1e-14),
            "ln_i0" => (vec![bessel::ln_i0(x), vector::ln_i0(x)], 1e-14),
            "ratio" => (vec![bessel::ratio(x), vector::bessel_ratio(x)], 1e-14),
            "ratio_complement" => (vec![bessel::ratio_complement(x)], 1e-14),
            "normal_cdf" => (vec![normal::cdf(x)], 1e-14),
            "normal_ln_cdf" => (vec![normal::ln_cdf(x)], 1e-14),
            "student_t_quantile_975" => (vec![student_t::quantile_975(x)], 1e-11),
            "von_mises_pdf" => (vec![build_von_mises(&arguments).pdf(x)], 1e-14),
            "von_mises_ln_pdf" => (vec![build_von_mises(&arguments).ln_pdf(x)], 1e-14),
            "von_mises_cdf" => (vec![build_von_mises(&arguments).cdf(x)], 1e-10),
            "von_mises_sf" => (vec![build_von_mises(&arguments).sf(x)], 1e-10),
            "von_mises_variance" => (vec![build_von_mises(&arguments).variance()], 1e-10),
            "von_mises_entropy" => (vec![build_von_mises(&arguments).entropy()], 1e-10),
            "truncated_pdf" => (vec![build_truncated_normal(&arguments).pdf(x)], 1e-14),
            "truncated_ln_pdf" => (vec![build_truncated_normal(&arguments).ln_pdf(x)], 1e-14),
            "truncated_cdf" => (vec![build_truncated_normal(&arguments).cdf(x)], 1e-10),
            "truncated_sf" => (vec![build_truncated_normal(&arguments).sf(x)], 1e-10),
            "truncated_mean" => (vec![build_truncated_normal(&arguments).mean()], 1e-10),
            "truncated_variance" => (vec![build_truncated_normal(&arguments).variance()], 1e-10),
            "truncated_entropy" => (vec![build_truncated_normal(&arguments).entropy()], 1e-10),
            _ => panic!("reference.txt: unknown function {name}"),
        };
        // A log density crosses zero, where its absolute error is the density's relative error.
        let magnitude = if name.ends_with("ln_pdf") {
            expected.abs().max(1.0)
        } else {
            expected.abs()
        };
        if !values
            .iter()
            .all(|value| (value - expected).abs() <= tolerance * magnitude)
        {
            failures.push(format!(
                "{name}{arguments:?} = {values:?}, expected {expected:e}"
            ));
        }
    }
    assert!(read_reference().count() > 1000);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn quantiles_invert_reference_probabilities() {
    // Elsewhere the rounding error of the probability exceeds the tolerance of the quantile.
    let is_well_conditioned = |density: f64, x: f64, probability: f64| {
        probability < 1e4 * density * x.abs() && probability < 1.0
    };
    let mut checked_count = 0;
    for (name, arguments, probability) in read_reference() {
        let x = arguments[arguments.len() - 1];
        let actual = match name {
            "von_mises_cdf"
                if is_well_conditioned(build_von_mises(&arguments).pdf(x), x, probability) =>
            {
                build_von_mises(&arguments).quantile(probability)
            }
            "truncated_cdf"
                if is_well_conditioned(
                    build_truncated_normal(&arguments).pdf(x),
                    x,
                    probability,
                ) =>
            {
                build_truncated_normal(&arguments).quantile(probability)
            }
            _ => continue,
        };
        assert!(
            (actual - x).abs() <= 1e-10 * x.abs(),
            "{name}{arguments:?}: {actual}"
        );
        checked_count += 1;
    }
    assert!(checked_count > 100);
}

#[test]
fn extreme_arguments_are_accurate() {
    let build_standard = |lower, upper| build_truncated_normal(&[0.0, 1.0, lower, upper]);
    for (actual, expected, tolerance) in [
        (
            build_von_mises(&[0.0, 800.0]).pdf(0.1),
            0.207_327_254_445_879_74,
            1e-14,
        ),
        (build_von_mises(&[0.0, 400.0]).ln_pdf(PI), -797.923_5, 1e-6),
        (build_von_mises(&[0.0, 51.0]).cdf(-0.2), 0.077_460_4, 1e-6),
        (build_von_mises(&[0.0, 49.0]).cdf(-2.0), 4.6e-32, 0.02),
        (bessel::i0(713.0), 6.705_128_263_670_996e307, 1e-14),
        (bessel::i1(713.0), 6.700_424_559_186_402e307, 1e-14),
        (bessel::ln_i0(1e-10), 2.5e-21, 1e-14),
        (build_standard(8.0, f64::INFINITY).variance(), 0.0143, 0.01),
        (build_standard(1000.0, f64::INFINITY).variance(), 1e-6, 1e-4),
        (build_standard(5.0, 5.0 + 1e-8).variance(), 8.3e-18, 0.01),
        (build_standard(100.0, 101.0).mean(), 100.01, 1e-7),
    ] {
        assert!(
            (actual / expected - 1.0).abs() < tolerance,
            "{actual:e}, expected {expected:e}"
        );
    }
}

#[test]
fn invalid_parameters_are_rejected_by_name() {
    let message = VonMises::new(0.0, -1.0).unwrap_err().to_string();
    assert_eq!(
        message,
        "concentration: expected a finite number, at least 0, found -1"
    );
    assert!(VonMises::new(f64::NAN, 1.0).is_err());
    assert!(VonMises::fit(&[1.0, 1.0]).is_err() && VonMises::fit(&[]).is_err());
    assert!(TruncatedNormal::new(0.0, 0.0, 0.0, 1.0).is_err());
    assert!(TruncatedNormal::new(0.0, 1.0, 1.0, f64::NAN).is_err());
}
