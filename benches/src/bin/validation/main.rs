//! Prints the validation page: `validation [--data DIRECTORY] [STUDY...]`.

mod compare_real;
mod compare_simulated;
mod rhythms_real;
mod rhythms_simulated;
mod spectrum;

use std::path::Path;

use circ_benches::arguments::Arguments;

enum Study {
    Simulated(fn()),
    /// Takes the directory of public data sets.
    Real(fn(&Path)),
}

use Study::{Real, Simulated};

const STUDIES: &[(&str, Study)] = &[
    (
        "rhythms-quadrature",
        Simulated(rhythms_simulated::compare_with_quadrature),
    ),
    (
        "rhythms-paper",
        Simulated(rhythms_simulated::reproduce_single_tissue_simulation),
    ),
    (
        "rhythms-tissues",
        Simulated(rhythms_simulated::reproduce_three_tissue_simulation),
    ),
    (
        "rhythms-coverage",
        Simulated(rhythms_simulated::evaluate_coverage),
    ),
    (
        "rhythms-injected",
        Real(rhythms_real::evaluate_injected_errors),
    ),
    ("rhythms-real", Real(rhythms_real::analyse_data_sets)),
    (
        "rhythms-shuffled",
        Real(rhythms_real::evaluate_permuted_times),
    ),
    (
        "rhythms-prediction",
        Real(rhythms_real::cross_validate_prediction),
    ),
    (
        "compare-exact",
        Real(compare_real::compare_with_exact_posterior),
    ),
    (
        "compare-paper",
        Simulated(compare_simulated::reproduce_paper_simulations),
    ),
    (
        "compare-realistic",
        Simulated(compare_simulated::evaluate_realistic_designs),
    ),
    (
        "compare-known",
        Simulated(compare_simulated::evaluate_known_gene_lists),
    ),
    ("compare-real", Real(compare_real::analyse_data_sets)),
    (
        "spectrum-null",
        Simulated(spectrum::evaluate_false_positives),
    ),
    ("spectrum-coverage", Simulated(spectrum::evaluate_coverage)),
    (
        "spectrum-nested",
        Simulated(spectrum::evaluate_nested_sampling),
    ),
    ("spectrum-real", Real(spectrum::analyse_data_sets)),
];

const INTRODUCTION: &str = "\
This page is the output of

    benches/validation.sh --data DIRECTORY

Without `--data` it runs only the simulations. Every study is seeded, and only the run times
depend on the machine. Unless stated, settings are the defaults and the nominal false discovery
rate (FDR) is 0.05. A discovery is a gene whose q-value is at most 0.05, and coverage is the proportion of
95% intervals that contain the true value. [The data](data.md) describes the contents of the directory.
The defaults were developed on these same data sets, so the results on real data are not those of a blind test.";

fn main() {
    let arguments = Arguments::from_env();
    arguments.print_introduction("Validation", INTRODUCTION);
    for (_, study) in STUDIES
        .iter()
        .filter(|(name, _)| arguments.is_selected(name))
    {
        match (study, &arguments.data_directory) {
            (Simulated(run_study), _) => run_study(),
            (Real(run_study), Some(data_directory)) => run_study(data_directory),
            (Real(_), None) => {}
        }
    }
}
