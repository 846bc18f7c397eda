//! The high-precision values in `tests/reference/expected.tsv`, which its README defines.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use bsa::{Model, Noise, Posterior};

/// One row of a table, by column name.
#[derive(Debug)]
struct Row(BTreeMap<String, String>);

impl Row {
    fn get_text(&self, column: &str) -> &str {
        &self.0[column]
    }

    fn get_number(&self, column: &str) -> f64 {
        self.get_text(column).parse().unwrap()
    }
}

fn read_table(name: &str) -> Vec<Row> {
    let path = format!("{}/tests/reference/{name}.tsv", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let header = lines.next().unwrap();
    lines
        .map(|fields| Row(header.clone().zip(fields).collect()))
        .collect()
}

struct ReferenceSeries {
    times: Vec<f64>,
    values: Vec<f64>,
    min_frequency: f64,
    max_frequency: f64,
    median_step: f64,
}

impl ReferenceSeries {
    fn new(name: &str) -> Self {
        let (times, values): (Vec<f64>, Vec<f64>) = read_table(name)
            .iter()
            .map(|row| (row.get_number("t"), row.get_number("d")))
            .unzip();
        let mut steps: Vec<f64> = times
            .array_windows()
            .map(|[earlier, later]| later - earlier)
            .filter(|step| *step > 0.0)
            .collect();
        steps.sort_by(f64::total_cmp);
        let (min_frequency, max_frequency) = match name {
            "sine" => (0.05, 1.0),
            "uneven_trend" => (0.05, 1.5),
            "close_pair" => (0.4, 0.6),
            _ => (0.1, 0.75),
        };
        let median_step = 0.5 * (steps[(steps.len() - 1) / 2] + steps[steps.len() / 2]);
        Self {
            times,
            values,
            min_frequency,
            max_frequency,
            median_step,
        }
    }

    /// Noise with lag-one autocorrelation `phi` in `correlated_fraction` of its variance.
    fn build_noise(&self, phi: f64, correlated_fraction: f64) -> Noise {
        if correlated_fraction == 0.0 {
            return Noise::White;
        }
        Noise::Exponential {
            correlation_time: -self.median_step / phi.ln(),
            correlated_fraction,
        }
    }

    fn build_posterior(&self, model: Model) -> Posterior {
        model
            .range(self.min_frequency, self.max_frequency)
            .posterior(&self.times, &self.values)
            .unwrap()
    }

    /// The evidence for one frequency, averaged over harmonics and decay.
    fn average_over_waveforms(&self, noise: Noise) -> f64 {
        let mut evidence = 0.0;
        for harmonic_count in 1..=5 {
            let max_frequency = self
                .max_frequency
                .min(PI / (harmonic_count as f64 * self.median_step));
            for decay in [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0] {
                let mut posterior = Model::sinusoids(1)
                    .harmonics(harmonic_count)
                    .decay(decay)
                    .noise(noise)
                    .range(self.min_frequency, max_frequency)
                    .posterior(&self.times, &self.values)
                    .unwrap();
                evidence += get_prior(harmonic_count == 1, 4.0)
                    * get_prior(decay == 0.0, 7.0)
                    * posterior.integrate().unwrap().ln_evidence.exp();
            }
        }
        evidence
    }

    /// The log evidence with or without a rhythm, averaged over noise models.
    fn compute_ln_average_evidence(&self, is_rhythmic: bool) -> f64 {
        let mut noise_models = vec![Noise::White];
        noise_models
            .extend([0.2, 0.4, 0.6, 0.75, 0.85, 0.92, 0.96].map(|phi| self.build_noise(phi, 1.0)));
        for correlated_fraction in [0.6, 0.9] {
            noise_models
                .extend([0.6, 0.85, 0.96].map(|phi| self.build_noise(phi, correlated_fraction)));
        }
        let compute_weighted_evidence = |noise: Noise| {
            let evidence = if is_rhythmic {
                self.average_over_waveforms(noise)
            } else {
                self.build_posterior(Model::sinusoids(1).noise(noise))
                    .ln_background_evidence()
                    .exp()
            };
            get_prior(noise == Noise::White, 13.0) * evidence
        };
        noise_models
            .into_iter()
            .map(compute_weighted_evidence)
            .sum::<f64>()
            .ln()
    }
}

/// White noise, one harmonic and no decay each have prior probability ½.
fn get_prior(is_simplest: bool, alternative_count: f64) -> f64 {
    if is_simplest {
        0.5
    } else {
        0.5 / alternative_count
    }
}

fn compute_quantity(row: &Row) -> f64 {
    let series = ReferenceSeries::new(row.get_text("series"));
    let frequency_count = row.get_number("r") as usize;
    if row.get_text("phi") == "all" {
        return series.compute_ln_average_evidence(frequency_count == 1);
    }
    let model = Model::sinusoids(frequency_count.max(1))
        .trend(row.get_number("k") as usize)
        .harmonics((row.get_number("H") as usize).max(1))
        .decay(row.get_number("lambda"))
        .noise(series.build_noise(row.get_number("phi"), row.get_number("f")));
    let mut posterior = series.build_posterior(model);
    let parse_frequencies = || -> Vec<f64> {
        row.get_text("arg")
            .split(',')
            .map(|field| field.parse().unwrap())
            .collect()
    };
    match row.get_text("quantity") {
        "ln_z" if frequency_count == 0 => posterior.ln_background_evidence(),
        "ln_z" => posterior.integrate().unwrap().ln_evidence,
        "ln_l" => posterior.ln_likelihood(&parse_frequencies()),
        "ln_posterior" => {
            posterior.ln_likelihood(&parse_frequencies())
                - posterior.integrate().unwrap().ln_evidence
                - (series.max_frequency - series.min_frequency).ln()
        }
        "ln_eq10" => posterior.ln_published(&parse_frequencies()),
        "mean" => posterior.integrate().unwrap().means[0],
        "sd" => posterior.integrate().unwrap().standard_deviations[0],
        quantity => {
            let peak = posterior.peak().unwrap();
            let index = row
                .get_text("arg")
                .parse::<usize>()
                .map_or(0, |index| index - 1);
            match quantity {
                "mode" => peak.frequencies[index],
                "sd_hessian" => peak.errors[index],
                "amplitude" => peak.sinusoids[index].amplitude,
                "amplitude_sd" => peak.sinusoids[index].conditional_amplitude_standard_error,
                "phase" => peak.sinusoids[index].phase,
                "sigma" => peak.sigma,
                "snr" => peak.snr,
                "snr_paper" => peak.published_snr,
                "ln_z_laplace" => peak.ln_evidence,
                _ => panic!("unknown quantity {quantity}"),
            }
        }
    }
}

#[test]
fn results_match_every_reference_value() {
    let rows = read_table("expected");
    assert_eq!(rows.len(), 126);
    let describe_mismatch = |row: &Row| {
        let (actual, expected) = (compute_quantity(row), row.get_number("value"));
        let tolerance = match row.get_text("quantity") {
            "ln_z_laplace" => 1e-5,
            "sd_hessian" => 1e-5 * expected,
            "ln_l" if row.get_text("arg") == "0.5,0.500001" => 1e-6,
            name if name.starts_with("ln_") => 1e-8,
            _ => 1e-7 * expected.abs(),
        };
        let is_within_tolerance = (actual - expected).abs() <= tolerance;
        (!is_within_tolerance).then(|| format!("{row:?}: found {actual}"))
    };
    let mismatches: Vec<String> = rows.iter().filter_map(describe_mismatch).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn quadrature_laplace_and_nested_sampling_agree() {
    for (name, frequency_count) in [("sine", 1), ("close_pair", 2)] {
        let mut posterior =
            ReferenceSeries::new(name).build_posterior(Model::sinusoids(frequency_count));
        let integral = posterior.integrate().unwrap();
        let run = posterior.nested(500, &mut circ_mcmc::stream(1, 0)).unwrap();
        assert_abs_diff_eq!(
            posterior.peak().unwrap().ln_evidence,
            integral.ln_evidence,
            epsilon = 0.1
        );
        assert!(run.error < 0.15, "standard error {}", run.error);
        assert_abs_diff_eq!(
            run.ln_evidence,
            integral.ln_evidence,
            epsilon = 3.0 * run.error
        );
        assert_abs_diff_eq!(
            run.expectation(|point| point[0]),
            integral.means[0],
            epsilon = 0.15 * integral.standard_deviations[0]
        );
    }
}

#[test]
fn custom_basis_functions_reproduce_the_built_in_model() {
    let series = ReferenceSeries::new("sine");
    let custom_model = Model::functions(1, 2, |frequencies, time, row| {
        (row[0], row[1]) = (frequencies[0] * time).sin_cos();
    });
    let mut custom = series.build_posterior(custom_model.background(|time| time));
    let mut built_in = series.build_posterior(Model::sinusoids(1).trend(1));
    assert_abs_diff_eq!(
        custom.integrate().unwrap().ln_evidence,
        built_in.integrate().unwrap().ln_evidence,
        epsilon = 1e-8
    );
    assert_abs_diff_eq!(
        custom.peak().unwrap().frequencies[0],
        built_in.peak().unwrap().frequencies[0],
        epsilon = 1e-8
    );
}
