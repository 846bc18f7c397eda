//! Interpretation of whole columns of times: their date order, clock, unit and time zone.

pub(crate) mod axis;
mod date_order;
mod name_tokens;
pub(crate) mod sample_names;
pub(crate) mod spacing;
pub(crate) mod unit;
pub(crate) mod zone;
