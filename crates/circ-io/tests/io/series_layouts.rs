//! Detection of the time column, the series labels and the other roles in tables of series.

use circ_io::{DateOrder, Hint, Input, Loaded, Orientation, Series, SeriesFile, TimeUnit};

type FormatDayAndHour = fn(usize, usize) -> String;
type FormatIndex = fn(usize) -> String;

/// Three days of hourly readings.
const TIME_COUNT: usize = 72;

/// An irregular sequence, which differs between series.
fn compute_value(series: usize, index: usize) -> f64 {
    ((index * index * 7 + index * 13 + series * 31 + index * series * 5) % 41) as f64 + 0.25
}

/// A header, and one line for each index below `row_count`.
fn build_text(header: &str, row_count: usize, format_row: impl Fn(usize) -> String) -> String {
    (0..row_count).fold(format!("{header}\n"), |text, index| {
        text + &format_row(index) + "\n"
    })
}

fn open_text(text: &str) -> SeriesFile {
    SeriesFile::new(Input::from_bytes("series", text))
}

/// A table whose series `a` and `b` follow the cells that `format_times` gives for each index.
fn build_wide(time_headers: &str, format_times: impl Fn(usize) -> String) -> String {
    build_text(&format!("{time_headers},a,b"), TIME_COUNT, |index| {
        format!(
            "{},{},{}",
            format_times(index),
            compute_value(0, index),
            compute_value(1, index)
        )
    })
}

/// Asserts that `file` has the series `names`, with their values and with the times that
/// `compute_time` gives for a series and an index.
#[track_caller]
fn assert_series(
    file: &SeriesFile,
    names: &[&str],
    compute_time: impl Fn(usize, usize) -> f64,
) -> Loaded<Vec<Series>> {
    let loaded = file.read().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(
        Vec::from_iter(loaded.data.iter().flat_map(|set| &set.names)),
        names
    );
    let all_series = loaded
        .data
        .iter()
        .flat_map(|set| set.values.iter().map(|values| (&set.times, values)));
    for (series, (times, values)) in all_series.enumerate() {
        let mut points: Vec<(f64, f64)> =
            times.iter().copied().zip(values.iter().copied()).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(points.len(), TIME_COUNT);
        for (index, (time, value)) in points.into_iter().enumerate() {
            let expected_time = compute_time(series, index);
            assert!(
                (time - expected_time).abs() < 1e-9,
                "index {index}: expected {expected_time}, found {time}"
            );
            assert_eq!(value, compute_value(series, index));
        }
    }
    loaded
}

#[track_caller]
fn assert_hourly(file: &SeriesFile) -> Loaded<Vec<Series>> {
    assert_series(file, &["a", "b"], |_, index| index as f64)
}

#[track_caller]
fn assert_refused(file: &SeriesFile, hint: Hint, expected_text: &str) {
    let error = file.read().unwrap_err();
    assert!(
        error.hint() == Some(hint) && error.to_string().contains(expected_text),
        "{error}"
    );
}

#[track_caller]
fn assert_noted<T>(loaded: &Loaded<T>, names: &[&str]) {
    let notes: String = loaded.notes.iter().map(ToString::to_string).collect();
    assert!(names.iter().all(|name| notes.contains(name)), "{notes}");
}

#[test]
fn measurements_are_never_read_as_times() {
    let format_counts = |index: usize| format!("{},{}", usize::from(index % 17 == 5), index % 3);
    let format_trends = |index: usize| format!("{},{}", index * index, index % 3);
    for text in [
        build_text("wheel,food", TIME_COUNT, format_counts),
        build_text("cell1,cell2", TIME_COUNT, format_trends),
    ] {
        assert_refused(&open_text(&text), Hint::Step, "expected a column of times");
    }
    let text = build_text("a,b", TIME_COUNT, |index| {
        format!("{},{}", compute_value(0, index), compute_value(1, index))
    });
    assert_series(&open_text(&text).step(0.5), &["a", "b"], |_, index| {
        0.5 * index as f64
    });
    assert!(open_text(&text).step(0.0).read().is_err());
    let error = open_text(&text.replacen("\n", "\n1,2\n\n", 1))
        .step(1.0)
        .read()
        .unwrap_err();
    assert!(
        error.to_string().contains("row 3: a row without values"),
        "{error}"
    );
}

