//! Loading of the public data sets, and construction of modified or simulated ones.

use std::path::Path;

use bsa::Series;
use bsa::simulate::{Signal, Simulation};
use circ_cosinor::{Expression, Sample, SampleSheet, Study, Tissue};
use circ_io::StudyFiles;

/// Reads the log-scale matrices and the `samples.tsv` of the data set `name`.
pub fn read_study(data_directory: &Path, name: &str) -> Study {
    let directory = data_directory.join(name);
    let is_matrix = |path: &Path| {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        file_name.ends_with(".gz")
            && !file_name.starts_with("counts")
            && !file_name.starts_with("published")
    };
    let matrix_paths = std::fs::read_dir(&directory)
        .unwrap_or_else(|error| panic!("cannot list {}: {error}", directory.display()))
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_matrix(path));
    StudyFiles::new(matrix_paths)
        .sheet(directory.join("samples.tsv"))
        .read()
        .unwrap_or_else(|error| panic!("cannot read data set {name}: {error}"))
        .data
}

/// Reads the `series.tsv` of the data set `name`, from `start_time` onwards.
pub fn read_series(data_directory: &Path, name: &str, start_time: f64) -> Series {
    let file = circ_io::read_series(data_directory.join(name).join("series.tsv"))
        .unwrap_or_else(|error| panic!("cannot read data set {name}: {error}"))
        .data;
    build_series(file.times, file.names.into_iter().zip(file.values))
        .between(start_time, f64::INFINITY)
        .expect("the series should extend past start_time")
}

/// Builds a set of series from their common `times` and their (name, values) pairs.
pub fn build_series(
    times: Vec<f64>,
    columns: impl IntoIterator<Item = (String, Vec<f64>)>,
) -> Series {
    let empty = Series::new(times).expect("times should be valid");
    columns
        .into_iter()
        .try_fold(empty, |series, (name, values)| series.with(name, values))
        .expect("each series should have a unique name and one value per time")
}

/// Simulates `count` series of the same `signal`, with independent noise.
pub fn simulate_replicates(simulation: Simulation, signal: &Signal, count: usize) -> Series {
    (0..count)
        .fold(simulation, |simulation, _| simulation.with(signal.clone()))
        .generate()
        .expect("simulation settings should be valid")
}

/// Builds a study from its matrices and the rows of its sample sheet.
pub fn build_study(
    matrices: impl IntoIterator<Item = Expression>,
    samples: impl IntoIterator<Item = Sample>,
) -> Study {
    let sheet = SampleSheet::new(samples).expect("samples should be valid");
    Study::new(matrices, &sheet).expect("the matrices should match the sample sheet")
}

/// Builds a single-tissue study by applying `transform` to each column index and
/// sample of `tissue`. A sample for which it returns `None` is dropped.
pub fn filter_map_samples(
    tissue: &Tissue,
    mut transform: impl FnMut(usize, Sample) -> Option<Sample>,
) -> Study {
    let (columns, samples): (Vec<usize>, Vec<Sample>) = tissue
        .samples()
        .iter()
        .enumerate()
        .filter_map(|(column, sample)| Some((column, transform(column, sample.clone())?)))
        .unzip();
    let values = tissue
        .expression()
        .rows()
        .flat_map(|row| columns.iter().map(|&column| row[column]))
        .collect();
    let matrix = Expression::new(
        tissue.expression().genes(),
        samples.iter().map(|sample| &sample.name),
        values,
    )
    .expect("a subset of the columns should be a valid matrix");
    build_study([matrix], samples)
}
