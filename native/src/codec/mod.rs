//! An encoder and its decoder, joined by a line that may lose frames.

mod amr;
pub mod concealment;
mod g729;
mod gsm;
mod opus;
mod waveform;

use crate::require;
use crate::signal::{to_js_samples, vector::widest};
use napi::bindgen_prelude::{Buffer, Env, Error, Float32ArraySlice, Result};
use napi_derive::napi;

const PCM16_SCALE: f32 = 32_768.0;

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Timing {
    frame_samples: usize,
    /// By how much the decoder's output trails the encoder's input.
    delay_samples: usize,
}

trait FrameCodec {
    fn timing(&self) -> Timing;
    fn fec_frames(&self) -> u32 {
        0
    }
    /// Gives the frame as the codec's usual file format stores it.
    fn encode(&mut self, frame: &[i16]) -> Outcome<Vec<u8>>;
    /// Gives one frame of samples. `None` is a lost frame, which the decoder conceals.
    fn decode(&mut self, coded: Option<&[u8]>) -> Outcome<Vec<i16>>;
}

#[napi(object)]
pub struct CodecSettings {
    #[napi(ts_type = "'g711u' | 'g711a' | 'g722' | 'g729' | 'gsm' | 'amr-nb' | 'amr-wb' | 'opus'")]
    pub name: String,
    pub bits_per_second: u32,
    /// Only Opus has a choice of rate.
    pub sample_rate_hz: u32,
    /// Only Opus has a choice of frame.
    pub frame_ms: u32,
    /// Turns on Opus's forward error correction, tuned for this much loss.
    pub fec_loss_percent: Option<u32>,
}

fn open(settings: &CodecSettings) -> Outcome<Box<dyn FrameCodec>> {
    Ok(match settings.name.as_str() {
        "g711u" => Box::new(waveform::G711::mu_law()),
        "g711a" => Box::new(waveform::G711::a_law()),
        "g722" => Box::new(waveform::G722::new(settings.bits_per_second)?),
        "g729" => Box::new(g729::G729::new()?),
        "gsm" => Box::new(gsm::Gsm::new()),
        "amr-nb" => Box::new(amr::Amr::narrowband(settings.bits_per_second)?),
        "amr-wb" => Box::new(amr::Amr::wideband(settings.bits_per_second)?),
        "opus" => Box::new(opus::Opus::new(settings)?),
        _ => return Err("unknown codec".into()),
    })
}

fn to_js(error: Box<dyn std::error::Error>) -> Error {
    Error::from_reason(error.to_string())
}

#[napi]
pub fn opus_version() -> &'static str {
    ::opus::version()
}

#[napi(object)]
pub struct CompressedAudio {
    /// Opus packets of 20 ms, each after its length in two bytes, low byte first.
    pub packets: Buffer,
    /// By how much the decoded audio trails the samples.
    pub skip_samples: u32,
}

/// Compresses a whole clip quickly, for listening to later.
#[napi(catch_unwind)]
pub fn compress_audio(samples: &[f32], sample_rate_hz: u32, bits_per_second: u32) -> Result<CompressedAudio> {
    let (packets, skip_samples) = opus::compress(samples, sample_rate_hz, bits_per_second).map_err(to_js)?;
    Ok(CompressedAudio { packets: packets.into(), skip_samples: skip_samples as u32 })
}

#[napi]
pub struct Codec {
    inner: Box<dyn FrameCodec>,
}

#[napi]
impl Codec {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: CodecSettings) -> Result<Self> {
        Ok(Self { inner: open(&settings).map_err(to_js)? })
    }

    #[napi(getter)]
    pub fn frame_samples(&self) -> u32 {
        self.inner.timing().frame_samples as u32
    }

    /// By how much the output of `transmit` trails its input.
    #[napi(getter)]
    pub fn delay_samples(&self) -> u32 {
        self.inner.timing().delay_samples as u32
    }

    /// How many of the frames so far carried forward error correction.
    #[napi(getter)]
    pub fn fec_frames(&self) -> u32 {
        self.inner.fec_frames()
    }

    /// Encodes and decodes whole frames. `lost` has one flag a frame; the decoder conceals those that are set.
    #[napi(catch_unwind)]
    pub fn transmit<'env>(&mut self, env: &'env Env, samples: &[f32], lost: &[u8]) -> Result<Float32ArraySlice<'env>> {
        let frames = self.encode_frames(samples)?;
        require(frames.len() == lost.len(), "there must be one flag a frame")?;
        let mut output = Vec::with_capacity(samples.len());
        for (coded, &lost) in frames.iter().zip(lost) {
            let decoded = self.inner.decode((lost == 0).then_some(coded)).map_err(to_js)?;
            output.extend(decoded.into_iter().map(|sample| f32::from(sample) / PCM16_SCALE));
        }
        to_js_samples(env, &output)
    }

    /// The bit stream of whole frames, for another decoder to check.
    #[napi(catch_unwind)]
    pub fn encode(&mut self, samples: &[f32]) -> Result<Vec<Buffer>> {
        Ok(self.encode_frames(samples)?.into_iter().map(Buffer::from).collect())
    }

    /// Decodes one frame of a bit stream, or conceals one that is missing.
    #[napi(catch_unwind)]
    pub fn decode<'env>(&mut self, env: &'env Env, coded: Option<&[u8]>) -> Result<Float32ArraySlice<'env>> {
        let decoded = self.inner.decode(coded).map_err(to_js)?;
        to_js_samples(env, &decoded.into_iter().map(|sample| f32::from(sample) / PCM16_SCALE).collect::<Vec<_>>())
    }

    fn encode_frames(&mut self, samples: &[f32]) -> Result<Vec<Vec<u8>>> {
        let frame_samples = self.inner.timing().frame_samples;
        require(samples.len().is_multiple_of(frame_samples), "the samples must be whole frames")?;
        let mut pcm = vec![0; samples.len()];
        widest(
            #[inline(always)]
            || {
                for (pcm, sample) in pcm.iter_mut().zip(samples) {
                    // The cast saturates, and turns NaN into 0.
                    *pcm = (sample * PCM16_SCALE).round() as i16;
                }
            },
        );
        pcm.chunks(frame_samples).map(|frame| self.inner.encode(frame).map_err(to_js)).collect()
    }
}