#[test]
fn parts_of_a_time_are_combined() {
    let layouts: [(&str, FormatDayAndHour); 7] = [
        ("day,ZT", |day, hour| format!("{},{hour}", day + 5)),
        ("Time,DAY", |day, hour| format!("{hour}:00,{day}")),
        ("Day,Hour", |day, hour| {
            format!("{},{hour}", ["Mon", "Tue", "Wed"][day])
        }),
        ("date,hour", |day, hour| {
            format!("2024-06-{:02},{hour}", day + 1)
        }),
        ("Date,Time", |day, hour| {
            format!(
                "{} Jun 24,{}:00 {}",
                day + 1,
                (hour + 11) % 12 + 1,
                ["AM", "PM"][hour / 12]
            )
        }),
        ("year,month,day,hour", |day, hour| {
            format!("2024,6,{},{hour}", day + 1)
        }),
        ("time", |_, hour| format!("{hour:02}00")),
    ];
    for (headers, format_time) in layouts {
        assert_hourly(&open_text(&build_wide(headers, |index| {
            format_time(index / 24, index % 24)
        })));
    }
    let quarters = build_wide("hour,min", |index| {
        format!("{},{}", index / 4, index % 4 * 15)
    });
    assert_series(&open_text(&quarters), &["a", "b"], |_, index| {
        index as f64 / 4.0
    });
    let months = build_wide("Year,Month", |index| {
        format!("{},{}", 1990 + index / 12, index % 12 + 1)
    });
    assert_series(&open_text(&months), &["a", "b"], |_, index| {
        1990.0 + index as f64 / 12.0
    });
}

#[test]
fn restarting_times_require_an_explicit_column() {
    let text = build_wide("hour", |index| (index % 24).to_string());
    assert_refused(
        &open_text(&text),
        Hint::SeriesOrTimeColumn,
        "restart in row 26",
    );
    assert_eq!(
        open_text(&text)
            .time_column("hour".to_owned())
            .read()
            .unwrap()
            .data[0]
            .times[24],
        0.0
    );
}

#[test]
fn real_time_is_preferred_to_a_row_index() {
    for headers in [
        "Index,Elapsed (h)",
        "timepoint,hours",
        ",x",
        "Frame,x",
        "Cycle Nr.,Time [h]",
    ] {
        let text = build_wide(headers, |index| {
            format!("{},{}", index + 1, 0.5 * index as f64)
        });
        assert_series(&open_text(&text), &["a", "b"], |_, index| {
            0.5 * index as f64
        });
    }
}

#[test]
fn several_time_columns_must_agree() {
    let equivalent = build_wide("Time (min),Time (h)", |index| {
        format!("{},{index}", 60 * index)
    });
    assert_noted(&assert_hourly(&open_text(&equivalent)), &["\"Time (min)\""]);
    let shifted = build_wide("hours,ZT", |index| format!("{},{index}", index + 7));
    assert_refused(
        &open_text(&shifted),
        Hint::TimeColumn,
        "column \"hours\" or column \"ZT\"",
    );
    assert_hourly(&open_text(&shifted).time_column("zt".to_owned()));
    let minutes = Input::from_bytes("series", build_wide("t", |index| (60 * index).to_string()));
    assert_hourly(&SeriesFile::new(minutes.time_unit(TimeUnit::Minutes)));
}

#[test]
fn each_time_column_applies_to_its_own_values() {
    for header in ["time,a,time,b", "Time 1,a,Time 2,b", "x1,a,x2,b"] {
        let text = build_text(header, TIME_COUNT, |index| {
            format!(
                "{index},{},{},{}",
                compute_value(0, index),
                2 * index,
                compute_value(1, index)
            )
        });
        assert_series(&open_text(&text), &["a", "b"], |series, index| {
            ((series + 1) * index) as f64
        });
    }
}

