//! Validation of `bayesdcirc` on simulated data.

use bayesdcirc::simulate::{ChangeType, Group, Scenario, Simulated, Simulation, Truth};
use bayesdcirc::{BayesDCirc, Category, ChangeTest, Fit, GeneResult, Known};
use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::metrics::{Discoveries, average_over_seeds, mean, proportion};
use circ_benches::moderated_f_test::{AdjustedPValues, run_moderated_f_tests};
use circ_cosinor::Period;
use circ_mcmc::parallel;

const REPLICATE_COUNT: u64 = 30;

/// A type of change: its test in the results, and its true state in the simulation.
#[derive(Clone, Copy)]
struct Hypothesis {
    select_test: fn(&GeneResult) -> ChangeTest,
    is_changed: fn(&Truth) -> bool,
}

const SHAPE: Hypothesis = Hypothesis {
    select_test: |gene| gene.shape,
    is_changed: Truth::shape_changed,
};
const MESOR: Hypothesis = Hypothesis {
    select_test: |gene| gene.mesor,
    is_changed: Truth::mesor_changed,
};
const AMPLITUDE: Hypothesis = Hypothesis {
    select_test: |gene| gene.amplitude,
    is_changed: Truth::amplitude_changed,
};
const PHASE: Hypothesis = Hypothesis {
    select_test: |gene| gene.phase,
    is_changed: Truth::phase_changed,
};

impl Hypothesis {
    /// `q_values` has every gene for the first non-reference group, then for the next, and so on.
    fn evaluate_q_values(self, q_values: &[f64], data: &Simulated) -> Discoveries {
        let is_changed: Vec<bool> = data
            .truth
            .iter()
            .map(self.is_changed)
            .cycle()
            .take(q_values.len())
            .collect();
        Discoveries::new(q_values, &is_changed)
    }

    fn evaluate_fit(self, fit: &Fit, data: &Simulated) -> Discoveries {
        let q_values: Vec<f64> = fit
            .genes
            .iter()
            .map(|gene| (self.select_test)(gene).q_value)
            .collect();
        self.evaluate_q_values(&q_values, data)
    }
}

fn simulate_and_fit(model: &BayesDCirc, simulation: &Simulation, seed: u64) -> (Simulated, Fit) {
    let data = simulation
        .clone()
        .seed(seed)
        .generate()
        .expect("simulation settings should be valid");
    let fit = model.fit(&data.study).expect("the fit should succeed");
    (data, fit)
}

/// Runs every replicate, and formats the mean FDR and power of each of its results
/// as a table cell. The power is omitted if no gene has changed.
fn format_mean_fdr_and_power(
    run_replicate: impl Fn(u64) -> Vec<Discoveries> + Sync + Send,
) -> Vec<String> {
    let replicates = parallel::map(1..=REPLICATE_COUNT, run_replicate);
    let format_cell = |index: usize| {
        let results = replicates.iter().map(|results| results[index]);
        let fdr = mean(results.clone().map(|result| result.false_proportion));
        let power = mean(
            results
                .map(|result| result.power)
                .filter(|power| !power.is_nan()),
        );
        if power.is_nan() {
            format!("{fdr:.3}")
        } else {
            format!("{fdr:.3}, {power:.3}")
        }
    };
    (0..replicates[0].len()).map(format_cell).collect()
}

fn build_paper_scenarios() -> Vec<(String, Simulation)> {
    let build = |[amplitude, phase, mesor]: [f64; 3], effect_size: f64| {
        Simulation::paper(
            amplitude * effect_size,
            phase * effect_size,
            mesor * effect_size,
        )
    };
    let mut scenarios = Vec::new();
    for (name, direction) in [
        ("amplitude", [1.0, 0.0, 0.0]),
        ("phase", [0.0, 1.0, 0.0]),
        ("MESOR", [0.0, 0.0, 1.0]),
    ] {
        for effect_size in [1.0, 2.0, 3.0] {
            scenarios.push((
                format!("{name} +{effect_size}"),
                build(direction, effect_size),
            ));
        }
        let base = || build(direction, 2.0);
        for sample_count in [12, 48] {
            scenarios.push((
                format!("{name} +2, {sample_count} samples"),
                base().samples(sample_count),
            ));
        }
        for variance in [0.125_f64, 0.5] {
            scenarios.push((
                format!("{name} +2, variance {variance}"),
                base().noise(variance.sqrt()),
            ));
        }
        for df in [3.0, 5.0] {
            scenarios.push((
                format!("{name} +2, t({df}) noise"),
                Simulation {
                    noise_df: Some(df),
                    ..base()
                },
            ));
        }
    }
    for (name, direction) in [
        ("amplitude and phase", [1.0, 1.0, 0.0]),
        ("amplitude and MESOR", [1.0, 0.0, 1.0]),
        ("phase and MESOR", [0.0, 1.0, 1.0]),
    ] {
        for effect_size in [1.0, 2.0] {
            scenarios.push((
                format!("{name} +{effect_size}"),
                build(direction, effect_size),
            ));
        }
    }
    scenarios
}

