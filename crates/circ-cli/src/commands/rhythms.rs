//! `circ rhythms`: rhythmic genes and molecular times, with [`bayct`].

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bayct::{BayCt, ClockGenes, Fit, PublishedPriors, Status, Study, TimeSource};
use circ_cosinor::Period;
use circ_dist::empirical;
use circ_io::{FileRole, Table};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::arguments::{ExpressionArguments, GeneModelArguments, OutputArguments};
use crate::format::{format_count, format_name_list};
use crate::hints::format_rhythms_warning;
use crate::load_study::{load_study, resolve_genes_to_plot};
use crate::progress::run_with_progress_bar;
use crate::report::build_rhythms_page;
use crate::run_context::RunContext;
use crate::summary::describe_unfitted;

const HELP: &str = "\
Example:
  circ rhythms brain.tsv --samples samples.tsv --covariates age,sex --out result

Expression may be counts, linear values or logarithms; see --scale.

genes.tsv has one row per gene and tissue:
  status               ok, or the reason that the gene could not be fitted
  prob_rhythmic        posterior probability of a rhythm
  q_value              expected false discovery rate among genes with at least this probability
  rhythmic             TRUE if q_value is at most --fdr and prob_rhythmic is above 0.5
  mesor                rhythm-adjusted mean expression
  amplitude*           half of peak-to-trough, given that there is a rhythm
  peak_time*           time of the peak, measured from time 0
  sigma                residual standard deviation
  informs_time         TRUE for a clock gene that was used to estimate the molecular times
With several tissues, it also has:
  canonical_peak_time* peak time common to the gene's tissues
  peak_offset          this tissue's peak time minus canonical_peak_time
  concentration        von Mises concentration of the tissues' phases about the canonical phase

times.tsv has one row per sample:
  recorded_time        time in the input
  molecular_time*      time estimated from gene expression
  deviation*           molecular time minus recorded time
  prob_mislabelled     posterior probability that the recorded time is unrelated to the
                       molecular time

* with a 95% credible interval in _lower and _upper. An interval for a time of day may cross 0.

clock.json is the trained model for `circ predict`.";

/// Find rhythmic genes and estimate each subject's molecular time
#[derive(clap::Args, Serialize)]
#[command(after_help = HELP)]
pub(super) struct RhythmsCommand {
    #[command(flatten)]
    #[serde(skip)]
    output: OutputArguments,
    /// Genes used to estimate molecular time: a file with one gene per line, or `all` [default: the mammalian core clock genes]
    #[arg(long, value_name = "FILE|all")]
    clock_genes: Option<PathBuf>,
    /// Treat the recorded times as exact
    #[arg(long, conflicts_with = "clock_genes")]
    fixed_times: bool,
    /// Set a prior parameter of the published model, such as min_amplitude=0.1
    #[arg(long, value_name = "NAME=VALUE", requires = "published")]
    prior: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    settings: GeneModelArguments,
    #[command(flatten)]
    #[serde(flatten)]
    input: ExpressionArguments,
}

impl RhythmsCommand {
    pub(super) fn run_analysis(self) -> Result<()> {
        let mut context = RunContext::new(
            "rhythms",
            &self,
            &self.output,
            &["genes.tsv", "times.tsv", "clock.json", "draws.tsv"],
            &self.input.list_input_paths(self.get_clock_gene_path()),
        )?;
        let model = self.build_model()?;
        let study = load_study(
            &self.input,
            &self.settings,
            FileRole::Tissue,
            None,
            &mut context,
        )?;
        let genes_to_plot = resolve_genes_to_plot(&self.settings.plot, &study, &mut context);

        let fit = run_with_progress_bar(|monitor| model.monitor(monitor).fit(&study))?;
        for warning in &fit.warnings {
            context.warn(format_rhythms_warning(warning));
        }
        context.record_sampling(self.settings.seed, fit.schedule, fit.convergence.as_ref());
        self.record_model_settings(&fit, &mut context)?;
        context.summary.findings = describe_findings(&study, &fit, self.settings.fdr);

        let gene_table = build_gene_table(&fit, study.tissues().len() > 1);
        context.write_table("genes.tsv", &gene_table)?;
        context.write_table("times.tsv", &build_time_table(&fit))?;
        if let Some(clock) = &fit.clock {
            context.write_json("clock.json", clock)?;
        }
        if self.settings.draws {
            context.write_table("draws.tsv", &Table::from(&fit.draws))?;
        }
        context.write_report(|| {
            Ok(build_rhythms_page(
                &study,
                &fit,
                &gene_table,
                &genes_to_plot,
            ))
        })?;
        context.commit_results()
    }

