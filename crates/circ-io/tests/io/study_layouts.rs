//! Detection of the times, subjects and groups of samples, and of the layouts of matrices.

use circ_cosinor::{Period, Sample, Study};
use circ_io::{
    Error, FileRole, Hint, Input, Loaded, SheetColumns, StudyFiles, TimeUnit, times_from_names,
};

type FormatIndex = fn(usize) -> String;

/// Two replicates at each of 0, 4, …, 20 h.
const SAMPLE_COUNT: usize = 12;
const GENES: [&str; 4] = ["Per1", "Dbp", "Actb", "Cry1"];

fn compute_time(sample: usize) -> usize {
    sample / 2 * 4
}

fn compute_value(gene: usize, sample: usize) -> f64 {
    (gene * 20 + (sample * 7 + gene * sample) % 13) as f64 + 0.5
}

fn join_samples(format_cell: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..SAMPLE_COUNT).map(format_cell)).join(",")
}

fn build_matrix(format_name: impl Fn(usize) -> String) -> String {
    let format_row = |(gene, name)| {
        format!(
            "{name},{}\n",
            join_samples(|sample| compute_value(gene, sample).to_string())
        )
    };
    format!("gene,{}\n", join_samples(format_name))
        + &String::from_iter(GENES.iter().enumerate().map(format_row))
}

fn format_name(sample: usize) -> String {
    format!("S{:02}", sample + 1)
}

fn build_sheet(headers: &str, format_cells: impl Fn(usize) -> String) -> Input {
    let rows = (0..SAMPLE_COUNT)
        .map(|sample| format!("{},{}\n", format_name(sample), format_cells(sample)));
    Input::from_bytes(
        "sheet",
        format!("sample,{headers}\n") + &String::from_iter(rows),
    )
}

fn open_matrix(text: &str) -> StudyFiles {
    StudyFiles::new([Input::from_bytes("matrix", text)]).file_role(FileRole::Group)
}

fn open_with_sheet(sheet: Input) -> StudyFiles {
    open_matrix(&build_matrix(format_name)).sheet(sheet)
}

/// Asserts that the study has every gene, and that each sample's values are at its time.
#[track_caller]
fn assert_study(result: Result<Loaded<Study>, Error>) -> Loaded<Study> {
    let loaded = result.unwrap_or_else(|error| panic!("{error}"));
    let tissue = &loaded.data.tissues()[0];
    assert_eq!(tissue.expression().genes(), GENES);
    assert_eq!(tissue.samples().len(), SAMPLE_COUNT);
    for (column, Sample { name, time, .. }) in tissue.samples().iter().enumerate() {
        let has_values = |&sample: &usize| {
            (0..GENES.len())
                .all(|gene| tissue.expression().row(gene)[column] == compute_value(gene, sample))
        };
        let expected_time = compute_time((0..SAMPLE_COUNT).find(has_values).unwrap()) as f64;
        assert!(
            Period::DAY.difference(time.unwrap(), expected_time).abs() < 0.01,
            "{name}: {time:?}"
        );
    }
    loaded
}

#[track_caller]
fn assert_refused(files: &StudyFiles, hint: Hint, expected_text: &str) {
    let error = files.read().unwrap_err();
    assert!(
        error.hint() == Some(hint) && error.to_string().contains(expected_text),
        "{error}"
    );
}

#[track_caller]
fn assert_noted(loaded: &Loaded<Study>, names: &[&str]) {
    let notes: String = loaded.notes.iter().map(ToString::to_string).collect();
    assert!(names.iter().all(|name| notes.contains(name)), "{notes}");
}

#[test]
fn time_units_are_converted() {
    let layouts: [(&str, FormatIndex); 6] = [
        ("time", |hours| (60 * hours).to_string()),
        ("Time (min)", |hours| (60 * hours).to_string()),
        ("time_s", |hours| (3600 * hours).to_string()),
        ("days", |hours| format!("{:.4}", 3.0 + hours as f64 / 24.0)),
        ("time", |hours| {
            format!("{:.5}", 45_352.0 + hours as f64 / 24.0)
        }),
        ("TOD", |hours| format!("{hours:02}00")),
    ];
    for (header, format_time) in layouts {
        let loaded = assert_study(
            open_with_sheet(build_sheet(header, |sample| {
                format_time(compute_time(sample))
            }))
            .read(),
        );
        assert_noted(&loaded, &["converted to hours"]);
    }
    let days = build_sheet("time", |sample| {
        (compute_time(sample) as f64 / 32.0).to_string()
    });
    let loaded = open_with_sheet(days)
        .period(Period::new(1.0).unwrap())
        .read()
        .unwrap();
    assert_eq!(loaded.data.samples().last().unwrap().time, Some(0.625));
}

