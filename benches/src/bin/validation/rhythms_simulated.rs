//! Validation of `bayct` on simulated data.

use bayct::simulate::{Simulated, Simulation};
use bayct::{BayCt, Expression, Fit, PublishedPriors, Study, TimeSource};
use circ_benches::data::{build_study, filter_map_samples};
use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::metrics::{
    Discoveries, average_over_seeds, compute_auc, mean, proportion, root_mean_square,
    standard_deviation,
};
use circ_cosinor::{Cosinor, Period, adjust_p_values};
use circ_dist::vector;
use circ_mcmc::{parallel, stream};
use rand::RngExt;
use rand_distr::StandardNormal;

#[expect(dead_code, reason = "the tests check more than the probability")]
#[path = "../../../../crates/bayct/tests/published/quadrature.rs"]
mod exact;

const REPLICATE_COUNT: u64 = 30;
/// The number of disjoint sets of genes over which a subject's estimate is replicated.
const GENE_SET_COUNT: usize = 10;

enum Method {
    /// The least-squares F test, with the Benjamini-Hochberg adjustment.
    Cosinor,
    Bayesian(Box<BayCt>),
}

/// What a method estimates from one simulated study.
struct Estimates {
    /// Higher values rank a gene as more rhythmic.
    scores: Vec<f64>,
    q_values: Vec<f64>,
    /// The root mean square error of the deviations, in hours; NaN if the times are fixed.
    time_error: f64,
    /// The coverage of the deviations; NaN if the times are fixed.
    time_coverage: f64,
}

impl Method {
    fn bayesian(model: BayCt) -> Self {
        Self::Bayesian(Box::new(model))
    }

    fn compute_estimates(&self, data: &Simulated) -> Estimates {
        match self {
            Self::Cosinor => {
                let p_values: Vec<f64> = data
                    .study
                    .tissues()
                    .iter()
                    .flat_map(|tissue| {
                        Cosinor::fit_all(tissue, Period::DAY, &[])
                            .expect("the design should be estimable")
                    })
                    .map(|fit| {
                        fit.expect("every simulated gene should be fitted")
                            .p_value()
                    })
                    .collect();
                Estimates {
                    scores: p_values.iter().map(|p_value| -p_value).collect(),
                    q_values: adjust_p_values(&p_values),
                    time_error: f64::NAN,
                    time_coverage: f64::NAN,
                }
            }
            Self::Bayesian(model) => {
                let fit = model.fit(&data.study).expect("the fit should succeed");
                let has_estimated_times =
                    fit.times[0].deviation.lower < fit.times[0].deviation.upper;
                // Empty for fixed times, which makes both metrics NaN.
                let deviations = || {
                    let estimates = fit.times.iter().map(|time| time.deviation);
                    estimates
                        .zip(&data.deviations)
                        .filter(|_| has_estimated_times)
                };
                Estimates {
                    scores: fit.genes.iter().map(|gene| gene.prob_rhythmic).collect(),
                    q_values: collect_q_values(&fit),
                    time_error: root_mean_square(deviations().map(|(interval, truth)| {
                        Period::DAY.difference(interval.estimate, *truth)
                    })),
                    time_coverage: proportion(
                        deviations().map(|(interval, truth)| interval.contains(*truth)),
                    ),
                }
            }
        }
    }
}

fn simulate(simulation: &Simulation, seed: u64) -> Simulated {
    simulation
        .clone()
        .seed(seed)
        .generate()
        .expect("simulation settings should be valid")
}

/// Whether each gene is rhythmic, in the order of a fit's results.
fn collect_true_states(data: &Simulated) -> Vec<bool> {
    data.genes
        .iter()
        .flatten()
        .map(|gene| gene.rhythmic())
        .collect()
}

fn collect_q_values(fit: &Fit) -> Vec<f64> {
    fit.genes.iter().map(|gene| gene.q_value).collect()
}

fn use_all_genes(model: BayCt) -> BayCt {
    model.time_source(TimeSource::AllGenes)
}

