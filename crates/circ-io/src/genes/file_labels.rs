//! Names for the tissues or groups that files stand for.

use std::collections::HashSet;
use std::path::Path;

use crate::source::input::Input;

/// Extensions that are removed from a file name to label a tissue or a group.
const TABLE_EXTENSIONS: [&str; 6] = ["gz", "csv", "tsv", "txt", "tab", "xlsx"];

/// Derives a distinct label for each input from its file name, or else from the name of
/// its directory, or else from its full path.
pub(super) fn derive_file_labels(inputs: &[Input]) -> Vec<String> {
    let derive_distinct_labels = |derive_label: fn(&Path) -> Option<&str>| {
        let labels: Vec<&str> = inputs
            .iter()
            .map(|input| derive_label(Path::new(input.name())))
            .collect::<Option<_>>()?;
        are_distinct(labels.iter().copied()).then_some(labels)
    };
    derive_distinct_labels(extract_file_stem)
        .or_else(|| derive_distinct_labels(|path| extract_file_stem(path.parent()?)))
        .unwrap_or_else(|| inputs.iter().map(Input::name).collect())
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// Returns the last component of `path` without its [`TABLE_EXTENSIONS`].
fn extract_file_stem(path: &Path) -> Option<&str> {
    let mut name = path.file_name()?.to_str()?;
    while let Some((stem, extension)) = name.rsplit_once('.')
        && !stem.is_empty()
        && TABLE_EXTENSIONS.contains(&extension.to_lowercase().as_str())
    {
        name = stem;
    }
    Some(name)
}

pub(super) fn are_distinct<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen_names = HashSet::new();
    names.all(|name| seen_names.insert(name))
}
