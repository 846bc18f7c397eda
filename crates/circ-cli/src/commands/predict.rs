//! `circ predict`: the molecular time of new samples, from a saved [`Clock`].

use std::path::PathBuf;

use anyhow::{Context, Result};
use bayct::{Clock, PredictedTime};
use circ_cosinor::{Period, Tissue, Transform};
use circ_io::Table;
use serde::Serialize;

use crate::arguments::{ExpressionArguments, OutputArguments};
use crate::format::{format_count, format_name_list};
use crate::load_study::record_transform;
use crate::report::build_predict_page;
use crate::run_context::RunContext;

const HELP: &str = "\
Example:
  circ predict new.tsv --clock result/clock.json --out predicted

Expression is converted as the clock's training data were, unless it is converted already.
Counts must be those of all genes. Each sample is predicted independently of the others.

times.tsv has one row per sample:
  molecular_time       predicted time, with a 95% credible interval that runs forward from
                       _lower to _upper. The interval is wide if there is no clock signal
  recorded_time        time in the sample sheet, if any; the prediction does not use it";

/// Predict the molecular time of new samples, with a clock from `circ rhythms`
#[derive(clap::Args, Serialize)]
#[command(after_help = HELP)]
pub(super) struct PredictCommand {
    #[command(flatten)]
    #[serde(skip)]
    output: OutputArguments,
    /// The clock.json of a `circ rhythms` run
    #[arg(long, value_name = "FILE")]
    clock: PathBuf,
    /// Tissue of the clock to use [default: the tissue in the sample sheet]
    #[arg(long, value_name = "NAME")]
    tissue: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    input: ExpressionArguments,
}

impl PredictCommand {
    pub(super) fn run_prediction(self) -> Result<()> {
        let mut context = RunContext::new(
            "predict",
            &self,
            &self.output,
            &["times.tsv"],
            &self.input.list_input_paths(Some(&self.clock)),
        )?;
        let clock: Clock = circ_io::read_json(&self.clock)?;
        let period = Period::new(clock.period())?;
        let loaded = self
            .input
            .build_study_files(None, &[])
            .period(period)
            .times_optional()
            .read()?;
        let study = &loaded.data;
        let sample_count = format_count(study.samples().count(), "sample");
        context.record_input(format!("Read {sample_count}."), &loaded);

        let mut predictions = Vec::new();
        for tissue in study.tissues() {
            predictions.extend(self.predict_tissue(&clock, tissue, &mut context)?);
        }
        context.summary.findings = describe_findings(&predictions);

        let recorded_times: Vec<Option<f64>> = study.samples().map(|sample| sample.time).collect();
        let table = build_time_table(&predictions, &recorded_times);
        context.write_table("times.tsv", &table)?;
        context.write_report(|| {
            Ok(build_predict_page(
                &predictions,
                &recorded_times,
                period,
                &table,
            ))
        })?;
        context.commit_results()
    }

    fn predict_tissue(
        &self,
        clock: &Clock,
        tissue: &Tissue,
        context: &mut RunContext,
    ) -> Result<Vec<PredictedTime>> {
        // Without a sample sheet the tissue name is only a file name, so it is used only if the
        // clock has several tissues to choose from.
        let input_tissue_name = tissue
            .name()
            .filter(|_| self.input.has_sample_sheet() || clock.tissues().count() > 1);
        let tissue_name = self.tissue.as_deref().or(input_tissue_name);
        let describe_failure = || {
            format!(
                "cannot predict times for {} with {}",
                tissue.label(),
                self.clock.display()
            )
        };
        let mut expression = tissue.expression().clone();
        let mut transform = clock
            .choose_transform(&expression, tissue_name)
            .with_context(describe_failure)?;
        if self.input.has_explicit_scale() {
            let specified = self
                .input
                .build_preprocessing()
                .choose_transform(&expression)?;
            // On the clock's own scale, the offset and the meaning of zeros are those of the clock.
            if specified.scale != transform.scale {
                transform = Transform::new(specified.scale);
            }
        }
        transform.zeros_are_missing = self
            .input
            .get_zeros_are_missing()
            .unwrap_or(transform.zeros_are_missing);
        expression.apply_transform_to_each_sample(transform)?;
        record_transform(transform, tissue, context);
        let prediction = clock
            .predict(&expression, tissue_name)
            .with_context(describe_failure)?;
        context.summary.diagnostics.push(format!(
            "In {}, the prediction uses {}: {}.",
            tissue.label(),
            format_count(prediction.genes_used.len(), "gene"),
            format_name_list(&prediction.genes_used)
        ));
        if !prediction.genes_missing.is_empty() {
            context.warn(format!(
                "Some of the clock's genes are missing, so the intervals are wider: {}.",
                format_name_list(&prediction.genes_missing)
            ));
        }
        Ok(prediction.samples)
    }
}

fn describe_findings(predictions: &[PredictedTime]) -> Vec<String> {
    let samples_without_signal: Vec<&String> = predictions
        .iter()
        .filter(|prediction| !prediction.has_clock_signal())
        .map(|prediction| &prediction.sample)
        .collect();
    let mut findings = vec![format!(
        "A clock signal was found in {} of {}.",
        predictions.len() - samples_without_signal.len(),
        format_count(predictions.len(), "sample")
    )];
    if !samples_without_signal.is_empty() {
        findings.push(format!(
            "Little or no clock signal: {}.",
            format_name_list(samples_without_signal)
        ));
    }
    findings
}

fn build_time_table(predictions: &[PredictedTime], recorded_times: &[Option<f64>]) -> Table {
    let rows = || predictions.iter();
    Table::new()
        .text("sample", rows().map(|row| &row.sample))
        .interval("molecular_time", rows().map(|row| row.molecular_time))
        .number("recorded_time", recorded_times.iter().copied())
}