fn print_method_comparison(studies: &[(&str, Simulation)], methods: &[(&str, Method)]) {
    print_table_header(&[
        "Study",
        "Model",
        "AUC",
        "Discoveries",
        "FDR",
        "Power",
        "Time error, h",
        "Time coverage",
    ]);
    for (study_name, simulation) in studies {
        for (method_name, method) in methods {
            let [auc, count, fdr, power, time_error, time_coverage] =
                average_over_seeds(REPLICATE_COUNT, |seed| {
                    let data = simulate(simulation, seed);
                    let (estimates, is_rhythmic) =
                        (method.compute_estimates(&data), collect_true_states(&data));
                    let discoveries = Discoveries::new(&estimates.q_values, &is_rhythmic);
                    [
                        compute_auc(&estimates.scores, &is_rhythmic),
                        discoveries.count as f64,
                        discoveries.false_proportion,
                        discoveries.power,
                        estimates.time_error,
                        estimates.time_coverage,
                    ]
                });
            let time_cells = if time_error.is_nan() {
                "|".to_owned()
            } else {
                format!("{time_error:.2} | {time_coverage:.3}")
            };
            println!(
                "| {study_name} | {method_name} | {auc:.3} | {count:.0} | {fdr:.3} | {power:.2} | {time_cells} |"
            );
        }
    }
}

pub(crate) fn compare_with_quadrature() {
    print_section(
        "BayC against quadrature",
        "The posterior probabilities for the paper's simulation, at the default run length, are compared with quadrature over a grid of amplitude, phase and variance.",
    );
    let (data, priors) = (
        simulate(&Simulation::single_tissue(), 1),
        PublishedPriors::default(),
    );
    let fit = BayCt::published()
        .fixed_times()
        .fit(&data.study)
        .expect("the fit should succeed");
    let tissue = &data.study.tissues()[0];
    let hours: Vec<f64> = tissue
        .samples()
        .iter()
        .filter_map(|sample| sample.time)
        .collect();
    let errors = parallel::map(tissue.expression().rows().zip(&fit.genes), |(row, gene)| {
        let posterior = exact::Surface::new(&hours, row, &priors, 4.0).posterior(&priors);
        (posterior.probability - gene.prob_rhythmic).abs()
    });
    println!(
        "The largest absolute difference among {} probabilities is {:.4}.",
        errors.len(),
        vector::max(&errors)
    );
}

pub(crate) fn reproduce_single_tissue_simulation() {
    print_section(
        "The BayCT paper's simulation",
        "Each study has 30 subjects and 1,000 genes, 200 of them rhythmic with amplitude 0.8. The results are means of 30 replicates. AUC is the area under the ROC curve, and the time error is a root mean square. With errors of 4 h in 40% of the times, the paper reports AUCs of 0.852 (cosinor), 0.869 (BayC) and 0.909 (BayCT).",
    );
    let base = Simulation::single_tissue;
    let studies = [
        ("4 h errors in 40%", base()),
        ("no time errors", base().time_errors(0.0, 0.0)),
        (
            "4 h errors in 40%, three latent factors",
            base().latent_factors(3, 0.4),
        ),
    ];
    let methods = [
        ("cosinor", Method::Cosinor),
        ("BayC", Method::bayesian(BayCt::published().fixed_times())),
        ("BayCT", Method::bayesian(use_all_genes(BayCt::published()))),
        (
            "default, all genes",
            Method::bayesian(use_all_genes(BayCt::new())),
        ),
    ];
    print_method_comparison(&studies, &methods);
}

pub(crate) fn reproduce_three_tissue_simulation() {
    print_section(
        "The BayCT paper's three tissues",
        "Each study has 2,000 genes, 400 of them rhythmic in each tissue with amplitude 0.8. The results are means of 30 replicates.",
    );
    let base = || Simulation::three_tissues().time_errors(0.0, 0.0);
    let studies = [
        ("no time errors", base()),
        ("tissue phases 2 h apart", base().phase_step(2.0)),
    ];
    let methods = [
        (
            "BayCT-M",
            Method::bayesian(use_all_genes(BayCt::published())),
        ),
        ("default", Method::bayesian(BayCt::new())),
    ];
    print_method_comparison(&studies, &methods);
    let [three_tissue_sd, single_tissue_sd, bias] = average_over_seeds(3, |seed| {
        let data = simulate(&Simulation::three_tissues().genes(20_000), seed);
        let [three_tissues, single_tissue] =
            [3, 1].map(|tissue_count| compute_deviation_errors(&data, tissue_count));
        let pool_sds = |errors: &[Vec<f64>]| {
            root_mean_square(errors.iter().map(|errors| standard_deviation(errors)))
        };
        let biases = three_tissues
            .iter()
            .map(|errors| mean(errors.iter().copied()));
        [
            pool_sds(&three_tissues),
            pool_sds(&single_tissue),
            root_mean_square(biases),
        ]
    });
    println!(
        "\nWith errors of 4 h in 40% of the times, the published model's estimate of a deviation has a standard deviation over independent sets of genes of {three_tissue_sd:.2} h with three tissues and {single_tissue_sd:.2} h with one: a ratio of {:.2}, against 1/√3 = 0.58. Its root mean square bias, {bias:.2} h, does not decrease.",
        three_tissue_sd / single_tissue_sd
    );
}

