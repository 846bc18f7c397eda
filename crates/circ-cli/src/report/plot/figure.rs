//! The description of a plot: its axes, shapes and legend. Sizes are in CSS pixels.

use std::f64::consts::TAU;

use circ_mcmc::Interval;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, format_tick_value};
use super::colour::{Colour, FOREGROUND, GREY};

/// A pair (x, y).
pub(crate) type Point = (f64, f64);

/// Three plots of this width fit in a row of the report.
const DEFAULT_WIDTH: u32 = 360;
const DEFAULT_HEIGHT: u32 = 260;
const CIRCLE_SEGMENT_COUNT: u32 = 72;

pub(super) enum Geometry {
    Markers {
        radius: u32,
    },
    Line {
        width: u32,
    },
    Polygon {
        opacity: f64,
    },
    /// Defined by two opposite corners.
    Rectangle,
    Text {
        text: String,
        alignment: HPos,
    },
}

pub(super) struct Shape {
    pub geometry: Geometry,
    pub colour: Colour,
    /// At least one point, all finite and in axis coordinates.
    pub points: Vec<Point>,
}

pub(crate) struct Bar {
    pub label: String,
    pub length: f64,
    pub colour: Colour,
}

pub(crate) struct Plot {
    pub(super) title: String,
    pub(super) x_axis: Axis,
    pub(super) y_axis: Axis,
    pub(super) has_visible_axes: bool,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) shapes: Vec<Shape>,
    pub(super) legend: Vec<(String, Colour)>,
}

/// Converts polar to Cartesian coordinates. The angle is a fraction of a cycle, measured clockwise
/// from the top.
pub(crate) fn convert_polar(cycle_fraction: f64, radius: f64) -> Point {
    let (sin, cos) = (TAU * cycle_fraction).sin_cos();
    (radius * sin, radius * cos)
}

impl Plot {
    pub(crate) fn new(x_axis: impl Into<Axis>, y_axis: impl Into<Axis>) -> Self {
        Self {
            title: String::new(),
            x_axis: x_axis.into(),
            y_axis: y_axis.into(),
            has_visible_axes: true,
            width: DEFAULT_WIDTH,
            height: DEFAULT_HEIGHT,
            shapes: Vec::new(),
            legend: Vec::new(),
        }
    }

    /// A polar plot of one period: the unit circle, labelled at each quarter.
    pub(crate) fn polar(period: f64, size: u32) -> Self {
        let create_axis = || Axis::without_ticks("", -1.3..1.3);
        let mut plot = Self::new(create_axis(), create_axis()).with_size(size, size);
        plot.has_visible_axes = false;
        let circle = (0..=CIRCLE_SEGMENT_COUNT)
            .map(|index| convert_polar(f64::from(index) / f64::from(CIRCLE_SEGMENT_COUNT), 1.0));
        plot.add_line(circle, GREY, 1);
        for cycle_fraction in [0.0, 0.25, 0.5, 0.75] {
            let tick = [0.96, 1.04].map(|radius| convert_polar(cycle_fraction, radius));
            plot.add_line(tick, GREY, 1);
            let label = format_tick_value(cycle_fraction * period);
            plot.add_text(convert_polar(cycle_fraction, 1.17), &label, HPos::Center);
        }
        plot
    }

    /// A horizontal bar chart, with the first bar at the top and each label above its bar.
    pub(crate) fn bar_chart(x_label: &str, bars: &[Bar]) -> Self {
        let max_length = bars.iter().map(|bar| bar.length).fold(1.0, f64::max);
        let mut plot = Self::new(
            Axis::with_range(x_label, 0.0..1.05 * max_length),
            Axis::without_ticks("", -(bars.len() as f64)..0.0),
        )
        .with_size(DEFAULT_WIDTH, 50 + 38 * bars.len() as u32);
        for (bar_index, bar) in bars.iter().enumerate() {
            let y = -(bar_index as f64);
            plot.add_rectangle([(0.0, y - 0.5), (bar.length, y - 0.9)], bar.colour);
            plot.add_text((0.01 * max_length, y - 0.27), &bar.label, HPos::Left);
        }
        plot
    }

    pub(crate) fn with_title(self, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    pub(crate) fn with_size(self, width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            ..self
        }
    }

    pub(crate) fn add_points(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        colour: Colour,
        radius: u32,
    ) {
        self.add_shape(Geometry::Markers { radius }, colour, points);
    }

    pub(crate) fn add_line(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        colour: Colour,
        width: u32,
    ) {
        self.add_shape(Geometry::Line { width }, colour, points);
    }

    pub(crate) fn add_polygon(
        &mut self,
        vertices: impl IntoIterator<Item = Point>,
        colour: Colour,
        opacity: f64,
    ) {
        self.add_shape(Geometry::Polygon { opacity }, colour, vertices);
    }

    /// Adds a line through the estimates of `curve`, over a shaded band of their intervals.
    pub(crate) fn add_band(&mut self, curve: &[(f64, Interval)], colour: Colour) {
        let upper_edge = curve.iter().map(|(x, y)| (*x, y.upper));
        let lower_edge = curve.iter().rev().map(|(x, y)| (*x, y.lower));
        self.add_polygon(upper_edge.chain(lower_edge), colour, 0.2);
        self.add_line(curve.iter().map(|(x, y)| (*x, y.estimate)), colour, 2);
    }

    pub(crate) fn add_rectangle(&mut self, corners: [Point; 2], colour: Colour) {
        self.add_shape(Geometry::Rectangle, colour, corners);
    }

    pub(crate) fn add_legend_entry(&mut self, label: &str, colour: Colour) {
        self.legend.push((label.to_owned(), colour));
    }

    fn add_text(&mut self, position: Point, text: &str, alignment: HPos) {
        let text = text.to_owned();
        self.add_shape(Geometry::Text { text, alignment }, FOREGROUND, [position]);
    }

    /// Adds a shape, omitting points that are not finite.
    fn add_shape(
        &mut self,
        geometry: Geometry,
        colour: Colour,
        points: impl IntoIterator<Item = Point>,
    ) {
        let points: Vec<Point> = points
            .into_iter()
            .map(|(x, y)| (self.x_axis.to_coordinate(x), self.y_axis.to_coordinate(y)))
            .filter(|(x, y)| x.is_finite() && y.is_finite())
            .collect();
        if !points.is_empty() {
            self.shapes.push(Shape {
                geometry,
                colour,
                points,
            });
        }
    }
}
