//! Renders a [`Plot`] as an HTML figure with inline SVG.

use std::ops::Range;

use anyhow::Result;
use maud::{Markup, PreEscaped, html};
use plotters::coord::combinators::{BindKeyPoints, WithKeyPoints};
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{Pos, VPos};

use super::axis::AxisLayout;
use super::colour::FOREGROUND;
use super::figure::{Geometry, Plot, Shape};

/// SVG units per CSS pixel. `plotters` rounds coordinates to integers, so plots are drawn enlarged
/// and the style sheet scales them down.
const UNITS_PER_PIXEL: u32 = 4;
const MARKER_OPACITY: f64 = 0.65;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<FixedTickRange, FixedTickRange>>;

pub(crate) fn render_figure(plot: &Plot) -> Markup {
    html! {
        figure style={ "width:" (plot.width) "px" } {
            @if !plot.title.is_empty() { figcaption { (plot.title) } }
            @match render_svg(plot) {
                Ok(svg) => (PreEscaped(svg)),
                Err(error) => p { "This plot could not be drawn: " (error) },
            }
            div.legend {
                @for (label, RGBColor(red, green, blue)) in &plot.legend {
                    span { i style={ "background:rgb(" (red) "," (green) "," (blue) ")" } {} (label) } " "
                }
            }
        }
    }
}

fn render_svg(plot: &Plot) -> Result<String> {
    let mut svg = String::new();
    draw_plot(plot, &mut svg)?;
    Ok(svg)
}

fn draw_plot(plot: &Plot, svg: &mut String) -> Result<()> {
    let size = (UNITS_PER_PIXEL * plot.width, UNITS_PER_PIXEL * plot.height);
    let drawing_area = SVGBackend::with_string(svg, size).into_drawing_area();
    let points = || plot.shapes.iter().flat_map(|shape| &shape.points);
    let x_layout = plot.x_axis.compute_layout(points().map(|(x, _)| *x));
    let y_layout = plot.y_axis.compute_layout(points().map(|(_, y)| *y));

    let mut builder = ChartBuilder::on(&drawing_area);
    if plot.has_visible_axes {
        let max_tick_label_length = y_layout
            .ticks
            .iter()
            .map(|tick| plot.y_axis.format_tick(*tick).len() as u32)
            .max()
            .unwrap_or(0);
        builder
            .margin(6 * UNITS_PER_PIXEL)
            .margin_right(14 * UNITS_PER_PIXEL)
            .x_label_area_size(38 * UNITS_PER_PIXEL)
            .y_label_area_size((28 + 7 * max_tick_label_length) * UNITS_PER_PIXEL);
    }
    let mut chart = builder.build_cartesian_2d(
        FixedTickRange::from(x_layout),
        FixedTickRange::from(y_layout),
    )?;
    let font = ("sans-serif", 14 * UNITS_PER_PIXEL)
        .into_font()
        .color(&FOREGROUND);
    if plot.has_visible_axes {
        chart
            .configure_mesh()
            .disable_mesh()
            .axis_style(FOREGROUND.stroke_width(UNITS_PER_PIXEL))
            .set_all_tick_mark_size(4 * UNITS_PER_PIXEL)
            .label_style(font.clone())
            .x_desc(&plot.x_axis.label)
            .y_desc(&plot.y_axis.label)
            .x_label_formatter(&|x| plot.x_axis.format_tick(*x))
            .y_label_formatter(&|y| plot.y_axis.format_tick(*y))
            .draw()?;
    }
    for shape in &plot.shapes {
        draw_shape(&mut chart, shape, &font)?;
    }
    Ok(drawing_area.present()?)
}

fn draw_shape(chart: &mut Chart<'_, '_>, shape: &Shape, font: &TextStyle<'_>) -> Result<()> {
    let Shape {
        geometry,
        colour,
        points,
    } = shape;
    match geometry {
        Geometry::Markers { radius } => {
            let style = colour.mix(MARKER_OPACITY).filled();
            let create_marker = |&point| Circle::new(point, UNITS_PER_PIXEL * radius, style);
            chart.draw_series(points.iter().map(create_marker))?
        }
        Geometry::Line { width } => {
            let style = colour.stroke_width(UNITS_PER_PIXEL * width);
            chart.draw_series([PathElement::new(points.clone(), style)])?
        }
        Geometry::Polygon { opacity } => {
            chart.draw_series([Polygon::new(points.clone(), colour.mix(*opacity))])?
        }
        Geometry::Rectangle => {
            let corners = [points[0], points[points.len() - 1]];
            chart.draw_series([Rectangle::new(corners, colour.filled())])?
        }
        Geometry::Text { text, alignment } => {
            let style = font.pos(Pos::new(*alignment, VPos::Center));
            chart.draw_series([Text::new(text.clone(), points[0], style)])?
        }
    };
    Ok(())
}

/// A coordinate range with explicit ticks. [`WithKeyPoints`] over `f64` does not implement the
/// label formatting that `configure_mesh` requires, so this wrapper selects the default formatting.
struct FixedTickRange(WithKeyPoints<RangedCoordf64>);

impl From<AxisLayout> for FixedTickRange {
    fn from(layout: AxisLayout) -> Self {
        Self(layout.range.with_key_points(layout.ticks))
    }
}

impl Ranged for FixedTickRange {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.0.map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.0.key_points(hint)
    }

    fn range(&self) -> Range<f64> {
        self.0.range()
    }
}
