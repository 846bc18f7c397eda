//! The rule by which every reader resolves a layout: it lists the candidate interpretations,
//! validates each, and proceeds only if exactly one remains.

use crate::error::Problem;
use crate::hint::Hint;

/// Candidates that an error describes before it only counts the rest.
const MAX_DESCRIBED_CANDIDATES: usize = 6;

/// The valid interpretations of one aspect of a file, in decreasing order of preference.
pub(crate) struct Candidates<T> {
    /// Each interpretation, with its description for messages.
    entries: Vec<(String, T)>,
}

impl<T> FromIterator<(String, T)> for Candidates<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        Self {
            entries: entries.into_iter().collect(),
        }
    }
}

impl<T> Candidates<T> {
    /// Keeps the candidates with the most evidence, as measured by `score`.
    pub(crate) fn keep_best<S: Ord>(mut self, score: impl Fn(&T) -> S) -> Self {
        let best_score = self.entries.iter().map(|(_, value)| score(value)).max();
        (self.entries).retain(|(_, value)| Some(score(value)) == best_score);
        self
    }

    /// Keeps the first of each set of candidates that give the same results.
    pub(crate) fn merge_equivalent(self, are_equivalent: impl Fn(&T, &T) -> bool) -> Self {
        let mut entries: Vec<(String, T)> = Vec::new();
        for entry in self.entries {
            if !entries.iter().any(|kept| are_equivalent(&kept.1, &entry.1)) {
                entries.push(entry);
            }
        }
        Self { entries }
    }

    /// Returns the only candidate, or `None` if there is none. Several are an error that names
    /// them and the setting that chooses; `subject` says what they are candidates for.
    pub(crate) fn choose(mut self, subject: &str, hint: Hint) -> Result<Option<T>, Problem> {
        if self.entries.len() <= 1 {
            return Ok(self.entries.pop().map(|(_, value)| value));
        }
        let descriptions: Vec<&str> = (self.entries.iter().take(MAX_DESCRIBED_CANDIDATES))
            .map(|(description, _)| description.as_str())
            .collect();
        let remainder = match self.entries.len() - descriptions.len() {
            0 => String::new(),
            count => format!(" or {count} more"),
        };
        let alternatives = descriptions.join(" or ");
        let description = format!("{subject} is ambiguous: it could be {alternatives}{remainder}");
        Err(Problem::new(description, hint))
    }
}
