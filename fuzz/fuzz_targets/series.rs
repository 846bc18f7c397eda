//! Arbitrary bytes must give an error, or series that have one value per time.
#![no_main]

use circ_io::{Input, SeriesFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for step in [None, Some(1.0)] {
        let file = SeriesFile::new(Input::from_bytes("series", bytes)).step(step);
        for set in file.read().into_iter().flat_map(|loaded| loaded.data) {
            for values in &set.values {
                assert_eq!(values.len(), set.times.len());
            }
        }
    }
});
