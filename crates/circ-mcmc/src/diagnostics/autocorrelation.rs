//! Split R-hat, and the effective sample size by Geyer's (1992) initial monotone sequence.

use circ_dist::vector;
use realfft::RealFftPlanner;

/// Autocovariances below this lag are computed directly, because a well-mixed chain needs few.
/// From this lag on, one FFT computes all of them. The crossover is empirical.
const MAX_DIRECT_LAG: usize = 256;

/// Keeps R-hat finite, and so serialisable and comparable, when the within-chain variance is zero.
const MAX_REPORTED_R_HAT: f64 = 1e15;

/// The first and second halves of each chain, treated as separate chains.
#[derive(Clone, Default)]
pub(super) struct SplitChains {
    /// The concatenated split chains, each centred on its mean.
    centred: Vec<f64>,
    /// The number of draws in one split chain.
    length: usize,
    /// W, the mean of the within-chain variances.
    within_variance: f64,
    /// The estimate of the marginal posterior variance, which includes the between-chain variance.
    pooled_variance: f64,
    /// The sum of lagged products at every lag; empty until the FFT is needed.
    lagged_products: Vec<f64>,
}

impl SplitChains {
    /// Loads concatenated split chains of `length` draws each. Returns `None` if all `values` are
    /// equal.
    pub(super) fn load_values(
        &mut self,
        length: usize,
        values: impl Iterator<Item = f64>,
    ) -> Option<&mut Self> {
        self.centred.clear();
        self.centred.extend(values);
        self.lagged_products.clear();
        self.length = length;
        if self.centred.iter().all(|&value| value == self.centred[0]) {
            return None;
        }
        // Welford's algorithm over the chain means.
        let (mut chain_count, mut grand_mean, mut between_sum_of_squares) = (0.0, 0.0, 0.0);
        for chain in self.centred.chunks_exact_mut(length) {
            let mean = vector::sum(chain) / length as f64;
            chain.iter_mut().for_each(|value| *value -= mean);
            chain_count += 1.0;
            let deviation = mean - grand_mean;
            grand_mean += deviation / chain_count;
            between_sum_of_squares += deviation * (mean - grand_mean);
        }
        let variance = self.compute_autocovariance(0);
        self.within_variance = variance * length as f64 / (length - 1) as f64;
        self.pooled_variance = variance + between_sum_of_squares / (chain_count - 1.0);
        Some(self)
    }

    pub(super) fn compute_r_hat(&self) -> f64 {
        (self.pooled_variance / self.within_variance)
            .sqrt()
            .min(MAX_REPORTED_R_HAT)
    }

    /// Computes the effective sample size. Sums of consecutive pairs of autocorrelations are
    /// truncated at the first that is not positive, and constrained to be non-increasing.
    pub(super) fn compute_ess(&mut self) -> f64 {
        let (mut even_term, mut pair_sum) = (1.0, 1.0 + self.compute_autocorrelation(1));
        let (mut lag, mut total, mut min_pair_sum) = (0, 0.0, f64::INFINITY);
        // The bound on the lag, and that on the autocorrelation time below, follow R's `posterior`.
        while pair_sum > 0.0 && lag + 5 < self.length {
            min_pair_sum = min_pair_sum.min(pair_sum);
            total += min_pair_sum;
            lag += 2;
            even_term = self.compute_autocorrelation(lag);
            pair_sum = even_term + self.compute_autocorrelation(lag + 1);
        }
        // Including the next even lag reduces the estimator's variance for antithetic chains.
        let final_term = if pair_sum >= 0.0 {
            even_term
        } else {
            even_term.max(0.0)
        };
        let draw_count = self.centred.len() as f64;
        let autocorrelation_time = (2.0 * total - 1.0 + final_term).max(1.0 / draw_count.log10());
        draw_count / autocorrelation_time
    }

    fn compute_autocorrelation(&mut self, lag: usize) -> f64 {
        1.0 - (self.within_variance - self.compute_autocovariance(lag)) / self.pooled_variance
    }

    /// Computes the biased autocovariance estimate at `lag`, averaged over the split chains.
    fn compute_autocovariance(&mut self, lag: usize) -> f64 {
        let total = if lag < MAX_DIRECT_LAG {
            vector::dispatch(
                #[inline(always)]
                || {
                    let mut total = 0.0;
                    for chain in self.centred.chunks_exact(self.length) {
                        total += vector::dot(chain, &chain[lag..]);
                    }
                    total
                },
            )
        } else {
            if self.lagged_products.is_empty() {
                self.lagged_products = self.compute_lagged_products();
            }
            self.lagged_products[lag]
        };
        total / self.centred.len() as f64
    }

    /// Computes the lagged products as the inverse FFT of the summed power spectra. Zero padding
    /// to twice the length makes the circular correlation equal the linear one.
    fn compute_lagged_products(&self) -> Vec<f64> {
        const BUFFER_INVARIANT: &str = "the buffers have the lengths that the FFT plan requires";
        let fft_length = (2 * self.length).next_power_of_two();
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(fft_length);
        let (mut padded, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
        let mut power_spectrum = forward.make_output_vec();
        for chain in self.centred.chunks_exact(self.length) {
            padded.fill(0.0);
            padded[..self.length].copy_from_slice(chain);
            forward
                .process(&mut padded, &mut spectrum)
                .expect(BUFFER_INVARIANT);
            for (power, coefficient) in power_spectrum.iter_mut().zip(&spectrum) {
                *power += coefficient.norm_sqr() / fft_length as f64;
            }
        }
        planner
            .plan_fft_inverse(fft_length)
            .process(&mut power_spectrum, &mut padded)
            .expect(BUFFER_INVARIANT);
        padded
    }
}
