//! A named matrix of expression values.

use std::collections::HashSet;

use crate::Error;

/// The largest valid absolute value. Sums of squares of larger values could overflow.
const MAX_ABS_VALUE: f64 = 1e100;

/// Expression on an additive (usually log) scale, with genes in rows and
/// samples in columns. NaN marks a missing value.
///
/// ```
/// # use circ_cosinor::Expression;
/// let matrix = Expression::new(["Per1", "Dbp"], ["a", "b"], vec![1.0, 2.0, f64::NAN, 4.0])?;
/// assert_eq!(matrix.row(0), [1.0, 2.0]);
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub(crate) genes: Vec<String>,
    pub(crate) samples: Vec<String>,
    pub(crate) values: Vec<f64>,
}

impl Expression {
    /// A matrix with `values` in row-major order: all samples of the first gene come first.
    ///
    /// # Errors
    ///
    /// If there is no gene or no sample, a name is repeated, the number of values is not
    /// genes × samples, or an absolute value exceeds 1e100.
    pub fn new(
        genes: impl IntoIterator<Item = impl Into<String>>,
        samples: impl IntoIterator<Item = impl Into<String>>,
        values: Vec<f64>,
    ) -> Result<Self, Error> {
        let genes: Vec<String> = genes.into_iter().map(Into::into).collect();
        let samples: Vec<String> = samples.into_iter().map(Into::into).collect();
        check_unique_names("gene", "the expression matrix", genes.iter())?;
        check_unique_names("sample", "the expression matrix", samples.iter())?;
        if genes.len().checked_mul(samples.len()) != Some(values.len()) {
            return Err(Error::Shape {
                genes: genes.len(),
                samples: samples.len(),
                values: values.len(),
            });
        }
        if let Some(index) = values.iter().position(|value| value.abs() > MAX_ABS_VALUE) {
            return Err(Error::Value {
                gene: genes[index / samples.len()].clone(),
                sample: samples[index % samples.len()].clone(),
                value: values[index],
            });
        }
        Ok(Self {
            genes,
            samples,
            values,
        })
    }

    /// The names of the rows.
    pub fn genes(&self) -> &[String] {
        &self.genes
    }

    /// The names of the columns.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// All values, in row-major order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values of the gene with row index `gene`.
    ///
    /// # Panics
    ///
    /// If `gene` is out of range.
    pub fn row(&self, gene: usize) -> &[f64] {
        &self.values[gene * self.samples.len()..][..self.samples.len()]
    }

    /// An iterator over the rows.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.samples.len())
    }

    /// The row indices, sorted by gene name. A sampler that visits genes in
    /// this order gives the same draws for any row order of the input.
    pub fn rows_by_name(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.genes.len()).collect();
        rows.sort_unstable_by_key(|&row| &self.genes[row]);
        rows
    }

    /// The gene names, sample names and values.
    pub fn into_parts(self) -> (Vec<String>, Vec<String>, Vec<f64>) {
        (self.genes, self.samples, self.values)
    }

    /// Keeps the rows whose flag is true, of which there must be at least one.
    pub(crate) fn retain_rows(&mut self, is_retained: &[bool]) {
        let repeat_flag = |flag| std::iter::repeat_n(flag, self.samples.len());
        retain_by_mask(&mut self.values, is_retained.iter().flat_map(repeat_flag));
        retain_by_mask(&mut self.genes, is_retained.iter());
    }

    /// Keeps the columns whose flag is true, of which there must be at least one.
    pub(crate) fn retain_columns(&mut self, is_retained: &[bool]) {
        retain_by_mask(&mut self.values, is_retained.iter().cycle());
        retain_by_mask(&mut self.samples, is_retained.iter());
    }
}

pub(crate) fn retain_by_mask<'a, T>(items: &mut Vec<T>, mut mask: impl Iterator<Item = &'a bool>) {
    items.retain(|_| mask.next() == Some(&true));
}

/// Checks that `names` is not empty and has no duplicates.
pub(crate) fn check_unique_names<'a>(
    kind: &'static str,
    context: &'static str,
    mut names: impl Iterator<Item = &'a String>,
) -> Result<(), Error> {
    let mut seen = HashSet::with_capacity(names.size_hint().0);
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::Repeated {
            kind,
            name: name.clone(),
            context,
        }),
        None if seen.is_empty() => Err(Error::Empty(kind)),
        None => Ok(()),
    }
}
