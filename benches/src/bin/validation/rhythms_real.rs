//! Validation of `bayct` on public data.

use std::path::Path;

use bayct::{BayCt, ClockGenes, Fit, GeneResult, PredictedTime, Study, TimeSource};
use circ_benches::data::{build_study, filter_map_samples, read_study};
use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::metrics::{
    average_columns, average_over_seeds, count_discoveries, mean, proportion, root_mean_square,
};
use circ_cosinor::{Cosinor, Period, Subjects, Tissue, adjust_p_values};
use circ_dist::vector;
use circ_mcmc::{parallel, stream};
use rand::RngExt;
use rand::seq::SliceRandom;

/// The tissue of `deota2023` (brown adipose tissue) whose recorded times are unreliable.
const UNRELIABLE_TISSUE: &str = "BAT";
const FOLD_COUNT: u64 = 5;

fn select_reliable_tissues(study: &Study) -> Vec<&Tissue> {
    study
        .tissues()
        .iter()
        .filter(|tissue| tissue.name() != Some(UNRELIABLE_TISSUE))
        .collect()
}

fn count_rhythmic_genes(fit: &Fit) -> usize {
    count_discoveries(fit.genes.iter().map(|gene| gene.q_value))
}

/// Errors of alternating sign and uniform magnitude in a random subset of the recorded times.
#[derive(Clone, Copy)]
struct InjectedErrors {
    fraction: f64,
    min_hours: f64,
    max_hours: f64,
}

impl InjectedErrors {
    /// The error of each sample, in hours.
    fn sample_errors(self, sample_count: usize, seed: u64) -> Vec<f64> {
        let mut rng = stream(seed, 0);
        let mut errors = vec![0.0; sample_count];
        let error_count = (self.fraction * sample_count as f64) as usize;
        for (error, sign) in errors[..error_count]
            .iter_mut()
            .zip([1.0, -1.0].into_iter().cycle())
        {
            *error = rng.random_range(self.min_hours..=self.max_hours) * sign;
        }
        errors.shuffle(&mut rng);
        errors
    }

    fn describe(self) -> String {
        let Self {
            fraction,
            min_hours,
            max_hours,
        } = self;
        let hours = if min_hours < max_hours {
            format!("{min_hours} to {max_hours}")
        } else {
            min_hours.to_string()
        };
        format!("{:.0}% by {hours} h", 100.0 * fraction)
    }
}

pub(crate) fn evaluate_injected_errors(data_directory: &Path) {
    print_section(
        "Errors injected into real times",
        "Each of 15 mouse tissues (`deota2023` without BAT) is analysed separately, three times, with errors of either sign added to some recorded times. The time error is the root mean square over all samples. A sample is flagged if its probability of being mislabelled exceeds 0.5. The mice's molecular times differ slightly from their correct recorded times, so the coverage cannot reach 0.95.",
    );
    print_table_header(&[
        "Times altered",
        "Model",
        "Time error, h",
        "Coverage",
        "Altered samples flagged",
        "Other samples flagged",
    ]);
    let study = read_study(data_directory, "deota2023");
    let tissues = select_reliable_tissues(&study);
    for (fraction, min_hours, max_hours) in [
        (0.0, 0.0, 0.0),
        (0.3, 2.0, 2.0),
        (0.3, 4.0, 4.0),
        (0.3, 2.0, 12.0),
        (0.1, 12.0, 12.0),
        (0.3, 12.0, 12.0),
        (1.0, 2.0, 2.0),
        (1.0, 4.0, 4.0),
    ] {
        let injected = InjectedErrors {
            fraction,
            min_hours,
            max_hours,
        };
        for (name, model) in [("published", BayCt::published()), ("default", BayCt::new())] {
            let [time_error, coverage, altered_flagged, others_flagged] =
                average_over_seeds(45, |seed| {
                    let tissue = tissues[seed as usize % tissues.len()];
                    let errors = injected.sample_errors(tissue.samples().len(), seed);
                    let mislabelled = filter_map_samples(tissue, |column, mut sample| {
                        sample.time = sample.time.map(|time| time - errors[column]);
                        Some(sample)
                    });
                    let fit = model.fit(&mislabelled).expect("the fit should succeed");
                    let times = || fit.times.iter().zip(&errors);
                    let compute_flag_rate = |is_altered: bool| {
                        let selected = times().filter(|(_, error)| (**error != 0.0) == is_altered);
                        proportion(selected.map(|(time, _)| time.prob_mislabelled > 0.5))
                    };
                    [
                        root_mean_square(times().map(|(time, error)| {
                            Period::DAY.difference(time.deviation.estimate, *error)
                        })),
                        proportion(
                            times().map(|(time, error)| {
                                time.deviation.contains_on_cycle(*error, 24.0)
                            }),
                        ),
                        compute_flag_rate(true),
                        compute_flag_rate(false),
                    ]
                });
            let flag_cells = if name == "default" {
                format!("{altered_flagged:.2} | {others_flagged:.3}").replace("NaN", "")
            } else {
                "|".to_owned()
            };
            println!(
                "| {} | {name} | {time_error:.2} | {coverage:.2} | {flag_cells} |",
                injected.describe()
            );
        }
    }
}

