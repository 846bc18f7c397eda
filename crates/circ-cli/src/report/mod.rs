//! The HTML report: one self-contained file that makes no network request.

mod compare;
mod gene_plots;
mod page;
mod plot;
mod predict;
mod rhythms;
mod selection;
mod spectrum;
mod table;

pub(crate) use compare::build_compare_page;
pub(crate) use page::Page;
pub(crate) use predict::build_predict_page;
pub(crate) use rhythms::build_rhythms_page;
pub(crate) use spectrum::build_spectrum_page;