#[test]
fn date_order_is_detected_from_consecutive_days() {
    let spellings: [fn(usize) -> String; 6] = [
        |day| format!("{day:02}.06.2024"),
        |day| format!("06.{day:02}.2024"),
        |day| format!("6/{day}/24"),
        |day| format!("24-06-{day:02}"),
        |day| format!("{day}-JUN-24"),
        |day| format!("2024/06/{day:02}"),
    ];
    for format_date in spellings {
        assert_hourly(&open_text(&build_wide("time", |index| {
            format!("{} {}:00", format_date(index / 24 + 1), index % 24)
        })));
    }
    let daily = Input::from_bytes("series", "date,a\n11/05/01,3\n11/05/02,1\n11/05/03,4\n");
    assert_refused(
        &SeriesFile::new(daily.clone()),
        Hint::DateOrder,
        "year-first",
    );
    assert_eq!(
        SeriesFile::new(daily.date_order(DateOrder::YearFirst))
            .read()
            .unwrap()
            .data[0]
            .times,
        [0.0, 24.0, 48.0]
    );
}

#[test]
fn twelve_hour_clock_needs_its_markers() {
    let format_hour = |index: usize| (index + 11) % 12 + 1;
    let unmarked = build_wide("time", |index| format!("{}:00", format_hour(index)));
    let dated = build_wide("time", |index| {
        format!("2024-06-0{} {}:00", index / 24 + 1, format_hour(index))
    });
    let partly_marked = build_wide("time", |index| {
        format!("{}:00{}", format_hour(index), ["", " pm"][index / 12 % 2])
    });
    for text in [unmarked, dated, partly_marked] {
        assert_refused(&open_text(&text), Hint::TimeUnit, "12-hour");
    }
}

#[test]
fn clock_changes_need_a_time_zone() {
    // The index of the first reading after the change, and the change.
    for (month, first_day, zone, change_index, shift) in [
        (10, 26, "Europe/Berlin", 27, -1),
        (3, 9, "America/New_York", 26, 1),
        (11, 2, "America/Chicago", 26, -1),
    ] {
        let text = build_wide("time", |index| {
            let hour = index as i32 + if index >= change_index { shift } else { 0 };
            format!(
                "2024-{month:02}-{:02} {:02}:00",
                first_day + hour / 24,
                hour % 24
            )
        });
        assert_refused(&open_text(&text), Hint::TimeZone, "daylight saving");
        assert_hourly(&open_text(&text).time_zone(zone.to_owned()));
    }
    let skip_hour = |index: usize| index + usize::from(index >= 26);
    let midsummer_gap = build_wide("time", |index| {
        format!(
            "2024-07-{} {:02}:00",
            16 + skip_hour(index) / 24,
            skip_hour(index) % 24
        )
    });
    assert_series(&open_text(&midsummer_gap), &["a", "b"], |_, index| {
        skip_hour(index) as f64
    });
    assert!(
        open_text(&midsummer_gap)
            .time_zone("Mars/Olympus".to_owned())
            .read()
            .is_err()
    );
}

#[test]
fn monitor_files_give_one_series_per_channel() {
    let format_row = |index: usize, status: u8, data_type: &str| {
        let channels: Vec<String> = (0..32)
            .map(|channel| compute_value(channel, index).to_string())
            .collect();
        format!(
            "{}\t{} Jun 24\t{:02}:00:00\t{status}\t0\t3\t0\t{data_type}\t0\t1\t{}",
            index + 900,
            index / 24 + 1,
            index % 24,
            channels.join("\t")
        )
    };
    let names: Vec<String> = (1..=32)
        .map(|channel| format!("channel {channel}"))
        .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let text = build_text("", TIME_COUNT + 2, |index| {
        format_row(index, if index < TIME_COUNT { 1 } else { 51 }, "Ct")
    });
    for text in [text.replace('\t', ","), text] {
        assert_noted(
            &assert_series(&open_text(&text), &names, |_, index| index as f64),
            &["2 row(s)"],
        );
    }
    let two_types = build_text("", 2 * TIME_COUNT, |index| {
        format_row(index / 2, 1, ["MT", "Pn"][index % 2])
    });
    let sets = open_text(&two_types).read().unwrap().data;
    assert_eq!(
        (&*sets[0].names[0], &*sets[1].names[31], sets[1].times.len()),
        ("MT channel 1", "Pn channel 32", TIME_COUNT)
    );
}

