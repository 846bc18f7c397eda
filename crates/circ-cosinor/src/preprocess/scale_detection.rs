//! Detection of the measurement scale from the distribution of the values.
//!
//! Three questions are answered separately: whether the noise is multiplicative, whether the
//! samples differ in library size as counts do, and whether zeros stand for missing values.

use circ_dist::empirical::MAD_TO_SD;

use super::statistics::{compute_median, compute_quantile};
use crate::{Expression, Scale, Transform};

/// The standard deviation grows as the mean to the power 0 on a log scale, ½ in Poisson counts
/// and 1 with log-normal noise. Values too large to be logarithms are additive below this power.
const MAX_ADDITIVE_POWER: f64 = 0.3;
/// Values that could be logarithms are linear above this power. It exceeds ½ because log(x + 1)
/// of small counts is nearly Poisson.
const MIN_LINEAR_POWER: f64 = 0.7;
/// The number of standard errors by which a statistic must exceed its threshold.
const MARGIN_IN_STANDARD_ERRORS: f64 = 3.0;
/// The power is estimated from the more expressed half of the genes, or from this many if that is
/// more.
const MIN_REGRESSION_GENE_COUNT: usize = 20;
/// If the genes' medians differ by less than this factor, they say little about the power.
const MIN_INFORMATIVE_MEDIAN_RATIO: f64 = 3.0;
/// The fraction of genes that must fit better after a logarithm. It is ½ or less on a log scale.
const MIN_LOG_NORMAL_FRACTION: f64 = 0.7;
/// Background subtraction makes a few linear values negative; centring makes half of them so.
const MAX_NEGATIVE_FRACTION: f64 = 0.25;
/// Estimated counts with a larger proportion of integers are treated as integer counts.
const MIN_INTEGER_FRACTION: f64 = 0.3;
/// No matrix of counts has only values above this, so such values are intensities.
const MIN_INTENSITY: f64 = 1e4;
/// Genes with a median below this have mostly Poisson noise, if they are counts.
const MAX_LOW_COUNT: f64 = 10.0;
/// Counts have a variance of at least their mean. FPKM and TPM have far less.
const MIN_DISPERSION_INDEX: f64 = 0.5;
/// The genes that are needed to estimate a dispersion index or the library sizes.
const MIN_GENE_COUNT: usize = 40;
/// The standard deviation of the log library sizes above which they matter: about 5%.
const MIN_LN_SIZE_SD: f64 = 0.05;
/// The most samples whose library sizes are compared in pairs.
const MAX_PAIRED_SAMPLE_COUNT: usize = 200;
/// Divides the lower quartile of pairwise differences to give a normal standard deviation
/// (the Qn estimator of Rousseeuw and Croux 1993).
const QN_DIVISOR: f64 = 0.4506;
/// The standard error of a median, relative to that of a mean, for normal data: √(π/2).
const MEDIAN_EFFICIENCY_FACTOR: f64 = 1.2533;
/// A count of zero is implausible for a gene whose other counts all exceed this.
const MIN_GAP_IN_COUNTS: f64 = 30.0;
/// The quantile of the positive values that estimates the value of one count, which is at most 1.
const ONE_COUNT_QUANTILE: f64 = 0.01;
/// Counts that are small enough to include zeros have a larger coefficient of variation than this.
const MAX_GAP_CV: f64 = 1.0 / 3.0;
/// On a log scale, a zero is implausible this many standard deviations below every other value.
const MIN_GAP_IN_SD: f64 = 10.0;
/// Zeros in fewer genes, or in a smaller fraction of them, can be real, as in knockouts and sex-specific genes.
const MIN_GAP_GENE_COUNT: usize = 3;
const MIN_GAP_GENE_FRACTION: f64 = 0.02;

