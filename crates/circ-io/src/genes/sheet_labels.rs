//! The choice and validation of the columns of subjects, tissues and groups of a sample sheet.

use std::collections::{BTreeSet, HashMap};

use circ_cosinor::Sample;

use super::sheet_columns::SheetRole;
use crate::candidates::Candidates;
use crate::error::{Error, Problem};
use crate::hint::Hint;
use crate::keyed_table::Records;
use crate::text::column_table::Partition;
use crate::text::headers::{extract_stem, is_digits};
use crate::text::identifiers::{matches_alias, normalise_header, parse_name};

/// Spellings of a missing label. Unlike missing numbers, they exclude `None`, `-` and
/// `ND` (normal diet), which are valid labels.
const MISSING_LABELS: [&str; 8] = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"];
/// Normalised headers of traits that cannot change within a subject.
const FIXED_TRAIT_HEADERS: [&str; 4] = ["sex", "gender", "genotype", "strain"];
/// Starts of the headers of animals, which are usually killed for one sample and then often
/// numbered within each time point.
const ANIMAL_HEADERS: [&str; 4] = ["animal", "mouse", "rat", "fish"];

/// Prefixes of numbers that may restart, under a header that does not say what they number.
const REPLICATE_PREFIXES: [&str; 7] = ["r", "rep", "replicate", "m", "mouse", "animal", "rat"];

/// The label of each row, from one column or from several.
pub(super) struct SheetLabels {
    pub(super) columns: Vec<usize>,
    pub(super) labels: Vec<Option<String>>,
    /// A missing label is a class of its own.
    partition: Partition,
}

impl SheetLabels {
    /// Joins the cells of `columns`. A label is missing if any of its parts is.
    pub(super) fn parse(records: &Records, columns: Vec<usize>) -> Result<Self, Error> {
        let mut labels = Vec::new();
        for row in &records.rows {
            let parts: Vec<String> = (columns
                .iter()
                .map(|&column| parse_name(row.cell(column), &records.file, row.line)))
            .collect::<Result<_, _>>()?;
            labels.push(
                (!parts
                    .iter()
                    .any(|part| MISSING_LABELS.contains(&part.as_str())))
                .then(|| parts.join("_")),
            );
        }
        let partition = Partition::from_keys(
            labels
                .iter()
                .enumerate()
                .map(|(row, label)| label.as_ref().ok_or(row)),
        );
        Ok(Self {
            columns,
            labels,
            partition,
        })
    }

    fn count_labels(&self) -> usize {
        self.partition
            .first_rows
            .iter()
            .filter(|&&row| self.labels[row].is_some())
            .count()
    }

    /// Whether the column groups the samples as `role` requires, instead of being trivial.
    fn is_informative(&self, role: SheetRole) -> bool {
        match role {
            SheetRole::Subject => self.partition.class_count() < self.labels.len(),
            _ => self.count_labels() > 1,
        }
    }
}

/// Chooses among the `columns` whose headers suggest `role`. The documented header is always used.
pub(super) fn choose_labels(
    records: &Records,
    role: SheetRole,
    columns: &[usize],
) -> Result<Option<SheetLabels>, Error> {
    let parse_column = |&column: &usize| {
        Ok((
            format!("column {:?}", records.header.format_cell(column)),
            SheetLabels::parse(records, vec![column])?,
        ))
    };
    (columns
        .iter()
        .map(parse_column)
        .collect::<Result<Candidates<_>, Error>>()?)
    .keep_best(|labels| role.is_standard_header(records.header.cell(labels.columns[0])))
    .keep_best(|labels| {
        role == SheetRole::Subject
            && normalise_header(records.header.cell(labels.columns[0]))
                .starts_with(role.standard_name())
    })
    .keep_best(|labels| labels.is_informative(role))
    .merge_equivalent(|a, b| a.partition == b.partition || !a.is_informative(role))
    .choose(&format!("the {}", role.standard_name()), role.hint())
    .map_err(|problem| problem.into_error(&records.file))
}

