//! Property tests that write random studies and series in each layout, and read them back.

use circ_io::{Input, SeriesFile, StudyFiles};
use circ_mcmc::testing::strategies::seeded;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::encodings::format_debug;

/// How a program saves a table.
#[derive(Clone, Copy, Debug)]
struct Dialect {
    delimiter: char,
    has_decimal_comma: bool,
    has_title: bool,
    has_upper_case_header: bool,
    line_ending: &'static str,
}

impl Dialect {
    fn format_number(self, value: f64) -> String {
        match value.is_nan() {
            true => "NA".to_owned(),
            false if self.has_decimal_comma => value.to_string().replace('.', ","),
            false => value.to_string(),
        }
    }

    fn format_header(self, header: &str) -> String {
        if self.has_upper_case_header {
            header.to_uppercase()
        } else {
            header.to_owned()
        }
    }

    fn write_rows(self, rows: impl IntoIterator<Item = Vec<String>>) -> Input {
        let title = self.has_title.then(|| vec!["Exported results".to_owned()]);
        let lines = title
            .into_iter()
            .chain(rows)
            .map(|row| row.join(&self.delimiter.to_string()) + self.line_ending);
        Input::from_bytes("table", String::from_iter(lines))
    }
}

fn generate_dialect() -> impl Strategy<Value = Dialect> {
    let delimiters = proptest::sample::select(&[',', ';', '\t', '|'][..]);
    (delimiters, any::<[bool; 4]>()).prop_map(|(delimiter, flags)| Dialect {
        delimiter,
        has_decimal_comma: flags[0] && matches!(delimiter, ';' | '\t'),
        has_title: flags[1],
        has_upper_case_header: flags[2],
        line_ending: if flags[3] { "\r\n" } else { "\n" },
    })
}

/// Rows of values with two decimals, of which a few after the first two rows are missing.
fn generate_values(row_count: usize, column_count: usize) -> impl Strategy<Value = Vec<Vec<f64>>> {
    let cell = (-9_999..99_999, 0..20)
        .prop_map(|(hundredths, draw)| (f64::from(hundredths) / 100.0, draw == 0));
    vec(vec(cell, column_count), row_count).prop_map(|rows| {
        let convert_row = |(index, row): (usize, Vec<(f64, bool)>)| {
            Vec::from_iter(row.into_iter().map(|(value, is_missing)| {
                if is_missing && index > 1 {
                    f64::NAN
                } else {
                    value
                }
            }))
        };
        rows.into_iter().enumerate().map(convert_row).collect()
    })
}

/// Uneven times in quarters of an hour, and the values of each series at them.
fn generate_series() -> impl Strategy<Value = (Vec<f64>, Vec<Vec<f64>>)> {
    (2..6_usize, 12..60_usize).prop_flat_map(|(series_count, time_count)| {
        let times = vec(1..12, time_count).prop_map(|steps| {
            Vec::from_iter(steps.into_iter().scan(0.0, |time, step| {
                Some(std::mem::replace(time, *time + f64::from(step) / 4.0))
            }))
        });
        (times, generate_values(series_count, time_count))
    })
}

fn format_clock(hours: f64) -> String {
    format!("{:02}:{:02}", (hours % 24.0).floor(), hours.fract() * 60.0)
}

/// Writes series in the layout with this index.
fn write_series(
    layout: usize,
    dialect: Dialect,
    times: &[f64],
    names: &[String],
    values: &[Vec<f64>],
) -> Input {
    let number = |value: f64| dialect.format_number(value);
    let headers = |headers: &[&str]| {
        Vec::from_iter(headers.iter().map(|header| dialect.format_header(header)))
    };
    let write_wide = |time_headers: &[&str], format_time: &dyn Fn(usize, f64) -> Vec<String>| {
        let format_row = |(index, &time): (usize, &f64)| {
            Vec::from_iter(
                format_time(index, time)
                    .into_iter()
                    .chain(values.iter().map(|series| number(series[index]))),
            )
        };
        dialect.write_rows(
            [[headers(time_headers), names.to_vec()].concat()]
                .into_iter()
                .chain(times.iter().enumerate().map(format_row)),
        )
    };
    let write_long = |locate: &dyn Fn(usize) -> (usize, usize)| {
        let format_row = |(series, index): (usize, usize)| {
            vec![
                number(times[index]),
                names[series].clone(),
                number(values[series][index]),
            ]
        };
        dialect.write_rows(
            [headers(&["time", "line", "value"])]
                .into_iter()
                .chain((0..names.len() * times.len()).map(locate).map(format_row)),
        )
    };
    let day = |time: f64| (time / 24.0) as usize + 1;
    match layout {
        0 => write_wide(&["time"], &|_, time| vec![number(time)]),
        1 => write_wide(&["", "hours"], &|index, time| {
            vec![(index + 1).to_string(), number(time)]
        }),
        2 => write_wide(&["day", "hour"], &|_, time| {
            vec![day(time).to_string(), number(time % 24.0)]
        }),
        3 => write_wide(&["date", "time"], &|_, time| {
            vec![format!("{} Jul 2024", day(time) + 10), format_clock(time)]
        }),
        4 => write_wide(&["timestamp"], &|_, time| {
            vec![format!("2024-07-{}T{}", day(time) + 10, format_clock(time))]
        }),
        5 => write_long(&|row| (row / times.len(), row % times.len())),
        6 => write_long(&|row| (row % names.len(), row / names.len())),
        _ => {
            let format_row = |name: &String, cells: &[f64]| {
                Vec::from_iter(
                    [name.clone()]
                        .into_iter()
                        .chain(cells.iter().map(|&cell| number(cell))),
                )
            };
            dialect.write_rows(
                [format_row(&dialect.format_header("id"), times)]
                    .into_iter()
                    .chain(
                        names
                            .iter()
                            .zip(values)
                            .map(|(name, cells)| format_row(name, cells)),
                    ),
            )
        }
    }
}

