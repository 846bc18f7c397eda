//! Run-time selection of the instruction set, and cache prefetching.

/// Runs `kernel` compiled for the best instruction set of this processor:
/// AVX-512, AVX2, or the target's baseline (NEON on 64-bit ARM).
///
/// Mark the closure `#[inline(always)]`: only code inlined into it uses that
/// instruction set. A call costs about a nanosecond. Other threads do not inherit
/// the choice, so dispatch inside a parallel task, not outside it.
#[inline]
pub fn dispatch<T>(kernel: impl FnOnce() -> T) -> T {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        use fearless_simd::{Level, Simd};
        let level = Level::new();
        if let Some(simd) = level.as_avx512() {
            return simd.vectorize(kernel);
        }
        if let Some(simd) = level.as_avx2() {
            return simd.vectorize(kernel);
        }
    }
    kernel()
}

/// Prefetches `items` into the cache on x86-64, and does nothing on other targets.
/// It speeds up a loop over many small blocks that do not all fit in the cache.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has this instruction, and it cannot fault.
        #[expect(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(items.as_ptr().cast::<i8>().wrapping_add(offset));
        }
    }
}
