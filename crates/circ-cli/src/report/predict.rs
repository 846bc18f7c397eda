//! The report of `circ predict`.

use bayct::PredictedTime;
use circ_cosinor::Period;
use circ_io::Table;

use super::page::Page;
use super::plot::{BLUE, ORANGE, Plot, convert_polar};

const MAX_PLOTTED_SAMPLES: usize = 400;

pub(crate) fn build_predict_page(
    predictions: &[PredictedTime],
    recorded_times: &[Option<f64>],
    period: Period,
    table: &Table,
) -> Page {
    let row_order = Vec::from_iter(0..predictions.len());
    let mut page = Page::new("Predicted times", table, &row_order);
    let mut caption = "The posterior distribution of each sample's molecular time. A narrow lobe \
        indicates a strong clock signal, and a full disc indicates none. An orange point marks the \
        recorded time, which the prediction does not use."
        .to_owned();
    if predictions.len() > MAX_PLOTTED_SAMPLES {
        caption += &format!(" The first {MAX_PLOTTED_SAMPLES} samples are shown.");
    }
    let plots = std::iter::zip(predictions, recorded_times)
        .take(MAX_PLOTTED_SAMPLES)
        .map(|(prediction, recorded_time)| plot_posterior(prediction, *recorded_time, period));
    page.add_section("Molecular time by sample", &caption, plots);
    page
}

fn plot_posterior(prediction: &PredictedTime, recorded_time: Option<f64>, period: Period) -> Plot {
    let mut plot = Plot::polar(period.length(), 176).with_title(format!(
        "{}: {:.1}",
        prediction.sample, prediction.molecular_time.estimate
    ));
    let probabilities = &prediction.posterior;
    let max_probability = probabilities.iter().copied().fold(0.0, f64::max);
    let vertices = probabilities
        .iter()
        .enumerate()
        .map(|(index, probability)| {
            // The square root makes the area of a sector proportional to its probability.
            let radius = 0.95 * (probability / max_probability).sqrt();
            convert_polar(index as f64 / probabilities.len() as f64, radius)
        });
    plot.add_polygon(vertices, BLUE, 0.6);
    let recorded_point = recorded_time.map(|time| convert_polar(time / period.length(), 1.0));
    plot.add_points(recorded_point, ORANGE, 4);
    plot
}
