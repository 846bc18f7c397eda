//! Order-preserving parallel loops. They use rayon's thread pool with the `rayon` feature, and
//! run sequentially without it.
//!
//! ```
//! use circ_mcmc::parallel;
//!
//! assert_eq!(parallel::map(0..4, |index| index * index), [0, 1, 4, 9]);
//! ```

#[cfg(feature = "rayon")]
use rayon::prelude::*;

/// Applies `operation` to each of `items`, and returns the results in order.
///
/// The items are first collected into a vector, so each should represent enough work to amortise
/// that.
pub fn map<I, T>(items: I, operation: impl Fn(I::Item) -> T + Sync + Send) -> Vec<T>
where
    I: IntoIterator<Item: Send>,
    T: Send,
{
    #[cfg(feature = "rayon")]
    let items = items.into_iter().collect::<Vec<_>>().into_par_iter();
    #[cfg(not(feature = "rayon"))]
    let items = items.into_iter();
    items.map(operation).collect()
}

/// The fallible version of [`map`].
///
/// # Errors
///
/// Returns the error of the failed item with the lowest index.
pub fn try_map<I, T, E>(
    items: I,
    operation: impl Fn(I::Item) -> Result<T, E> + Sync + Send,
) -> Result<Vec<T>, E>
where
    I: IntoIterator<Item: Send>,
    T: Send,
    E: Send,
{
    map(items, operation).into_iter().collect()
}

/// Calls `operation` with each index and item, without allocating.
pub fn for_each_mut<T: Send>(items: &mut [T], operation: impl Fn(usize, &mut T) + Sync + Send) {
    #[cfg(feature = "rayon")]
    let items = items.par_iter_mut();
    #[cfg(not(feature = "rayon"))]
    let items = items.iter_mut();
    items
        .enumerate()
        .for_each(|(index, item)| operation(index, item));
}

/// Runs `local_task` on the calling thread and `spawned_task` concurrently, and returns both
/// results.
pub fn join<A, B: Send>(
    local_task: impl FnOnce() -> A,
    spawned_task: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "rayon")]
    {
        let mut spawned_result = None;
        let local_result = rayon::in_place_scope(|scope| {
            scope.spawn(|_| spawned_result = Some(spawned_task()));
            local_task()
        });
        (
            local_result,
            spawned_result.expect("a scope joins its tasks before it returns"),
        )
    }
    #[cfg(not(feature = "rayon"))]
    (local_task(), spawned_task())
}

/// Runs `operation` inside the thread pool. Use it around a long sequence of short parallel
/// loops, because each loop that starts outside the pool has to wake the worker threads.
pub fn install<T: Send>(operation: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "rayon")]
    return rayon::scope(|_| operation());
    #[cfg(not(feature = "rayon"))]
    operation()
}

/// Limits on the division of items into chunks, each of which is one parallel task.
///
/// The division never depends on the number of threads, so neither do sums accumulated by chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkLimits {
    /// The largest number of chunks. More chunks balance the load over more threads.
    pub max_chunk_count: usize,
    /// The smallest number of items in any chunk but the last. Larger chunks amortise the cost of
    /// a task and its workspace.
    pub min_chunk_size: usize,
}

impl ChunkLimits {
    fn compute_chunk_size(self, item_count: usize) -> usize {
        item_count
            .div_ceil(self.max_chunk_count.max(1))
            .max(self.min_chunk_size)
            .max(1)
    }
}

/// Empirical limits, which give about 300 items to a task for 20,000 items.
const MAP_CHUNK_LIMITS: ChunkLimits = ChunkLimits {
    max_chunk_count: 64,
    min_chunk_size: 16,
};