#[test]
fn long_format_labels_are_detected() {
    type FormatRow = fn(usize, usize, f64) -> String;
    let layouts: [(&str, [&str; 3], FormatRow); 6] = [
        (
            "dose,time,value",
            ["0.5", "1", "1.5"],
            |series, time, value| format!("{},{time},{value}", 0.5 * (series + 1) as f64),
        ),
        (
            "Time,Well,Value",
            ["007", "008", "009"],
            |series, time, value| format!("{time},00{},{value}", series + 7),
        ),
        ("m,x,y", ["11", "12", "13"], |series, time, value| {
            format!("{},{time},{value}", series + 11)
        }),
        (
            "line,phase,hours,weight,signal",
            ["L0", "L1", "L2"],
            |series, time, value| {
                format!(
                    "L{series},{},{time},{},{value}",
                    ["light", "dark"][time / 12 % 2],
                    20 + series
                )
            },
        ),
        (
            "genotype,mouse,time,value",
            ["WT 1", "WT 2", "KO 1"],
            |series, time, value| format!("{},{time},{value}", ["WT,1", "WT,2", "KO,1"][series]),
        ),
        (
            "id,day,hour,value",
            ["#1", "#2", "#3"],
            |series, time, value| format!("#{},{},{},{value}", series + 1, time / 24, time % 24),
        ),
    ];
    let row_count = 3 * TIME_COUNT;
    // By series, by time, and scrambled by a stride that is coprime to the number of times.
    let orders: [fn(usize) -> (usize, usize); 3] = [
        |row| (row / TIME_COUNT, row % TIME_COUNT),
        |row| (row % 3, row / 3),
        |row| (row % 3, row / 3 * 29 % TIME_COUNT),
    ];
    for (header, names, format_row) in layouts {
        for locate in &orders[..if header == "m,x,y" { 2 } else { 3 }] {
            let text = build_text(header, row_count, |row| {
                let (series, index) = locate(row);
                format_row(series, index, compute_value(series, index))
            });

            assert_series(&open_text(&text), &names, |_, index| index as f64);
        }
    }
}

#[test]
fn series_keep_their_own_times() {
    let compute_time = |series: usize, index: usize| index as f64 + series as f64 / 8.0;
    for header in ["animal,time,value", "line,time,value"] {
        let text = build_text(header, 3 * TIME_COUNT, |row| {
            format!(
                "L{},{},{}",
                row % 3,
                compute_time(row % 3, row / 3),
                compute_value(row % 3, row / 3)
            )
        });
        let loaded = assert_series(&open_text(&text), &["L0", "L1", "L2"], compute_time);
        assert_eq!(loaded.data.len(), 3);
        assert_eq!(
            open_text(&text)
                .series_column("none".to_owned())
                .read()
                .unwrap()
                .data[0]
                .names,
            ["value"]
        );
    }
}

#[test]
fn common_axis_is_refused_if_it_would_be_nearly_empty() {
    let text = build_text("well,time,value", 20_000, |row| {
        format!("W{},{}.{:04},{}", row / 10, row % 10, row / 10, row % 7)
    });
    assert_eq!(open_text(&text).read().unwrap().data.len(), 2_000);
    let error = circ_io::read_series(Input::from_bytes("series", text)).unwrap_err();
    assert!(error.to_string().contains("SeriesFile"), "{error}");
}

#[test]
fn summaries_and_annotations_are_excluded_and_named() {
    let text = build_text(
        "Plate 7\ntime,a,b,Mean,SD,light,comment",
        TIME_COUNT,
        |index| {
            let (a, b) = (compute_value(0, index), compute_value(1, index));
            format!(
                "{index},{a},{b},{},{},{},",
                a.midpoint(b),
                (a - b).abs() / 2_f64.sqrt(),
                ["on", "off"][index / 12 % 2]
            )
        },
    );
    let loaded = assert_hourly(&open_text(
        &(text.replace(",on,\n", ",on,fed\n") + "# end\nAverage,1,2\n"),
    ));
    assert_noted(
        &loaded,
        &[
            "Plate 7",
            "\"Mean\"",
            "\"SD\"",
            "\"light\"",
            "\"comment\"",
            "# end",
            "row 76",
        ],
    );
    for (header, names) in [
        ("time,Mean1,Mean2", ["Mean1", "Mean2"]),
        ("time,LD,SD", ["LD", "SD"]),
    ] {
        let text = build_wide("time", |index| index.to_string()).replace("time,a,b", header);
        assert_series(&open_text(&text), &names, |_, index| index as f64);
    }
}

