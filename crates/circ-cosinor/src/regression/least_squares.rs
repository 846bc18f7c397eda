//! Least squares for many genes with one design, by the normal equations.
//!
//! Intercepts are absorbed by centring each *block*: the samples of one subject, or all
//! samples if there is a single intercept.

use circ_dist::vector::{self, dot};
use circ_mcmc::parallel;

use super::collinearity::invert_gram;
use super::design::Design;
use crate::{Expression, Status, Subjects};

/// A gene is constant if its variance is below this fraction of its squared mean, which
/// is the order of the rounding error of centring.
const MIN_RELATIVE_VARIANCE: f64 = 1e-26;
/// A gene is also constant below this total sum of squares, where cross_products would underflow.
const MIN_SUM_OF_SQUARES: f64 = 1e-200;
/// The lower bound of the residual sum of squares, as a fraction of the total. It is computed
/// by subtraction, so a smaller value has no reliable digits.
const MIN_RESIDUAL_FRACTION: f64 = 1e-12;

/// A [`Design`] prepared for fitting many genes.
///
/// Genes without missing values share one inverse Gram matrix. For other genes the Gram
/// matrix is downdated, at a cost that depends on the number of missing values only.
///
/// ```
/// # use circ_cosinor::{Design, LeastSquares};
/// let mut design = Design::new(4);
/// design.push("dose", vec![vec![0.0, 1.0, 2.0, 3.0]])?;
/// let model = LeastSquares::new(&design);
/// let mut fit = model.workspace();
/// assert_eq!(fit.fit(&[1.0, 3.0, f64::NAN, 7.0]), Ok(()));
/// assert!((fit.coefficient(1) - 2.0).abs() < 1e-12);
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// The groups of samples that share an intercept.
    blocks: Subjects,
    columns: Vec<Vec<f64>>,
    /// Each column minus its mean in each block.
    centred: Vec<Vec<f64>>,
    column_sums: Vec<f64>,
    /// Each column's sum of squares about its overall mean.
    sums_of_squares: Vec<f64>,
    /// The cross-products of the centred columns, in row-major order.
    gram: Vec<f64>,
    inverse_gram: Vec<f64>,
}

impl LeastSquares {
    /// Ordinary least squares.
    pub fn new(design: &Design) -> Self {
        Self::within_subjects(design, &Subjects::pooled(design.sample_count()))
    }

    /// Least squares with an intercept for each subject. A term that is constant
    /// within subjects is absorbed, and has no [estimate](LinearFit::is_estimable).
    pub fn within_subjects(design: &Design, subjects: &Subjects) -> Self {
        let columns = design.columns().to_vec();
        let pooled = Subjects::pooled(design.sample_count());
        let centred: Vec<Vec<f64>> = columns
            .iter()
            .map(|column| subjects.centre(column))
            .collect();
        let sums_of_squares: Vec<f64> = columns
            .iter()
            .map(|column| pooled.centre(column).iter().map(|x| x * x).sum())
            .collect();
        let gram: Vec<f64> = centred
            .iter()
            .flat_map(|a| centred.iter().map(|b| dot(a, b)))
            .collect();
        let mut inverse_gram = gram.clone();
        invert_gram(
            &mut inverse_gram,
            &sums_of_squares,
            &mut vec![0.0; columns.len()],
        );
        let column_sums = columns.iter().map(|column| column.iter().sum()).collect();
        Self {
            blocks: subjects.clone(),
            columns,
            centred,
            column_sums,
            sums_of_squares,
            gram,
            inverse_gram,
        }
    }

    /// The residual degrees of freedom of a gene with no missing value.
    pub fn df(&self) -> f64 {
        let diagonal = self.inverse_gram.iter().step_by(self.columns.len() + 1);
        let parameter_count =
            self.blocks.members().len() + diagonal.filter(|entry| **entry > 0.0).count();
        self.sample_count() as f64 - parameter_count as f64
    }

    /// The number of samples, which is the number of residuals of a fit.
    pub fn sample_count(&self) -> usize {
        self.blocks.subject_indices().len()
    }

