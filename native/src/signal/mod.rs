pub mod convolver;
pub mod fft;
pub mod filter;
pub mod level;
pub mod mix;
pub mod noise;
pub mod octave;
pub mod pcm;
pub mod resampler;
pub mod spectrum;
pub mod stoi;
pub mod vector;

use napi::bindgen_prelude::{Env, Float32ArraySlice, FromNapiValue};
use napi::{check_status, sys};
use std::ptr::null_mut;

/// A block is taken in pieces, so that what a handle holds stays small and in the processor's cache.
const PIECE_SAMPLES: usize = 2048;

fn require_rate(sample_rate_hz: u32) -> napi::Result<()> {
    crate::require((1_000..=384_000).contains(&sample_rate_hz), "sample rate out of range")
}

/// A copy that the garbage collector owns. A `Vec` handed over is freed only once the event loop turns.
pub fn to_js_samples<'env>(env: &'env Env, samples: &[f32]) -> napi::Result<Float32ArraySlice<'env>> {
    Float32ArraySlice::copy_from(env, samples)
}

/// Silence that the garbage collector owns, for output that is made in place and so needs no copy.
fn js_silence<'env>(env: &'env Env, length: usize) -> napi::Result<Float32ArraySlice<'env>> {
    let (env, mut buffer, mut array) = (env.raw(), null_mut(), null_mut());
    // SAFETY: each call gets this call's environment, and values that the one before it made.
    unsafe {
        check_status!(sys::napi_create_arraybuffer(env, length * size_of::<f32>(), &mut null_mut(), &mut buffer))?;
        check_status!(sys::napi_create_typedarray(
            env,
            sys::TypedarrayType::float32_array,
            length,
            buffer,
            0,
            &mut array
        ))?;
        Float32ArraySlice::from_napi_value(env, array)
    }
}

fn writable<'a>(samples: &'a mut Float32ArraySlice) -> &'a mut [f32] {
    // SAFETY: JavaScript waits until the call returns, and passes only arrays that it has just made for this.
    unsafe { samples.as_mut() }
}
