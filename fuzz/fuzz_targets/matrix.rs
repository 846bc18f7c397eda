//! Reading arbitrary bytes as an expression matrix must not panic.
#![no_main]

use circ_io::{Input, StudyFiles};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = StudyFiles::new([Input::from_bytes("matrix", bytes)]);
    files.read().ok();
    files
        .sheet(Input::from_bytes("sheet", "sample,time\na,0\nb,8\nc,16\n"))
        .read()
        .ok();
});
