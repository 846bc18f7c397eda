//! The true parameters of a simulated gene.

use crate::{Category, Rhythm};

/// One gene's true rhythms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    /// The rhythm in the first group.
    pub reference: Rhythm,
    /// The rhythm in each of the other groups.
    pub changed: Rhythm,
}

impl Truth {
    /// Whether the amplitude differs.
    pub fn amplitude_changed(&self) -> bool {
        self.reference.amplitude != self.changed.amplitude
    }

    /// Whether both groups have a rhythm, with different peak times.
    pub fn phase_changed(&self) -> bool {
        self.reference.amplitude * self.changed.amplitude > 0.0
            && self.reference.peak_time != self.changed.peak_time
    }

    /// Whether the amplitude or the phase differs.
    pub fn shape_changed(&self) -> bool {
        self.amplitude_changed() || self.phase_changed()
    }

    /// Whether the MESOR differs.
    pub fn mesor_changed(&self) -> bool {
        self.reference.mesor != self.changed.mesor
    }

    /// The true category.
    pub fn category(&self) -> Category {
        match (self.reference.amplitude > 0.0, self.changed.amplitude > 0.0) {
            (false, false) => Category::Arrhythmic,
            (false, true) => Category::Gain,
            (true, false) => Category::Loss,
            _ if self.shape_changed() => Category::Changed,
            _ => Category::Same,
        }
    }
}
