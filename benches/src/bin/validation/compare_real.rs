//! Validation of `bayesdcirc` on public data.

use std::path::Path;

use bayesdcirc::{BayesDCirc, Category, ChangeTest, Fit, GeneResult};
use circ_benches::data::{filter_map_samples, read_study};
use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::metrics::{count_discoveries, mean};
use circ_benches::moderated_f_test::run_moderated_f_tests;
use circ_dist::vector;
use circ_mcmc::{parallel, stream};
use rand::seq::SliceRandom;

fn count_changes(fit: &Fit, select_test: fn(&GeneResult) -> ChangeTest) -> usize {
    count_discoveries(fit.genes.iter().map(|gene| select_test(gene).q_value))
}

pub(crate) fn compare_with_exact_posterior(data_directory: &Path) {
    print_section(
        "The published BayesDCirc against its exact posterior",
        "The posterior probabilities for `muscle-aging` at the default run length, from ten seeds, are compared with those computed by quadrature and importance sampling.",
    );
    let reference = circ_io::read_records(
        data_directory.join("../reference/bayesdcirc/muscle-aging.tsv"),
        "gene",
    )
    .expect("the reference table should be readable; see docs/data.md");
    let gene_names = reference
        .texts("gene")
        .expect("the reference table should have a gene column");
    let [exact_shape, exact_mesor] = ["prob_shape", "prob_mesor"].map(|column| {
        reference
            .numbers(column)
            .expect("the reference table should have both probability columns")
    });
    let study = read_study(data_directory, "muscle-aging");
    let (mut max_error, mut max_mean_error) = (0.0_f64, 0.0_f64);
    for seed in 1..=10 {
        let fit = BayesDCirc::published()
            .reference("young")
            .seed(seed)
            .fit(&study)
            .expect("the fit should succeed");
        let genes: Vec<&GeneResult> = gene_names.iter().flat_map(|name| fit.gene(name)).collect();
        assert_eq!(
            genes.len(),
            gene_names.len(),
            "expected one result per reference gene"
        );
        let mut record_errors = |select_test: fn(&GeneResult) -> ChangeTest, exact: &[f64]| {
            let errors = genes
                .iter()
                .zip(exact)
                .map(|(gene, exact)| (select_test(gene).probability - exact).abs());
            max_error = errors.clone().fold(max_error, f64::max);
            max_mean_error = max_mean_error.max(mean(errors));
        };
        record_errors(|gene| gene.shape, &exact_shape);
        record_errors(|gene| gene.mesor, &exact_mesor);
    }
    println!(
        "The largest absolute difference is {max_error:.4}, and the largest mean absolute difference is {max_mean_error:.4}."
    );
}

pub(crate) fn analyse_data_sets(data_directory: &Path) {
    print_section(
        "Differential rhythms in real data sets",
        "The table counts the discoveries of the default model, and of moderated F tests that treat the samples as independent.",
    );
    print_table_header(&[
        "Data",
        "Shape",
        "Shape, F test",
        "MESOR",
        "MESOR, F test",
        "Amplitude",
        "Phase",
        "Gain, loss, changed",
        "Arntl",
    ]);
    for name in [
        "reverb-ko-liver",
        "high-fat-liver",
        "muscle-aging",
        "moller-levet2013-blood",
    ] {
        let study = read_study(data_directory, name);
        let fit = BayesDCirc::new()
            .fit(&study)
            .expect("the fit should succeed");
        let f_tests = run_moderated_f_tests(&study);
        let counts = [
            count_changes(&fit, |gene| gene.shape),
            count_discoveries(f_tests.shape),
            count_changes(&fit, |gene| gene.mesor),
            count_discoveries(f_tests.mesor),
            count_changes(&fit, |gene| gene.amplitude),
            count_changes(&fit, |gene| gene.phase),
        ];
        let category_counts = [Category::Gain, Category::Loss, Category::Changed].map(|category| {
            fit.genes
                .iter()
                .filter(|gene| gene.category == category)
                .count()
                .to_string()
        });
        let describe_gene = |gene: &GeneResult| {
            format!(
                "{}: amplitude {:.2} to {:.2}",
                gene.category.as_str(),
                gene.rhythms[0].amplitude,
                gene.rhythms[1].amplitude
            )
        };
        let arntl = fit
            .genes
            .iter()
            .find(|gene| bayct::ClockGenes::new(["ARNTL"]).contains(&gene.gene))
            .map_or_default(describe_gene);
        println!(
            "| `{name}`, {} against {} | {} | {} | {arntl} |",
            fit.groups[0],
            fit.reference,
            counts.map(|count| count.to_string()).join(" | "),
            category_counts.join(", ")
        );
    }
    println!();
    for name in ["chen2016-ba11", "zhang2014-liver"] {
        evaluate_random_splits(data_directory, name);
    }
}

/// Assigns the samples to two groups at random, so that every discovery is false.
fn evaluate_random_splits(data_directory: &Path, name: &str) {
    let study = read_study(data_directory, name);
    let counts = parallel::map(0..50, |seed| {
        let mut groups: Vec<&str> = ["a", "b"]
            .into_iter()
            .cycle()
            .take(study.samples().count())
            .collect();
        groups.shuffle(&mut stream(seed, 0));
        let split = filter_map_samples(&study.tissues()[0], |column, sample| {
            Some(sample.group(groups[column]))
        });
        let fit = BayesDCirc::new()
            .fit(&split)
            .expect("the fit should succeed");
        (count_changes(&fit, |gene| gene.shape) + count_changes(&fit, |gene| gene.mesor)) as f64
    });
    println!(
        "- Over 50 random splits of `{name}` into two equal groups, the number of shape or MESOR discoveries has a mean of {:.2} and a maximum of {}.",
        mean(counts.iter().copied()),
        vector::max(&counts)
    );
}
