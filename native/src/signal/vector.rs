//! The choice of vector instructions, made at run time. Rust neither reorders nor fuses floating-point arithmetic,
//! so all builds of a loop give the same bits.

use napi_derive::napi;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static MOST_BITS: AtomicU32 = AtomicU32::new(512);

/// Lets a test run the loops as a processor does whose vectors are no wider than this.
#[napi]
pub fn limit_vector_bits(bits: u32) {
    MOST_BITS.store(bits, Relaxed);
}

/// The width that `widest` runs with.
#[inline(always)]
pub fn vector_bits() -> u32 {
    #[cfg(target_arch = "x86_64")]
    match MOST_BITS.load(Relaxed) {
        512.. if is_x86_feature_detected!("avx512f") => return 512,
        256.. if is_x86_feature_detected!("avx2") => return 256,
        _ => {}
    }
    128
}

/// Runs `work` with the widest vectors there are. Only what is inlined gains: mark it `#[inline(always)]`.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: each width is given only where the processor has its instructions.
        match vector_bits() {
            512 => return unsafe { with_avx512(work) },
            256 => return unsafe { with_avx2(work) },
            _ => {}
        }
    }
    work()
}
