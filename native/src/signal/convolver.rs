//! Uniformly partitioned overlap-save convolution.

use super::fft::{Forward, Inverse, is_fft_length};
use super::{PIECE_SAMPLES, js_silence, vector::widest, writable};
use napi::bindgen_prelude::{Env, Float32ArraySlice, Result};
use napi_derive::napi;
use std::collections::VecDeque;

const LANES: usize = 32;

/// Neighbouring bins, with real and imaginary parts apart, which lets the products vectorise.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bins {
    re: [f32; LANES],
    im: [f32; LANES],
}

impl Bins {
    #[inline(always)]
    fn add_product(&mut self, a: &Self, b: &Self) {
        for lane in 0..LANES {
            self.re[lane] += a.re[lane] * b.re[lane] - a.im[lane] * b.im[lane];
            self.im[lane] += a.re[lane] * b.im[lane] + a.im[lane] * b.re[lane];
        }
    }
}

type Spectrum = Vec<Bins>;

/// Both transforms, with the parts of one spectrum, which are filled out with zeros to whole `Bins`.
struct Transforms {
    forward: Forward,
    inverse: Inverse,
    re: Vec<[f32; LANES]>,
    im: Vec<[f32; LANES]>,
}

impl Transforms {
    fn new(length: usize) -> Self {
        let zeros = vec![[0.0; LANES]; (length / 2 + 1).div_ceil(LANES)];
        Self { forward: Forward::new(length), inverse: Inverse::new(length), re: zeros.clone(), im: zeros }
    }

    fn silence(&self) -> Spectrum {
        vec![Bins::default(); self.re.len()]
    }

    #[inline(always)]
    fn analyse(&mut self, spectrum: &mut Spectrum) {
        self.forward.analyse(self.re.as_flattened_mut(), self.im.as_flattened_mut());
        for (bins, (&re, &im)) in spectrum.iter_mut().zip(self.re.iter().zip(&self.im)) {
            *bins = Bins { re, im };
        }
    }

    #[inline(always)]
    fn synthesise(&mut self, spectrum: &Spectrum) -> &[f32] {
        for (bins, (re, im)) in spectrum.iter().zip(self.re.iter_mut().zip(&mut self.im)) {
            (*re, *im) = (bins.re, bins.im);
        }
        self.inverse.synthesise(self.re.as_flattened_mut(), self.im.as_flattened_mut())
    }
}

#[napi]
pub struct Convolver {
    size: usize,
    transforms: Transforms,
    partitions: Vec<Spectrum>,
    /// The spectra of past input, newest first.
    history: VecDeque<Spectrum>,
    /// The spectra of the output of one piece, newest first.
    sums: Vec<Spectrum>,
    /// The last whole partition of input, then whatever has come since.
    pending: Vec<f32>,
}

#[napi]
impl Convolver {
    #[napi(constructor, catch_unwind)]
    pub fn new(response: &[f32], partition_samples: u32) -> Result<Self> {
        crate::require(!response.is_empty(), "empty response")?;
        let size = partition_samples as usize;
        crate::require(size <= 65_536 && is_fft_length(2 * size), "partition out of range")?;
        crate::require(response.len() / size <= 4_096, "too many partitions")?;
        let mut transforms = Transforms::new(2 * size);
        let mut partitions = vec![transforms.silence(); response.len().div_ceil(size)];
        widest(
            #[inline(always)]
            || {
                for (part, spectrum) in response.chunks(size).zip(&mut partitions) {
                    let signal = transforms.forward.signal();
                    signal[part.len()..].fill(0.0);
                    for (sample, tap) in signal.iter_mut().zip(part) {
                        *sample = tap / (2 * size) as f32;
                    }
                    transforms.analyse(spectrum);
                }
            },
        );
        let sums = vec![transforms.silence(); PIECE_SAMPLES.div_ceil(size)];
        Ok(Self { size, transforms, partitions, history: VecDeque::new(), sums, pending: vec![0.0; size] })
    }

    /// Gives one partition of output for each partition of input that is complete.
    #[napi(catch_unwind)]
    pub fn process<'env>(&mut self, env: &'env Env, block: &[f32]) -> Result<Float32ArraySlice<'env>> {
        let mut output = js_silence(env, ((self.pending.len() + block.len()) / self.size - 1) * self.size)?;
        let (samples, mut done) = (writable(&mut output), 0);
        for piece in block.chunks(PIECE_SAMPLES) {
            self.pending.extend_from_slice(piece);
            done += widest(
                #[inline(always)]
                || self.take_ready(&mut samples[done..]),
            );
        }
        Ok(output)
    }
}

impl Convolver {
    /// Gives how many samples it wrote.
    #[inline(always)]
    fn take_ready(&mut self, output: &mut [f32]) -> usize {
        let size = self.size;
        let ready = self.pending.len() / size - 1;
        for window in self.pending.windows(2 * size).step_by(size) {
            let is_full = self.history.len() == self.partitions.len() + self.sums.len() - 1;
            let oldest = if is_full { self.history.pop_back() } else { None };
            let mut newest = oldest.unwrap_or_else(|| self.transforms.silence());
            self.transforms.forward.signal().copy_from_slice(window);
            self.transforms.analyse(&mut newest);
            self.history.push_front(newest);
        }
        // A long room's spectra overflow the nearest cache, so a few bins of them serve the whole piece at a time.
        let (history, sums) = (&*self.history.make_contiguous(), &mut self.sums[..ready]);
        for index in 0..self.transforms.re.len() {
            for (age, sum) in sums.iter_mut().enumerate() {
                let mut in_registers = Bins::default();
                for (input, partition) in history[age..].iter().zip(&self.partitions) {
                    in_registers.add_product(&input[index], &partition[index]);
                }
                sum[index] = in_registers;
            }
        }
        for (sum, output) in sums.iter().rev().zip(output.chunks_exact_mut(size)) {
            output.copy_from_slice(&self.transforms.synthesise(sum)[size..]);
        }
        self.pending.drain(..ready * size);
        ready * size
    }
}
