//! The report's colours.

use plotters::style::RGBColor;

pub(crate) type Colour = RGBColor;

pub(crate) const BLUE: Colour = RGBColor(0, 114, 178);
pub(crate) const ORANGE: Colour = RGBColor(213, 94, 0);
pub(crate) const GREEN: Colour = RGBColor(0, 158, 115);
pub(crate) const PINK: Colour = RGBColor(204, 121, 167);
pub(crate) const GREY: Colour = RGBColor(150, 158, 166);
/// The colour of text and axes.
pub(super) const FOREGROUND: Colour = RGBColor(45, 55, 66);

/// A categorical palette after Okabe and Ito, which is safe for colour-blind readers.
pub(crate) const PALETTE: [Colour; 7] = [
    BLUE,
    ORANGE,
    GREEN,
    PINK,
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];

/// Maps `value` to a diverging scale: blue at −1 and below, white at 0, orange at 1 and above.
pub(crate) fn map_diverging_colour(value: f64) -> Colour {
    let RGBColor(red, green, blue) = if value < 0.0 { BLUE } else { ORANGE };
    let saturation = value.abs().min(1.0);
    let interpolate = |channel: u8| (255.0 + saturation * (f64::from(channel) - 255.0)) as u8;
    RGBColor(interpolate(red), interpolate(green), interpolate(blue))
}
