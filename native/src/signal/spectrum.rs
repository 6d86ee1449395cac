use super::fft::{Forward, is_fft_length};
use super::vector::widest;
use napi::bindgen_prelude::{Float32Array, Result};
use napi_derive::napi;
use std::cell::RefCell;
use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

/// Windows are kept, as every clip that is metered needs one.
fn hann(length: usize) -> Arc<[f32]> {
    thread_local! {
        static WINDOWS: RefCell<HashMap<usize, Arc<[f32]>>> = RefCell::default();
    }
    let window = || (1..=length).map(|n| 0.5 - 0.5 * (TAU * n as f32 / (length + 1) as f32).cos()).collect();
    WINDOWS.with_borrow_mut(|windows| Arc::clone(windows.entry(length).or_insert_with(window)))
}

/// The power spectrum of one frame at a time, under a Hann window.
pub struct Analyser {
    pub window: Arc<[f32]>,
    fft: Forward,
    re: Vec<f32>,
    im: Vec<f32>,
}

impl Analyser {
    pub fn new(frame_samples: usize, fft_samples: usize) -> Self {
        let zeros = vec![0.0; fft_samples / 2 + 1];
        Self { window: hann(frame_samples), fft: Forward::new(fft_samples), re: zeros.clone(), im: zeros }
    }

    /// A short frame is padded with silence.
    pub fn powers(&mut self, frame: &[f32]) -> &[f32] {
        widest(
            #[inline(always)]
            || {
                let signal = self.fft.signal();
                signal[frame.len().min(self.window.len())..].fill(0.0);
                for ((input, sample), weight) in signal.iter_mut().zip(frame).zip(self.window.iter()) {
                    *input = sample * weight;
                }
                self.fft.analyse(&mut self.re, &mut self.im);
                for (re, im) in self.re.iter_mut().zip(&self.im) {
                    *re = *re * *re + im * im;
                }
            },
        );
        &self.re
    }
}

/// The power spectra of every whole frame, laid end to end, `frame_samples / 2 + 1` bins each.
#[napi(catch_unwind)]
pub fn power_spectra(samples: &[f32], frame_samples: u32, hop_samples: u32) -> Result<Float32Array> {
    crate::require(frame_samples <= 65_536 && is_fft_length(frame_samples as usize), "frame out of range")?;
    crate::require(hop_samples > 0, "no hop")?;
    crate::require(frame_samples / hop_samples <= 64, "the frames overlap too much")?;
    let mut analyser = Analyser::new(frame_samples as usize, frame_samples as usize);
    let mut spectra = Vec::new();
    for frame in samples.windows(frame_samples as usize).step_by(hop_samples as usize) {
        spectra.extend_from_slice(analyser.powers(frame));
    }
    Ok(spectra.into())
}

/// In lanes of a fixed order, so that one addition need not wait for the last.
fn sum(values: &[f32]) -> f64 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for chunk in chunks {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += value;
        }
    }
    sums.iter().chain(rest).sum::<f32>().into()
}

/// The share of a stream's energy that lies in one band.
#[napi]
pub struct BandMeter {
    analyser: Analyser,
    band: std::ops::Range<usize>,
    pending: Vec<f32>,
    in_band: f64,
    total: f64,
}

#[napi]
impl BandMeter {
    #[napi(constructor, catch_unwind)]
    pub fn new(sample_rate_hz: u32, low_hz: u32, high_hz: u32) -> Result<Self> {
        super::require_rate(sample_rate_hz)?;
        crate::require(low_hz < high_hz, "band edges out of order")?;
        let frame = (sample_rate_hz as usize / 16).next_power_of_two();
        let bin = |hz: u32| (hz as usize * frame).div_ceil(sample_rate_hz as usize).min(frame / 2 + 1);
        let (analyser, pending) = (Analyser::new(frame, frame), vec![0.0; frame / 2]);
        Ok(Self { analyser, band: bin(low_hz)..bin(high_hz), pending, in_band: 0.0, total: 0.0 })
    }

    #[napi(catch_unwind)]
    pub fn push(&mut self, block: &[f32]) {
        let frame = self.analyser.window.len();
        for piece in block.chunks(super::PIECE_SAMPLES) {
            self.pending.extend_from_slice(piece);
            let mut start = 0;
            while start + frame <= self.pending.len() {
                let (in_band, total) = self.frame_energies(start);
                self.in_band += in_band;
                self.total += total;
                start += frame / 2;
            }
            self.pending.drain(..start);
        }
    }

    /// From 0 to 1, over all that was pushed.
    #[napi(catch_unwind)]
    pub fn share(&mut self) -> f64 {
        let (in_band, total) = self.frame_energies(0);
        (self.in_band + in_band) / (self.total + total).max(f64::MIN_POSITIVE)
    }

    fn frame_energies(&mut self, start: usize) -> (f64, f64) {
        let powers = self.analyser.powers(&self.pending[start..]);
        // Every bin but the first also stands for its negative frequency.
        (sum(&powers[self.band.clone()]), sum(powers) - f64::from(powers[0]) / 2.0)
    }
}
