//! Matrices joined with their sample sheet and split by tissue.

use std::collections::{BTreeMap, HashMap};

use super::expression::{Expression, check_unique_names, retain_by_mask};
use super::sample_sheet::{Sample, SampleSheet};
use super::transform::Transform;
use crate::Error;

/// A source matrix releases its unused capacity each time this many values have been copied.
const SHRINK_INTERVAL: usize = 1 << 20;

/// The samples of one tissue, with their expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Tissue {
    name: Option<String>,
    pub(crate) expression: Expression,
    samples: Vec<Sample>,
    pub(crate) transform: Transform,
}

impl Tissue {
    /// The tissue's name, if the sample sheet has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The matrix: genes in the order given, samples sorted by name.
    pub fn expression(&self) -> &Expression {
        &self.expression
    }

    /// The sheet's row for each column of the matrix.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The conversion that produced the matrix from the measured values. It is the identity until
    /// the study is [preprocessed](crate::Preprocessing) or [normalised](Study::normalise).
    pub fn transform(&self) -> Transform {
        self.transform
    }

    pub(crate) fn retain_samples(&mut self, is_retained: &[bool]) {
        self.expression.retain_columns(is_retained);
        retain_by_mask(&mut self.samples, is_retained.iter());
    }

    /// The name of these samples in messages: `tissue "liver"`, or `the study`.
    pub fn label(&self) -> String {
        self.name
            .as_ref()
            .map_or("the study".to_owned(), |name| format!("tissue {name:?}"))
    }
}

/// The input of a gene model: one or more tissues, sorted by name.
///
/// ```
/// # use circ_cosinor::{Expression, Sample, SampleSheet, Study};
/// let matrix = Expression::new(["Per1"], ["b", "a"], vec![2.0, 1.0])?;
/// let sheet = SampleSheet::new([Sample::new("a", 0.0), Sample::new("b", 8.0)])?;
/// let study = Study::new([matrix], &sheet)?;
/// assert_eq!(study.tissues()[0].expression().row(0), [1.0, 2.0]);
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Study {
    pub(crate) tissues: Vec<Tissue>,
    unused_row_count: usize,
}

impl Study {
    /// Matches samples and genes by name. A matrix may hold several tissues,
    /// and a tissue may span several matrices; a gene that one of them lacks is
    /// missing in its samples.
    ///
    /// # Errors
    ///
    /// If a sample is in two matrices or not in the sheet, or if only some
    /// samples have a tissue.
    pub fn new(
        matrices: impl IntoIterator<Item = Expression>,
        sheet: &SampleSheet,
    ) -> Result<Self, Error> {
        let matrices: Vec<Expression> = matrices.into_iter().collect();
        check_unique_names(
            "sample",
            "the expression matrices",
            matrices.iter().flat_map(Expression::samples),
        )?;
        let locations = locate_samples_by_tissue(&matrices, sheet)?;
        let matched_count: usize = locations.iter().map(Vec::len).sum();

        let mut tissues = Vec::new();
        let mut plans: Vec<Vec<CopyPlan>> = matrices.iter().map(|_| Vec::new()).collect();
        for locations in locations {
            tissues.push(allocate_tissue(
                tissues.len(),
                &locations,
                &matrices,
                &mut plans,
            ));
        }
        for (matrix, plans) in matrices.into_iter().zip(plans) {
            move_values(matrix, &plans, &mut tissues);
        }
        Ok(Self {
            tissues,
            unused_row_count: sheet.samples().len() - matched_count,
        })
    }

    /// The tissues.
    pub fn tissues(&self) -> &[Tissue] {
        &self.tissues
    }

    /// Every sample, ordered by tissue.
    pub fn samples(&self) -> impl Iterator<Item = &Sample> + Clone {
        self.tissues.iter().flat_map(Tissue::samples)
    }

    /// The number of sample sheet rows whose sample is in no matrix.
    pub fn unused_row_count(&self) -> usize {
        self.unused_row_count
    }
}

/// A sample, with the indices of its source matrix and column.
struct SampleLocation<'a> {
    sample: &'a Sample,
    matrix: usize,
    column: usize,
}

