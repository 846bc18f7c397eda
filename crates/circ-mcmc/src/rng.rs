//! Independent, reproducible random number streams.

/// The seed of a run for which none is specified.
pub const DEFAULT_SEED: u64 = 24;

/// The generator that [`stream`] returns: PCG64 with the DXSM output function, which is NumPy's
/// `PCG64DXSM`. Its integer output is the same on every platform.
///
/// DXSM mixes the state more thoroughly than the output function of the original PCG64, which
/// matters when many streams are used together. It also needs only a 64-bit multiplier.
pub type Stream = rand_pcg::Pcg64Dxsm;

/// The SplitMix64 output function: a bijection in which every input bit affects every output bit.
fn mix_bits(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Derives the seed of subtask `index` from `seed`, for nested streams:
/// `stream(derive_seed(seed, chain), block)`.
pub fn derive_seed(seed: u64, index: u64) -> u64 {
    mix_bits(mix_bits(seed) ^ index)
}

/// Creates stream `index` of `seed`. Distinct (`seed`, `index`) pairs have distinct initial states.
///
/// Index the streams by task (a chain or a block of data), never by thread, so
/// that results do not depend on the number of threads.
///
/// ```
/// use circ_mcmc::stream;
/// use rand::Rng;
///
/// assert_eq!(stream(1, 2).next_u64(), stream(1, 2).next_u64());
/// assert_ne!(stream(1, 2).next_u64(), stream(2, 1).next_u64());
/// ```
pub fn stream(seed: u64, index: u64) -> Stream {
    let first = derive_seed(seed, index);
    let second = mix_bits(first ^ seed);
    let third = mix_bits(second.wrapping_add(index));
    let concatenate_words = |high: u64, low: u64| u128::from(high) << 64 | u128::from(low);
    // `first` and `second` determine `seed` and `index`, so distinct pairs give distinct states.
    // The increment is hashed too, because PCG sequences with related increments are correlated.
    Stream::new(
        concatenate_words(first, second),
        concatenate_words(third, mix_bits(third)),
    )
}