fn count_cosinor_discoveries(tissue: &Tissue) -> usize {
    let fits = Cosinor::fit_all(tissue, Period::DAY, &[]).expect("the design should be estimable");
    let p_values: Vec<f64> = fits.iter().flatten().map(Cosinor::p_value).collect();
    count_discoveries(adjust_p_values(&p_values))
}

/// The number of clock genes among the 20 lowest q-values, with ties broken by signal-to-noise ratio.
fn count_top_ranked_clock_genes(fit: &Fit) -> usize {
    let signal_to_noise = |gene: &GeneResult| gene.amplitude.estimate / gene.sigma;
    let mut ranked: Vec<_> = fit
        .genes
        .iter()
        .filter(|gene| !gene.q_value.is_nan())
        .collect();
    ranked.sort_by(|a, b| {
        a.q_value
            .total_cmp(&b.q_value)
            .then(signal_to_noise(b).total_cmp(&signal_to_noise(a)))
    });
    let clock_genes = ClockGenes::default();
    ranked
        .iter()
        .take(20)
        .filter(|gene| clock_genes.contains(&gene.gene))
        .count()
}

pub(crate) fn analyse_data_sets(data_directory: &Path) {
    print_section(
        "Rhythms in real data sets",
        "Discoveries are summed over the tissues. The cosinor baseline is the F test with the Benjamini-Hochberg adjustment. RMS is the root mean square, and ESS is the bulk effective sample size.",
    );
    print_table_header(&[
        "Data",
        "Cosinor discoveries",
        "Model",
        "Discoveries",
        "Clock genes in the top 20",
        "RMS deviation, h",
        "Maximum R-hat",
        "Minimum ESS",
    ]);
    let mut remarks = Vec::new();
    for name in [
        "chen2016-ba11",
        "chen2016-two-regions",
        "deota2023",
        "zhang2014-liver",
        "moller-levet2013-blood",
    ] {
        let study = read_study(data_directory, name);
        let cosinor_count: usize = study.tissues().iter().map(count_cosinor_discoveries).sum();
        for (model_name, model) in [
            ("published", BayCt::published()),
            ("default", BayCt::new()),
            ("default, fixed times", BayCt::new().fixed_times()),
            (
                "default, all genes",
                BayCt::new().time_source(TimeSource::AllGenes),
            ),
        ] {
            let fit = match model.fit(&study) {
                Ok(fit) => fit,
                Err(bayct::Error::ImplausibleTimes { .. }) => {
                    println!(
                        "| `{name}` | {cosinor_count} | {model_name} | error: implausible times | | | | |"
                    );
                    continue;
                }
                Err(error) => panic!("cannot fit {name} with model \"{model_name}\": {error}"),
            };
            let diagnostic_cells = fit.convergence.as_ref().and_then(|convergence| {
                Some(format!(
                    "{:.3} | {:.0}",
                    convergence.r_hat?, convergence.ess_bulk?
                ))
            });
            println!(
                "| `{name}` | {cosinor_count} | {model_name} | {} | {} | {:.2} | {} |",
                count_rhythmic_genes(&fit),
                count_top_ranked_clock_genes(&fit),
                root_mean_square(fit.times.iter().map(|time| time.deviation.estimate)),
                diagnostic_cells.as_deref().unwrap_or("|")
            );
            if (name, model_name) == ("chen2016-two-regions", "published") {
                remarks.extend(fit.gene("NR1D1").map(|gene| {
                    format!(
                        "- The published model gives NR1D1 in {} a probability of {:.3} of being rhythmic, and a peak at ZT {:.1}.",
                        gene.tissue.as_deref().unwrap_or(""),
                        gene.prob_rhythmic,
                        gene.peak_time.estimate
                    )
                }));
            } else if (name, model_name) == ("deota2023", "default") {
                remarks.extend(
                    fit.warnings.iter().map(|warning| {
                        format!("- On `deota2023` the default model warns: {warning}")
                    }),
                );
                remarks.push(format!(
                    "- Excluding BAT changes the time of every other sample by at most {:.2} h.",
                    compute_influence_of_unreliable_tissue(&study, &fit)
                ));
            }
        }
    }
    println!("\n{}", remarks.join("\n"));
}