    /// Allocates the buffers of one fit, which are reused from gene to gene.
    pub fn workspace(&self) -> LinearFit<'_> {
        let slopes = vec![0.0; self.columns.len()];
        LinearFit {
            model: self,
            cross_products: slopes.clone(),
            column_means: slopes.clone(),
            scratch: slopes.clone(),
            slopes,
            downdated_inverse: self.inverse_gram.clone(),
            centred: vec![0.0; self.sample_count()],
            missing: Vec::new(),
            mean: 0.0,
            rss: 0.0,
            df: 0.0,
        }
    }

    /// Fits every gene in parallel, and returns the result of `summarise` for each.
    ///
    /// # Panics
    ///
    /// If `expression` and the design have different numbers of samples.
    pub fn fit_all<T: Send>(
        &self,
        expression: &Expression,
        summarise: impl Fn(&LinearFit<'_>) -> Result<T, Status> + Sync + Send,
    ) -> Vec<Result<T, Status>> {
        parallel::map_with_workspace(
            expression.genes().len(),
            || self.workspace(),
            |fit, row| fit.fit(expression.row(row)).and_then(|()| summarise(fit)),
        )
    }
}

/// One gene's fit, from [`LeastSquares::workspace`].
#[derive(Clone, Debug)]
pub struct LinearFit<'a> {
    model: &'a LeastSquares,
    slopes: Vec<f64>,
    /// The cross-product of each centred column with the centred values.
    cross_products: Vec<f64>,
    /// The mean of each column over the observed samples.
    column_means: Vec<f64>,
    scratch: Vec<f64>,
    /// The inverse Gram matrix of the observed samples; valid only if values are missing.
    downdated_inverse: Vec<f64>,
    /// The values minus their block's mean; zero where missing.
    centred: Vec<f64>,
    /// The indices of the missing values, sorted by block.
    missing: Vec<usize>,
    mean: f64,
    rss: f64,
    df: f64,
}

