//! A small plotting layer: a [`Plot`] is a list of shapes, which `plotters` renders as SVG.

mod axis;
mod colour;
mod figure;
mod svg;

pub(super) use axis::Axis;
pub(super) use colour::{BLUE, Colour, GREEN, GREY, ORANGE, PALETTE, PINK, map_diverging_colour};
pub(super) use figure::{Bar, Plot, Point, convert_polar};
pub(super) use svg::render_figure;