pub(crate) fn reproduce_paper_simulations() {
    print_section(
        "The BayesDCirc paper's simulations",
        "Each cell is the FDR and the power, as means of 30 replicates with 1,000 genes, a tenth of them changed, and 24 samples per group unless stated. The moderated F test is limma's, as used by LimoRhyde. The paper reports FDRs of up to 0.096, and a power of 0.84 for an amplitude change of 1.",
    );
    print_table_header(&["Scenario", "Test", "Published", "Default", "Moderated F"]);
    type SelectFTest = fn(AdjustedPValues) -> Vec<f64>;
    let tests: [(&str, Hypothesis, SelectFTest); 2] = [
        ("shape", SHAPE, |tests| tests.shape),
        ("MESOR", MESOR, |tests| tests.mesor),
    ];
    for (name, simulation) in build_paper_scenarios() {
        // The changed genes come first.
        let changed_gene = simulation
            .generate()
            .expect("simulation settings should be valid")
            .truth[0];
        for (test_name, hypothesis, select_f_test) in tests {
            if !(hypothesis.is_changed)(&changed_gene) {
                continue;
            }
            let cells = format_mean_fdr_and_power(|seed| {
                let (data, default_fit) = simulate_and_fit(&BayesDCirc::new(), &simulation, seed);
                let published_fit = BayesDCirc::published()
                    .iterations(600)
                    .chains(1)
                    .fit(&data.study)
                    .expect("the fit should succeed");
                vec![
                    hypothesis.evaluate_fit(&published_fit, &data),
                    hypothesis.evaluate_fit(&default_fit, &data),
                    hypothesis.evaluate_q_values(
                        &select_f_test(run_moderated_f_tests(&data.study)),
                        &data,
                    ),
                ]
            });
            println!("| {name} | {test_name} | {} |", cells.join(" | "));
        }
    }
}