/// The first `tissue_count` tissues, restricted to one of `GENE_SET_COUNT` interleaved sets of genes.
fn select_gene_set(study: &Study, tissue_count: usize, set_index: usize) -> Study {
    let matrices = study.tissues()[..tissue_count].iter().map(|tissue| {
        let matrix = tissue.expression();
        let genes = matrix
            .genes()
            .iter()
            .skip(set_index)
            .step_by(GENE_SET_COUNT);
        let rows = matrix.rows().skip(set_index).step_by(GENE_SET_COUNT);
        Expression::new(genes, matrix.samples(), rows.flatten().copied().collect())
            .expect("a subset of the rows should be a valid matrix")
    });
    build_study(matrices, study.samples().cloned())
}

/// For each subject, the error of the published model's estimate of its deviation from each set of genes.
fn compute_deviation_errors(data: &Simulated, tissue_count: usize) -> Vec<Vec<f64>> {
    let model = use_all_genes(BayCt::published()).chains(1);
    let fit_times = |set_index| {
        model
            .fit(&select_gene_set(&data.study, tissue_count, set_index))
            .expect("the fit should succeed")
            .times
    };
    let times_by_set: Vec<_> = (0..GENE_SET_COUNT).map(fit_times).collect();
    data.deviations
        .iter()
        .enumerate()
        .map(|(subject, truth)| {
            times_by_set
                .iter()
                .map(|times| times[subject].deviation.estimate - truth)
                .collect()
        })
        .collect()
}

pub(crate) fn evaluate_coverage() {
    print_section(
        "Interval coverage of the default model",
        "Coverage is measured among rhythmic genes with amplitudes from 0.3 to 3 noise standard deviations, over 30 replicates of 1,000 genes and 30 subjects.",
    );
    print_table_header(&[
        "Recorded times",
        "Noise",
        "Amplitude coverage",
        "Peak time coverage",
        "FDR",
    ]);
    let base = || {
        Simulation::single_tissue()
            .amplitude_range(0.3, 3.0)
            .time_errors(0.0, 0.0)
    };
    for (times_name, time_error_sd, simulation) in [
        ("exact", 0.0, base()),
        ("exact, 12 clock genes", 0.0, base().with_clock_genes()),
        (
            "normal errors of 2 h, 12 clock genes",
            2.0,
            base().with_clock_genes(),
        ),
    ] {
        for (noise_name, simulation) in [
            ("normal", simulation.clone()),
            ("t(5)", simulation.student_noise(5.0)),
        ] {
            let [amplitude_coverage, peak_coverage, fdr] =
                average_over_seeds(REPLICATE_COUNT, |seed| {
                    let data = simulate(&simulation, seed);
                    let mut rng = stream(seed, 9);
                    let mislabelled =
                        filter_map_samples(&data.study.tissues()[0], |_, mut sample| {
                            sample.time = sample.time.map(|time| {
                                time + time_error_sd * rng.sample::<f64, _>(StandardNormal)
                            });
                            Some(sample)
                        });
                    let fit = BayCt::new()
                        .fit(&mislabelled)
                        .expect("the fit should succeed");
                    let rhythmic_genes = || {
                        fit.genes
                            .iter()
                            .zip(&data.genes[0])
                            .filter(|(_, truth)| truth.rhythmic())
                    };
                    [
                        proportion(
                            rhythmic_genes()
                                .map(|(gene, truth)| gene.amplitude.contains(truth.amplitude)),
                        ),
                        proportion(rhythmic_genes().map(|(gene, truth)| {
                            gene.peak_time.contains_on_cycle(truth.peak_time, 24.0)
                        })),
                        Discoveries::new(&collect_q_values(&fit), &collect_true_states(&data))
                            .false_proportion,
                    ]
                });
            println!(
                "| {times_name} | {noise_name} | {amplitude_coverage:.3} | {peak_coverage:.3} | {fdr:.3} |"
            );
        }
    }
}