#[test]
fn ambiguous_times_require_a_unit() {
    let unpadded = build_sheet("time", |sample| (100 * compute_time(sample)).to_string());
    assert_refused(
        &open_with_sheet(unpadded.clone()),
        Hint::TimeUnit,
        "hhmm or minutes",
    );
    assert_study(open_with_sheet(unpadded.time_unit(TimeUnit::Hhmm)).read());
    let numbered = build_sheet("timepoint", |sample| (sample / 2 + 1).to_string());
    assert_refused(
        &open_with_sheet(numbered),
        Hint::TimeUnit,
        "numbers of time points",
    );
    let twelve_hour = build_sheet("time", |sample| {
        format!("{}:00", (compute_time(sample) + 11) % 12 + 1)
    });
    assert_refused(&open_with_sheet(twelve_hour), Hint::TimeUnit, "12-hour");
}

#[test]
fn several_time_columns_must_agree() {
    let layouts: [(&str, FormatIndex); 3] = [
        ("time,ZT", |hours| format!("{},{hours}", hours / 4 + 1)),
        ("day,date,CT", |hours| {
            format!("{},2024-06-01,{hours}", hours % 8 / 4)
        }),
        ("hours,ZT", |hours| format!("{},{hours}", hours + 48)),
    ];
    for (headers, format_cells) in layouts {
        assert_study(
            open_with_sheet(build_sheet(headers, |sample| {
                format_cells(compute_time(sample))
            }))
            .read(),
        );
    }
    let shifted = open_with_sheet(build_sheet("Clock time,CT", |sample| {
        format!(
            "{}:30,{}",
            (compute_time(sample) + 6) % 24,
            compute_time(sample)
        )
    }));
    assert_refused(
        &shifted,
        Hint::TimeColumn,
        "column \"Clock time\" or column \"CT\"",
    );
    assert_study(
        shifted
            .columns(SheetColumns {
                time: Some("CT".to_owned()),
                ..SheetColumns::default()
            })
            .read(),
    );
}

#[test]
fn several_group_columns_must_agree() {
    let open_groups = |headers: &str, format_cells: fn(usize) -> String| {
        open_with_sheet(build_sheet(&format!("time,{headers}"), |sample| {
            format!("{},{}", compute_time(sample), format_cells(sample))
        }))
    };
    let get_last_group = |files: StudyFiles| {
        files
            .read()
            .unwrap()
            .data
            .samples()
            .last()
            .unwrap()
            .group
            .clone()
    };
    let crossed = |sample: usize| format!("d{},t{}", sample % 2, sample / 6);
    for headers in ["Diet,Treatment", "condition,diet"] {
        assert_refused(
            &open_groups(headers, crossed),
            Hint::GroupColumn,
            "the group is ambiguous",
        );
    }
    assert_eq!(
        get_last_group(open_groups("diet,treatment", crossed).file_role(FileRole::Tissue)),
        None
    );
    assert_eq!(
        get_last_group(open_groups("diet,group", crossed)).unwrap(),
        "t1"
    );
    assert_eq!(
        get_last_group(open_groups("condition,genotype", |sample| format!(
            "LD,g{}",
            sample % 2
        )))
        .unwrap(),
        "g1"
    );
    let combined = SheetColumns {
        group: Some("diet,treatment".to_owned()),
        ..SheetColumns::default()
    };
    assert_eq!(
        get_last_group(open_groups("diet,treatment", crossed).columns(combined)).unwrap(),
        "d1_t1"
    );
}

#[test]
fn subjects_must_be_plausible() {
    let open_subjects = |headers: &str, format_cells: fn(usize) -> String| {
        open_with_sheet(build_sheet(&format!("time,{headers}"), |sample| {
            format!("{},{}", compute_time(sample), format_cells(sample))
        }))
    };
    for header in ["id", "Participant ID", "volunteer", "mouse_no"] {
        let loaded = open_subjects(header, |sample| format!("P{}", 40 + sample % 2))
            .read()
            .unwrap();
        assert_eq!(
            loaded.data.samples().last().unwrap().subject.as_deref(),
            Some("P41"),
            "{header}"
        );
    }
    let cases: [(&str, FormatIndex, &str); 5] = [
        (
            "Mouse",
            |sample| format!("M{}", sample % 2 + 1),
            "replicate numbers",
        ),
        (
            "rat",
            |sample| ["A", "B"][sample % 2].to_owned(),
            "replicate numbers",
        ),
        (
            "animal,group",
            |sample| format!("{},g{}", sample / 2 + 1, sample % 2),
            "replicate numbers",
        ),
        (
            "subject,sex",
            |sample| format!("s{},{}", sample / 2, ["F", "M"][sample % 2]),
            "differ in \"sex\"",
        ),
        ("mouse", |_| "C57BL/6J".to_owned(), "kinds of subject"),
    ];
    for (headers, format_cells, expected_text) in cases {
        let files = open_subjects(headers, format_cells);
        assert_refused(&files, Hint::SubjectColumn, expected_text);
        let loaded = files
            .columns(SheetColumns {
                subject: Some("none".to_owned()),
                ..SheetColumns::default()
            })
            .read()
            .unwrap();
        assert!(loaded.data.samples().all(|sample| sample.subject.is_none()));
    }
}