impl Scale {
    /// Detects the scale, as [`Transform::detect`] does.
    ///
    /// ```
    /// # use circ_cosinor::{Expression, Scale};
    /// let counts = Expression::new(["Per1", "Dbp"], ["a", "b"], vec![12.0, 31.0, 950.0, 2200.0])?;
    /// assert_eq!(Scale::of(&counts), Scale::Counts);
    /// # Ok::<(), circ_cosinor::Error>(())
    /// ```
    pub fn of(expression: &Expression) -> Self {
        Transform::detect(expression).scale
    }
}

impl Transform {
    /// Detects the conversion of `expression` to an additive scale.
    ///
    /// The values are linear if their variance grows with the mean. They are counts if they also
    /// have at least Poisson noise, and are integers or differ in library size. Zeros are missing
    /// if a gap separates them from the other values of their genes.
    pub fn detect(expression: &Expression) -> Self {
        let matrix = expression.subsample_rows();
        let summary = MatrixSummary::new(&matrix);
        let scale = if !summary.is_multiplicative() {
            Scale::Additive
        } else if summary.resembles_counts() {
            Scale::Counts
        } else {
            Scale::Linear
        };
        summary.build_transform(scale)
    }

    /// Detects the offset and the meaning of zeros, given the `scale`.
    pub(super) fn detect_for_scale(expression: &Expression, scale: Scale) -> Self {
        MatrixSummary::new(&expression.subsample_rows()).build_transform(scale)
    }
}

/// Statistics of the positive values of one gene.
struct GeneSummary<'a> {
    row: &'a [f64],
    median: f64,
    variance: f64,
    minimum: f64,
    zero_count: usize,
}

impl<'a> GeneSummary<'a> {
    /// Returns `None` unless at least half of the observed values are positive.
    fn new(row: &'a [f64]) -> Option<Self> {
        let positive = || row.iter().copied().filter(|value| *value > 0.0);
        let zero_count = row.iter().filter(|value| **value <= 0.0).count();
        (positive().count() >= zero_count.max(1)).then(|| Self {
            row,
            median: compute_median(positive()),
            variance: compute_moments(positive()).1,
            minimum: positive().fold(f64::INFINITY, f64::min),
            zero_count,
        })
    }

    /// Whether a log-normal distribution has a higher likelihood than a normal one.
    fn prefers_log_normal(&self) -> bool {
        let positive = self.row.iter().filter(|value| **value > 0.0);
        let (mean_ln, variance_ln) = compute_moments(positive.map(|value| value.ln()));
        variance_ln.ln() + 2.0 * mean_ln < self.variance.ln()
    }
}

struct MatrixSummary<'a> {
    matrix: &'a Expression,
    /// In descending order of median.
    genes: Vec<GeneSummary<'a>>,
    min_positive: f64,
    negative_fraction: f64,
    /// The fraction of the positive values that are integers.
    integer_fraction: f64,
}

impl<'a> MatrixSummary<'a> {
    fn new(matrix: &'a Expression) -> Self {
        let mut genes: Vec<GeneSummary> = matrix.rows().filter_map(GeneSummary::new).collect();
        genes.sort_unstable_by(|a, b| b.median.total_cmp(&a.median));
        let positive = || matrix.values.iter().copied().filter(|value| *value > 0.0);
        let negative_count = matrix.values.iter().filter(|value| **value < 0.0).count();
        let positive_count = positive().count().max(1);
        let integer_count = positive().filter(|value| value.fract() == 0.0).count();
        Self {
            matrix,
            genes,
            min_positive: positive().fold(f64::INFINITY, f64::min),
            negative_fraction: negative_count as f64 / (negative_count + positive_count) as f64,
            integer_fraction: integer_count as f64 / positive_count as f64,
        }
    }

    fn build_transform(&self, scale: Scale) -> Transform {
        let mut transform = Transform::new(scale);
        transform.zeros_are_missing = self.are_zeros_missing(scale);
        // Adding 1 to values of about 1 would leave them nearly linear.
        if scale == Scale::Linear && self.is_in_log_range() {
            transform.offset = self.min_positive.min(1.0);
        }
        transform
    }

