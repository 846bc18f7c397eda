#![doc = include_str!("../README.md")]

mod category;
mod contrast;
mod default;
mod error;
mod fit;
mod group_design;
mod pairs;
mod posterior;
mod published;
mod reference_group;
mod results;
mod settings;
pub mod simulate;
mod tissue_selection;

pub use category::Category;
pub use circ_cosinor::{Expression, Sample, SampleSheet, Status, Study};
pub use circ_mcmc::{Interval, Monitor};
pub use error::Error;
pub use results::{ChangeTest, Fit, GeneResult, Rhythm, Warning};
pub use settings::{BayesDCirc, Known, SmallestChange};