#[test]
fn sample_name_styles_give_times() {
    let styles: [fn(usize, usize) -> String; 9] = [
        |hours, replicate| format!("ZT{hours}.{}", replicate + 1),
        |hours, replicate| format!("ZT{hours}{}", ["", ".1"][replicate]),
        |hours, replicate| format!("WT_T{hours}_{}", ["a", "b"][replicate]),
        |hours, replicate| format!("m{}_tp{hours:02}", replicate + 1),
        |hours, replicate| format!("X{hours}_liver_{}", replicate + 1),
        |hours, replicate| format!("liver-{hours}-{}", replicate + 1),
        |hours, replicate| format!("{}min_rep{}", 60 * hours, replicate + 1),
        |hours, replicate| {
            format!(
                "{}{}_{}",
                (hours + 11) % 12 + 1,
                ["am", "pm"][hours / 12],
                replicate + 1
            )
        },
        |hours, replicate| {
            format!(
                "ZT{}_{replicate}",
                hours as i32 - if hours == 20 { 24 } else { 0 }
            )
        },
    ];
    for format_name in styles {
        assert_study(
            open_matrix(&build_matrix(|sample| {
                format_name(compute_time(sample), sample % 2)
            }))
            .read(),
        );
    }
    assert_eq!(
        times_from_names("matrix", &["ZT0.5", "ZT4.5", "ZT8.5"]).unwrap(),
        [0.5, 4.5, 8.5]
    );
    for names in [
        ["T1_a", "T2_a", "T3_a"],
        ["mouse_101", "mouse_105", "mouse_109"],
        ["0_24", "8_36", "16_48"],
    ] {
        assert_eq!(
            times_from_names("matrix", &names).unwrap_err().hint(),
            Some(Hint::SampleSheet),
            "{names:?}"
        );
    }
}

#[test]
fn decorated_names_match_the_sheet() {
    let sheet = build_sheet("time", |sample| compute_time(sample).to_string());
    let styles: [fn(usize) -> String; 5] = [
        |number| format!("s{number}"),
        |number| format!("LFQ intensity S{number:02}"),
        |number| {
            format!(
                "/data/run{}/S{number:02}_Aligned.sortedByCoord.out.bam",
                number % 2
            )
        },
        |number| format!("X.data.S{number:02}_S{}_L001.bam", 40 - number),
        |number| format!("quant\\S{number:02}\\abundance.tsv"),
    ];
    for format_name in styles {
        assert_study(
            open_matrix(&build_matrix(|sample| format_name(sample + 1)))
                .sheet(sheet.clone())
                .read(),
        );
    }
}

#[test]
fn other_rows_and_columns_are_excluded_and_named() {
    let format_timed_name = |sample| format!("ZT{}_{}", compute_time(sample), sample % 2 + 1);
    let append_columns = |matrix: String| {
        let mut lines = matrix.lines();
        let header = format!("{},ZT4_mean,SD,log2FC\n", lines.next().unwrap());
        header
            + &String::from_iter(
                lines
                    .enumerate()
                    .map(|(gene, line)| format!("{line},{},0.5,-1\n", compute_value(gene, 2))),
            )
    };
    let names = ["\"ZT4_mean\"", "\"SD\"", "\"log2FC\""];
    assert_noted(
        &assert_study(open_matrix(&append_columns(build_matrix(format_timed_name))).read()),
        &names,
    );
    let sheet = build_sheet("time,rin", |sample| format!("{},8", compute_time(sample)));
    let loaded = assert_study(
        open_matrix(&append_columns(build_matrix(format_name)))
            .sheet(sheet)
            .read(),
    );
    assert_noted(&loaded, &[&names[..], &["\"rin\""]].concat());

    let totals = join_samples(|sample| {
        (0..GENES.len())
            .map(|gene| compute_value(gene, sample))
            .sum::<f64>()
            .to_string()
    });
    for name in [
        "Library size",
        "Unassigned_NoFeatures",
        "MEAN",
        "all genes",
        "# Per2",
    ] {
        let loaded = assert_study(
            open_matrix(&format!(
                "{}{name},{totals}\n",
                build_matrix(format_timed_name)
            ))
            .read(),
        );
        assert_noted(&loaded, &[name]);
    }
    let loaded = open_matrix(&build_matrix(format_timed_name).replace("Dbp", "#12"))
        .read()
        .unwrap();
    assert_eq!(loaded.data.tissues()[0].expression().genes()[1], "#12");
}

