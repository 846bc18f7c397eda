//! The published model: spike-and-slab priors on the differences between two groups, sampled
//! by collapsed Metropolis-within-Gibbs.
//!
//! In each group a gene is y = β₁ cos θ + β₂ sin θ + MESOR + noise. The difference in (β₁, β₂)
//! is N(0, τ₁² I) with probability p_I and otherwise N(0, τ₀² I). The difference in MESOR is
//! N(0, δ₁²) with probability p_L and otherwise N(0, δ₀²). `docs/bayesdcirc.md` has all priors.

mod gene_block;
mod group_fits;
mod hyperparameters;
mod kernel;
mod marginal_likelihood;
mod mode_proposal;
mod mode_search;
#[cfg(test)]
mod tests;

use circ_cosinor::Subjects;
use circ_dist::student_t;
use circ_mcmc::optimise::NewtonSettings;
use circ_mcmc::{Draws, Runner, Stream, derive_seed, parallel, stream};

use crate::category::CategoryProbabilities;
use crate::contrast::{Contrast, Difference};
use crate::group_design::GroupDesign;
use crate::pairs::{ByEffect, GroupPair};
use crate::posterior::{GenePosterior, Posterior};
use crate::{BayesDCirc, Error, SmallestChange, Warning};
use gene_block::{GeneBlock, GeneData, GenePriors};
use group_fits::GroupFit;
use hyperparameters::{Hyperpriors, TAIL_FRACTION_INVERSE, sort_squared_differences};
use kernel::{State, SweepKernel};
use marginal_likelihood::LANE_COUNT;
use mode_proposal::ModeProposal;

/// The paper's diffuse priors on each gene's parameters.
const GENE_PRIORS: GenePriors = GenePriors {
    coefficient_variance: 100.0,
    variance_shape_and_scale: 0.001,
};

/// The output of one chain.
#[derive(Default)]
struct ChainOutput {
    /// The hyperparameters, with a row for each retained sweep.
    draws: Vec<f64>,
    /// Each gene's conditional probabilities of a change, summed over the retained sweeps.
    probability_sums: Vec<ByEffect<f64>>,
}

pub(crate) fn fit(
    settings: &BayesDCirc,
    design: &GroupDesign<'_>,
    is_listed: &ByEffect<Vec<bool>>,
) -> Result<Posterior, Error> {
    check_supported(settings, design)?;
    let fits = group_fits::fit_groups(design)?;
    // Sorting by name makes the draws independent of the row order.
    let rows_by_name = design.tissue.expression().rows_by_name().into_iter();
    let (rows, genes): (Vec<usize>, Vec<GeneData>) = rows_by_name
        .filter_map(|row| {
            let gene = GeneData {
                fits: fits[row].ok()?,
                is_listed: ByEffect::from_fn(|effect| is_listed[effect][row]),
            };
            Some((row, gene))
        })
        .unzip();
    if genes.len() < TAIL_FRACTION_INVERSE {
        return Err(Error::NotPublished(
            "fewer than 20 genes that can be fitted",
        ));
    }

    let squared_differences = sort_squared_differences(genes.iter().map(|gene| &gene.fits));
    let listed_counts =
        ByEffect::from_fn(|effect| genes.iter().filter(|gene| gene.is_listed[effect]).count());
    let hyperpriors = Hyperpriors::new(&squared_differences, listed_counts, settings.fdr);
    let mut rng = stream(derive_seed(settings.schedule.seed, 0), 0);
    let blocks: Vec<GeneBlock> = genes
        .chunks(LANE_COUNT)
        .map(|genes| GeneBlock::new(genes, GENE_PRIORS, &mut rng))
        .collect();
    let search = mode_search::find_modes(
        &blocks,
        &hyperpriors,
        &squared_differences,
        NewtonSettings::default(),
    );
    let chains = run_chains(settings, &blocks, &hyperpriors, &search.modes)?;

    let draw_count = (settings.schedule.chains * settings.schedule.kept()) as f64;
    let mut probabilities = vec![ByEffect::from_fn(|_| f64::NAN); fits.len()];
    for (gene, &row) in rows.iter().enumerate() {
        probabilities[row] = ByEffect::from_fn(|effect| {
            let sum: f64 = chains
                .iter()
                .map(|chain| chain.probability_sums[gene][effect])
                .sum();
            (sum / draw_count).min(1.0)
        });
    }
    let posteriors = fits
        .iter()
        .zip(&probabilities)
        .map(|(fits, &probabilities)| fits.map(|fits| summarise_gene(fits, probabilities)))
        .collect();
    let mut warnings = Vec::new();
    if Subjects::new(design.tissue.samples()).has_repeats() {
        warnings.push(Warning::RepeatedMeasuresIgnored);
    }
    if !search.is_converged {
        warnings.push(Warning::ModeSearchNotConverged);
    }
    let draws: Vec<_> = chains.iter().map(|chain| &chain.draws).collect();
    Ok(Posterior {
        genes: vec![posteriors],
        prob_any_group: probabilities.iter().map(|gene| gene.shape).collect(),
        draws: Draws::from_chains(hyperpriors.list_parameters(), &draws)?,
        warnings,
    })
}

