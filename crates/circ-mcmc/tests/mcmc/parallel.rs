//! Tests of the chunked parallel loops.

use std::sync::atomic::{AtomicUsize, Ordering};

use circ_mcmc::parallel::{self, ChunkLimits, Chunked};

fn get_chunk_sizes(item_count: usize, max_chunk_count: usize, min_chunk_size: usize) -> Vec<usize> {
    let limits = ChunkLimits {
        max_chunk_count,
        min_chunk_size,
    };
    let mut chunked = Chunked::new(vec![(); item_count], limits, || 0);
    chunked.for_each_chunk(|items, size| *size = items.len());
    chunked.workspaces().copied().collect()
}

#[test]
fn map_with_workspace_preserves_order_and_reuses_workspaces() {
    for (item_count, expected_workspace_count) in [(0, 0), (1, 1), (16, 1), (17, 2), (20_000, 64)] {
        let workspace_count = AtomicUsize::new(0);
        let create_workspace = || workspace_count.fetch_add(1, Ordering::Relaxed);
        let indices = parallel::map_with_workspace(item_count, create_workspace, |_, index| index);
        assert_eq!(indices, Vec::from_iter(0..item_count));
        assert_eq!(workspace_count.into_inner(), expected_workspace_count);
    }
}

#[test]
fn chunk_sizes_respect_the_limits() {
    assert_eq!(get_chunk_sizes(10, 4, 1), [3, 3, 3, 1]);
    assert_eq!(get_chunk_sizes(10, 4, 4), [4, 4, 2]);
    assert_eq!(get_chunk_sizes(2, 4, 1), [1, 1]);
    assert_eq!(get_chunk_sizes(3, 0, 0), [3]);
    assert_eq!(get_chunk_sizes(0, 4, 0), [0; 0]);
}

#[test]
fn chunked_items_and_workspaces_persist_between_loops() {
    let limits = ChunkLimits {
        max_chunk_count: 2,
        min_chunk_size: 1,
    };
    let mut chunked = Chunked::new(vec![1, 2, 3], limits, || 0);
    for _ in 0..2 {
        chunked.for_each_chunk(|items, total| {
            *total += items.iter().sum::<i32>();
            items.iter_mut().for_each(|item| *item *= 10);
        });
    }
    assert_eq!(Vec::from_iter(chunked.workspaces().copied()), [33, 33]);
    assert_eq!(chunked.into_items(), [100, 200, 300]);
}

#[cfg(feature = "rayon")]
#[test]
fn results_do_not_depend_on_thread_count() {
    // Both results depend on the chunk boundaries, so they detect any change in the division.
    let compute_sums = || {
        let terms: Vec<f64> = (1..5_000).map(|index| 1.0 / f64::from(index)).collect();
        let cumulative_sums = parallel::map_with_workspace(
            terms.len(),
            || 0.0,
            |sum, index| {
                *sum += terms[index];
                *sum
            },
        );
        let limits = ChunkLimits {
            max_chunk_count: 32,
            min_chunk_size: 1,
        };
        let mut chunked = Chunked::new(terms, limits, || 0.0);
        chunked.for_each_chunk(|terms, sum| *sum = terms.iter().sum::<f64>());
        (
            cumulative_sums,
            Vec::from_iter(chunked.workspaces().copied()),
        )
    };
    let [sequential, concurrent] = [1, 5].map(|thread_count| {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(thread_count);
        builder.build().unwrap().install(compute_sums)
    });
    assert_eq!(sequential, concurrent);
}