    /// Records the values behind the defaults of `--clock-genes` and `--prior`.
    fn record_model_settings(&self, fit: &Fit, context: &mut RunContext) -> Result<()> {
        if self.clock_genes.is_none() {
            let used_genes = fit.genes.iter().filter(|gene| gene.informs_time);
            context.record_setting(
                "clock_genes",
                BTreeSet::from_iter(used_genes.map(|gene| &gene.gene)),
            );
        }
        if self.settings.published {
            let priors = serialise_priors(parse_priors(&self.prior)?)?;
            context.record_setting(
                "prior",
                Vec::from_iter(priors.iter().map(|(name, value)| format!("{name}={value}"))),
            );
        }
        Ok(())
    }

    /// Returns the value of `--clock-genes`, unless it is the keyword `all`.
    fn get_clock_gene_path(&self) -> Option<&Path> {
        self.clock_genes
            .as_deref()
            .filter(|path| !path.as_os_str().eq_ignore_ascii_case("all"))
    }

    fn build_model(&self) -> Result<BayCt> {
        let settings = &self.settings;
        let mut model = if settings.published {
            BayCt::published_with(parse_priors(&self.prior)?)
        } else {
            BayCt::new()
        };
        model = model.time_source(match self.get_clock_gene_path() {
            Some(path) => TimeSource::ClockGenes(ClockGenes::new(circ_io::read_list(path)?)),
            None if self.fixed_times => TimeSource::Recorded,
            None if self.clock_genes.is_some() => TimeSource::AllGenes,
            None => TimeSource::ClockGenes(ClockGenes::default()),
        });
        if let Some(iteration_count) = settings.iterations {
            model = model.iterations(iteration_count);
        }
        if let Some(chain_count) = settings.chains {
            model = model.chains(chain_count);
        }
        Ok(model
            .seed(settings.seed)
            .period(settings.period)
            .fdr(settings.fdr)
            .covariates(&settings.covariates))
    }
}

fn serialise_priors(priors: PublishedPriors) -> Result<Map<String, Value>> {
    Ok(serde_json::from_value(json!(priors))?)
}

/// Applies `NAME=VALUE` assignments to the default priors. The valid names are the serialised
/// field names of [`PublishedPriors`].
fn parse_priors(assignments: &[String]) -> Result<PublishedPriors> {
    let mut priors = serialise_priors(PublishedPriors::default())?;
    for assignment in assignments {
        let (name, text) = assignment.split_once('=').unwrap_or((assignment, ""));
        if !priors.contains_key(name) {
            let valid_names: Vec<&str> = priors.keys().map(String::as_str).collect();
            bail!(
                "--prior: expected one of {}, found {name:?}",
                valid_names.join(", ")
            );
        }
        let value = text
            .parse::<f64>()
            .ok()
            .filter(|value| value.is_finite())
            .with_context(|| format!("--prior {name}: expected a number, found {text:?}"))?;
        priors[name] = json!(value);
    }
    Ok(serde_json::from_value(Value::Object(priors))?)
}