fn build_realistic_designs() -> [(&'static str, Simulation); 14] {
    let base = Simulation::realistic;
    let unbalance = |simulation: Simulation| {
        let noise = simulation.groups[0].noise;
        Simulation {
            groups: vec![
                Group { samples: 36, noise },
                Group {
                    samples: 12,
                    noise: 2.0 * noise,
                },
            ],
            ..simulation
        }
    };
    let restrict_to = |change_type| Simulation {
        scenario: Scenario::Realistic(vec![change_type]),
        ..base().samples(24)
    };
    [
        ("paper's, amplitude +1", Simulation::paper(1.0, 0.0, 0.0)),
        ("paper's, phase +1", Simulation::paper(0.0, 1.0, 0.0)),
        ("paper's, phase +3", Simulation::paper(0.0, 3.0, 0.0)),
        (
            "paper's, all +2, 36 samples against 12 with twice the noise",
            unbalance(Simulation::paper(2.0, 2.0, 2.0)),
        ),
        ("realistic", base()),
        ("amplitude changes only", restrict_to(ChangeType::Amplitude)),
        ("phase changes only", restrict_to(ChangeType::Phase)),
        ("losses of rhythm only", restrict_to(ChangeType::Loss)),
        (
            "36 samples against 12 with twice the noise",
            unbalance(base()),
        ),
        (
            "the same, with gene-specific noise ratios",
            Simulation {
                ln_noise_sd: 0.3,
                ..unbalance(base())
            },
        ),
        (
            "three covariates",
            Simulation {
                covariates: 3,
                ..base().samples(24)
            },
        ),
        (
            "6 samples from each of 6 subjects",
            Simulation {
                samples_per_subject: 6,
                ..base().samples(36)
            },
        ),
        (
            "10% of values missing",
            Simulation {
                missing_fraction: 0.1,
                ..base().samples(18)
            },
        ),
        (
            "four groups",
            Simulation {
                groups: vec![base().groups[0]; 4],
                ..base()
            },
        ),
    ]
}

pub(crate) fn evaluate_realistic_designs() {
    print_section(
        "Realistic and unbalanced designs",
        "Each cell is the FDR and the power of the default model (the FDR alone where no change of that type was simulated), as means of 30 replicates. Realistic studies have 2,000 genes with gene-specific variances, changes of mixed size and type, and 12 samples per group unless stated.",
    );
    print_table_header(&[
        "Study",
        "Shape",
        "MESOR",
        "Amplitude",
        "Phase",
        "Moderated F, shape",
    ]);
    for (name, simulation) in build_realistic_designs() {
        let model = BayesDCirc::new()
            .covariates((1..=simulation.covariates).map(|index| format!("x{index}")));
        let has_f_test = simulation.groups.len() == 2 && simulation.covariates == 0;
        let mut cells = format_mean_fdr_and_power(|seed| {
            let (data, fit) = simulate_and_fit(&model, &simulation, seed);
            let f_test = has_f_test
                .then(|| SHAPE.evaluate_q_values(&run_moderated_f_tests(&data.study).shape, &data));
            let results = [SHAPE, MESOR, AMPLITUDE, PHASE]
                .map(|hypothesis| hypothesis.evaluate_fit(&fit, &data));
            results.into_iter().chain(f_test).collect()
        });
        if !has_f_test {
            cells.push(String::new());
        }
        println!("| {name} | {} |", cells.join(" | "));
    }
    evaluate_categories_and_coverage();
}

fn evaluate_categories_and_coverage() {
    let [
        correct,
        classified,
        mesor_coverage,
        amplitude_coverage,
        peak_coverage,
    ] = average_over_seeds(REPLICATE_COUNT, |seed| {
        let (data, fit) = simulate_and_fit(&BayesDCirc::new(), &Simulation::realistic(), seed);
        let genes = || fit.genes.iter().zip(&data.truth);
        let compute_coverage =
            |hypothesis: Hypothesis, is_covered: fn(&GeneResult, &Truth) -> bool| {
                let changed_genes = genes().filter(|(_, truth)| (hypothesis.is_changed)(truth));
                proportion(changed_genes.map(|(gene, truth)| is_covered(gene, truth)))
            };
        [
            proportion(
                genes()
                    .filter(|(gene, _)| gene.shape.called && gene.category != Category::Undecided)
                    .map(|(gene, truth)| gene.category == truth.category()),
            ),
            proportion(genes().map(|(gene, _)| gene.category != Category::Undecided)),
            compute_coverage(MESOR, |gene, truth| {
                gene.mesor_change
                    .contains(truth.changed.mesor - truth.reference.mesor)
            }),
            compute_coverage(AMPLITUDE, |gene, truth| {
                gene.amplitude_change
                    .contains(truth.changed.amplitude - truth.reference.amplitude)
            }),
            compute_coverage(PHASE, |gene, truth| {
                let shift =
                    Period::DAY.difference(truth.changed.peak_time, truth.reference.peak_time);
                gene.peak_shift.contains_on_cycle(shift, 24.0)
            }),
        ]
    });
    println!(
        "\nIn the realistic study, a proportion of {classified:.2} of the genes is assigned a category, and {correct:.2} of the gains, losses and changes are assigned the correct one. Among true changes, the coverage is {mesor_coverage:.3} (MESOR), {amplitude_coverage:.3} (amplitude) and {peak_coverage:.3} (peak time)."
    );
}

pub(crate) fn evaluate_known_gene_lists() {
    print_section(
        "Lists of known genes",
        "Each cell is the FDR and the power for shape, as means of 30 replicates of the paper's simulation with an amplitude change of 0.6.",
    );
    print_table_header(&["List", "Default", "Published"]);
    for (name, gene_indices) in [
        ("none", Vec::new()),
        ("half of the changed genes", Vec::from_iter(0..50)),
        (
            "100 genes, independent of the truth",
            (0..1000).step_by(10).collect(),
        ),
    ] {
        let models = [BayesDCirc::new(), BayesDCirc::published().iterations(600)].map(|model| {
            model.known(Known {
                shape: gene_indices
                    .iter()
                    .map(|index| format!("gene{:04}", index + 1))
                    .collect(),
                ..Known::default()
            })
        });
        let cells = format_mean_fdr_and_power(|seed| {
            let evaluate_model = |model| {
                let (data, fit) = simulate_and_fit(model, &Simulation::paper(0.6, 0.0, 0.0), seed);
                SHAPE.evaluate_fit(&fit, &data)
            };
            models.iter().map(evaluate_model).collect()
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}
