//! Conversion of counts and linear values to a log₂ scale.
//!
//! Library sizes are estimated by the median of ratios (Anders and Huber 2010).

use circ_dist::check_positive;
use circ_mcmc::parallel;

use super::statistics::compute_median;
use crate::{Error, Expression, Scale, Study, Tissue, Transform};

/// The pseudo-count added before the logarithm, at the mean library size.
const PRIOR_COUNT: f64 = 1.0;
/// Below this count, at the mean library size, a gene is considered unexpressed: the
/// logarithm of a small count is far from normal.
const MIN_COUNT: f64 = 10.0;
/// A gene is retained if it reaches `MIN_COUNT` in this fraction of the samples (empirical).
const MIN_EXPRESSED_FRACTION: f64 = 0.25;
/// With fewer expressed genes the median of ratios is imprecise, and column totals are
/// used instead (empirical).
pub(super) const MIN_REFERENCE_GENE_COUNT: usize = 20;

impl Expression {
    /// Converts values on `scale` to log₂, and returns the number of genes removed.
    ///
    /// Counts become log₂ counts per million, with library sizes from the median of
    /// ratios, and genes without 10 counts in a quarter of the samples are removed.
    /// Linear values become log₂(value + 1).
    ///
    /// # Errors
    ///
    /// If a value to be converted is negative, a sample has no counts, or no gene remains.
    pub fn normalise(&mut self, scale: Scale) -> Result<usize, Error> {
        self.check_non_negative(scale)?;
        self.apply_transform(Transform::new(scale))
    }

    /// As [`normalise`](Self::normalise), with the offset and the treatment of zeros of
    /// `transform`. A negative count or linear value is treated as 0.
    ///
    /// # Errors
    ///
    /// If the offset is not positive, a sample has no counts, or no gene remains.
    pub fn apply_transform(&mut self, transform: Transform) -> Result<usize, Error> {
        if transform.scale != Scale::Counts {
            return self.apply_transform_to_each_sample(transform).map(|()| 0);
        }
        self.replace_non_positive_values(transform);
        let library_sizes = self.estimate_library_sizes()?;
        let mean_size = library_sizes.iter().sum::<f64>() / library_sizes.len() as f64;
        let is_expressed = |row: &[f64]| {
            let expressed_count = row
                .iter()
                .zip(&library_sizes)
                .filter(|(count, size)| **count * mean_size >= MIN_COUNT * **size)
                .count();
            expressed_count as f64 >= MIN_EXPRESSED_FRACTION * row.len() as f64
        };
        let is_retained: Vec<bool> = self.rows().map(is_expressed).collect();
        if !is_retained.contains(&true) {
            return Err(Error::Empty(
                "gene with 10 counts in a quarter of the samples",
            ));
        }
        self.retain_rows(&is_retained);
        self.convert_to_log_cpm(&library_sizes, |size| PRIOR_COUNT * size / mean_size);
        Ok(is_retained.len() - self.genes.len())
    }

    /// As [`normalise`](Self::normalise), but each sample is converted independently, as
    /// prediction requires: the library size is the column total, and no gene is removed.
    ///
    /// # Errors
    ///
    /// If a value to be converted is negative, or a sample has no counts.
    pub fn normalise_each_sample(&mut self, scale: Scale) -> Result<(), Error> {
        self.check_non_negative(scale)?;
        self.apply_transform_to_each_sample(Transform::new(scale))
    }

    /// As [`apply_transform`](Self::apply_transform), but each sample is converted independently.
    ///
    /// # Errors
    ///
    /// If the offset is not positive, or a sample has no counts.
    pub fn apply_transform_to_each_sample(&mut self, transform: Transform) -> Result<(), Error> {
        check_positive("offset", transform.offset)?;
        self.replace_non_positive_values(transform);
        match transform.scale {
            Scale::Additive => {}
            Scale::Counts => self.convert_to_log_cpm(&self.sum_libraries()?, |_| PRIOR_COUNT),
            Scale::Linear => {
                for value in &mut self.values {
                    *value = (*value + transform.offset).log2();
                }
            }
        }
        Ok(())
    }

