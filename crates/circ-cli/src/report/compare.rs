//! The report of `circ compare`.

use std::collections::HashSet;

use bayesdcirc::{Category, Fit, GeneResult, Rhythm, Status};
use circ_cosinor::{Period, Tissue};
use circ_io::Table;

use super::gene_plots::{
    MAX_REQUESTED_PLOTS, TOP_GENE_COUNT, add_cosinor, create_expression_plot,
    create_peak_time_scatter,
};
use super::page::Page;
use super::plot::{Axis, BLUE, Bar, Colour, GREEN, GREY, ORANGE, PALETTE, PINK, Plot, Point};
use super::selection::{SortKey, sort_indices, subsample_evenly};

const TOP_MESOR_GENE_COUNT: usize = 4;
const MAX_PLOTTED_GROUPS: usize = 6;
const MAX_POINTS_PER_CATEGORY: usize = 400;

const RHYTHMIC_IN_BOTH: [Category; 2] = [Category::Same, Category::Changed];
const RHYTHMIC_IN_EITHER: [Category; 4] = [
    Category::Same,
    Category::Gain,
    Category::Loss,
    Category::Changed,
];

const CURVE_CAPTION: &str = "Each group's least-squares cosinor with its 95% confidence band, not \
    adjusted for covariates or subjects.";

/// `tissue` holds the samples that were compared.
pub(crate) fn build_compare_page(
    tissue: &Tissue,
    fit: &Fit,
    table: &Table,
    requested_genes: &[String],
) -> Page {
    let period = Period::new(fit.period).unwrap_or(Period::DAY);
    let comparisons: Vec<Comparison<'_>> = fit
        .groups
        .iter()
        .take(MAX_PLOTTED_GROUPS)
        .map(|group| Comparison::new(fit, group))
        .collect();
    let plot_rhythm_change =
        |gene: &GeneResult| plot_group_curves(tissue, fit, &gene.gene, gene.prob_any_group, period);
    let rhythm_caption = format!(
        "{CURVE_CAPTION} The title gives the posterior probability that the rhythm differs in any \
         group."
    );
    let rhythm_order = sort_indices(&fit.genes, compute_rhythm_sort_key);

    let mut page = Page::new("Differences in rhythm between groups", table, &rhythm_order);
    page.add_section(
        "Genes by category",
        "A gene is undecided if the data do not clearly support any other category.",
        comparisons.iter().map(Comparison::plot_category_counts),
    );
    page.add_section(
        "Requested genes",
        &rhythm_caption,
        requested_genes
            .iter()
            .take(MAX_REQUESTED_PLOTS)
            .filter_map(|name| plot_rhythm_change(fit.gene(name).next()?)),
    );
    let top_rhythm_genes = select_top_genes(fit, &rhythm_order, TOP_GENE_COUNT);
    page.add_section(
        "Top-ranked changes in rhythm",
        &rhythm_caption,
        top_rhythm_genes.into_iter().filter_map(plot_rhythm_change),
    );
    if fit.genes.iter().any(|gene| gene.mesor.called) {
        let mesor_order = sort_indices(&fit.genes, compute_mesor_sort_key);
        let top_mesor_genes = select_top_genes(fit, &mesor_order, TOP_MESOR_GENE_COUNT);
        page.add_section(
            "Top-ranked changes in MESOR",
            &format!(
                "{CURVE_CAPTION} The title gives the posterior probability of a change in MESOR, \
                 in the group with the smallest q-value."
            ),
            top_mesor_genes.into_iter().filter_map(|gene| {
                plot_group_curves(tissue, fit, &gene.gene, gene.mesor.probability, period)
            }),
        );
    }
    page.add_section(
        "Group versus reference",
        "Peak times of the genes that are rhythmic in both groups, and amplitudes of those that \
         are rhythmic in either. Large categories are subsampled.",
        comparisons.iter().flat_map(|comparison| {
            [
                comparison.plot_peak_times(period),
                comparison.plot_amplitudes(),
            ]
        }),
    );
    page.add_trace_plots(&fit.draws);
    page
}

fn compute_rhythm_sort_key(gene: &GeneResult) -> SortKey {
    let [reference, group] = gene.rhythms;
    SortKey::from_significance(gene.shape.q_value, reference.amplitude.max(group.amplitude))
}

fn compute_mesor_sort_key(gene: &GeneResult) -> SortKey {
    SortKey::from_significance(gene.mesor.q_value, gene.mesor_change.estimate.abs())
}

