//! Plots of one tissue's genes: expression curves, a peak-time histogram and a heat map.

use std::collections::HashMap;
use std::f64::consts::FRAC_1_SQRT_2;

use bayct::{Expression, Fit, GeneResult, SampleTime, Study};
use circ_cosinor::Period;

use crate::report::gene_plots::{add_cosinor, create_expression_plot, create_peak_time_scatter};
use crate::report::plot::{Axis, BLUE, GREY, Plot, Point, convert_polar, map_diverging_colour};
use crate::report::selection::{SortKey, sort_indices, subsample_evenly};

/// The standardised expression at which the heat map's colours saturate.
pub(super) const HEAT_MAP_LIMIT_IN_SD: f64 = 1.5;
const MAX_HEAT_MAP_GENES: usize = 100;
const HISTOGRAM_BIN_COUNT: usize = 24;
/// Half of the width of a histogram sector, in bins. It is below 0.5 to leave a gap.
const SECTOR_HALF_WIDTH: f64 = 0.46;
const MAX_SCATTER_POINTS: usize = 900;

#[derive(Clone, Copy)]
pub(super) enum TimeAxis {
    Recorded,
    Molecular,
}

/// One tissue's data and its rows of the fit.
pub(super) struct TissueResults<'a> {
    /// Empty if the study has only one tissue.
    name: &'a str,
    pub genes: &'a [GeneResult],
    times: &'a [SampleTime],
    expression: &'a Expression,
    period: Period,
}

/// Splits the rows of `fit`, which are grouped in the order of the study's tissues.
pub(super) fn split_by_tissue<'a>(
    study: &'a Study,
    fit: &'a Fit,
    period: Period,
) -> Vec<TissueResults<'a>> {
    let has_several_tissues = study.tissues().len() > 1;
    let (mut gene_offset, mut sample_offset) = (0, 0);
    let mut results = Vec::new();
    for tissue in study.tissues() {
        let gene_count = tissue.expression().genes().len();
        let sample_count = tissue.samples().len();
        let name = tissue.name().filter(|_| has_several_tissues);
        results.push(TissueResults {
            name: name.unwrap_or_default(),
            genes: &fit.genes[gene_offset..][..gene_count],
            times: &fit.times[sample_offset..][..sample_count],
            expression: tissue.expression(),
            period,
        });
        gene_offset += gene_count;
        sample_offset += sample_count;
    }
    results
}

/// Returns the indices of `genes` by increasing q-value. Ties are ordered by the lower credible
/// limit of the amplitude relative to the residual standard deviation.
pub(super) fn rank_genes(genes: &[GeneResult]) -> Vec<usize> {
    sort_indices(genes, |gene| {
        SortKey::from_significance(gene.q_value, gene.amplitude.lower / gene.sigma)
    })
}