    fn is_in_log_range(&self) -> bool {
        (self.genes.first()).is_none_or(|gene| gene.median <= Scale::MAX_LOG_VALUE)
    }

    fn is_multiplicative(&self) -> bool {
        let expressed_count = (self.genes.len() / 2).max(MIN_REGRESSION_GENE_COUNT);
        let expressed: Vec<&GeneSummary> = (self.genes.iter().take(expressed_count))
            .filter(|gene| gene.variance > 0.0)
            .collect();
        let (power, standard_error) = estimate_variance_power(&expressed);
        let margin = MARGIN_IN_STANDARD_ERRORS * standard_error;
        if self.negative_fraction > 0.0 {
            return !self.is_in_log_range()
                && self.negative_fraction < MAX_NEGATIVE_FRACTION
                && power - margin > MAX_ADDITIVE_POWER;
        }
        let (Some(highest), Some(lowest)) = (self.genes.first(), self.genes.last()) else {
            return false;
        };
        let has_varied_medians = highest.median > MIN_INFORMATIVE_MEDIAN_RATIO * lowest.median;
        match (self.is_in_log_range(), has_varied_medians) {
            (true, true) if self.integer_fraction == 1.0 => power - margin > MAX_ADDITIVE_POWER,
            (true, true) => power - margin > MIN_LINEAR_POWER,
            // Expression relative to a calibrator is near 1 for every gene.
            (true, false) => {
                lowest.median < MIN_INFORMATIVE_MEDIAN_RATIO && are_log_normal(&expressed)
            }
            (false, _) if power + margin < MAX_ADDITIVE_POWER => false,
            (false, true) => true,
            (false, false) => self.integer_fraction == 1.0 || are_log_normal(&expressed),
        }
    }

    fn resembles_counts(&self) -> bool {
        let low_count_genes = || {
            let is_low = |gene: &&GeneSummary| gene.median < MAX_LOW_COUNT && gene.variance > 0.0;
            self.genes.iter().filter(is_low)
        };
        let dispersion_index = compute_median(low_count_genes().map(|gene| {
            let observed = gene.row.iter().copied().filter(|value| !value.is_nan());
            let (mean, variance) = compute_moments(observed);
            variance / mean
        }));
        let is_sub_poisson =
            low_count_genes().count() >= MIN_GENE_COUNT && dispersion_index < MIN_DISPERSION_INDEX;
        let has_integer_counts =
            self.integer_fraction > MIN_INTEGER_FRACTION && self.min_positive < MIN_INTENSITY;
        self.negative_fraction == 0.0
            && !is_sub_poisson
            && (has_integer_counts || !self.is_in_log_range() && self.has_varied_library_sizes())
    }

    /// Whether the samples' median ratios to the genes' medians vary. The Qn estimator of their
    /// spread ignores a step between two groups, which can be a real change of expression.
    fn has_varied_library_sizes(&self) -> bool {
        let genes = &self.genes[..self
            .genes
            .partition_point(|gene| gene.median >= MAX_LOW_COUNT)];
        if genes.len() < MIN_GENE_COUNT {
            return false;
        }
        let sample_count = self.matrix.samples.len();
        let (ln_sizes, residual_mads): (Vec<f64>, Vec<f64>) = (0..sample_count)
            .step_by(sample_count.div_ceil(MAX_PAIRED_SAMPLE_COUNT))
            .map(|column| {
                let ln_ratios: Vec<f64> = (genes.iter().filter(|gene| gene.row[column] > 0.0))
                    .map(|gene| (gene.row[column] / gene.median).ln())
                    .collect();
                let ln_size = compute_median(ln_ratios.iter().copied());
                let residuals = ln_ratios.iter().map(|ratio| (ratio - ln_size).abs());
                (ln_size, compute_median(residuals))
            })
            .unzip();
        let differences = ln_sizes.iter().enumerate().flat_map(|(index, size)| {
            (ln_sizes[..index].iter()).map(move |other| (size - other).abs())
        });
        let size_sd = compute_quantile(differences, 0.25) / QN_DIVISOR;
        let standard_error = MEDIAN_EFFICIENCY_FACTOR * MAD_TO_SD * compute_median(residual_mads)
            / (genes.len() as f64).sqrt();
        size_sd > MIN_LN_SIZE_SD.max(MARGIN_IN_STANDARD_ERRORS * standard_error)
    }

