//! Simulated studies with known parameters: the paper's scenarios, and realistic ones.
//!
//! ```
//! use bayesdcirc::simulate::Simulation;
//!
//! // A tenth of the genes gain 1 in amplitude; 12 samples a group.
//! let simulated = Simulation::paper(1.0, 0.0, 0.0).samples(12).seed(7).generate()?;
//! let changed = simulated.truth.iter().filter(|gene| gene.shape_changed());
//! assert_eq!(changed.count(), 100);
//! # Ok::<(), bayesdcirc::Error>(())
//! ```

mod generate;
mod settings;
mod truth;

pub use generate::Simulated;
pub use settings::{ChangeType, Group, Scenario, Simulation};
pub use truth::Truth;