/// Applies `operation` to each index below `item_count`, and returns the results in order.
///
/// The indices are divided into consecutive chunks that depend only on `item_count`. Each chunk
/// calls `create_workspace` once, so that its items can share scratch buffers.
///
/// ```
/// use circ_mcmc::parallel;
///
/// let rows = [[3, 1, 2], [9, 7, 8]];
/// let medians = parallel::map_with_workspace(rows.len(), Vec::new, |sorted, index| {
///     sorted.clear();
///     sorted.extend(rows[index]);
///     sorted.sort_unstable();
///     sorted[1]
/// });
/// assert_eq!(medians, [2, 8]);
/// ```
pub fn map_with_workspace<W, T: Send>(
    item_count: usize,
    create_workspace: impl Fn() -> W + Sync + Send,
    operation: impl Fn(&mut W, usize) -> T + Sync + Send,
) -> Vec<T> {
    let chunk_size = MAP_CHUNK_LIMITS.compute_chunk_size(item_count);
    let chunks = map((0..item_count).step_by(chunk_size), |start| {
        let mut workspace = create_workspace();
        (start..item_count.min(start + chunk_size))
            .map(|index| operation(&mut workspace, index))
            .collect::<Vec<T>>()
    });
    let mut results = Vec::with_capacity(item_count);
    for mut chunk in chunks {
        results.append(&mut chunk);
    }
    results
}

/// Aligns a value to a pair of cache lines, which prevents false sharing with its neighbours.
#[derive(Clone, Debug)]
#[repr(align(128))]
struct CacheAligned<W>(W);

/// Items divided into consecutive chunks, each with a persistent workspace.
///
/// This is the counterpart of [`map_with_workspace`] for a loop that runs in every iteration of a
/// sampler. To compute a reproducible parallel sum, accumulate into each chunk's workspace, and
/// then add the [workspaces](Self::workspaces) sequentially.
///
/// ```
/// use circ_mcmc::parallel::{ChunkLimits, Chunked};
///
/// let limits = ChunkLimits { max_chunk_count: 2, min_chunk_size: 1 };
/// let mut chunked = Chunked::new(vec![1.0, 2.0, 3.0], limits, || 0.0);
/// chunked.for_each_chunk(|values, sum| {
///     values.iter_mut().for_each(|value| *value *= 2.0);
///     *sum = values.iter().sum();
/// });
/// assert_eq!(chunked.workspaces().sum::<f64>(), 12.0);
/// assert_eq!(chunked.items(), [2.0, 4.0, 6.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Chunked<T, W> {
    items: Vec<T>,
    chunk_size: usize,
    workspaces: Vec<CacheAligned<W>>,
}

impl<T, W> Chunked<T, W> {
    /// Divides `items` into chunks within `limits`, and calls `create_workspace` once for each.
    pub fn new(items: Vec<T>, limits: ChunkLimits, create_workspace: impl FnMut() -> W) -> Self {
        let chunk_size = limits.compute_chunk_size(items.len());
        let workspaces = std::iter::repeat_with(create_workspace)
            .take(items.len().div_ceil(chunk_size))
            .map(CacheAligned)
            .collect();
        Self {
            items,
            chunk_size,
            workspaces,
        }
    }

    /// Calls `operation` with each chunk's items and workspace, in parallel and without allocating.
    pub fn for_each_chunk(&mut self, operation: impl Fn(&mut [T], &mut W) + Sync + Send)
    where
        T: Send,
        W: Send,
    {
        #[cfg(feature = "rayon")]
        let chunks = self.items.par_chunks_mut(self.chunk_size);
        #[cfg(not(feature = "rayon"))]
        let chunks = self.items.chunks_mut(self.chunk_size);
        chunks
            .zip(&mut self.workspaces)
            .for_each(|(items, workspace)| operation(items, &mut workspace.0));
    }

    /// Iterates over the workspaces, in chunk order.
    pub fn workspaces(&self) -> impl ExactSizeIterator<Item = &W> + Clone {
        self.workspaces.iter().map(|workspace| &workspace.0)
    }

    /// Returns all items, in their original order.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Returns all items mutably, in their original order.
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// Discards the workspaces and returns the items, in their original order.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }
}
