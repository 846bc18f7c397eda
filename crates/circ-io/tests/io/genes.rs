//! Matrices and sample sheets.

use circ_io::{
    Hint, Input, MatrixLayout, SheetColumns, StudyFiles, read_matrix, read_sheet, times_from_names,
};

use crate::encodings::{build_encoding_variants, format_debug};

const MATRIX: &str = "gene\ta\tb\tc\nPer1\t1.5\t2.25\t-3.5\nDbp\t4.5\tNA\t6.75\n";
const SHEET: &str = "sample\ttime\tgroup\na\t0.5\twt\nb\t8\twt\nc\t14.5\tko\n";

/// Reads a study, and formats the result or the error.
fn read_study_text(matrix: impl AsRef<[u8]>, sheet: impl AsRef<[u8]>) -> String {
    let result = StudyFiles::new([Input::from_bytes("matrix", matrix)])
        .sheet(Input::from_bytes("sheet", sheet))
        .read();
    result.map_or_else(
        |error| error.to_string(),
        |loaded| format_debug(loaded.data),
    )
}

#[test]
fn canonical_files_are_read_exactly() {
    let matrix = read_matrix(
        Input::from_bytes("matrix", MATRIX),
        &MatrixLayout::default(),
    )
    .unwrap()
    .data
    .expression;
    assert_eq!(
        format_debug(matrix.into_parts()),
        r#"(["Per1", "Dbp"], ["a", "b", "c"], [1.5, 2.25, -3.5, 4.5, NaN, 6.75])"#
    );
    let sheet = read_sheet(Input::from_bytes("sheet", SHEET), &SheetColumns::default())
        .unwrap()
        .data;
    assert_eq!(
        sheet.samples()[2],
        circ_cosinor::Sample::new("c", 14.5).group("ko")
    );
}

#[test]
fn encoding_variants_give_the_same_study() {
    for ((description, matrix), (_, sheet)) in build_encoding_variants(MATRIX)
        .into_iter()
        .zip(build_encoding_variants(SHEET))
    {
        assert_eq!(
            read_study_text(matrix, sheet),
            read_study_text(MATRIX, SHEET),
            "{description}"
        );
    }
}

#[test]
fn matrix_layout_variants_give_the_same_study() {
    let mut variants = vec![
        MATRIX.replace("gene\t", ""),
        MATRIX.replace("gene", ""),
        MATRIX.replace("a\tb\tc", "A\tB\tC"),
        "a\tb\tc\tgene\n1.5\t2.25\t-3.5\tPer1\n4.5\tNA\t6.75\tDbp\n".to_owned(),
        "gene\tdescription\tLength\ta\tb\tc\nPer1\tperiod 1\t4600\t1.5\t2.25\t-3.5\nDbp\tD box\t1500\t4.5\tNA\t6.75\n".to_owned(),
        "sample\tPer1\tDbp\na\t1.5\t4.5\nb\t2.25\tNA\nc\t-3.5\t6.75\n".to_owned(),
    ];
    variants.extend(["", "NaN", "#N/A", "null", "-"].map(|missing| MATRIX.replace("NA", missing)));
    for variant in variants {
        assert_eq!(
            read_study_text(&variant, SHEET),
            read_study_text(MATRIX, SHEET),
            "{variant}"
        );
    }
}

#[test]
fn sample_sheet_variants_give_the_same_study() {
    let variants = [
        "SampleID,ZT,Condition\na,ZT0.5,wt\nb,zt8,wt\nc,ZT 14.5,ko\n",
        "GROUP,TOD,SAMPLE\nko,14:30,c\nwt,00:30,a\nwt,8:00:00,b\n",
        "\"\",\"sample\",\"CT\",\"group\"\n\"1\",\"a\",12:30 AM,\"wt\"\n\"2\",\"b\",8:00 am,\"wt\"\n\"3\",\"c\",2:30 PM,\"ko\"\n",
    ];
    for variant in variants {
        assert_eq!(
            read_study_text(MATRIX, variant),
            read_study_text(MATRIX, SHEET),
            "{variant}"
        );
    }
    assert!(read_study_text(MATRIX, SHEET.replace("0.5", "-6")).contains("Some(-6.0)"));
}

#[test]
fn times_are_extracted_from_sample_names() {
    for (name, time) in [
        ("ZT0_rep1", 0.0),
        ("CT18", 18.0),
        ("ZT_4_REP_2", 4.0),
        ("X18", 18.0),
        ("Liver_ZT2.5_1", 2.5),
        ("20", 20.0),
    ] {
        assert_eq!(times_from_names("matrix", &[name]).unwrap(), [time]);
    }
    assert!(
        times_from_names("matrix", &["S1_4"])
            .unwrap_err()
            .to_string()
            .contains("S1_4")
    );
}