/// The largest change in another sample's deviation when the unreliable tissue is excluded, in hours.
fn compute_influence_of_unreliable_tissue(study: &Study, full_fit: &Fit) -> f64 {
    let matrices = select_reliable_tissues(study)
        .into_iter()
        .map(|tissue| tissue.expression().clone());
    let reduced_fit = BayCt::new()
        .fit(&build_study(matrices, study.samples().cloned()))
        .expect("the fit should succeed");
    full_fit
        .times
        .iter()
        .filter(|time| time.tissue.as_deref() != Some(UNRELIABLE_TISSUE))
        .zip(reduced_fit.times)
        .map(|(full, reduced)| (full.deviation.estimate - reduced.deviation.estimate).abs())
        .fold(0.0, f64::max)
}

/// Permutes the times between subjects. Each subject's first time is applied to all samples of its recipient.
fn permute_subject_times(study: &Study, seed: u64) -> Study {
    let mut samples: Vec<_> = study.samples().cloned().collect();
    let subjects = Subjects::new(&samples);
    let mut times: Vec<_> = subjects
        .members()
        .iter()
        .map(|members| samples[members[0]].time)
        .collect();
    times.shuffle(&mut stream(seed, 0));
    for (sample, &subject) in samples.iter_mut().zip(subjects.subject_indices()) {
        sample.time = times[subject];
    }
    build_study(
        study
            .tissues()
            .iter()
            .map(|tissue| tissue.expression().clone()),
        samples,
    )
}

pub(crate) fn evaluate_permuted_times(data_directory: &Path) {
    print_section(
        "Permuted times",
        "The table counts the discoveries over 50 permutations of the subjects' times, under which every discovery is false.",
    );
    print_table_header(&["Data", "Model", "Mean", "Maximum"]);
    for name in ["chen2016-ba11", "zhang2014-liver", "chen2016-two-regions"] {
        let study = read_study(data_directory, name);
        for (model_name, model) in [
            ("default, fixed times", BayCt::new().fixed_times()),
            ("default", BayCt::new()),
        ] {
            let counts = parallel::map(0..50, |seed| {
                let fit = model
                    .fit(&permute_subject_times(&study, seed))
                    .expect("the fit should succeed");
                count_rhythmic_genes(&fit) as f64
            });
            println!(
                "| `{name}` | {model_name} | {:.2} | {} |",
                mean(counts.iter().copied()),
                vector::max(&counts)
            );
        }
    }
}

/// The absolute error, coverage indicator and interval width of each sample in one held-out fold.
fn evaluate_fold(tissue: &Tissue, seed: u64, test_fold: u64) -> Vec<[f64; 3]> {
    let mut folds: Vec<u64> = (0..FOLD_COUNT)
        .cycle()
        .take(tissue.samples().len())
        .collect();
    folds.shuffle(&mut stream(seed, 0));
    let [training, test] = [false, true].map(|is_test| {
        filter_map_samples(tissue, |column, sample| {
            ((folds[column] == test_fold) == is_test).then_some(sample)
        })
    });
    let fit = BayCt::new().fit(&training).expect("the fit should succeed");
    let clock = fit.clock.expect("the fit should include a clock");
    let prediction = clock
        .predict(test.tissues()[0].expression(), None)
        .expect("the prediction should succeed");
    let evaluate_sample = |(predicted, recorded_time): (&PredictedTime, f64)| {
        let time = predicted.molecular_time;
        [
            Period::DAY.difference(time.estimate, recorded_time).abs(),
            f64::from(time.contains_on_cycle(recorded_time, 24.0)),
            Period::DAY.time_of_day(time.upper - time.lower),
        ]
    };
    prediction
        .samples
        .iter()
        .zip(test.samples().filter_map(|sample| sample.time))
        .map(evaluate_sample)
        .collect()
}

pub(crate) fn cross_validate_prediction(data_directory: &Path) {
    print_section(
        "Predicting the time of new samples",
        "Predictions are compared with the recorded times by five-fold cross-validation within each tissue, repeated over three random partitions.",
    );
    print_table_header(&[
        "Data",
        "Mean absolute error, h",
        "Coverage",
        "Mean interval width, h",
    ]);
    let [mouse_study, brain_study] =
        ["deota2023", "chen2016-ba11"].map(|name| read_study(data_directory, name));
    for (name, tissues) in [
        (
            "`deota2023` without BAT",
            select_reliable_tissues(&mouse_study),
        ),
        ("`chen2016-ba11`", vec![&brain_study.tissues()[0]]),
    ] {
        let tasks =
            (0..3 * FOLD_COUNT).flat_map(|run| tissues.iter().map(move |tissue| (*tissue, run)));
        let rows = parallel::map(tasks, |(tissue, run)| {
            evaluate_fold(tissue, run / FOLD_COUNT, run % FOLD_COUNT)
        });
        let [error, coverage, width] = average_columns(&rows.concat());
        println!("| {name} | {error:.2} | {coverage:.3} | {width:.1} |");
    }
}
