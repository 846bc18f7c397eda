//! Classification of a gene by how its rhythm differs between two groups.

/// A gene without a significant change of shape is `Arrhythmic` or `Same` only if that
/// category's probability exceeds this value (empirical).
const MIN_CATEGORY_PROBABILITY: f64 = 0.7;

/// How a gene's rhythm differs between a group and the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    /// The gene is rhythmic in neither group.
    Arrhythmic,
    /// It has the same rhythm in both groups.
    Same,
    /// It is rhythmic in the group but not in the reference.
    Gain,
    /// It is rhythmic in the reference but not in the group.
    Loss,
    /// It is rhythmic in both groups, with a different amplitude or phase.
    Changed,
    /// No other category is sufficiently probable.
    Undecided,
}

impl Category {
    /// Every category.
    pub const ALL: [Self; 6] = [
        Self::Arrhythmic,
        Self::Same,
        Self::Gain,
        Self::Loss,
        Self::Changed,
        Self::Undecided,
    ];

    /// The value of the `category` column in result tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Arrhythmic => "arrhythmic",
            Self::Same => "same",
            Self::Gain => "gain",
            Self::Loss => "loss",
            Self::Changed => "changed",
            Self::Undecided => "undecided",
        }
    }
}

/// The posterior probability of each category other than `Undecided`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CategoryProbabilities {
    pub arrhythmic: f64,
    pub same: f64,
    pub gain: f64,
    pub loss: f64,
    pub changed: f64,
}

impl CategoryProbabilities {
    /// If the change of shape is significant, selects the type of change that has more than
    /// half of `prob_shape`. Otherwise selects between `Arrhythmic` and `Same`.
    pub(crate) fn classify(&self, prob_shape: f64, is_shape_significant: bool) -> Category {
        let (candidates, threshold): (&[(Category, f64)], f64) = if is_shape_significant {
            (
                &[
                    (Category::Gain, self.gain),
                    (Category::Loss, self.loss),
                    (Category::Changed, self.changed),
                ],
                0.5 * prob_shape,
            )
        } else {
            (
                &[
                    (Category::Arrhythmic, self.arrhythmic),
                    (Category::Same, self.same),
                ],
                MIN_CATEGORY_PROBABILITY,
            )
        };
        candidates
            .iter()
            .find(|(_, probability)| *probability > threshold)
            .map_or(Category::Undecided, |(category, _)| *category)
    }
}