impl TissueResults<'_> {
    pub(super) fn count_rhythmic_genes(&self) -> usize {
        self.select_rhythmic_genes().count()
    }

    pub(super) fn plot_gene(&self, gene_index: usize, time_axis: TimeAxis) -> Plot {
        let gene = &self.genes[gene_index];
        let get_time = |time: &SampleTime| match time_axis {
            TimeAxis::Recorded => time.recorded_time.unwrap_or(f64::NAN),
            TimeAxis::Molecular => time.molecular_time.estimate,
        };
        let points: Vec<Point> = std::iter::zip(self.times, self.expression.row(gene_index))
            .map(|(time, value)| (get_time(time), *value))
            .collect();
        let mut title = gene.gene.clone();
        if !self.name.is_empty() {
            title += &format!(", {}", self.name);
        }
        let (time_label, colour) = match time_axis {
            TimeAxis::Recorded => ("recorded time", GREY),
            TimeAxis::Molecular => {
                title += &format!(" (prob. {:.2})", gene.prob_rhythmic);
                (self.get_molecular_time_label(), BLUE)
            }
        };
        let mut plot = create_expression_plot(title, time_label, self.period);
        add_cosinor(&mut plot, &points, self.period, colour);
        plot
    }

    /// Plots a rose diagram (circular histogram) of the rhythmic genes' peak times.
    pub(super) fn plot_peak_time_histogram(&self) -> Plot {
        let mut counts = [0_u32; HISTOGRAM_BIN_COUNT];
        for gene in self.select_rhythmic_genes() {
            counts[self.compute_bin_index(gene.peak_time.estimate, HISTOGRAM_BIN_COUNT)] += 1;
        }
        let max_count = counts.into_iter().fold(0, u32::max);
        let name = match self.name {
            "" => "All rhythmic genes",
            name => name,
        };
        let mut plot = Plot::polar(self.period.length(), 270)
            .with_title(format!("{name} (circle = {max_count} genes)"));
        for (bin_index, count) in counts.into_iter().enumerate() {
            // The square root makes the area of a sector proportional to its count.
            let radius = (f64::from(count) / f64::from(max_count)).sqrt();
            let arc = [-SECTOR_HALF_WIDTH, 0.0, SECTOR_HALF_WIDTH].map(|offset| {
                let cycle_fraction = (bin_index as f64 + offset) / HISTOGRAM_BIN_COUNT as f64;
                convert_polar(cycle_fraction, radius)
            });
            plot.add_polygon(std::iter::once((0.0, 0.0)).chain(arc), BLUE, 0.75);
        }
        plot
    }

    /// Plots the standardised expression of the top-ranked rhythmic genes in bins of time.
    pub(super) fn plot_heat_map(&self) -> Plot {
        let mut gene_indices: Vec<usize> = rank_genes(self.genes)
            .into_iter()
            .filter(|&gene_index| self.genes[gene_index].rhythmic)
            .take(MAX_HEAT_MAP_GENES)
            .collect();
        let get_peak_time = |gene_index: usize| self.genes[gene_index].peak_time.estimate;
        gene_indices.sort_by(|&left, &right| get_peak_time(left).total_cmp(&get_peak_time(right)));

        // About four samples per bin.
        let bin_count = (self.times.len() / 4).clamp(6, 12);
        let bin_width = self.period.length() / bin_count as f64;
        let time_range = -0.5 * bin_width..self.period.length() - 0.5 * bin_width;
        let gene_count = gene_indices.len();
        let mut plot = Plot::new(
            Axis::with_range(self.get_molecular_time_label(), time_range),
            Axis::without_ticks(&format!("{gene_count} genes"), -(gene_count as f64)..0.0),
        )
        .with_size(360, 350)
        .with_title(self.name);
        for (row_index, gene_index) in gene_indices.into_iter().enumerate() {
            let y = -(row_index as f64);
            for (bin_index, z_score) in self.compute_binned_z_scores(gene_index, bin_count) {
                let x = (bin_index as f64 - 0.5) * bin_width;
                let colour = map_diverging_colour(z_score / HEAT_MAP_LIMIT_IN_SD);
                plot.add_rectangle([(x, y), (x + bin_width, y - 1.0)], colour);
            }
        }
        plot
    }

    /// Plots the peak times in `other` against those in this tissue, for genes rhythmic in both.
    pub(super) fn plot_peak_times_against(&self, other: &Self) -> Plot {
        let peak_times: HashMap<&String, f64> = self
            .select_rhythmic_genes()
            .map(|gene| (&gene.gene, gene.peak_time.estimate))
            .collect();
        let points: Vec<Point> = other
            .select_rhythmic_genes()
            .filter_map(|gene| Some((*peak_times.get(&gene.gene)?, gene.peak_time.estimate)))
            .collect();
        let mut plot = create_peak_time_scatter(self.name, other.name, self.period)
            .with_title(format!("{} genes", points.len()));
        let plotted_points = subsample_evenly(&points, MAX_SCATTER_POINTS).copied();
        plot.add_points(plotted_points, BLUE, 2);
        plot
    }

    fn select_rhythmic_genes(&self) -> impl Iterator<Item = &GeneResult> {
        self.genes.iter().filter(|gene| gene.rhythmic)
    }

    /// The molecular times equal the recorded times if those were treated as exact.
    fn get_molecular_time_label(&self) -> &'static str {
        let is_exact = |time: &SampleTime| time.molecular_time.lower == time.molecular_time.upper;
        if self.times.iter().all(is_exact) {
            "recorded time"
        } else {
            "molecular time"
        }
    }

    /// Bin 0 is centred on time 0.
    fn compute_bin_index(&self, time: f64, bin_count: usize) -> usize {
        (time / self.period.length() * bin_count as f64).round() as usize % bin_count
    }

    /// Returns the index and mean standardised expression of each time bin that has an observation.
    fn compute_binned_z_scores(
        &self,
        gene_index: usize,
        bin_count: usize,
    ) -> impl Iterator<Item = (usize, f64)> {
        let gene = &self.genes[gene_index];
        // A sinusoid of amplitude A has variance A²/2 over a cycle.
        let total_sd = gene.sigma.hypot(gene.amplitude.estimate * FRAC_1_SQRT_2);
        let (mut sums, mut counts) = (vec![0.0; bin_count], vec![0_u32; bin_count]);
        for (time, value) in std::iter::zip(self.times, self.expression.row(gene_index)) {
            let time = time.molecular_time.estimate;
            if !time.is_nan() && !value.is_nan() {
                let bin_index = self.compute_bin_index(time, bin_count);
                sums[bin_index] += value - gene.mesor;
                counts[bin_index] += 1;
            }
        }
        std::iter::zip(sums, counts)
            .enumerate()
            .filter(|(_, (_, count))| *count > 0)
            .map(move |(bin_index, (sum, count))| (bin_index, sum / f64::from(count) / total_sd))
    }
}
