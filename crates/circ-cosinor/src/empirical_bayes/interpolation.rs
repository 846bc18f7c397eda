//! Bilinear interpolation in a statistic and its degrees of freedom.
//!
//! A function of the statistic is evaluated at a few hundred nodes, whatever the number of genes.

use super::statistic::Statistic;

/// Larger statistics are clamped to this value, at which the effect is certain.
const MAX_STATISTIC: f64 = 100.0;
/// Nodes are evenly spaced below about this statistic, and geometrically spaced above it.
const LINEAR_RANGE: f64 = 4.0;
/// The ratio of the degrees of freedom in adjacent rows of nodes.
const DF_RATIO: f64 = 1.15;
/// Larger degrees of freedom are clamped to this value, where t and normal densities agree.
const MAX_DF: f64 = 1e9;
/// The largest log ratio of degrees of freedom that the rows span, which bounds their number.
const MAX_LN_DF_RANGE: f64 = 30.0;

/// The nodes adjacent to a set of statistics, and each statistic's interpolation weights.
pub(super) struct InterpolationGrid {
    nodes: Vec<Statistic>,
    /// The indices and weights of each statistic's four nodes; `None` if it is undefined.
    corners: Vec<Option<[(u32, f64); 4]>>,
}

impl InterpolationGrid {
    /// `spacing` is the distance between nodes at small statistics.
    pub(super) fn new(statistics: &[Statistic], spacing: f64) -> Self {
        let is_defined = |statistic: &&Statistic| statistic.length >= 0.0 && statistic.df > 0.0;
        // Row 0 is at the largest degrees of freedom, so it is exact for complete genes.
        let max_df = statistics
            .iter()
            .filter(is_defined)
            .map(|statistic| statistic.df)
            .fold(0.0, f64::max)
            .min(MAX_DF);
        let to_column = |length: f64| {
            (length.min(MAX_STATISTIC) / LINEAR_RANGE).asinh() * LINEAR_RANGE / spacing
        };
        let column_count = to_column(MAX_STATISTIC) as usize + 2;
        let mut node_indices: Vec<Option<u32>> = Vec::new();
        let mut nodes = Vec::new();
        let mut get_or_insert_node = |row: usize, column: usize| {
            node_indices.resize(node_indices.len().max((row + 1) * column_count), None);
            *node_indices[row * column_count + column].get_or_insert_with(|| {
                nodes.push(Statistic {
                    length: LINEAR_RANGE * (column as f64 * spacing / LINEAR_RANGE).sinh(),
                    df: max_df / DF_RATIO.powi(row as i32),
                });
                nodes.len() as u32 - 1
            })
        };
        let mut find_corners = |statistic: &Statistic| {
            let x = to_column(statistic.length);
            let y = (max_df / statistic.df).ln().clamp(0.0, MAX_LN_DF_RANGE) / DF_RATIO.ln();
            let (row, column) = (y as usize, x as usize);
            let (dx, dy) = (x - column as f64, y - row as f64);
            let next_row = row + usize::from(dy > 0.0);
            [
                (get_or_insert_node(row, column), (1.0 - dx) * (1.0 - dy)),
                (get_or_insert_node(row, column + 1), dx * (1.0 - dy)),
                (get_or_insert_node(next_row, column), (1.0 - dx) * dy),
                (get_or_insert_node(next_row, column + 1), dx * dy),
            ]
        };
        let corners = statistics
            .iter()
            .map(|statistic| Some(statistic).filter(is_defined).map(&mut find_corners))
            .collect();
        Self { nodes, corners }
    }

    pub(super) fn nodes(&self) -> &[Statistic] {
        &self.nodes
    }

    /// The total interpolation weight of each node, which is a fractional number of genes.
    pub(super) fn compute_node_counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.nodes.len()];
        for &(node, weight) in self.corners.iter().flatten().flatten() {
            counts[node as usize] += weight;
        }
        counts
    }

    /// Interpolates `node_values` at each statistic. An undefined statistic gets NaN.
    pub(super) fn interpolate<'a, const N: usize>(
        &'a self,
        node_values: &'a [[f64; N]],
    ) -> impl Iterator<Item = [f64; N]> + 'a {
        self.corners.iter().map(move |corners| match corners {
            Some(corners) => std::array::from_fn(|index| {
                corners
                    .iter()
                    .map(|&(node, weight)| weight * node_values[node as usize][index])
                    .sum()
            }),
            None => [f64::NAN; N],
        })
    }
}
