//! The frequentist baseline for differential rhythmicity: moderated F tests (Smyth 2004)
//! of the group terms of a two-group cosinor regression with a common variance.

use circ_cosinor::{
    Cosinor, Design, LeastSquares, Period, Residual, Study, Variance, adjust_p_values, moderate,
};
use special::Beta;

/// The Benjamini-Hochberg adjusted p-values of each gene.
pub struct AdjustedPValues {
    /// For a difference in the cosine and sine coefficients.
    pub shape: Vec<f64>,
    /// For a difference in MESOR.
    pub mesor: Vec<f64>,
}

/// The sums of squares that one gene's group terms explain.
struct ExplainedSquares {
    shape: f64,
    mesor: f64,
}

/// Tests the first sample's group against all other samples, in the study's first tissue.
pub fn run_moderated_f_tests(study: &Study) -> AdjustedPValues {
    let tissue = &study.tissues()[0];
    let samples = tissue.samples();
    let phases: Vec<f64> = samples
        .iter()
        .filter_map(|sample| Some(Period::DAY.radians(sample.time?)))
        .collect();
    let build_interaction = |basis_function: fn(f64) -> f64| {
        samples
            .iter()
            .zip(&phases)
            .map(|(sample, phase)| {
                f64::from(sample.group != samples[0].group) * basis_function(*phase)
            })
            .collect()
    };
    let mut design = Design::new(samples.len());
    design
        .push_rhythm(&phases)
        .expect("every sample should have a time");
    let group_columns = vec![
        build_interaction(|_| 1.0),
        build_interaction(f64::cos),
        build_interaction(f64::sin),
    ];
    let mesor_index = design
        .push("group", group_columns)
        .expect("the group columns should have one value per sample")
        .start;
    let fits = LeastSquares::new(&design).fit_all(tissue.expression(), |fit| {
        let residual = Residual {
            rss: fit.rss(),
            df: fit.df(),
            mean: 0.0,
        };
        let explained = ExplainedSquares {
            shape: Cosinor::from_fit(fit, mesor_index + 1)?.explained_sum_of_squares(),
            mesor: fit.coefficient(mesor_index).powi(2) / fit.covariance(mesor_index, mesor_index),
        };
        Ok((residual, explained))
    });
    const UNFITTED: (Residual, ExplainedSquares) = (
        Residual::UNDEFINED,
        ExplainedSquares {
            shape: f64::NAN,
            mesor: f64::NAN,
        },
    );
    let (residuals, explained): (Vec<_>, Vec<_>) =
        fits.into_iter().map(|fit| fit.unwrap_or(UNFITTED)).unzip();
    let variances = moderate(&residuals);
    let run_test = |select: fn(&ExplainedSquares) -> f64, numerator_df: f64| {
        let p_values: Vec<f64> = variances
            .iter()
            .zip(&explained)
            .map(|(variance, explained)| compute_p_value(select(explained), numerator_df, variance))
            .collect();
        adjust_p_values(&p_values)
    };
    AdjustedPValues {
        shape: run_test(|explained| explained.shape, 2.0),
        mesor: run_test(|explained| explained.mesor, 1.0),
    }
}

/// The upper tail of the F distribution, from the regularised incomplete beta function.
fn compute_p_value(explained_squares: f64, numerator_df: f64, variance: &Variance) -> f64 {
    let x = variance.df / (variance.df + explained_squares / variance.scale);
    // `inc_beta` does not terminate on NaN.
    if x.is_nan() {
        return x;
    }
    let (a, b) = (0.5 * variance.df, 0.5 * numerator_df);
    x.inc_beta(a, b, a.ln_beta(b))
}
