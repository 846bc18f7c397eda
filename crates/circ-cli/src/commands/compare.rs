//! `circ compare`: differential rhythmicity between groups, with [`bayesdcirc`].

use std::path::{Path, PathBuf};

use anyhow::Result;
use bayesdcirc::{
    BayesDCirc, Category, ChangeTest, Fit, GeneResult, Known, SmallestChange, Status,
};
use circ_cosinor::Fdr;
use circ_io::{FileRole, Table};
use serde::Serialize;

use crate::arguments::{ExpressionArguments, GeneModelArguments, OutputArguments};
use crate::format::format_count;
use crate::load_study::{load_study, resolve_genes_to_plot};
use crate::progress::run_with_progress_bar;
use crate::report::build_compare_page;
use crate::run_context::RunContext;
use crate::summary::describe_unfitted;

const HELP: &str = "\
Example:
  circ compare liver.tsv --samples samples.tsv --group genotype --reference WT --out result

Expression may be counts, linear values or logarithms; see --scale.

genes.tsv has one row per gene and non-reference group:
  status               ok, or the reason that the gene could not be fitted
  category             arrhythmic, same, gain, loss, changed or undecided
  prob_any_group       posterior probability that the amplitude or phase differs in any group,
                       from a joint test of all groups. It ignores the mesor, and with two
                       groups equals prob_shape
  prob_X               posterior probability of a change in X, where X is shape (amplitude
                       or phase), mesor (the rhythm-adjusted mean), amplitude or phase
  q_X                  expected false discovery rate among genes with at least this prob_X
  X_changed            TRUE if q_X is at most --fdr and prob_X is above 0.5
  mesor_change*        group minus reference, given that there is a change
  amplitude_change*    the same for the amplitude, which is half of peak-to-trough
  peak_shift*          the same for the peak time; positive if the group peaks later
  reference_Y, group_Y each group's least-squares mesor, amplitude and peak_time

* with a 95% credible interval in _lower and _upper.";

const MINIMUM_EFFECT_HEADING: &str = "Smallest effect size of interest";

/// Find genes whose rhythm or mean expression differs between groups
#[derive(clap::Args, Serialize)]
#[command(after_help = HELP)]
pub(super) struct CompareCommand {
    #[command(flatten)]
    #[serde(skip)]
    output: OutputArguments,
    /// Sample sheet column of groups, or several whose combinations are the groups [default: group, condition, genotype or similar]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Reference group [default: a group named like a control, otherwise the first in alphabetical order]
    #[arg(long, value_name = "LEVEL")]
    reference: Option<String>,
    /// Prior evidence from another study: a table of gene, shape and mesor (0 or 1), or its genes.tsv
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Tissue to analyse, if the sample sheet has several
    #[arg(long, value_name = "NAME")]
    tissue: Option<String>,
    /// Minimum change in amplitude, in the unit of expression
    #[arg(long, value_name = "X", default_value_t = 0.0, help_heading = MINIMUM_EFFECT_HEADING)]
    min_amplitude_change: f64,
    /// Minimum shift in peak time, in the unit of the times
    #[arg(long, value_name = "X", default_value_t = 0.0, help_heading = MINIMUM_EFFECT_HEADING)]
    min_peak_shift: f64,
    /// Minimum change in MESOR, in the unit of expression
    #[arg(long, value_name = "X", default_value_t = 0.0, help_heading = MINIMUM_EFFECT_HEADING)]
    min_mesor_change: f64,
    #[command(flatten)]
    #[serde(flatten)]
    settings: GeneModelArguments,
    #[command(flatten)]
    #[serde(flatten)]
    input: ExpressionArguments,
}

impl CompareCommand {
    pub(super) fn run_analysis(self) -> Result<()> {
        let mut context = RunContext::new(
            "compare",
            &self,
            &self.output,
            &["genes.tsv", "draws.tsv"],
            &self.input.list_input_paths(self.known.as_deref()),
        )?;
        let model = self.build_model(&mut context)?;
        let study = load_study(
            &self.input,
            &self.settings,
            FileRole::Group,
            self.group.clone(),
            &mut context,
        )?;
        let genes_to_plot = resolve_genes_to_plot(&self.settings.plot, &study, &mut context);

        let fit = run_with_progress_bar(|monitor| model.clone().monitor(monitor).fit(&study))?;
        for warning in &fit.warnings {
            context.warn(warning);
        }
        context.record_sampling(self.settings.seed, fit.schedule, fit.convergence.as_ref());
        context.record_setting("reference", &fit.reference);
        let advice = if self.reference.is_none() {
            "; to change this, use --reference"
        } else {
            ""
        };
        context.summary.input.push(format!(
            "The reference group is {:?}{advice}.",
            fit.reference
        ));
        context.summary.findings = describe_findings(&fit, self.settings.fdr);

        if self.settings.draws {
            context.write_table("draws.tsv", &Table::from(&fit.draws))?;
        }
        let gene_table = build_gene_table(&fit);
        context.write_report(|| {
            let tissue = model.select_tissue(&study)?;
            Ok(build_compare_page(
                &tissue,
                &fit,
                &gene_table,
                &genes_to_plot,
            ))
        })?;
        context.write_table("genes.tsv", &append_detail_columns(gene_table, &fit))?;
        context.commit_results()
    }

