//! Samples as a 16-bit file holds them.

use super::vector::widest;
use napi::bindgen_prelude::{Int16ArraySlice, Result};
use napi_derive::napi;

/// Fills `pcm` as `toPcm16` in src/audio/clip.ts would, and counts the samples that were past full scale.
#[napi(catch_unwind)]
pub fn round_to_pcm16(samples: &[f32], mut pcm: Int16ArraySlice) -> Result<u32> {
    crate::require(samples.len() == pcm.len(), "the lengths differ")?;
    // SAFETY: JavaScript waits until the call returns, and passes only an array that it has made for this.
    let pcm = unsafe { pcm.as_mut() };
    Ok(widest(
        #[inline(always)]
        || {
            let mut clipped = 0;
            for (pcm, &sample) in pcm.iter_mut().zip(samples) {
                let rounded = (f64::from(sample) * 32_768.0 + 0.5).floor().clamp(-32_768.0, 32_767.0);
                // SAFETY: it is a number within the range. The cast that checks this does not vectorise.
                *pcm = unsafe { if rounded.is_nan() { 0.0 } else { rounded }.to_int_unchecked::<i32>() } as i16;
                clipped += u32::from(sample.abs() > 1.0);
            }
            clipped
        },
    ))
}
