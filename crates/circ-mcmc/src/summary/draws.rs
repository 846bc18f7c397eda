//! The table of a run's retained draws.

use super::interval::Interval;
use crate::diagnostics::convergence::Convergence;
use crate::diagnostics::parameter::{Diagnostics, Workspace};
use crate::error::{Error, check_length};
use crate::parallel;

/// The name of a column of [`Draws`], and whether it is an angle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parameter {
    /// The column name. R's `posterior` reads `name[1]`, `name[2]` as the elements of a vector.
    pub name: String,
    /// Whether the parameter is an angle in radians.
    pub is_angle: bool,
}

impl Parameter {
    /// Creates a real-valued parameter.
    pub fn real(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            is_angle: false,
        }
    }

    /// Creates a parameter that is an angle in radians.
    pub fn angle(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            is_angle: true,
        }
    }
}

/// Draws of named parameters from chains of equal length.
///
/// ```
/// use circ_mcmc::{Draws, Parameter};
///
/// let parameters = vec![Parameter::real("mesor"), Parameter::angle("phase")];
/// let chains = [vec![1.0, 3.1, 2.0, -3.1], vec![3.0, 3.0, 4.0, -3.0]];
/// let draws = Draws::from_chains(parameters, &chains)?;
/// assert_eq!(draws.column("mesor").unwrap().interval().estimate, 2.5);
/// assert!(draws.column("phase").unwrap().interval().estimate.abs() > 3.14);
/// assert!(!draws.convergence().is_adequate());
/// # Ok::<(), circ_mcmc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Draws {
    parameters: Vec<Parameter>,
    #[cfg_attr(feature = "serde", serde(rename = "chains"))]
    chain_count: usize,
    #[cfg_attr(feature = "serde", serde(rename = "length"))]
    draws_per_chain: usize,
    /// Indexed by parameter, then chain, then iteration.
    values: Vec<f64>,
}

impl Draws {
    /// Builds the table from `chains`. Each chain is a row-major matrix with one row for each
    /// retained iteration and one column for each parameter.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Length`] unless every chain has the same number of complete rows.
    pub fn from_chains(
        parameters: Vec<Parameter>,
        chains: &[impl AsRef<[f64]>],
    ) -> Result<Self, Error> {
        let column_count = parameters.len();
        let draws_per_chain = chains
            .first()
            .map_or(0, |chain| chain.as_ref().len() / column_count.max(1));
        for chain in chains {
            check_length(
                "chain",
                draws_per_chain * column_count,
                chain.as_ref().len(),
            )?;
        }
        let row_count = chains.len() * draws_per_chain;
        let mut values = vec![0.0; column_count * row_count];
        let rows = chains
            .iter()
            .flat_map(|chain| chain.as_ref().chunks_exact(column_count.max(1)));
        for (row_index, row) in rows.enumerate() {
            for (column_index, &value) in row.iter().enumerate() {
                values[column_index * row_count + row_index] = value;
            }
        }
        Ok(Self {
            parameters,
            chain_count: chains.len(),
            draws_per_chain,
            values,
        })
    }

    /// Returns the parameters, in column order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Returns the number of chains.
    pub fn chain_count(&self) -> usize {
        self.chain_count
    }

    /// Returns the number of draws in each chain.
    pub fn draws_per_chain(&self) -> usize {
        self.draws_per_chain
    }

    /// Iterates over the columns, one for each parameter.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = Column<'_>> {
        let row_count = self.chain_count * self.draws_per_chain;
        self.parameters
            .iter()
            .enumerate()
            .map(move |(index, parameter)| Column {
                parameter,
                values: &self.values[index * row_count..][..row_count],
                chain_count: self.chain_count,
            })
    }

    /// Returns the first column whose parameter is called `name`.
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        self.columns().find(|column| column.parameter.name == name)
    }

    /// Returns the header for [`rows`](Self::rows): `.chain`, `.iteration`, `.draw` and the
    /// parameter names, as R's `posterior::as_draws_df` expects.
    pub fn header(&self) -> impl Iterator<Item = &str> {
        let names = self
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str());
        [".chain", ".iteration", ".draw"].into_iter().chain(names)
    }

    /// Iterates over the draws. Each row starts with its one-based chain, iteration and draw
    /// indices.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = f64>> {
        (0..self.chain_count * self.draws_per_chain).map(move |draw| {
            let (chain, iteration) = (draw / self.draws_per_chain, draw % self.draws_per_chain);
            [chain, iteration, draw]
                .map(|index| (index + 1) as f64)
                .into_iter()
                .chain(self.columns().map(move |column| column.values[draw]))
        })
    }

    /// Computes the diagnostics of every parameter, in column order.
    pub fn diagnostics(&self) -> Vec<Diagnostics> {
        let columns: Vec<Column<'_>> = self.columns().collect();
        let prototype = Workspace::default();
        parallel::map_with_workspace(
            columns.len(),
            || prototype.clone(),
            |workspace, index| columns[index].compute_diagnostics(workspace),
        )
    }

    /// Computes the worst value of each diagnostic over all parameters.
    pub fn convergence(&self) -> Convergence {
        self.columns()
            .zip(self.diagnostics())
            .map(|(column, diagnostics)| {
                Convergence::from_parameter(&column.parameter.name, column.values, diagnostics)
            })
            .fold(Convergence::default(), Convergence::merge)
    }
}

/// The draws of one parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column<'a> {
    parameter: &'a Parameter,
    values: &'a [f64],
    chain_count: usize,
}

impl<'a> Column<'a> {
    /// Returns the column's parameter.
    pub fn parameter(&self) -> &'a Parameter {
        self.parameter
    }

    /// Returns the draws of all chains, concatenated.
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    /// Iterates over the draws of each chain.
    pub fn chains(&self) -> impl Iterator<Item = &'a [f64]> + use<'a> {
        self.values
            .chunks((self.values.len() / self.chain_count.max(1)).max(1))
    }

    /// Computes the posterior mean and credible interval, with [`Interval::from_draws`] or
    /// [`Interval::from_angles`].
    pub fn interval(&self) -> Interval {
        if self.parameter.is_angle {
            Interval::from_angles(self.values)
        } else {
            Interval::from_draws(self.values)
        }
    }

    /// Computes R-hat, the effective sample sizes and the Monte Carlo standard error.
    pub fn diagnostics(&self) -> Diagnostics {
        self.compute_diagnostics(&mut Workspace::default())
    }

    fn compute_diagnostics(&self, workspace: &mut Workspace) -> Diagnostics {
        if self.parameter.is_angle {
            workspace.diagnose_angle(self.values, self.chain_count)
        } else {
            workspace.diagnose_real(self.values, self.chain_count)
        }
    }
}
