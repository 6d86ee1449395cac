//! Sums and gains over whole blocks, in place. JavaScript would take them one sample at a time.

use super::{vector::widest, writable};
use napi::bindgen_prelude::Float32ArraySlice;
use napi_derive::napi;

#[napi(catch_unwind)]
pub fn scale_samples(mut samples: Float32ArraySlice, gain: f64) {
    widest(
        #[inline(always)]
        || {
            for sample in writable(&mut samples) {
                *sample = (f64::from(*sample) * gain) as f32;
            }
        },
    );
}

/// The sum of squares. It is not finite if any sample is not.
#[napi(catch_unwind)]
pub fn sum_of_squares(samples: &[f32]) -> f64 {
    widest(
        #[inline(always)]
        || {
            let (chunks, rest) = samples.as_chunks::<16>();
            let mut sums = [0.0; 16];
            for chunk in chunks {
                for (sum, &sample) in sums.iter_mut().zip(chunk) {
                    *sum += f64::from(sample) * f64::from(sample);
                }
            }
            sums.iter().sum::<f64>() + rest.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>()
        },
    )
}

/// Adds `samples` to `sum` from their sample `start`, and goes round them until `sum` ends. The two must not overlap.
#[napi(catch_unwind)]
pub fn add_samples(mut sum: Float32ArraySlice, samples: &[f32], start: Option<u32>) {
    let (mut rest, mut next) = (writable(&mut sum), samples.get(start.unwrap_or(0) as usize..).unwrap_or(samples));
    while !rest.is_empty() && !samples.is_empty() {
        let (head, tail) = rest.split_at_mut(next.len().min(rest.len()));
        for (sum, sample) in head.iter_mut().zip(next) {
            *sum += sample;
        }
        (rest, next) = (tail, samples);
    }
}