/// Writes a study in the layout with this index. Sample i is taken at 4 (i mod 6) hours.
fn write_study(
    layout: usize,
    dialect: Dialect,
    genes: &[String],
    values: &[Vec<f64>],
) -> StudyFiles {
    let samples = || 0..values[0].len();
    let time = |sample: usize| (sample % 6 * 4).to_string();
    let name = |sample: usize| match layout {
        0 => format!("s{sample:02}_ZT{}", time(sample)),
        _ => format!("s{sample:02}"),
    };
    let header = |header: &str| dialect.format_header(header);
    let cell = |gene: usize, sample: usize| dialect.format_number(values[gene][sample]);
    let by_sample = |first: String, format_cell: &dyn Fn(usize) -> String| {
        Vec::from_iter([first].into_iter().chain(samples().map(format_cell)))
    };
    let gene_rows =
        (0..genes.len()).map(|gene| by_sample(genes[gene].clone(), &|sample| cell(gene, sample)));
    let sample_rows = samples().map(|sample| {
        Vec::from_iter(
            [name(sample), time(sample)]
                .into_iter()
                .chain((0..genes.len()).map(|gene| cell(gene, sample))),
        )
    });
    let long_rows = (0..genes.len()).flat_map(|gene| {
        samples().map(move |sample| {
            vec![
                genes[gene].clone(),
                name(sample),
                time(sample),
                cell(gene, sample),
            ]
        })
    });
    let rows: Vec<Vec<String>> = match layout {
        0 | 1 => [by_sample(header("gene"), &name)]
            .into_iter()
            .chain(gene_rows)
            .collect(),
        2 => [samples().map(name).collect()]
            .into_iter()
            .chain(gene_rows)
            .collect(),
        3 => [
            by_sample(header("gene"), &name),
            by_sample(header("time"), &time),
        ]
        .into_iter()
        .chain(gene_rows)
        .collect(),
        4 => [[&[header("sample"), header("time")], genes].concat()]
            .into_iter()
            .chain(sample_rows)
            .collect(),
        _ => [["gene", "sample", "time", "value"].map(header).to_vec()]
            .into_iter()
            .chain(long_rows)
            .collect(),
    };
    let files = StudyFiles::new([dialect.write_rows(rows)]);
    let sheet_rows = samples()
        .rev()
        .map(|sample| vec![time(sample), name(sample)]);
    match layout {
        1 | 2 | 6 => files.sheet(
            dialect.write_rows(
                [vec![header("time"), header("sample")]]
                    .into_iter()
                    .chain(sheet_rows),
            ),
        ),
        _ => files,
    }
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn series_round_trip((times, values) in generate_series(), dialect in generate_dialect()) {
        let names: Vec<String> = (0..values.len()).map(|series| format!("line {series}")).collect();
        for layout in 0..8 {
            let result = SeriesFile::new(write_series(layout, dialect, &times, &names, &values)).read();
            let sets = result.map_err(|error| TestCaseError::fail(format!("layout {layout}: {error}")))?.data;
            prop_assert_eq!(format_debug(Vec::from_iter(sets.iter().map(|set| (&set.times, &set.names, &set.values)))), format_debug([(&times, &names, &values)]), "layout {}", layout);
        }
    }

    #[test]
    fn studies_round_trip(values in (2..30_usize, 6..20_usize).prop_flat_map(|(genes, samples)| generate_values(genes, samples)), dialect in generate_dialect()) {
        let genes: Vec<String> = (0..values.len()).map(|gene| format!("Gene{gene}")).collect();
        for layout in 0..7 {
            let result = write_study(layout, dialect, &genes, &values).read();
            let study = result.map_err(|error| TestCaseError::fail(format!("layout {layout}: {error}")))?.data;
            let expression = study.tissues()[0].expression();
            prop_assert_eq!(format_debug((expression.genes(), expression.values())), format_debug((&genes, values.concat())), "layout {}", layout);
            prop_assert!(study.samples().enumerate().all(|(index, sample)| sample.time == Some((index % 6 * 4) as f64)), "layout {}", layout);
        }
    }
}