#[test]
fn samples_are_described_within_the_matrix() {
    let format_group = |sample: usize| ["WT", "KO"][sample % 2].to_owned();
    let annotation_rows = format!(
        "\ngroup,{}\nZT,{}\n",
        join_samples(format_group),
        join_samples(|sample| compute_time(sample).to_string())
    );
    let genes_in_rows = build_matrix(format_name).replacen('\n', &annotation_rows, 1);
    let format_row = |sample: usize| {
        let values =
            Vec::from_iter((0..GENES.len()).map(|gene| compute_value(gene, sample).to_string()))
                .join(",");
        format!(
            "{},{},{},{},{values}\n",
            format_name(sample),
            8 + sample % 3,
            format_group(sample),
            compute_time(sample)
        )
    };
    let samples_in_rows = format!("sample,age,group,time,{}\n", GENES.join(","))
        + &String::from_iter((0..SAMPLE_COUNT).map(format_row));
    for text in [genes_in_rows, samples_in_rows] {
        let loaded = assert_study(open_matrix(&text).read());
        assert_eq!(
            loaded.data.samples().last().unwrap().group.as_deref(),
            Some("KO")
        );
    }
}

#[test]
fn long_format_matrices_are_pivoted() {
    type FormatRow = fn(&str, usize, f64) -> String;
    let layouts: [(&str, FormatRow); 5] = [
        ("Sample,ZT,Symbol,Length,TPM", |gene, sample, value| {
            format!(
                "S{sample},{},{gene},{},{value}",
                compute_time(sample),
                gene.len()
            )
        }),
        ("gene,variable,value", |gene, sample, value| {
            format!("{gene},ZT{}_{},{value}", compute_time(sample), sample % 2)
        }),
        ("target,time,replicate,dCt", |gene, sample, value| {
            format!("{gene},{},{},{value}", compute_time(sample), sample % 2)
        }),
        ("gene,time,expression", |gene, sample, value| {
            format!("{gene},{},{value}", compute_time(sample))
        }),
        ("gene,sample,time,value", |gene, sample, value| {
            format!("{gene},rep{},{},{value}", sample % 2, compute_time(sample))
        }),
    ];
    let build_long = |header: &str, format_row: FormatRow, is_by_gene: bool| {
        let locate = |row: usize| {
            if is_by_gene {
                (row / SAMPLE_COUNT, row % SAMPLE_COUNT)
            } else {
                (row % GENES.len(), row / GENES.len())
            }
        };
        let rows = (0..GENES.len() * SAMPLE_COUNT)
            .map(locate)
            .map(|(gene, sample)| {
                format_row(GENES[gene], sample, compute_value(gene, sample)) + "\n"
            });
        format!("{header}\n") + &String::from_iter(rows)
    };
    for (header, format_row) in layouts {
        for is_by_gene in [true, false] {
            assert_study(open_matrix(&build_long(header, format_row, is_by_gene)).read());
        }
    }
    let two_values = build_long(
        "gene,library,counts,tpm",
        |gene, sample, value| format!("{gene},{},{},{value}", format_name(sample), 2.0 * value),
        true,
    );
    let files = open_matrix(&two_values).sheet(build_sheet("time", |sample| {
        compute_time(sample).to_string()
    }));
    assert_refused(&files, Hint::ValueColumn, "\"counts\" or \"tpm\"");
    assert_study(files.value_column("tpm".to_owned()).read());
}

#[test]
fn first_sample_is_not_read_as_the_gene_names() {
    let header = join_samples(|sample| format!("T{}_{}", compute_time(sample), sample % 2 + 1));
    let build_rows = |has_names: bool| {
        let format_row = |(gene, name): (usize, &&str)| {
            let values = join_samples(|sample| compute_value(gene, sample).to_string());
            format!("\n{values},{}", if has_names { name } else { "" })
        };
        String::from_iter(GENES.iter().enumerate().map(format_row))
    };
    assert_study(open_matrix(&format!("{header},gene{}", build_rows(true))).read());
    let error = open_matrix(&format!("{header}{}", build_rows(false)))
        .read()
        .unwrap_err();
    assert!(error.to_string().contains("is a sample"), "{error}");
}
