//! Periodograms of many series on one even grid of frequencies: one sinusoid and a polynomial
//! trend in white noise.

mod plan;

use circ_dist::{check_parameter, check_positive};
use circ_mcmc::parallel;

use crate::basis::legendre::validate_trend_order;
use crate::{Error, Series};
use plan::{FrequencyGrid, OutputRow, Plan, Statistic};

/// The most values that a scan returns, which take 8 GiB.
const MAX_OUTPUT_LENGTH: usize = 1 << 30;
/// The series of one parallel task share an FFT workspace.
const SERIES_PER_TASK: usize = 64;

/// An even grid of angular frequencies, at each of which one sinusoid and a trend are fitted to
/// each series. The cost is O(N log N), on even or uneven times.
///
/// A result is a row-major matrix with one row for each series and one column for each frequency.
/// A series that is too short, or that the trend fits exactly, gets a row of NaN.
///
/// ```
/// use bsa::{Scan, Series};
///
/// let times: Vec<f64> = (0..50).map(|i| f64::from(i).powf(1.2)).collect();
/// let values: Vec<f64> = times.iter().map(|t| 3.0 + (0.5 * t).cos()).collect();
/// let explained = Scan::new(0.1, 0.1, 10)?.explained(&Series::single(times, values)?)?;
/// assert!((explained[4] - 1.0).abs() < 1e-8 && explained[8] < 0.2);
/// # Ok::<(), bsa::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Scan {
    grid: FrequencyGrid,
    trend_order: usize,
}

impl Scan {
    /// The `count` frequencies `first`, `first + step`, …, in radians per unit of time.
    ///
    /// # Errors
    ///
    /// Unless all three arguments are positive.
    pub fn new(first: f64, step: f64, count: usize) -> Result<Self, Error> {
        check_positive("first frequency", first)?;
        check_positive("frequency step", step)?;
        check_positive("frequencies", count as f64)?;
        Ok(Self {
            grid: FrequencyGrid { first, step, count },
            trend_order: 0,
        })
    }

    /// Fits a polynomial of this order, at most 8, instead of a constant.
    pub fn trend(self, trend_order: usize) -> Self {
        Self {
            trend_order,
            ..self
        }
    }

    /// The fraction of the trend's residual sum of squares that the sinusoid explains, to about
    /// 10⁻⁸. With no trend this is the floating-mean Lomb-Scargle periodogram.
    ///
    /// # Errors
    ///
    /// If the trend order is above 8, or the result would have more than 2³⁰ values.
    pub fn explained(&self, series: &Series) -> Result<Vec<f64>, Error> {
        self.compute_statistic(series, Statistic::ExplainedFraction)
    }

    /// The log Bayes factor for a sinusoid of each frequency against the trend alone. Under a
    /// uniform prior, this is the log posterior up to a constant.
    ///
    /// # Errors
    ///
    /// As [`explained`](Self::explained).
    pub fn ln_likelihood(&self, series: &Series) -> Result<Vec<f64>, Error> {
        self.compute_statistic(series, Statistic::LnBayesFactor)
    }

    /// Schuster's periodogram, |Σ d exp(iωt)|² / N, of the detrended values d.
    ///
    /// # Errors
    ///
    /// As [`explained`](Self::explained).
    pub fn periodogram(&self, series: &Series) -> Result<Vec<f64>, Error> {
        self.compute_statistic(series, Statistic::SchusterPower)
    }

    fn compute_statistic(&self, series: &Series, statistic: Statistic) -> Result<Vec<f64>, Error> {
        validate_trend_order(self.trend_order)?;
        let length = self.grid.count.saturating_mul(series.names().len());
        check_parameter(
            length <= MAX_OUTPUT_LENGTH,
            "frequencies times series",
            "at most 2^30",
            length as f64,
        )?;
        let mut output = vec![0.0; length];
        let mut rows: Vec<Option<OutputRow>> = output
            .chunks_mut(self.grid.count)
            .enumerate()
            .map(|(series_index, values)| {
                Some(OutputRow {
                    series_index,
                    values,
                })
            })
            .collect();
        let mut groups: Vec<Vec<OutputRow>> = series
            .group_by_missing_pattern()
            .into_iter()
            .map(|indices| {
                indices
                    .into_iter()
                    .filter_map(|index| rows[index].take())
                    .collect()
            })
            .collect();
        parallel::for_each_mut(&mut groups, |_, rows| {
            let (times, _) = series.observed(rows[0].series_index);
            match Plan::new(self.grid, self.trend_order, &times, rows.len(), statistic) {
                Some(plan) => {
                    let mut tasks: Vec<_> = rows.chunks_mut(SERIES_PER_TASK).collect();
                    parallel::for_each_mut(&mut tasks, |_, rows| plan.fill_rows(series, rows));
                }
                None => rows.iter_mut().for_each(|row| row.values.fill(f64::NAN)),
            }
        });
        Ok(output)
    }
}
