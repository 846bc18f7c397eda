//! Arbitrary bytes must give an error, or a clock whose predicted times are finite.
#![no_main]

use bayct::{Clock, Expression};
use circ_io::{Input, read_json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(clock) = read_json::<Clock>(Input::from_bytes("clock", bytes)) else {
        return;
    };
    let sample = Expression::new(["ARNTL", "NR1D1", "PER1"], ["new"], vec![4.5, 6.9, 5.5])
        .expect("three genes in one sample have three values");
    if let Ok(prediction) = clock.predict(&sample, None) {
        assert!(prediction.samples[0].molecular_time.estimate.is_finite());
    }
});
