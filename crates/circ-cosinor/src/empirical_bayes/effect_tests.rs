//! The whole empirical Bayes procedure, from sums of squares to posterior probabilities.

use circ_mcmc::parallel;

use super::effect_size_prior::Evidence;
use super::statistic::Statistic;
use super::variance_moderation::{Residual, Variance, moderate};
use crate::{Cosinor, Status};

/// The null hypothesis that some regression coefficients are zero, in each gene.
#[derive(Clone, Debug)]
#[must_use]
pub struct Hypothesis<'a> {
    dimension: usize,
    explained_sums_of_squares: Vec<f64>,
    min_effect: f64,
    is_listed: Option<&'a [bool]>,
}

impl<'a> Hypothesis<'a> {
    /// A hypothesis about `dimension` coefficients b, given each gene's b′V⁻¹b, where V is
    /// the covariance of b for unit residual variance. NaN marks a gene that was not fitted.
    pub fn new(dimension: usize, explained_sums_of_squares: impl IntoIterator<Item = f64>) -> Self {
        Self {
            dimension,
            explained_sums_of_squares: explained_sums_of_squares.into_iter().collect(),
            min_effect: 0.0,
            is_listed: None,
        }
    }

    /// Restricts the alternative to effects of at least `min_effect` standard errors, as in
    /// [`Evidence::learn_with_min_effect`].
    pub fn min_effect(self, min_effect: f64) -> Self {
        Self { min_effect, ..self }
    }

    /// Flags the genes on a list that may be enriched for effects, as in
    /// [`Evidence::probabilities_given`].
    pub fn known_genes(self, is_listed: &'a [bool]) -> Self {
        Self {
            is_listed: Some(is_listed),
            ..self
        }
    }

    fn test(&self, variances: &[Variance], inflation: f64) -> EffectTest {
        assert_eq!(
            self.explained_sums_of_squares.len(),
            variances.len(),
            "hypothesis: expected one explained sum of squares for each gene"
        );
        let statistics: Vec<Statistic> = variances
            .iter()
            .zip(&self.explained_sums_of_squares)
            .map(|(variance, &explained)| variance.statistic(explained))
            .collect();
        let evidence = Evidence::learn_with_min_effect(
            self.min_effect,
            self.dimension,
            &statistics,
            inflation,
        );
        let probabilities = match self.is_listed {
            Some(is_listed) => evidence.probabilities_given(is_listed),
            None => evidence.probabilities(),
        };
        EffectTest {
            statistics,
            evidence,
            probabilities,
        }
    }
}

/// The test of one [`Hypothesis`]. The entries of a gene that was not fitted are NaN.
#[derive(Clone, Debug)]
pub struct EffectTest {
    /// Each gene's moderated statistic.
    pub statistics: Vec<Statistic>,
    /// The estimated prior, and each gene's Bayes factor.
    pub evidence: Evidence,
    /// Each gene's posterior probability of an effect.
    pub probabilities: Vec<f64>,
}

/// The result of [`test_effects`].
#[derive(Clone, Debug)]
pub struct EffectTests<const N: usize> {
    /// Each gene's moderated residual variance.
    pub variances: Vec<Variance>,
    /// The test of each hypothesis, in the order given.
    pub tests: [EffectTest; N],
}

impl<const N: usize> EffectTests<N> {
    /// Whether the estimation of every prior [converged](Evidence::is_converged).
    pub fn is_converged(&self) -> bool {
        self.tests.iter().all(|test| test.evidence.is_converged())
    }
}

/// Tests hypotheses that share each gene's residual variance.
///
/// The variances are [moderated](moderate) once. Each hypothesis then gets a separate
/// [prior](Evidence) and posterior probabilities. `inflation` is the genes'
/// [variance inflation](super::ResidualSample), or 1 for independent genes.
///
/// ```
/// use circ_cosinor::Residual;
/// use circ_cosinor::empirical_bayes::{Hypothesis, test_effects};
///
/// let residuals = [9.0, 11.0, 10.0].map(|rss| Residual { rss, df: 10.0, mean: 5.0 });
/// let [test] = test_effects(&residuals, 1.0, [Hypothesis::new(2, [0.5, 1.5, 200.0])]).tests;
/// assert!(test.probabilities[0] < 0.1 && test.probabilities[2] > 0.99);
/// ```
///
/// # Panics
///
/// If a hypothesis and `residuals` have different numbers of genes.
pub fn test_effects<const N: usize>(
    residuals: &[Residual],
    inflation: f64,
    hypotheses: [Hypothesis<'_>; N],
) -> EffectTests<N> {
    let variances = moderate(residuals);
    let tests = parallel::map(&hypotheses, |hypothesis| {
        hypothesis.test(&variances, inflation)
    });
    EffectTests {
        variances,
        tests: tests
            .try_into()
            .expect("map returns one test for each hypothesis"),
    }
}

/// [Tests](test_effects) each gene's cosinor against the null hypothesis of no rhythm.
pub fn test_cosinors(fits: &[Result<Cosinor, Status>], inflation: f64) -> EffectTests<1> {
    let to_residual = |fit: Cosinor| Residual {
        rss: fit.rss,
        df: fit.df,
        mean: fit.mesor,
    };
    let residuals: Vec<Residual> = fits
        .iter()
        .map(|fit| fit.map_or(Residual::UNDEFINED, to_residual))
        .collect();
    let explained = fits
        .iter()
        .map(|fit| fit.map_or(f64::NAN, |fit| fit.explained_sum_of_squares()));
    test_effects(&residuals, inflation, [Hypothesis::new(2, explained)])
}
