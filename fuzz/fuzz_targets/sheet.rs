//! Reading arbitrary bytes as a sample sheet must not panic.
#![no_main]

use circ_io::{Input, SheetColumns, StudyFiles};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let columns = SheetColumns {
        covariates: vec!["age".to_owned()],
        ..SheetColumns::default()
    };
    circ_io::read_sheet(Input::from_bytes("sheet", bytes), &columns).ok();
    StudyFiles::new([Input::from_bytes("matrix", "gene,a,b\nPer1,1,2\n")])
        .sheet(Input::from_bytes("sheet", bytes))
        .read()
        .ok();
});
