//! A polyphase resampler. Its output lines up with its input to the sample at any ratio, and it looks ahead
//! about 9 ms at 8 kHz, where an FFT resampler that keeps the telephone band flat holds back 100 ms.

use super::filter::LowPass;
use super::vector::{vector_bits, widest};
use super::{PIECE_SAMPLES, js_silence, octave, writable};
use napi::bindgen_prelude::{Env, Float32ArraySlice, Result};
use napi_derive::napi;
use std::sync::{Arc, Mutex};

/// The share of the narrower band that stays flat: 3.72 kHz at 8 kHz.
const FLAT_SHARE: f64 = 0.93;
pub const LANES: usize = 32;
/// The lanes of a vector of AVX2.
const VECTOR: usize = 8;
/// Output samples whose last additions are made together.
const BATCH: usize = 2 * LANES * SHARING;
/// Output samples that are summed side by side, which is enough to keep the adders busy.
const SHARING: usize = 6;
/// An odd rate such as 191,999 Hz has a phase for each hertz, and takes the nearest of this many. The error is under -70 dB.
const MOST_PHASES: u64 = 4096;
/// A kernel needs under 3 MB.
const CACHED_BYTES: usize = 64 << 20;

/// Aligned, so that no load of taps straddles two cache lines.
#[repr(align(64))]
pub struct Taps(pub [f32; LANES]);

struct Kernel {
    up: u64,
    down: u64,
    /// Input samples used on each side of an output sample.
    reach: usize,
    /// `up`, unless that is too many.
    phases: u64,
    /// One row of `2 * reach` taps for each phase.
    taps: Vec<Taps>,
}

impl Kernel {
    fn new(up: u64, down: u64) -> Self {
        let nyquist = 0.5 * (up as f64 / down as f64).min(1.0);
        let filter = LowPass::new(nyquist * (1.0 + FLAT_SHARE) / 2.0, nyquist * (1.0 - FLAT_SHARE));
        let reach = (filter.half_length + 1).next_multiple_of(LANES / 2);
        let phases = if up <= MOST_PHASES { up } else { (MOST_PHASES * up.min(down)).div_ceil(down) };
        let middle = if phases == up { 0.0 } else { 0.5 };
        let offsets = |phase: u64| {
            (0..2 * reach).map(move |k| k as f64 + 1.0 - reach as f64 - (phase as f64 + middle) / phases as f64)
        };
        let taps: Vec<f32> = (0..phases).flat_map(offsets).map(|offset| filter.at(offset) as f32).collect();
        Self { up, down, reach, phases, taps: taps.as_chunks().0.iter().copied().map(Taps).collect() }
    }

    /// Designing a kernel can cost more than running a short clip through it.
    fn shared(up: u64, down: u64) -> Arc<Self> {
        static RECENT: Mutex<Vec<Arc<Kernel>>> = Mutex::new(Vec::new());
        let mut recent = RECENT.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let kernel = match recent.iter().position(|kernel| (kernel.up, kernel.down) == (up, down)) {
            Some(index) => recent.remove(index),
            None => Arc::new(Self::new(up, down)),
        };
        recent.insert(0, Arc::clone(&kernel));
        let mut bytes = 0;
        recent.retain(|older| {
            bytes += size_of_val(older.taps.as_slice());
            bytes <= CACHED_BYTES || Arc::ptr_eq(older, &kernel)
        });
        kernel
    }
}

/// A dot product, all but the sum across one vector. The order is fixed, whichever instructions run it.
#[inline(always)]
fn partial_dot(a: &[f32], b: &[Taps]) -> [f32; VECTOR] {
    let mut sums = [0.0; LANES];
    for (a, Taps(b)) in a.as_chunks::<LANES>().0.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let mut partial = [0.0; VECTOR];
    for lane in 0..VECTOR {
        partial[lane] = (sums[lane] + sums[lane + 2 * VECTOR]) + (sums[lane + VECTOR] + sums[lane + 3 * VECTOR]);
    }
    partial
}

type Vectors = [[f32; VECTOR]; SHARING];

/// `partial_dot` at `SHARING` starts that lie `LANES` apart, to the same bits. They share each load of the taps.
#[inline(always)]
fn partial_dots(a: &[f32], b: &[Taps]) -> Vectors {
    let rows = a.as_chunks().0;
    let even = add(vector_dots::<0>(rows, b), vector_dots::<2>(rows, b));
    add(even, add(vector_dots::<1>(rows, b), vector_dots::<3>(rows, b)))
}

#[inline(always)]
fn add(mut sums: Vectors, others: Vectors) -> Vectors {
    for (sum, other) in sums.as_flattened_mut().iter_mut().zip(others.as_flattened()) {
        *sum += other;
    }
    sums
}