    fn are_zeros_missing(&self, scale: Scale) -> bool {
        if scale == Scale::Additive {
            let typical_sd = compute_median(self.genes.iter().map(|gene| gene.variance)).sqrt();
            let has_gap = self.min_positive > (MIN_GAP_IN_SD * typical_sd).max(1.0);
            return self.negative_fraction == 0.0 && are_gaps_common(&self.genes, |_| has_gap);
        }
        if self.min_positive >= MIN_INTENSITY {
            return self.matrix.values.contains(&0.0);
        }
        let positive = self
            .matrix
            .values
            .iter()
            .copied()
            .filter(|value| *value > 0.0);
        let count_value = compute_quantile(positive, ONE_COUNT_QUANTILE).min(1.0);
        // Without a known unit, a zero is still implausible for an abundant gene that varies little.
        let abundant_genes = &self.genes[..self.genes.len() / 4];
        are_gaps_common(&self.genes, |gene| {
            gene.minimum > MIN_GAP_IN_COUNTS * count_value
        }) || self.integer_fraction < MIN_INTEGER_FRACTION
            && are_gaps_common(abundant_genes, |gene| {
                gene.variance.sqrt() < MAX_GAP_CV * gene.median
            })
    }
}

/// Whether many `genes` have zeros that are separated from their other values, and few have others.
fn are_gaps_common(genes: &[GeneSummary], has_gap: impl Fn(&GeneSummary) -> bool) -> bool {
    let genes_with_zeros = || genes.iter().filter(|gene| gene.zero_count > 0);
    let gap_gene_count = genes_with_zeros().filter(|gene| has_gap(gene)).count();
    gap_gene_count >= MIN_GAP_GENE_COUNT
        && 2 * gap_gene_count > genes_with_zeros().count()
        && gap_gene_count as f64 > MIN_GAP_GENE_FRACTION * genes.len() as f64
}

/// The mean, and the variance with the count as its divisor.
fn compute_moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let sum_of_squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (mean, sum_of_squares / count)
}

/// A sign test of the genes' preferences for a log-normal distribution.
fn are_log_normal(genes: &[&GeneSummary]) -> bool {
    let count = genes.len() as f64;
    let fraction = genes
        .iter()
        .filter(|gene| gene.prefers_log_normal())
        .count() as f64
        / count;
    fraction > MIN_LOG_NORMAL_FRACTION.max(0.5 + MARGIN_IN_STANDARD_ERRORS * 0.5 / count.sqrt())
}

/// The least-squares slope of ln(standard deviation) on ln(median), and its standard error.
/// Both are NaN or infinite for fewer than three genes.
fn estimate_variance_power(genes: &[&GeneSummary]) -> (f64, f64) {
    let points: Vec<(f64, f64)> = genes
        .iter()
        .map(|gene| (gene.median.ln(), 0.5 * gene.variance.ln()))
        .collect();
    let count = points.len() as f64;
    let average = |term: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(x, y)| term(x, y)).sum::<f64>() / count
    };
    let (mean_x, mean_y) = (average(&|x, _| x), average(&|_, y| y));
    let variance_x = average(&|x, _| (x - mean_x).powi(2));
    let slope = average(&|x, y| (x - mean_x) * (y - mean_y)) / variance_x;
    let mean_squared_residual = average(&|x, y| (y - mean_y - slope * (x - mean_x)).powi(2));
    let slope_variance = mean_squared_residual / (variance_x * (count - 2.0));
    (slope, slope_variance.sqrt())
}
