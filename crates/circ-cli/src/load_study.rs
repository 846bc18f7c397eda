//! Reads and preprocesses an expression study, and records each step in the run summary.

use anyhow::Result;
use circ_cosinor::{Period, Scale, Study, Tissue, TissuePreprocessing, Transform};
use circ_io::FileRole;

use crate::arguments::{ExpressionArguments, GeneModelArguments};
use crate::format::{format_count, format_significant};
use crate::run_context::RunContext;

/// Reads the study, excludes its unusable samples, transforms each tissue to a log scale and checks
/// the design.
///
/// `file_role` is what the file names stand for if there is no sample sheet.
pub(crate) fn load_study(
    input: &ExpressionArguments,
    settings: &GeneModelArguments,
    file_role: FileRole,
    group_column: Option<String>,
    context: &mut RunContext,
) -> Result<Study> {
    let period = Period::new(settings.period)?;
    let loaded = input
        .build_study_files(group_column, &settings.covariates)
        .file_role(file_role)
        .period(period)
        .read()?;
    context.record_input(describe_study_size(&loaded.data), &loaded);
    let mut study = loaded.data;
    let preprocessing = input
        .build_preprocessing()
        .keep_samples(&settings.keep_samples);
    for (report, tissue) in std::iter::zip(preprocessing.apply(&mut study)?, study.tissues()) {
        record_exclusions(&report, tissue, context);
        record_transform(report.transform, tissue, context);
        if report.transform.scale == Scale::Counts {
            let gene_count = format_count(report.removed_gene_count, "gene");
            context.summary.input.push(format!(
                "The filter for low counts excluded {gene_count} of {}.",
                tissue.label()
            ));
        }
    }
    if study
        .tissues()
        .iter()
        .any(|tissue| tissue.transform().scale == Scale::Additive)
        && !input.has_explicit_scale()
    {
        let sentence =
            "Values that appear to be on a log scale were used as they are; --scale changes this.";
        context.summary.input.push(sentence.to_owned());
    }
    for warning in study.review(period, file_role == FileRole::Group) {
        context.warn(warning);
    }
    Ok(study)
}

fn record_exclusions(report: &TissuePreprocessing, tissue: &Tissue, context: &mut RunContext) {
    let descriptions: Vec<String> = report
        .excluded_samples
        .iter()
        .map(ToString::to_string)
        .collect();
    if !descriptions.is_empty() {
        context.warn(format!(
            "Quality control excluded {} of {}: {}. To retain a sample, list it with --keep-samples.",
            format_count(descriptions.len(), "sample"),
            tissue.label(),
            descriptions.join(", ")
        ));
    }
}

/// Records the conversion of `tissue` in the summary and in the settings.
pub(crate) fn record_transform(transform: Transform, tissue: &Tissue, context: &mut RunContext) {
    context.record_setting("scale", transform.scale);
    context.record_setting(
        "zeros",
        if transform.zeros_are_missing {
            "missing"
        } else {
            "measured"
        },
    );
    let label = tissue.label();
    let sentences = &mut context.summary.input;
    if transform.zeros_are_missing {
        sentences.push(format!(
            "Zeros in {label} were read as missing values; --zeros measured disables this."
        ));
    }
    sentences.extend(match transform.scale {
        Scale::Counts => Some(format!(
            "Raw counts in {label} were normalised for sequencing depth and converted to log2 \
             counts per million; --scale log disables this."
        )),
        Scale::Linear => Some(format!(
            "The linear values of {label} were transformed to log2(value + {}); --scale log disables this.",
            format_significant(transform.offset)
        )),
        _ => None,
    });
}

/// Returns the study's spelling of each of `requested_names`, and warns of those it lacks.
/// An exact match takes precedence over a case-insensitive one.
pub(crate) fn resolve_genes_to_plot(
    requested_names: &[String],
    study: &Study,
    context: &mut RunContext,
) -> Vec<String> {
    let genes = || {
        study
            .tissues()
            .iter()
            .flat_map(|tissue| tissue.expression().genes())
    };
    let mut resolved_names = Vec::new();
    for name in requested_names {
        let matching_gene = genes()
            .find(|gene| *gene == name)
            .or_else(|| genes().find(|gene| gene.eq_ignore_ascii_case(name)));
        match matching_gene {
            Some(gene) => resolved_names.push(gene.clone()),
            None => context.warn(format!("--plot: there is no gene {name:?} in the data.")),
        }
    }
    resolved_names
}

fn describe_study_size(study: &Study) -> String {
    let gene_count = study
        .tissues()
        .iter()
        .map(|tissue| tissue.expression().genes().len())
        .max()
        .unwrap_or(0);
    let tissue_clause = match study.tissues().len() {
        0 | 1 => String::new(),
        tissue_count => format!(" of {tissue_count} tissues"),
    };
    format!(
        "Read {} in {}{tissue_clause}.",
        format_count(gene_count, "gene"),
        format_count(study.samples().count(), "sample")
    )
}