#[test]
fn series_in_rows_are_recognised_by_their_times() {
    let build_rows = |corner: &str, labels: [&str; 2], format_time: fn(usize) -> String| {
        let join_cells = |format_cell: &dyn Fn(usize) -> String| {
            Vec::from_iter((0..TIME_COUNT).map(format_cell)).join(",")
        };
        build_text(
            &format!("{corner},{}", join_cells(&format_time)),
            2,
            |series| {
                format!(
                    "{},{}",
                    labels[series],
                    join_cells(&|index| compute_value(series, index).to_string())
                )
            },
        )
    };
    let layouts: [(&str, [&str; 2], FormatIndex); 4] = [
        ("#", ["1", "2"], |index| format!("CT{}", 2 * index)),
        ("gene", ["#1", "#2"], |index| {
            format!("Liver_ZT{}_1", 2 * index)
        }),
        ("id", ["101", "102"], |index| (2 * index).to_string()),
        ("", ["x", "y"], |index| format!("X{}", 2 * index)),
    ];
    for (corner, labels, format_time) in layouts {
        assert_series(
            &open_text(&build_rows(corner, labels, format_time)),
            &labels,
            |_, index| 2.0 * index as f64,
        );
    }
    let labels = ["10", "30", "50", "70", "90", "110"];
    let rows = labels.iter().enumerate().map(|(series, label)| {
        let values = (0..TIME_COUNT).map(|index| format!(",{}", compute_value(series, index)));
        format!("\n{label}{}", String::from_iter(values))
    });
    let header = (0..TIME_COUNT).map(|index| format!(",{}", 2 * index));
    let ambiguous = open_text(&String::from_iter(header.chain(rows)));
    assert_refused(
        &ambiguous,
        Hint::Orientation,
        "per column or one series per row",
    );
    assert_series(
        &ambiguous.orientation(Orientation::Rows),
        &labels,
        |_, index| 2.0 * index as f64,
    );
}

#[test]
fn thousands_separators_are_not_read_as_decimal_marks() {
    let late_separator = build_text("time\tcounts", 400, |index| {
        format!("{index}\t{}", if index < 390 { "950" } else { "1.020" })
    });
    for text in [&*late_separator, "time;counts\n0;6,187\n1;797\n2;1,008\n"] {
        assert_refused(&open_text(text), Hint::Decimal, "beside");
    }
    let fixed_decimals = open_text("time,a,light\n0,6.187,1\n1,7.200,2\n2,1.008,1\n")
        .read()
        .unwrap();
    assert_eq!(fixed_decimals.data[0].values[0], [6.187, 7.2, 1.008]);
}

#[test]
fn spreadsheet_errors_are_missing_and_unclosed_quotes_are_refused() {
    let sets = open_text("time,a\n0,#SPILL!\n1,#CALC!\n2,5\n")
        .read()
        .unwrap()
        .data;
    assert_eq!(format!("{:?}", sets[0].values), "[[NaN, NaN, 5.0]]");
    for line_ending in ["\n", "\r\n", "\r"] {
        let text = "time,note,a\n0,\"fed,1\n1,,2\n2,5\" dish,3\n3,,4\n".replace('\n', line_ending);
        assert!(
            open_text(&text)
                .read()
                .unwrap_err()
                .to_string()
                .contains("unclosed quote")
        );
    }
    assert_eq!(
        open_text("time,note,a\n0,\"fed,\nlate\",1\n1,,2\n2,,3\n")
            .read()
            .unwrap()
            .data[0]
            .values,
        [[1.0, 2.0, 3.0]]
    );
}