/// The sums in the lanes of one of a row's vectors.
#[inline(always)]
fn vector_dots<const INDEX: usize>(rows: &[[f32; LANES]], taps: &[Taps]) -> Vectors {
    let mut sums = [[0.0; VECTOR]; SHARING];
    for (window, Taps(taps)) in rows.windows(SHARING).zip(taps) {
        for (sum, row) in sums.iter_mut().zip(window) {
            for (lane, sum) in sum.iter_mut().enumerate() {
                *sum += row[INDEX * VECTOR + lane] * taps[INDEX * VECTOR + lane];
            }
        }
    }
    sums
}

#[inline(always)]
fn sum_across(&[a, b, c, d, e, f, g, h]: &[f32; VECTOR]) -> f32 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[napi]
pub struct Resampler {
    kernel: Arc<Kernel>,
    /// Starts at the first input sample that the next output sample needs.
    pending: Vec<f32>,
    phase: u64,
}

#[napi]
impl Resampler {
    #[napi(constructor, catch_unwind)]
    pub fn new(from_hz: u32, to_hz: u32) -> Result<Self> {
        super::require_rate(from_hz)?;
        super::require_rate(to_hz)?;
        let common = gcd(from_hz, to_hz);
        let kernel = Kernel::shared((to_hz / common).into(), (from_hz / common).into());
        Ok(Self { pending: vec![0.0; kernel.reach - 1], kernel, phase: 0 })
    }

    /// How many input samples must follow a moment before its output appears.
    #[napi(getter)]
    pub fn lookahead_samples(&self) -> u32 {
        self.kernel.reach as u32
    }

    #[napi(catch_unwind)]
    pub fn process<'env>(&mut self, env: &'env Env, block: &[f32]) -> Result<Float32ArraySlice<'env>> {
        let mut output = js_silence(env, self.outputs_of(self.pending.len() + block.len()))?;
        let (samples, mut done) = (writable(&mut output), 0);
        for piece in block.chunks(PIECE_SAMPLES) {
            self.pending.extend_from_slice(piece);
            let ready = self.outputs_of(self.pending.len());
            widest(
                #[inline(always)]
                || self.take_ready(&mut samples[done..][..ready]),
            );
            done += ready;
        }
        Ok(output)
    }
}

impl Resampler {
    /// How many output samples are ready when this much input is pending.
    fn outputs_of(&self, pending_samples: usize) -> usize {
        let starts = (pending_samples + 1).saturating_sub(2 * self.kernel.reach) as u64;
        (starts * self.kernel.up).saturating_sub(self.phase).div_ceil(self.kernel.down) as usize
    }

    #[inline(always)]
    fn take_ready(&mut self, output: &mut [f32]) {
        let Kernel { up, down, reach, phases, ref taps } = *self.kernel;
        let (width, row) = (2 * reach, 2 * reach / LANES);
        let tiled = match (vector_bits(), up, down, row, self.phase) {
            (512, 1, 2, 10, 0) => octave::fill_tiles::<1, 2, 10>(&self.pending, taps, output),
            (512, 2, 1, 5, 0) => octave::fill_tiles::<2, 1, 5>(&self.pending, taps, output),
            _ => 0,
        };
        let (whole_step, phase_step) = ((down / up) as usize, down % up);
        let next = |start: usize, phase: u64| match phase + phase_step {
            phase if phase >= up => (start + whole_step + 1, phase - up),
            phase => (start + whole_step, phase),
        };
        // Output samples this far apart have the same taps, and inputs that lie `LANES` apart.
        let apart = ((LANES as u64).is_multiple_of(down) && up <= 2).then(|| LANES * up as usize / down as usize);
        let (mut start, mut phase) = (tiled * down as usize / up as usize, self.phase);
        let mut partials = [[0.0; VECTOR]; BATCH];
        for batch in output[tiled..].chunks_mut(apart.map_or(BATCH, |apart| apart * SHARING)) {
            if let Some(apart) = apart.filter(|apart| batch.len() == apart * SHARING) {
                for first in 0..apart {
                    let inputs = &self.pending[start..][..width + (SHARING - 1) * LANES];
                    let dots = partial_dots(inputs, &taps[phase as usize * row..][..row]);
                    for (index, partial) in dots.into_iter().enumerate() {
                        partials[first + index * apart] = partial;
                    }
                    (start, phase) = next(start, phase);
                }
                start += (SHARING - 1) * LANES;
            } else {
                for partial in &mut partials[..batch.len()] {
                    let nearest = if phases == up { phase } else { phase * phases / up };
                    *partial = partial_dot(&self.pending[start..][..width], &taps[nearest as usize * row..][..row]);
                    (start, phase) = next(start, phase);
                }
            }
            for (sample, partial) in batch.iter_mut().zip(&partials) {
                *sample = sum_across(partial);
            }
        }
        self.phase = phase;
        self.pending.drain(..start);
    }
}