fn describe_findings(study: &Study, fit: &Fit, fdr: f64) -> Vec<String> {
    let fitted_count = fit
        .genes
        .iter()
        .filter(|gene| gene.status == Status::Ok)
        .count();
    let mut findings = vec![if study.tissues().len() == 1 {
        format!(
            "{} of {} are rhythmic, at a false discovery rate of {fdr}.",
            fit.rhythmic().count(),
            format_count(fitted_count, "gene")
        )
    } else {
        format!(
            "Rhythmic genes, at a false discovery rate of {fdr}: {}.",
            format_counts_by_tissue(study, fit)
        )
    }];
    findings.extend(describe_unfitted(fit.genes.len() - fitted_count, "gene"));
    findings.extend(describe_deviations(fit));
    let mislabelled_samples: Vec<&String> = fit
        .times
        .iter()
        .filter(|time| time.is_mislabelled())
        .map(|time| &time.sample)
        .collect();
    if !mislabelled_samples.is_empty() {
        findings.push(format!(
            "Probably mislabelled: {}.",
            format_name_list(mislabelled_samples)
        ));
    }
    if fit.clock.is_none() {
        findings.push(
            "No clock was saved for `circ predict`: fewer than three genes are informative about \
             time."
                .to_owned(),
        );
    }
    findings
}

fn format_counts_by_tissue(study: &Study, fit: &Fit) -> String {
    let entries: Vec<String> = study
        .tissues()
        .iter()
        .map(|tissue| {
            let rhythmic_count = fit
                .rhythmic()
                .filter(|gene| gene.tissue.as_deref() == tissue.name())
                .count();
            format!("{rhythmic_count} in {}", tissue.name().unwrap_or_default())
        })
        .collect();
    entries.join(", ")
}

/// Summarises the absolute deviations, unless the recorded times were treated as exact.
fn describe_deviations(fit: &Fit) -> Option<String> {
    let deviations = || fit.times.iter().map(|time| time.deviation);
    if !deviations().any(|deviation| deviation.lower < deviation.upper) {
        return None;
    }
    let mut magnitudes: Vec<f64> = deviations()
        .map(|deviation| deviation.estimate.abs())
        .filter(|magnitude| !magnitude.is_nan())
        .collect();
    let maximum = magnitudes.iter().copied().reduce(f64::max)?;
    let median = empirical::median(&mut magnitudes);
    // The time unit is not known, but a period of 24 implies hours.
    let unit = if fit.period == Period::DAY.length() {
        " h"
    } else {
        ""
    };
    Some(format!(
        "Molecular time differs from recorded time by a median of {median:.1}{unit} and a maximum \
         of {maximum:.1}{unit}."
    ))
}

fn build_gene_table(fit: &Fit, has_several_tissues: bool) -> Table {
    let genes = || fit.genes.iter();
    let table = Table::new()
        .text("gene", genes().map(|gene| &gene.gene))
        .text(
            "tissue",
            genes().map(|gene| gene.tissue.as_deref().unwrap_or_default()),
        )
        .text("status", genes().map(|gene| gene.status.as_str()))
        .number("prob_rhythmic", genes().map(|gene| gene.prob_rhythmic))
        .number("q_value", genes().map(|gene| gene.q_value))
        .flag("rhythmic", genes().map(|gene| gene.rhythmic))
        .number("mesor", genes().map(|gene| gene.mesor))
        .interval("amplitude", genes().map(|gene| gene.amplitude))
        .interval("peak_time", genes().map(|gene| gene.peak_time))
        .number("sigma", genes().map(|gene| gene.sigma))
        .flag("informs_time", genes().map(|gene| gene.informs_time));
    if !has_several_tissues {
        return table;
    }
    let canonical_phases = || genes().map(|gene| gene.canonical);
    table
        .interval(
            "canonical_peak_time",
            canonical_phases().map(|phase| Some(phase?.peak_time)),
        )
        .number(
            "peak_offset",
            canonical_phases().map(|phase| Some(phase?.peak_offset)),
        )
        .number(
            "concentration",
            canonical_phases().map(|phase| Some(phase?.concentration)),
        )
}

fn build_time_table(fit: &Fit) -> Table {
    let times = || fit.times.iter();
    Table::new()
        .text("sample", times().map(|time| &time.sample))
        .text("subject", times().map(|time| &time.subject))
        .text(
            "tissue",
            times().map(|time| time.tissue.as_deref().unwrap_or_default()),
        )
        .number("recorded_time", times().map(|time| time.recorded_time))
        .interval("molecular_time", times().map(|time| time.molecular_time))
        .interval("deviation", times().map(|time| time.deviation))
        .number(
            "prob_mislabelled",
            times().map(|time| time.prob_mislabelled),
        )
}
