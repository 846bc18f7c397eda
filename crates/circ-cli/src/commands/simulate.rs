//! `circ simulate`: writes a simulated data set and its true parameter values.

use std::path::PathBuf;

use anyhow::Result;
use bayct::simulate::Simulation as RhythmSimulation;
use bayesdcirc::simulate::Simulation as GroupSimulation;
use bsa::simulate::Simulation as SeriesSimulation;
use circ_cosinor::{Sample, Study, Tissue};
use circ_io::Table;
use serde::Serialize;

use crate::arguments::OutputArguments;
use crate::format::format_count;
use crate::run_context::RunContext;

const HELP: &str = "\
Example:
  circ simulate bayct --out simulated
  circ rhythms simulated/expression.tsv --samples simulated/samples.tsv --clock-genes all --out result

The gene studies write expression.tsv, on a log scale, and samples.tsv. The studies bsa and
traces write series.tsv. truth.tsv has the true parameters of each gene or series. The column
true_deviation of samples.tsv is molecular time minus recorded time.";

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum StudyArgument {
    /// One tissue, with an error of 4 h in 40% of the recorded times
    Bayct,
    /// Three tissues from the same subjects
    #[value(alias = "bayct-m")]
    BayctTissues,
    /// Two groups, with the amplitude increased by 1 in 10% of the genes
    Bayesdcirc,
    /// Sinusoids with noise and trends
    Bsa,
    /// One tissue with named clock genes, a range of amplitudes and errors in some recorded times
    Clock,
    /// Two groups, with gains and losses of rhythm and phase shifts of various sizes
    Groups,
    /// Damped reporter traces with baseline drift
    Traces,
}

/// Write a simulated study and its true parameters: one of the papers' four, or a realistic one
#[derive(clap::Args, Serialize)]
#[command(after_help = HELP)]
pub(super) struct SimulateCommand {
    /// Study to simulate
    #[arg(value_name = "STUDY")]
    study: StudyArgument,
    /// Output directory
    #[arg(long = "out", value_name = "DIR")]
    #[serde(skip)]
    output_directory: PathBuf,
    /// Number of genes [default: depends on the study]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=200_000))]
    genes: Option<u32>,
    /// Number of subjects, or of samples per group [default: depends on the study]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2_000))]
    subjects: Option<u32>,
    /// Random seed; the same seed gives the same data
    #[arg(long, value_name = "N", default_value_t = circ_mcmc::DEFAULT_SEED)]
    seed: u64,
}

/// The tables of one simulated data set.
struct SimulatedTables {
    /// The input files of an analysis, each with its file name.
    data_files: Vec<(&'static str, Table)>,
    truth: Table,
    /// A sentence for the summary.
    description: String,
}

impl SimulateCommand {
    pub(super) fn run_simulation(self) -> Result<()> {
        let output = OutputArguments {
            directory: self.output_directory.clone(),
            no_report: true,
        };
        let mut context = RunContext::new(
            "simulate",
            &self,
            &output,
            &["expression.tsv", "samples.tsv", "series.tsv", "truth.tsv"],
            &[],
        )?;
        let tables = self.simulate_study()?;
        for (file_name, table) in &tables.data_files {
            context.write_table(file_name, table)?;
        }
        context.write_table("truth.tsv", &tables.truth)?;
        context.summary.findings.push(tables.description);
        context.commit_results()
    }

    fn simulate_study(&self) -> Result<SimulatedTables> {
        match self.study {
            StudyArgument::Bayct => self.simulate_rhythms(RhythmSimulation::single_tissue()),
            StudyArgument::BayctTissues => self.simulate_rhythms(RhythmSimulation::three_tissues()),
            StudyArgument::Clock => self.simulate_rhythms(
                RhythmSimulation::single_tissue()
                    .genes(2000)
                    .amplitude_range(0.5, 2.5)
                    .time_errors(0.2, 4.0)
                    .with_clock_genes(),
            ),
            StudyArgument::Bayesdcirc => {
                self.simulate_groups(GroupSimulation::paper(1.0, 0.0, 0.0))
            }
            StudyArgument::Groups => self.simulate_groups(GroupSimulation::realistic()),
            StudyArgument::Bsa => self.simulate_series(SeriesSimulation::paper()),
            StudyArgument::Traces => self.simulate_series(SeriesSimulation::reporters()),
        }
    }

