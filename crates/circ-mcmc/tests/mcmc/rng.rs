//! Tests of the random number streams.

use circ_mcmc::testing::{chi_square, goodness_of_fit};
use circ_mcmc::{derive_seed, stream};
use rand::{Rng, RngExt};

/// A failure means that every seeded result has changed, which belongs in the changelog. The
/// expected values are the output of NumPy's `PCG64DXSM` from the same state and increment.
#[test]
fn stream_output_is_pinned() {
    for (seed, index, expected) in [
        (
            0,
            0,
            [
                0x7993_91f4_e6b4_6504,
                0xd42b_2c36_c26b_5e7f,
                0x542f_9a8b_945e_643d,
            ],
        ),
        (
            24,
            0,
            [
                0x3274_d184_9b43_0dfc,
                0xeb47_ef2e_4d27_b2d1,
                0x82b1_766c_57be_edd6,
            ],
        ),
        (
            24,
            1,
            [
                0x7a0c_09fe_7715_0a24,
                0xfcc9_c935_a980_7bfe,
                0x11b9_8927_0d8b_7eb7,
            ],
        ),
        (
            u64::MAX,
            u64::MAX,
            [
                0xca8c_b95d_a2b1_8755,
                0xf17e_8180_4a44_1a4b,
                0x7f6a_bbbc_a7f5_c6d1,
            ],
        ),
    ] {
        let mut rng = stream(seed, index);
        assert_eq!(
            expected.map(|_: u64| rng.next_u64()),
            expected,
            "seed = {seed}, index = {index}"
        );
    }
    assert_eq!(derive_seed(24, 1), 0x9093_917a_0f58_3a92);
}

#[test]
fn first_draws_of_a_grid_of_streams_are_uniform() {
    let draws: Vec<f64> = (0..200)
        .flat_map(|seed| (0..200).map(move |index| stream(seed, index).random()))
        .collect();
    goodness_of_fit(&draws, |x| x).assert_passes();
}

#[test]
fn adjacent_streams_are_independent_in_their_high_and_low_bits() {
    for (seed, index) in [(1, 1), (2, 0), (derive_seed(1, 0), 0)] {
        for shift in [0, 60] {
            let mut rngs = [stream(1, 0), stream(seed, index)];
            let mut counts = [[0; 16]; 16];
            for _ in 0..50_000 {
                let [row, column] = rngs
                    .each_mut()
                    .map(|rng| (rng.next_u64() >> shift) as usize % 16);
                counts[row][column] += 1;
            }
            chi_square(counts.as_flattened(), &[1.0; 256]).assert_passes();
        }
    }
}