    fn build_model(&self, context: &mut RunContext) -> Result<BayesDCirc> {
        let settings = &self.settings;
        let mut model = if settings.published {
            BayesDCirc::published()
        } else {
            BayesDCirc::new()
        };
        if let Some(path) = &self.known {
            model = model.known(read_known_genes(path, Fdr::new(settings.fdr)?, context)?);
        }
        if let Some(iteration_count) = settings.iterations {
            model = model.iterations(iteration_count);
        }
        if let Some(chain_count) = settings.chains {
            model = model.chains(chain_count);
        }
        if let Some(reference) = &self.reference {
            model = model.reference(reference);
        }
        if let Some(tissue) = &self.tissue {
            model = model.tissue(tissue);
        }
        Ok(model
            .seed(settings.seed)
            .period(settings.period)
            .fdr(settings.fdr)
            .covariates(&settings.covariates)
            .smallest_change(SmallestChange {
                amplitude: self.min_amplitude_change,
                peak_shift: self.min_peak_shift,
                mesor: self.min_mesor_change,
            }))
    }
}

/// Reads the `--known` file: either a table of indicators, or the `genes.tsv` of another run, whose
/// genes are called at `fdr`.
fn read_known_genes(path: &Path, fdr: Fdr, context: &mut RunContext) -> Result<Known> {
    let table = circ_io::read_records(path, "gene")?;
    context.record_notes(table.notes());
    let genes = table.texts("gene")?;
    let list_changed_genes = |test_name: &str| -> Result<Vec<String>> {
        let indicators: Vec<bool> = if table.has_column("q_shape") {
            let probabilities = table.numbers(&format!("prob_{test_name}"))?;
            let q_values = table.numbers(&format!("q_{test_name}"))?;
            std::iter::zip(probabilities, q_values)
                .map(|(probability, q_value)| fdr.is_significant(probability, q_value))
                .collect()
        } else {
            let flags = table.flags(test_name)?;
            flags.into_iter().map(|flag| flag == Some(true)).collect()
        };
        Ok(std::iter::zip(&genes, indicators)
            .filter(|(_, is_changed)| *is_changed)
            .map(|(gene, _)| gene.clone())
            .collect())
    };
    Ok(Known {
        shape: list_changed_genes("shape")?,
        mesor: list_changed_genes("mesor")?,
    })
}

fn describe_findings(fit: &Fit, fdr: f64) -> Vec<String> {
    let mut findings = Vec::new();
    for group in &fit.groups {
        let count_genes = |predicate: fn(&GeneResult) -> bool| {
            fit.genes
                .iter()
                .filter(|gene| gene.group == *group && predicate(gene))
                .count()
        };
        let shape_change_count = count_genes(|gene| gene.shape.called);
        findings.push(format!(
            "In {group} versus {}, {shape_change_count} of {} differ in rhythm and {} in MESOR \
             (mean expression), at a false discovery rate of {fdr}.",
            fit.reference,
            format_count(count_genes(|gene| gene.status == Status::Ok), "gene"),
            count_genes(|gene| gene.mesor.called),
        ));
        if shape_change_count > 0 {
            findings.push(format!(
                "Rhythmicity is gained in {} and lost in {}. The amplitude changes in {}, and the \
                 peak time in {}.",
                format_count(count_genes(|gene| gene.category == Category::Gain), "gene"),
                count_genes(|gene| gene.category == Category::Loss),
                count_genes(|gene| gene.amplitude.called),
                count_genes(|gene| gene.phase.called),
            ));
        }
        let unfitted_count = count_genes(|gene| gene.status != Status::Ok);
        findings.extend(describe_unfitted(unfitted_count, "gene"));
    }
    findings
}

type TestAccessor = fn(&GeneResult) -> ChangeTest;

/// Each test's name in the column headers, with its field of [`GeneResult`].
const CHANGE_TESTS: [(&str, TestAccessor); 4] = [
    ("shape", |gene| gene.shape),
    ("mesor", |gene| gene.mesor),
    ("amplitude", |gene| gene.amplitude),
    ("phase", |gene| gene.phase),
];

/// Builds the columns that appear both in the report and in `genes.tsv`.
fn build_gene_table(fit: &Fit) -> Table {
    let genes = || fit.genes.iter();
    let get_category = |gene: &GeneResult| match gene.status {
        Status::Ok => gene.category.as_str(),
        _ => "",
    };
    let mut table = Table::new()
        .text("gene", genes().map(|gene| &gene.gene))
        .text("group", genes().map(|gene| &gene.group))
        .text("status", genes().map(|gene| gene.status.as_str()))
        .text("category", genes().map(get_category))
        .number("prob_any_group", genes().map(|gene| gene.prob_any_group));
    for (test_name, get_test) in CHANGE_TESTS {
        let tests = || genes().map(get_test);
        table = table
            .number(
                &format!("prob_{test_name}"),
                tests().map(|test| test.probability),
            )
            .number(&format!("q_{test_name}"), tests().map(|test| test.q_value));
    }
    table
        .interval("mesor_change", genes().map(|gene| gene.mesor_change))
        .interval(
            "amplitude_change",
            genes().map(|gene| gene.amplitude_change),
        )
        .interval("peak_shift", genes().map(|gene| gene.peak_shift))
}

/// Appends the columns that appear only in `genes.tsv`: the calls and each group's cosinor fit.
fn append_detail_columns(mut table: Table, fit: &Fit) -> Table {
    let genes = || fit.genes.iter();
    for (test_name, get_test) in CHANGE_TESTS {
        table = table.flag(
            &format!("{test_name}_changed"),
            genes().map(|gene| get_test(gene).called),
        );
    }
    for (rhythm_index, prefix) in ["reference", "group"].into_iter().enumerate() {
        let rhythms = || genes().map(|gene| gene.rhythms[rhythm_index]);
        table = table
            .number(
                &format!("{prefix}_mesor"),
                rhythms().map(|rhythm| rhythm.mesor),
            )
            .number(
                &format!("{prefix}_amplitude"),
                rhythms().map(|rhythm| rhythm.amplitude),
            )
            .number(
                &format!("{prefix}_peak_time"),
                rhythms().map(|rhythm| rhythm.peak_time),
            );
    }
    table
}