/// Rejects labels that differ only in letter case, which are usually one label typed in two ways.
pub(super) fn check_letter_case(
    records: &Records,
    role: SheetRole,
    chosen: &SheetLabels,
) -> Result<(), Error> {
    let mut label_by_key = HashMap::new();
    for label in chosen.labels.iter().flatten() {
        let first = *label_by_key.entry(label.to_lowercase()).or_insert(label);
        if first != label {
            let description = format!(
                "column {:?}: {first:?} and {label:?} are ambiguous: make them equal, or confirm that they differ",
                records.header.format_cell(chosen.columns[0])
            );
            return Err(Problem::new(description, role.hint()).into_error(&records.file));
        }
    }
    Ok(())
}

/// Checks that each label of a detected subject column could be one subject. `samples` already
/// have their times, tissues and groups.
pub(super) fn check_subjects(
    records: &Records,
    subjects: &SheetLabels,
    samples: &[Sample],
) -> Result<(), Error> {
    let header = records.header.cell(subjects.columns[0]);
    let build_error = |description: String| {
        let context = format!("column {:?}", String::from_utf8_lossy(header));
        Problem::new(description, Hint::SubjectColumn)
            .add_context(&context)
            .into_error(&records.file)
    };
    for column in (0..records.header.len())
        .filter(|&column| matches_alias(records.header.cell(column), &FIXED_TRAIT_HEADERS))
    {
        let mut trait_by_subject = HashMap::new();
        for (subject, value) in subjects
            .labels
            .iter()
            .zip(SheetLabels::parse(records, vec![column])?.labels)
        {
            if let (Some(subject), Some(value)) = (subject, value)
                && !trait_by_subject
                    .entry(subject)
                    .or_insert(value.clone())
                    .eq_ignore_ascii_case(&value)
            {
                let name = records.header.format_cell(column);
                return Err(build_error(format!(
                    "{subject:?} cannot be one subject, because its samples differ in {name:?}"
                )));
            }
        }
    }
    if SheetRole::Subject.is_standard_header(header) {
        return Ok(());
    }
    let get_time = |row: usize| samples[row].time.map(f64::to_bits);
    let spans_times = !subjects.partition.determines(get_time);
    let spans_groups = !subjects.partition.determines(|row| &samples[row].group);
    let conditions = Partition::from_keys((0..samples.len()).map(|row| {
        (
            subjects.partition.classes[row],
            get_time(row),
            &samples[row].tissue,
            &samples[row].group,
        )
    }));
    if spans_times && 2 * conditions.class_count() <= samples.len() {
        let description = "the labels are ambiguous: each has replicates at several times, so they could be subjects or kinds of subject";
        return Err(build_error(description.to_owned()));
    }
    let name = normalise_header(header);
    let is_animal = ANIMAL_HEADERS.iter().any(|word| name.starts_with(word));
    if (spans_times || spans_groups)
        && (is_animal || name == "id")
        && restarts_in_each_group(subjects, samples, is_animal)
    {
        let description = "the labels are ambiguous: they could be subjects that were sampled repeatedly, or replicate \
                           numbers that restart at each time or in each group";
        return Err(build_error(description.to_owned()));
    }
    Ok(())
}

/// Whether the labels of every group count 1, 2, 3 or A, B, C, with a prefix if `allows_prefix`.
fn restarts_in_each_group(subjects: &SheetLabels, samples: &[Sample], allows_prefix: bool) -> bool {
    let parse_ordinal = |label: &String| match label.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_lowercase() - b'a') + 1)
        }
        _ if allows_prefix
            || is_digits(label)
            || REPLICATE_PREFIXES.contains(&&*extract_stem(label)) =>
        {
            label
                .rsplit(|character: char| !character.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        }
        _ => None,
    };
    let mut ordinals_by_group: HashMap<&Option<String>, BTreeSet<Option<usize>>> = HashMap::new();
    for (sample, label) in samples.iter().zip(&subjects.labels) {
        ordinals_by_group
            .entry(&sample.group)
            .or_default()
            .extend(label.as_ref().map(parse_ordinal));
    }
    let counts_from = |ordinals: &BTreeSet<Option<usize>>, start: usize| {
        ordinals
            .iter()
            .copied()
            .eq((start..start + ordinals.len()).map(Some))
    };
    [0, 1].into_iter().any(|start| {
        ordinals_by_group
            .values()
            .all(|ordinals| counts_from(ordinals, start))
    })
}