fn check_supported(settings: &BayesDCirc, design: &GroupDesign<'_>) -> Result<(), Error> {
    let unsupported = if design.group_count() > 2 {
        "more than two groups"
    } else if !settings.covariates.is_empty() {
        "covariates"
    } else if settings.smallest_change != SmallestChange::default() {
        "a smallest change"
    } else {
        return Ok(());
    };
    Err(Error::NotPublished(unsupported))
}

/// Runs each chain from a random point near the first of `modes`.
fn run_chains(
    settings: &BayesDCirc,
    blocks: &[GeneBlock],
    hyperpriors: &Hyperpriors,
    modes: &[ModeProposal],
) -> Result<Vec<ChainOutput>, Error> {
    let initialise_chain = |rng: &mut Stream| {
        let point = &modes[0].centre + modes[0].sample_step(rng);
        Ok((
            State::new(point, blocks, hyperpriors, rng),
            SweepKernel::new(hyperpriors, modes.to_vec()),
        ))
    };
    let value_count = hyperpriors.coordinates.len() * settings.schedule.kept();
    let record_draw = |output: &mut ChainOutput, state: &State| {
        output
            .draws
            .extend(hyperpriors.to_natural_scale(&state.point));
        let is_last_draw = output.draws.len() == value_count;
        if is_last_draw {
            output.probability_sums = state
                .blocks()
                .flat_map(GeneBlock::probability_sums)
                .collect();
        }
    };
    let runner = Runner::new(settings.schedule).monitor(settings.monitor.clone(), "sampling");
    Ok(parallel::install(|| {
        runner.summarise(initialise_chain, ChainOutput::default, record_draw)
    })?)
}

/// The paper does not estimate effect sizes, so these are least-squares estimates with
/// Welch's intervals.
fn summarise_gene(fits: GroupPair<GroupFit>, probabilities: ByEffect<f64>) -> GenePosterior {
    let mesor_variances = fits.map(|fit| fit.covariance.m33 * fit.estimate_variance());
    let variance = mesor_variances.reference + mesor_variances.group;
    let df = variance.powi(2)
        / (mesor_variances.reference.powi(2) / fits.reference.df
            + mesor_variances.group.powi(2) / fits.group.df);
    let mesor_difference = Difference {
        estimate: fits.group.coefficients.z - fits.reference.coefficients.z,
        standard_error: variance.sqrt(),
    };
    GenePosterior {
        contrast: Contrast {
            curves: fits.map(GroupFit::to_polar),
            df,
        },
        prob_shape: probabilities.shape,
        prob_mesor: probabilities.mesor,
        prob_amplitude: f64::NAN,
        prob_phase: f64::NAN,
        categories: CategoryProbabilities {
            changed: probabilities.shape,
            ..CategoryProbabilities::default()
        },
        mesor_change: mesor_difference
            .to_interval(student_t::quantile_975(df) * mesor_difference.standard_error),
    }
}
