//! The report of `circ rhythms`.

mod sample_plots;
mod tissue_plots;

use std::cmp::Reverse;

use bayct::{Fit, Status, Study};
use circ_cosinor::Period;
use circ_io::Table;

use super::gene_plots::{MAX_REQUESTED_PLOTS, TOP_GENE_COUNT};
use super::page::Page;
use sample_plots::{plot_deviations, plot_sample_times};
use tissue_plots::{HEAT_MAP_LIMIT_IN_SD, TimeAxis, TissueResults, rank_genes, split_by_tissue};

const MAX_PLOTTED_TISSUES: usize = 6;
const MAX_HEAT_MAPS: usize = 3;

const CURVE_CAPTION: &str = "The curve is the least-squares cosinor with its 95% confidence band, \
    not adjusted for covariates or subjects. The title gives the posterior probability of a rhythm.";

pub(crate) fn build_rhythms_page(
    study: &Study,
    fit: &Fit,
    table: &Table,
    requested_genes: &[String],
) -> Page {
    let period = Period::new(fit.period).unwrap_or(Period::DAY);
    let mut tissues = split_by_tissue(study, fit, period);
    tissues.sort_by_cached_key(|tissue| Reverse(tissue.count_rhythmic_genes()));

    let title = "Rhythmic genes and molecular time";
    let mut page = Page::new(title, table, &rank_genes(&fit.genes));
    add_sample_section(&mut page, fit, period);
    add_gene_sections(&mut page, &tissues, requested_genes);
    add_tissue_sections(&mut page, &tissues);
    page.add_trace_plots(&fit.draws);
    page
}

fn add_sample_section(page: &mut Page, fit: &Fit, period: Period) {
    let has_deviations = fit
        .times
        .iter()
        .any(|time| time.deviation.lower < time.deviation.upper);
    let mut plots = vec![plot_sample_times(&fit.times, period, has_deviations)];
    let caption = if has_deviations {
        plots.push(plot_deviations(&fit.times));
        "Left: each line runs from a sample's recorded time, on the circle, to its molecular time. \
         Right: molecular time minus recorded time, with 95% credible intervals."
    } else {
        "The recorded times, which were treated as exact."
    };
    page.add_section("Sample times", caption, plots);
}

/// Adds the plots of individual genes. `tissues` is in decreasing order of rhythmic gene count.
fn add_gene_sections(page: &mut Page, tissues: &[TissueResults<'_>], requested_genes: &[String]) {
    let requested_plots = requested_genes.iter().flat_map(|name| {
        let plotted_tissues = tissues.iter().take(MAX_PLOTTED_TISSUES);
        plotted_tissues.filter_map(move |tissue| {
            let gene_index = tissue.genes.iter().position(|gene| gene.gene == *name)?;
            Some(tissue.plot_gene(gene_index, TimeAxis::Molecular))
        })
    });
    page.add_section(
        "Requested genes",
        CURVE_CAPTION,
        requested_plots.take(MAX_REQUESTED_PLOTS),
    );

    let has_clock_genes =
        |tissue: &&TissueResults<'_>| tissue.genes.iter().any(|gene| gene.informs_time);
    if let Some(tissue) = tissues.iter().find(has_clock_genes) {
        let plots = (0..tissue.genes.len())
            .filter(|&gene_index| tissue.genes[gene_index].informs_time)
            .take(TOP_GENE_COUNT)
            .flat_map(|gene_index| {
                [TimeAxis::Recorded, TimeAxis::Molecular]
                    .map(|time_axis| tissue.plot_gene(gene_index, time_axis))
            });
        let caption = format!(
            "Each gene at the recorded times (grey) and at the molecular times (blue). The \
             molecular times were estimated from these genes, so their fit improves by \
             construction. {CURVE_CAPTION}"
        );
        page.add_section("Clock genes", &caption, plots);
    }

    let tissue = &tissues[0];
    let plots = rank_genes(tissue.genes)
        .into_iter()
        .filter(|&gene_index| {
            let gene = &tissue.genes[gene_index];
            gene.status == Status::Ok && !gene.informs_time
        })
        .take(TOP_GENE_COUNT)
        .map(|gene_index| tissue.plot_gene(gene_index, TimeAxis::Molecular));
    page.add_section("Other top-ranked genes", CURVE_CAPTION, plots);
}

/// Adds the plots that summarise tissues. `tissues` is in decreasing order of rhythmic gene count.
fn add_tissue_sections(page: &mut Page, tissues: &[TissueResults<'_>]) {
    let plotted_tissues = || tissues.iter().take(MAX_PLOTTED_TISSUES);
    let rhythmic_tissues = || plotted_tissues().filter(|tissue| tissue.count_rhythmic_genes() > 0);
    let mut caption = "The area of each sector is proportional to the number of rhythmic genes \
        that peak in it."
        .to_owned();
    if tissues.len() > MAX_PLOTTED_TISSUES {
        caption +=
            &format!(" The {MAX_PLOTTED_TISSUES} tissues with the most rhythmic genes are shown.");
    }
    page.add_section(
        "Peak times",
        &caption,
        rhythmic_tissues().map(TissueResults::plot_peak_time_histogram),
    );
    page.add_section(
        "Heat map of rhythmic genes",
        &format!(
            "One row per top-ranked gene, sorted by peak time. Orange is above the gene's MESOR \
             and blue is below it; the colours saturate at {HEAT_MAP_LIMIT_IN_SD} standard \
             deviations."
        ),
        rhythmic_tissues()
            .take(MAX_HEAT_MAPS)
            .map(TissueResults::plot_heat_map),
    );
    page.add_section(
        "Peak times between tissues",
        "Peak times of the genes that are rhythmic in both tissues.",
        plotted_tissues()
            .skip(1)
            .map(|tissue| tissues[0].plot_peak_times_against(tissue)),
    );
}
