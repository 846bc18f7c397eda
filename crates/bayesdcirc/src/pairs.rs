//! Pairs of values with named fields: one for each effect, or one for each compared group.

use std::ops::{Index, IndexMut};

/// The two aspects of a cosinor that can differ between groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// The cosine and sine coefficients, or equivalently the amplitude and the phase.
    Shape,
    Mesor,
}

impl Effect {
    pub(crate) const ALL: [Self; 2] = [Self::Shape, Self::Mesor];

    /// The number of coefficients in one group.
    pub(crate) fn dimension(self) -> usize {
        match self {
            Self::Shape => 2,
            Self::Mesor => 1,
        }
    }
}

/// A value for each [`Effect`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ByEffect<T> {
    pub shape: T,
    pub mesor: T,
}

impl<T> ByEffect<T> {
    pub(crate) fn from_fn(mut compute: impl FnMut(Effect) -> T) -> Self {
        Self {
            shape: compute(Effect::Shape),
            mesor: compute(Effect::Mesor),
        }
    }
}

impl<T> Index<Effect> for ByEffect<T> {
    type Output = T;

    fn index(&self, effect: Effect) -> &T {
        match effect {
            Effect::Shape => &self.shape,
            Effect::Mesor => &self.mesor,
        }
    }
}

impl<T> IndexMut<Effect> for ByEffect<T> {
    fn index_mut(&mut self, effect: Effect) -> &mut T {
        match effect {
            Effect::Shape => &mut self.shape,
            Effect::Mesor => &mut self.mesor,
        }
    }
}

/// A value for the reference, and one for the group that is compared with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupPair<T> {
    pub reference: T,
    pub group: T,
}

impl<T> GroupPair<T> {
    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> GroupPair<U> {
        GroupPair {
            reference: convert(self.reference),
            group: convert(self.group),
        }
    }

    pub(crate) fn each_ref(&self) -> GroupPair<&T> {
        GroupPair {
            reference: &self.reference,
            group: &self.group,
        }
    }

    /// The reference's value, then the group's.
    pub(crate) fn into_array(self) -> [T; 2] {
        [self.reference, self.group]
    }
}
