//! Rank normalisation. One sort serves both the draws and the folded draws, |x − median|.

use std::sync::{Arc, OnceLock};

use circ_dist::normal;

use crate::sample_statistics::interpolate_quantile;

/// A value and its index in the unsorted input.
#[derive(Clone, Copy, Default)]
struct IndexedValue {
    value: f64,
    index: usize,
}

/// Converts values to normal scores, reusing its buffers between calls. It and its clones must
/// always receive the same number of values.
#[derive(Clone, Default)]
pub(super) struct RankNormaliser {
    sorted: Vec<IndexedValue>,
    /// The sorted folded values; also the scratch space of `compute_quantiles`.
    folded: Vec<IndexedValue>,
    sort_keys: Vec<u64>,
    /// The normal score of each integer rank. Clones share it, as it costs more than one sort.
    score_by_rank: Arc<OnceLock<Vec<f64>>>,
    /// The output, in the order of the input.
    scores: Vec<f64>,
}

/// Computes Blom's normal score, Φ⁻¹((r − 3/8) / (count + 1/4)), where r = `rank` + 1.
fn compute_normal_score(rank: f64, count: usize) -> f64 {
    normal::quantile((rank + 0.625) / (count as f64 + 0.25))
}

impl RankNormaliser {
    /// Sorts `values`, which the other methods then refer to.
    pub(super) fn sort_values(&mut self, values: &[f64]) {
        // Integers sort faster than pairs, so each key is an order-preserving encoding of the value
        // with the index in its low bits. A second sort corrects values that differ only there.
        let index_mask = values.len().next_power_of_two() as u64 - 1;
        self.sort_keys.clear();
        self.sort_keys
            .extend(values.iter().zip(0..).map(|(value, index)| {
                let bits = value.to_bits();
                let ordered_bits = bits ^ (((bits as i64 >> 63) as u64) | (1 << 63));
                (ordered_bits & !index_mask) | index
            }));
        self.sort_keys.sort_unstable();
        self.sorted.clear();
        self.sorted.extend(self.sort_keys.iter().map(|key| {
            let index = (key & index_mask) as usize;
            let value = values[index];
            IndexedValue { value, index }
        }));
        if !self.sorted.is_sorted_by_key(|entry| entry.value) {
            self.sorted.sort_by(|a, b| a.value.total_cmp(&b.value));
        }
        self.scores.resize(values.len(), 0.0);
    }

    /// Computes quantiles of the union of the sorted values and a few `extra_values`.
    pub(super) fn compute_quantiles(
        &mut self,
        extra_values: impl Iterator<Item = f64>,
        probabilities: [f64; 3],
    ) -> [f64; 3] {
        let mut extra_entries = extra_values
            .map(|value| IndexedValue { value, index: 0 })
            .peekable();
        let entries = if extra_entries.peek().is_some() {
            self.folded.clone_from(&self.sorted);
            self.folded.extend(extra_entries);
            self.folded.sort_by(|a, b| a.value.total_cmp(&b.value));
            &self.folded
        } else {
            &self.sorted
        };
        probabilities.map(|probability| {
            interpolate_quantile(entries.len(), probability, |rank| entries[rank].value)
        })
    }

    pub(super) fn compute_normal_scores(&mut self) -> &[f64] {
        assign_scores(&self.sorted, &self.score_by_rank, &mut self.scores);
        &self.scores
    }

    /// Computes the normal scores of the absolute deviations from `centre`.
    pub(super) fn compute_folded_scores(&mut self, centre: f64) -> &[f64] {
        // A two-pointer merge: the largest remaining deviation is at one end of the sorted values.
        self.folded
            .resize(self.sorted.len(), IndexedValue::default());
        let (mut low, mut high) = (0, self.sorted.len() - 1);
        for entry in self.folded.iter_mut().rev() {
            let is_low_farther = centre - self.sorted[low].value > self.sorted[high].value - centre;
            let farthest = self.sorted[std::hint::select_unpredictable(is_low_farther, low, high)];
            *entry = IndexedValue {
                value: (farthest.value - centre).abs(),
                ..farthest
            };
            low += usize::from(is_low_farther);
            high = high.wrapping_sub(usize::from(!is_low_farther));
        }
        assign_scores(&self.folded, &self.score_by_rank, &mut self.scores);
        &self.scores
    }
}

/// Writes each entry's normal score to `scores`. Ties get the score of their average rank.
fn assign_scores(sorted: &[IndexedValue], score_by_rank: &OnceLock<Vec<f64>>, scores: &mut [f64]) {
    let score_by_rank = score_by_rank.get_or_init(|| {
        (0..sorted.len())
            .map(|rank| compute_normal_score(rank as f64, sorted.len()))
            .collect()
    });
    assert_eq!(
        score_by_rank.len(),
        sorted.len(),
        "the number of values changed"
    );
    let mut first_rank = 0;
    for ties in sorted.chunk_by(|a, b| a.value == b.value) {
        let score = if ties.len() % 2 == 1 {
            score_by_rank[first_rank + ties.len() / 2]
        } else {
            let average_rank = first_rank as f64 + 0.5 * (ties.len() - 1) as f64;
            compute_normal_score(average_rank, score_by_rank.len())
        };
        for entry in ties {
            scores[entry.index] = score;
        }
        first_rank += ties.len();
    }
}