#[test]
fn duplicate_gene_names_get_suffixes() {
    let file = Input::from_bytes("matrix", "gene,a,b\n1-Mar,1,2\nPer1,3,4\n1-Mar,5,6\n");
    let loaded = read_matrix(file, &MatrixLayout::default()).unwrap();
    assert_eq!(loaded.data.expression.genes(), ["1-Mar", "Per1", "1-Mar.1"]);
    assert!(!loaded.notes.is_empty());
}

#[test]
fn errors_name_the_file_the_location_and_the_cause() {
    let cases = [
        (
            read_study_text(MATRIX.replace("6.75", "6.7.5"), SHEET),
            r#"matrix, row 3, column "c""#,
        ),
        (
            read_study_text(MATRIX.replace("\t6.75", ""), SHEET),
            "matrix, row 3",
        ),
        (
            read_study_text(MATRIX, SHEET.replace("14.5", "noon-ish")),
            r#"sheet, row 4, column "time""#,
        ),
        (
            read_study_text(MATRIX.replace("a\tb\tc", "x\ty\tz"), SHEET),
            r#""x" is in the expression matrix but not in the sample sheet"#,
        ),
        (read_study_text("", SHEET), "matrix"),
        (
            read_study_text("a,b,c\n1.5,2,3\n4,5,6\n", SHEET),
            "column of gene names",
        ),
    ];
    for (message, expected) in cases {
        assert!(
            message.contains(expected) && !message.starts_with("Study"),
            "{message}"
        );
    }
}

#[test]
fn study_errors_carry_the_setting_that_resolves_them() {
    let without_sheet = || StudyFiles::new([Input::from_bytes("matrix", MATRIX)]);
    let with_sheet = |sheet: &str| without_sheet().sheet(Input::from_bytes("sheet", sheet));
    let age_covariate = SheetColumns {
        covariates: vec!["age".to_owned()],
        ..SheetColumns::default()
    };
    let ambiguous_dates =
        "sample,time\na,01/02/2024 06:00\nb,02/02/2024 12:00\nc,03/02/2024 18:00\n";
    let cases = [
        (without_sheet(), Hint::SampleSheet),
        (without_sheet().columns(age_covariate), Hint::SampleSheet),
        (with_sheet("tube,time\nx,0\ny,8\n"), Hint::SampleColumn),
        (with_sheet(&SHEET.replace("time", "when")), Hint::TimeColumn),
        (with_sheet(ambiguous_dates), Hint::DateOrder),
        (
            with_sheet(&SHEET.replace("0.5", "1,250").replace("14.5", "14")),
            Hint::Decimal,
        ),
    ];
    for (files, expected_hint) in cases {
        let error = files.read().unwrap_err();
        let message = error.to_string();
        assert_eq!(error.hint(), Some(expected_hint), "{message}");
        assert!(
            message.ends_with(&format!("; {expected_hint}")),
            "{message}"
        );
        assert!(!message.contains("--"), "{message}");
    }
    let invalid_time = with_sheet(&SHEET.replace("14.5", "late")).read();
    assert_eq!(invalid_time.unwrap_err().hint(), None);
}

#[test]
fn notes_carry_the_setting_that_overrides_them() {
    let matrix = "id,symbol,a,b\nG1,Per1,1,2\nG2,Dbp,3,4\n";
    let sheet = "sample,ZT,donor,organ,diet\na,0,d1,liver,chow\nb,8,d2,liver,chow\n";
    let files = StudyFiles::new([Input::from_bytes("matrix", matrix)])
        .sheet(Input::from_bytes("sheet", sheet));
    let notes = files.read().unwrap().notes;
    let hints: Vec<Hint> = notes.iter().filter_map(|note| note.hint()).collect();
    let expected_hints = [
        Hint::GeneColumn,
        Hint::TimeColumn,
        Hint::TissueColumn,
        Hint::GroupColumn,
        Hint::SubjectColumn,
    ];
    assert_eq!(hints, expected_hints);
    assert_eq!(
        notes[1].to_string(),
        r#"sheet: column "ZT" was read as the time; to change this, specify the time column"#
    );

    let notes = files.gene_column("symbol".to_owned()).read().unwrap().notes;
    assert_eq!(
        notes[0].to_string(),
        r#"matrix: columns excluded as annotation: "id""#
    );
}
