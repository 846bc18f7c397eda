//! The normal equations G c = b of each SIMD lane, solved by LDLᵀ factorisation.

use circ_dist::vector;

use super::cross_products::{CrossProducts, LowerTriangle};
use crate::Lanes;

/// A pivot below this fraction of its harmonic's squared norm is singular.
const MIN_RELATIVE_PIVOT: f64 = 1e-10;

/// Subtracts N · (ln excess)² from the log density, where the excess is the factor by which the
/// strongest harmonic's power exceeds `max_power_ratio` times the fundamental's.
///
/// The penalty depends on the data, so it is not a prior.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HarmonicPenalty {
    pub(crate) max_power_ratio: f64,
    /// Subtracted from each harmonic's sum of squares, in noise variances.
    pub(crate) noise_power: f64,
    /// The lower bound of the fundamental's sum of squares after that, in noise variances.
    pub(crate) min_fundamental_power: f64,
}

/// G = L D Lᵀ, where L has a unit diagonal. A singular column and all later ones are NaN.
pub(super) struct LdlFactorisation<const COLUMNS: usize> {
    lower: LowerTriangle<COLUMNS>,
    /// D⁻¹L⁻¹b: the coefficients of the orthogonalised columns.
    orthogonal_coefficients: [Lanes; COLUMNS],
    /// The sequential sum of squares of each column.
    pub(super) sums_of_squares: [Lanes; COLUMNS],
}

impl<const COLUMNS: usize> LdlFactorisation<COLUMNS> {
    #[inline(always)]
    pub(super) fn new(
        gram: &LowerTriangle<COLUMNS>,
        response_products: &[Lanes; COLUMNS],
        products: &CrossProducts<COLUMNS>,
    ) -> Self {
        let mut result = Self {
            lower: *gram,
            orthogonal_coefficients: *response_products,
            sums_of_squares: *response_products,
        };
        let mut inverse_pivots = [Lanes::ZERO; COLUMNS];
        for i in 0..COLUMNS {
            // Row i of L D.
            let mut scaled_row = gram[i];
            let (mut pivot, mut projection) = (gram[i][i], response_products[i]);
            for j in 0..i {
                let mut entry = scaled_row[j];
                for k in 0..j {
                    entry -= scaled_row[k] * result.lower[j][k];
                }
                scaled_row[j] = entry;
                result.lower[i][j] = entry * inverse_pivots[j];
                pivot -= entry * result.lower[i][j];
                projection -= entry * result.orthogonal_coefficients[j];
            }
            let min_pivot = products.get_squared_norm(i / 2) * MIN_RELATIVE_PIVOT;
            inverse_pivots[i] = pivot.zip(min_pivot, |pivot, min_pivot| {
                1.0 / if pivot > min_pivot { pivot } else { f64::NAN }
            });
            result.orthogonal_coefficients[i] = projection * inverse_pivots[i];
            result.sums_of_squares[i] = projection * result.orthogonal_coefficients[i];
        }
        result
    }

    /// The log of the excess that [`HarmonicPenalty`] defines, or 0 if there is none, for the fit
    /// of the first `harmonic_count` harmonics. Power is measured after detrending.
    #[inline(always)]
    pub(super) fn compute_ln_harmonic_excess(
        &self,
        penalty: HarmonicPenalty,
        harmonic_count: usize,
        gram: &LowerTriangle<COLUMNS>,
        products: &CrossProducts<COLUMNS>,
        noise_variance: Lanes,
    ) -> Lanes {
        let mut coefficients = self.orthogonal_coefficients;
        for i in (1..2 * harmonic_count).rev() {
            for j in 0..i {
                coefficients[j] -= self.lower[i][j] * coefficients[i];
            }
        }
        let (mut allowed_power, mut max_power) = (Lanes::ZERO, Lanes::ZERO);
        for index in 0..harmonic_count {
            let (cos, sin) = (2 * index, 2 * index + 1);
            let (a, b) = (coefficients[cos], coefficients[sin]);
            let sum_of_squares =
                a * a * gram[cos][cos] + a * b * gram[sin][cos] * 2.0 + b * b * gram[sin][sin];
            let lower_bound = noise_variance
                * if index == 0 {
                    penalty.min_fundamental_power
                } else {
                    0.0
                };
            let power = (sum_of_squares - noise_variance * penalty.noise_power)
                .max(lower_bound)
                .zip(products.get_squared_norm(index), |sum, squared_norm| {
                    sum / squared_norm
                });
            if index == 0 {
                allowed_power = power * penalty.max_power_ratio;
            }
            max_power = max_power.max(power);
        }
        let excess = max_power.zip(allowed_power, |power, allowed| power / allowed);
        excess.max(Lanes::splat(1.0)).map(vector::ln)
    }
}