/// The mapping from one source matrix to one tissue's matrix.
struct CopyPlan {
    tissue: usize,
    /// The target row of each source row.
    rows: Vec<usize>,
    /// Pairs of source column and target column.
    columns: Vec<(usize, usize)>,
}

fn locate_samples_by_tissue<'a>(
    matrices: &[Expression],
    sheet: &'a SampleSheet,
) -> Result<Vec<Vec<SampleLocation<'a>>>, Error> {
    let by_name: HashMap<&String, &Sample> = sheet
        .samples()
        .iter()
        .map(|sample| (&sample.name, sample))
        .collect();
    let mut tissues: BTreeMap<&Option<String>, Vec<SampleLocation>> = BTreeMap::new();
    let mut unmatched = Vec::new();
    for (matrix, expression) in matrices.iter().enumerate() {
        for (column, name) in expression.samples().iter().enumerate() {
            match by_name.get(name) {
                Some(sample) => tissues
                    .entry(&sample.tissue)
                    .or_default()
                    .push(SampleLocation {
                        sample,
                        matrix,
                        column,
                    }),
                None => unmatched.push(name),
            }
        }
    }
    if let Some(&first) = unmatched.first() {
        let example = sheet.samples()[0].name.clone();
        return Err(Error::Unmatched {
            first: first.clone(),
            count: unmatched.len(),
            example,
        });
    }
    if let Some(without_tissue) = tissues.get(&None).filter(|_| tissues.len() > 1) {
        return Err(without_tissue[0].sample.build_annotation_error(
            "tissue",
            "a tissue, as other samples have",
            "none",
        ));
    }
    for locations in tissues.values_mut() {
        locations.sort_unstable_by_key(|location| &location.sample.name);
    }
    Ok(tissues.into_values().collect())
}

/// Allocates a tissue's matrix, and appends its mapping to the plans of each source matrix.
fn allocate_tissue(
    tissue: usize,
    locations: &[SampleLocation],
    matrices: &[Expression],
    plans: &mut [Vec<CopyPlan>],
) -> Tissue {
    let mut sources: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
    for (target, location) in locations.iter().enumerate() {
        sources
            .entry(location.matrix)
            .or_default()
            .push((location.column, target));
    }
    let mut genes: Vec<String> = Vec::new();
    let mut row_by_gene: HashMap<&String, usize> = HashMap::new();
    for (matrix, columns) in sources {
        let find_target_row = |gene| {
            *row_by_gene.entry(gene).or_insert_with(|| {
                genes.push(gene.clone());
                genes.len() - 1
            })
        };
        let rows = matrices[matrix]
            .genes()
            .iter()
            .map(find_target_row)
            .collect();
        plans[matrix].push(CopyPlan {
            tissue,
            rows,
            columns,
        });
    }
    let samples: Vec<Sample> = locations
        .iter()
        .map(|location| location.sample.clone())
        .collect();
    // Zeroed pages cost no memory until they are written.
    let mut values = vec![0.0; genes.len() * samples.len()];
    if locations
        .iter()
        .any(|location| matrices[location.matrix].genes().len() < genes.len())
    {
        values.fill(f64::NAN);
    }
    let names = samples.iter().map(|sample| sample.name.clone()).collect();
    Tissue {
        name: samples[0].tissue.clone(),
        expression: Expression {
            genes,
            samples: names,
            values,
        },
        samples,
        transform: Transform::IDENTITY,
    }
}

/// Moves the values of `matrix` into `tissues`. It starts at the last row and shrinks the
/// source as it proceeds, so peak memory stays near one copy of the data.
fn move_values(matrix: Expression, plans: &[CopyPlan], tissues: &mut [Tissue]) {
    let (genes, samples, mut values) = matrix.into_parts();
    for row in (0..genes.len()).rev() {
        let start = row * samples.len();
        for plan in plans {
            let target = &mut tissues[plan.tissue].expression;
            let target = &mut target.values[plan.rows[row] * target.samples.len()..];
            for &(from, to) in &plan.columns {
                target[to] = values[start + from];
            }
        }
        values.truncate(start);
        if values.capacity() - start > SHRINK_INTERVAL {
            values.shrink_to_fit();
        }
    }
}
