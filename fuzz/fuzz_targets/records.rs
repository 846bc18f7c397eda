//! Reading arbitrary bytes as a list or as a table with named columns must not panic.
#![no_main]

use circ_io::{Input, read_list, read_records};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_list(Input::from_bytes("list", bytes)).ok();
    if let Ok(table) = read_records(Input::from_bytes("table", bytes), "gene") {
        table.texts("gene").ok();
        table.flags("shape").ok();
        table.numbers("q_shape").ok();
    }
});