    fn replace_non_positive_values(&mut self, transform: Transform) {
        let is_additive = transform.scale == Scale::Additive;
        if is_additive && !transform.zeros_are_missing {
            return;
        }
        let replacement = if transform.zeros_are_missing {
            f64::NAN
        } else {
            0.0
        };
        for value in &mut self.values {
            if *value == 0.0 || *value < 0.0 && !is_additive {
                *value = replacement;
            }
        }
    }

    /// Rejects negative values, unless `scale` is additive.
    pub(super) fn check_non_negative(&self, scale: Scale) -> Result<(), Error> {
        if scale == Scale::Additive {
            return Ok(());
        }
        match self.values.iter().position(|value| *value < 0.0) {
            Some(index) => Err(Error::Annotation {
                sample: self.samples[index % self.samples.len()].clone(),
                column: self.genes[index / self.samples.len()].clone(),
                expected: "a non-negative count or linear value",
                found: self.values[index].to_string(),
            }),
            None => Ok(()),
        }
    }

    /// The total count of each sample.
    pub(super) fn sum_columns(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.samples.len()];
        for row in self.rows() {
            for (total, count) in totals.iter_mut().zip(row) {
                // `max` maps a missing value to 0.
                *total += count.max(0.0);
            }
        }
        totals
    }

    /// The total count of each sample, which must be positive.
    fn sum_libraries(&self) -> Result<Vec<f64>, Error> {
        let totals = self.sum_columns();
        match totals.iter().position(|total| *total == 0.0) {
            Some(column) => Err(Error::EmptyLibrary(self.samples[column].clone())),
            None => Ok(totals),
        }
    }

    /// Each sample's median ratio to the genes' geometric means, which is robust to a few
    /// abundant genes, rescaled to the geometric mean of the column totals.
    fn estimate_library_sizes(&self) -> Result<Vec<f64>, Error> {
        let totals = self.sum_libraries()?;
        let compute_mean_ln = |values: &[f64]| {
            let observed = values.iter().filter(|value| !value.is_nan());
            observed.clone().map(|value| value.ln()).sum::<f64>() / observed.count() as f64
        };
        let reference_genes: Vec<(&[f64], f64)> = self
            .rows()
            .map(|row| (row, compute_mean_ln(row).exp()))
            .filter(|(_, geometric_mean)| *geometric_mean >= MIN_COUNT)
            .collect();
        if reference_genes.len() < MIN_REFERENCE_GENE_COUNT {
            return Ok(totals);
        }
        let size_factors = parallel::map(0..totals.len(), |column| {
            let ratios = reference_genes.iter().map(|(row, mean)| row[column] / mean);
            compute_median(ratios)
        });
        if size_factors.iter().any(|size| size.is_nan()) {
            return Ok(totals);
        }
        let multiplier = (compute_mean_ln(&totals) - compute_mean_ln(&size_factors)).exp();
        Ok(size_factors.iter().map(|size| size * multiplier).collect())
    }

    /// Converts to log₂ counts per million. `prior_count` maps a library size to its pseudo-count.
    fn convert_to_log_cpm(&mut self, library_sizes: &[f64], prior_count: impl Fn(f64) -> f64) {
        for row in self.values.chunks_exact_mut(library_sizes.len()) {
            for (value, &size) in row.iter_mut().zip(library_sizes) {
                *value = ((*value + prior_count(size)) * 1e6 / size).log2();
            }
        }
    }
}

impl Tissue {
    /// Applies and records `transform`, and returns the number of genes removed.
    pub(super) fn apply_transform(&mut self, transform: Transform) -> Result<usize, Error> {
        let removed_gene_count = self.expression.apply_transform(transform)?;
        if transform != Transform::IDENTITY {
            self.transform = transform;
        }
        Ok(removed_gene_count)
    }
}

impl Study {
    /// [Normalises](Expression::normalise) the matrix of the tissue with index `tissue`.
    ///
    /// # Errors
    ///
    /// As for [`Expression::normalise`].
    ///
    /// # Panics
    ///
    /// If `tissue` is out of range.
    pub fn normalise(&mut self, tissue: usize, scale: Scale) -> Result<usize, Error> {
        let tissue = &mut self.tissues[tissue];
        tissue.expression.check_non_negative(scale)?;
        tissue.apply_transform(Transform::new(scale))
    }
}