impl LinearFit<'_> {
    /// Fits one gene's values. NaN marks a missing value.
    ///
    /// # Errors
    ///
    /// If the values are all missing, are constant, or leave no residual degrees of freedom.
    ///
    /// # Panics
    ///
    /// If the length of `values` differs from the number of samples.
    pub fn fit(&mut self, values: &[f64]) -> Result<(), Status> {
        assert_eq!(
            values.len(),
            self.centred.len(),
            "values: expected one value for each sample"
        );
        vector::dispatch(
            #[inline(always)]
            || self.solve(values),
        )
    }

    #[inline(always)]
    fn solve(&mut self, values: &[f64]) -> Result<(), Status> {
        let model = self.model;
        let intercept_count = self.centre(values);
        let observation_count = self.observation_count();
        if observation_count == 0 {
            return Err(Status::AllMissing);
        }
        if observation_count <= intercept_count {
            return Err(Status::TooFewValues);
        }
        let total = dot(&self.centred, &self.centred);
        if total
            <= MIN_RELATIVE_VARIANCE * self.mean * self.mean * observation_count as f64
                + MIN_SUM_OF_SQUARES
        {
            return Err(Status::Constant);
        }
        if !self.missing.is_empty() {
            self.downdate_gram();
        }
        let slope_count = self.slopes.len();
        for column in 0..slope_count {
            self.cross_products[column] = dot(&model.centred[column], &self.centred);
            let missing_sum: f64 = self
                .missing
                .iter()
                .map(|&sample| model.columns[column][sample])
                .sum();
            self.column_means[column] =
                (model.column_sums[column] - missing_sum) / observation_count as f64;
        }
        for column in 0..slope_count {
            self.slopes[column] = dot(
                &self.inverse_gram()[column * slope_count..][..slope_count],
                &self.cross_products,
            );
        }
        let rank = (1..=slope_count)
            .filter(|&coefficient| self.is_estimable(coefficient))
            .count();
        if observation_count <= intercept_count + rank {
            return Err(Status::TooFewValues);
        }
        self.df = (observation_count - intercept_count - rank) as f64;
        self.rss =
            (total - dot(&self.slopes, &self.cross_products)).max(MIN_RESIDUAL_FRACTION * total);
        Ok(())
    }

    /// Subtracts each block's mean, and returns the number of blocks with an observed value.
    #[inline(always)]
    fn centre(&mut self, values: &[f64]) -> usize {
        let blocks = &self.model.blocks;
        self.missing.clear();
        let mut sum = vector::sum(values);
        if sum.is_nan() {
            sum = vector::sum_by(values, |value| if value.is_nan() { 0.0 } else { value });
            self.missing
                .extend((0..values.len()).filter(|&sample| values[sample].is_nan()));
            self.missing
                .sort_unstable_by_key(|&sample| blocks.subject_indices()[sample]);
        }
        self.mean = sum / self.observation_count() as f64;
        let mut intercept_count = 0;
        if blocks.members().len() == 1 {
            intercept_count = 1;
            for (centred, value) in self.centred.iter_mut().zip(values) {
                *centred = value - self.mean;
            }
        } else {
            for (samples, mean) in blocks.members().iter().zip(blocks.means(values)) {
                intercept_count += usize::from(!mean.is_nan());
                samples
                    .iter()
                    .for_each(|&sample| self.centred[sample] = values[sample] - mean);
            }
        }
        self.missing
            .iter()
            .for_each(|&sample| self.centred[sample] = 0.0);
        intercept_count
    }

    /// Removes the missing rows from the Gram matrix, recentres their blocks, and inverts it.
    #[inline(always)]
    fn downdate_gram(&mut self) {
        let Self {
            model,
            downdated_inverse: gram,
            scratch,
            missing,
            ..
        } = self;
        let block_indices = model.blocks.subject_indices();
        gram.copy_from_slice(&model.gram);
        let mut subtract_outer_product = |samples: &[usize], divisor: usize| {
            for (sum, column) in scratch.iter_mut().zip(&model.centred) {
                *sum = samples.iter().map(|&sample| column[sample]).sum();
            }
            for (row, &factor) in gram.chunks_exact_mut(scratch.len().max(1)).zip(&*scratch) {
                let factor = factor / divisor as f64;
                row.iter_mut()
                    .zip(&*scratch)
                    .for_each(|(entry, other)| *entry -= factor * other);
            }
        };
        for block_missing in missing.chunk_by(|a, b| block_indices[*a] == block_indices[*b]) {
            block_missing
                .chunks(1)
                .for_each(|sample| subtract_outer_product(sample, 1));
            let observed_count =
                model.blocks.members()[block_indices[block_missing[0]]].len() - block_missing.len();
            subtract_outer_product(block_missing, observed_count.max(1));
        }
        invert_gram(gram, &model.sums_of_squares, scratch);
    }

    fn inverse_gram(&self) -> &[f64] {
        if self.missing.is_empty() {
            &self.model.inverse_gram
        } else {
            &self.downdated_inverse
        }
    }

    /// A coefficient's estimate, or zero if it is not estimable. With subject
    /// intercepts, coefficient 0 is their mean.
    pub fn coefficient(&self, index: usize) -> f64 {
        match index {
            0 => self.mean - dot(&self.slopes, &self.column_means),
            _ => self.slopes[index - 1],
        }
    }

    /// Whether a coefficient's column is linearly independent of the earlier columns on
    /// this gene's observed samples.
    pub fn is_estimable(&self, index: usize) -> bool {
        index == 0 || self.inverse_gram()[(index - 1) * (self.slopes.len() + 1)] > 0.0
    }

    /// The covariance of two estimates, in units of the residual variance.
    pub fn covariance(&self, first: usize, second: usize) -> f64 {
        let slope_count = self.slopes.len();
        let covariance_with_intercept = |slope: usize| {
            -dot(
                &self.inverse_gram()[slope * slope_count..][..slope_count],
                &self.column_means,
            )
        };
        match (first.min(second), first.max(second)) {
            (0, 0) => {
                1.0 / self.observation_count() as f64
                    - (0..slope_count)
                        .map(|slope| covariance_with_intercept(slope) * self.column_means[slope])
                        .sum::<f64>()
            }
            (0, other) => covariance_with_intercept(other - 1),
            (row, column) => self.inverse_gram()[(row - 1) * slope_count + column - 1],
        }
    }

    /// The number of values that are not missing.
    pub fn observation_count(&self) -> usize {
        self.centred.len() - self.missing.len()
    }

    /// The mean of the observed values.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The residual sum of squares.
    pub fn rss(&self) -> f64 {
        self.rss
    }

    /// The residual degrees of freedom, at least 1.
    pub fn df(&self) -> f64 {
        self.df
    }

    /// Writes each sample's residual, with zero for a missing value.
    ///
    /// # Panics
    ///
    /// If the length of `out` differs from the number of samples.
    pub fn residuals(&self, out: &mut [f64]) {
        out.copy_from_slice(&self.centred);
        for (column, slope) in self.model.centred.iter().zip(&self.slopes) {
            out.iter_mut()
                .zip(column)
                .for_each(|(residual, x)| *residual -= slope * x);
        }
        let blocks = &self.model.blocks;
        for block_missing in self
            .missing
            .chunk_by(|a, b| blocks.subject_indices()[*a] == blocks.subject_indices()[*b])
        {
            // The columns were centred on all samples of the block, including the missing ones.
            let samples = &blocks.members()[blocks.subject_indices()[block_missing[0]]];
            let offset = block_missing.iter().map(|&sample| out[sample]).sum::<f64>()
                / (samples.len() - block_missing.len()).max(1) as f64;
            samples.iter().for_each(|&sample| out[sample] += offset);
            block_missing.iter().for_each(|&sample| out[sample] = 0.0);
        }
    }
}