/// Returns the first row in `row_order` of each of the first `max_count` fitted genes. A gene has
/// one row per non-reference group.
fn select_top_genes<'a>(
    fit: &'a Fit,
    row_order: &[usize],
    max_count: usize,
) -> Vec<&'a GeneResult> {
    let mut selected_names = HashSet::new();
    row_order
        .iter()
        .map(|&row_index| &fit.genes[row_index])
        .filter(|gene| gene.status == Status::Ok && selected_names.insert(&gene.gene))
        .take(max_count)
        .collect()
}

/// Plots one gene's data and cosinor in every group, with `probability` in the title. Returns
/// `None` if `tissue` lacks the gene.
fn plot_group_curves(
    tissue: &Tissue,
    fit: &Fit,
    gene_name: &str,
    probability: f64,
    period: Period,
) -> Option<Plot> {
    let expression = tissue.expression();
    let gene_index = expression
        .genes()
        .iter()
        .position(|name| name == gene_name)?;

    let title = format!("{gene_name} (prob. {probability:.2})");
    let mut plot = create_expression_plot(title, "time", period);
    let groups = std::iter::once(&fit.reference).chain(&fit.groups);
    for (group, colour) in groups.zip(PALETTE) {
        let points: Vec<Point> = std::iter::zip(tissue.samples(), expression.row(gene_index))
            .filter(|(sample, _)| sample.group.as_ref() == Some(group))
            .filter_map(|(sample, value)| Some((sample.time?, *value)))
            .collect();
        add_cosinor(&mut plot, &points, period, colour);
        plot.add_legend_entry(group, colour);
    }
    Some(plot)
}

fn get_category_colour(category: Category) -> Colour {
    match category {
        Category::Same => BLUE,
        Category::Changed => ORANGE,
        Category::Gain => GREEN,
        Category::Loss => PINK,
        Category::Arrhythmic | Category::Undecided => GREY,
    }
}

/// The fitted genes of one group, compared with the reference.
struct Comparison<'a> {
    reference: &'a str,
    group: &'a str,
    genes: Vec<&'a GeneResult>,
}

impl<'a> Comparison<'a> {
    fn new(fit: &'a Fit, group: &'a str) -> Self {
        Self {
            reference: &fit.reference,
            group,
            genes: fit
                .genes
                .iter()
                .filter(|gene| gene.group == group && gene.status == Status::Ok)
                .collect(),
        }
    }

    fn select_genes(&self, category: Category) -> impl Iterator<Item = &GeneResult> {
        let genes = self.genes.iter().copied();
        genes.filter(move |gene| gene.category == category)
    }

    fn plot_category_counts(&self) -> Plot {
        let bars = Category::ALL.map(|category| {
            let gene_count = self.select_genes(category).count();
            Bar {
                label: format!("{}: {gene_count}", category.as_str()),
                length: gene_count as f64,
                colour: get_category_colour(category),
            }
        });
        Plot::bar_chart("genes", &bars)
            .with_title(format!("{} versus {}", self.group, self.reference))
    }

    fn plot_peak_times(&self, period: Period) -> Plot {
        let mut plot = create_peak_time_scatter(self.reference, self.group, period);
        self.add_category_points(&mut plot, &RHYTHMIC_IN_BOTH, |rhythm| rhythm.peak_time);
        plot
    }

    fn plot_amplitudes(&self) -> Plot {
        let axis_limit = RHYTHMIC_IN_EITHER
            .into_iter()
            .flat_map(|category| self.select_genes(category))
            .flat_map(|gene| gene.rhythms)
            .map(|rhythm| 1.04 * rhythm.amplitude)
            .reduce(f64::max)
            .unwrap_or(1.0);
        let create_axis = |name| Axis::with_range(&format!("amplitude in {name}"), 0.0..axis_limit);
        let mut plot =
            Plot::new(create_axis(self.reference), create_axis(self.group)).with_size(360, 340);
        plot.add_line([(0.0, 0.0), (axis_limit, axis_limit)], GREY, 1);
        self.add_category_points(&mut plot, &RHYTHMIC_IN_EITHER, |rhythm| rhythm.amplitude);
        plot
    }

    /// Adds a point for each gene of `categories`: x from the reference and y from the group.
    fn add_category_points(
        &self,
        plot: &mut Plot,
        categories: &[Category],
        get_value: fn(Rhythm) -> f64,
    ) {
        for &category in categories {
            let points: Vec<Point> = self
                .select_genes(category)
                .map(|gene| gene.rhythms.map(get_value).into())
                .collect();
            let colour = get_category_colour(category);
            let points = subsample_evenly(&points, MAX_POINTS_PER_CATEGORY).copied();
            plot.add_points(points, colour, 2);
            plot.add_legend_entry(category.as_str(), colour);
        }
    }
}