    fn simulate_rhythms(&self, mut simulation: RhythmSimulation) -> Result<SimulatedTables> {
        if let Some(gene_count) = self.genes {
            simulation = simulation.genes(gene_count as usize);
        }
        if let Some(subject_count) = self.subjects {
            simulation = simulation.subjects(subject_count as usize);
        }
        let data = simulation.seed(self.seed).generate()?;
        let study = &data.study;
        // There is one deviation per subject, and every tissue lists the subjects in one order.
        let deviations = data.deviations.iter().copied().cycle();
        let sample_sheet = build_sample_sheet(study)
            .number("true_deviation", deviations.take(study.samples().count()));
        let row_labels = || {
            study.tissues().iter().flat_map(|tissue| {
                let tissue_name = tissue.name().unwrap_or_default();
                let gene_names = tissue.expression().genes().iter();
                gene_names.map(move |gene_name| (gene_name, tissue_name))
            })
        };
        let genes = || data.genes.iter().flatten();
        let truth = Table::new()
            .text("gene", row_labels().map(|(gene_name, _)| gene_name))
            .text("tissue", row_labels().map(|(_, tissue_name)| tissue_name))
            .flag("rhythmic", genes().map(|gene| gene.rhythmic()))
            .number("mesor", genes().map(|gene| gene.mesor))
            .number("amplitude", genes().map(|gene| gene.amplitude))
            .number(
                "peak_time",
                genes().map(|gene| gene.rhythmic().then_some(gene.peak_time)),
            );
        Ok(build_study_tables(study, sample_sheet, truth))
    }

    fn simulate_groups(&self, mut simulation: GroupSimulation) -> Result<SimulatedTables> {
        if let Some(gene_count) = self.genes {
            simulation = simulation.genes(gene_count as usize);
        }
        if let Some(samples_per_group) = self.subjects {
            simulation = simulation.samples(samples_per_group as usize);
        }
        let data = simulation.seed(self.seed).generate()?;
        let study = &data.study;
        let genes = || data.truth.iter();
        let truth = Table::new()
            .text("gene", study.tissues()[0].expression().genes())
            .text("category", genes().map(|gene| gene.category().as_str()))
            .flag("shape", genes().map(|gene| gene.shape_changed()))
            .flag("mesor", genes().map(|gene| gene.mesor_changed()))
            .flag("amplitude", genes().map(|gene| gene.amplitude_changed()))
            .flag("phase", genes().map(|gene| gene.phase_changed()));
        Ok(build_study_tables(study, build_sample_sheet(study), truth))
    }

    fn simulate_series(&self, simulation: SeriesSimulation) -> Result<SimulatedTables> {
        let simulation = simulation.seed(self.seed);
        let series = simulation.generate()?;
        let mut series_table = Table::new().number("time", series.times().iter().copied());
        for (series_index, name) in series.names().iter().enumerate() {
            series_table = series_table.number(name, series.values(series_index).iter().copied());
        }
        let signals = || simulation.signals.iter();
        let periods = signals().map(|signal| Some(signal.waves.first()?.period));
        Ok(SimulatedTables {
            data_files: vec![("series.tsv", series_table)],
            truth: Table::new()
                .text("series", series.names())
                .number("period", periods)
                .number("noise", signals().map(|signal| signal.noise)),
            description: format!(
                "Simulated {} of {}.",
                format_count(series.names().len(), "series"),
                format_count(series.times().len(), "point")
            ),
        })
    }
}

/// Combines the tissues of `study`, which all have the same genes, into one expression matrix.
fn build_study_tables(study: &Study, sample_sheet: Table, truth: Table) -> SimulatedTables {
    let gene_names = study.tissues()[0].expression().genes();
    let mut matrix = Table::new().text("gene", gene_names);
    for expression in study.tissues().iter().map(Tissue::expression) {
        for (sample_index, sample_name) in expression.samples().iter().enumerate() {
            matrix = matrix.number(sample_name, expression.rows().map(|row| row[sample_index]));
        }
    }
    SimulatedTables {
        data_files: vec![("expression.tsv", matrix), ("samples.tsv", sample_sheet)],
        truth,
        description: format!(
            "Simulated {} in {}.",
            format_count(gene_names.len(), "gene"),
            format_count(study.samples().count(), "sample")
        ),
    }
}

/// Builds the sample sheet, with each optional column for which every sample has a value.
fn build_sample_sheet(study: &Study) -> Table {
    type ColumnAccessor = fn(&Sample) -> Option<&String>;
    let optional_columns: [(&str, ColumnAccessor); 3] = [
        ("subject", |sample| sample.subject.as_ref()),
        ("tissue", |sample| sample.tissue.as_ref()),
        ("group", |sample| sample.group.as_ref()),
    ];
    let mut sheet = Table::new()
        .text("sample", study.samples().map(|sample| &sample.name))
        .number("time", study.samples().map(|sample| sample.time));
    for (column_name, get_value) in optional_columns {
        if let Some(values) = study.samples().map(get_value).collect::<Option<Vec<_>>>() {
            sheet = sheet.text(column_name, values);
        }
    }
    sheet
}
