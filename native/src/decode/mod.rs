//! Reads an audio file block by block. The TypeScript side says what the file holds and where, and words the faults.

mod flac;
mod input;
mod library;
mod mp3;
mod ogg;
mod ogg_codecs;
mod ogg_pages;
mod plain;

use crate::require;
use input::Input;
use napi::bindgen_prelude::{AsyncTask, Env, Error, Float32Array, Result, Task};
use napi_derive::napi;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// The samples in one block, over all its channels, give or take a packet.
const BLOCK_SAMPLES: usize = 65_536;

/// Why reading stopped. JavaScript gets it as an error's message.
enum Fault {
    Damaged,
    /// Well formed, in a coding that we have no decoder for.
    Unsupported,
    /// The rate or the number of channels changes part of the way through.
    Changes,
    Io(std::io::Error),
}

type Outcome<T> = std::result::Result<T, Fault>;

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Error::from_reason(match fault {
            Fault::Damaged => "damaged".to_owned(),
            Fault::Unsupported => "unsupported".to_owned(),
            Fault::Changes => "changes".to_owned(),
            Fault::Io(error) => error.to_string(),
        })
    }
}

/// What was wrong with a file that could still be read.
#[napi(object)]
#[derive(Clone, Copy, Default)]
pub struct AudioFlaws {
    pub is_cut_short: bool,
    /// Bytes before or after the audio were passed over.
    pub has_stray_bytes: bool,
    /// The file's clock runs on over stretches with no audio, which were filled with silence.
    pub has_gaps: bool,
}

#[napi(object)]
#[derive(Clone, Copy)]
pub struct AudioShape {
    pub sample_rate_hz: u32,
    pub channels: u32,
    /// The length that the stream claims.
    pub frames: Option<f64>,
}

#[napi(object)]
pub struct AudioLayout {
    #[napi(
        ts_type = "'u8' | 's16' | 's24' | 's24-low' | 's32' | 'f32' | 'f64' | 'ulaw' | 'alaw' | 'g722' | 'gsm' | 'gsm-ms' | 'adpcm-ima' | 'adpcm-ms' | 'flac' | 'mp3' | 'ogg'"
    )]
    pub coding: String,
    pub start_byte: f64,
    pub end_byte: f64,
    /// For all but FLAC, MP3 and Ogg, which describe themselves.
    pub blocks: Option<AudioBlocks>,
}

/// A run of coded blocks of one size.
#[napi(object)]
pub struct AudioBlocks {
    pub sample_rate_hz: u32,
    pub channels: u32,
    pub block_bytes: u32,
    pub block_frames: u32,
    /// How many frames to give in all, which may end inside a block.
    pub frames: f64,
    pub is_big_endian: Option<bool>,
}

trait Source: Send {
    fn shape(&self) -> AudioShape;
    /// Appends a bounded number of interleaved samples, perhaps none. Gives false once the stream has ended.
    fn read(&mut self, output: &mut Vec<f32>, flaws: &mut AudioFlaws) -> Outcome<bool>;
}

fn open(input: Input, layout: &AudioLayout) -> Outcome<Box<dyn Source>> {
    Ok(match (layout.coding.as_str(), &layout.blocks) {
        ("flac", _) => Box::new(flac::Flac::open(input)?),
        ("mp3", _) => Box::new(mp3::Mp3::open(input)?),
        ("ogg", _) => Box::new(ogg::Ogg::open(input)?),
        (coding, Some(blocks)) => Box::new(plain::Plain::open(input, coding, blocks)?),
        _ => return Err(Fault::Unsupported),
    })
}

/// A library that panics on bad bytes has found damage.
fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Fault::Damaged))
}

struct State {
    /// `None` after the end, a fault or `close`.
    source: Option<Box<dyn Source>>,
    flaws: AudioFlaws,
}

#[napi(object, object_from_js = false)]
pub struct AudioBlock {
    /// Interleaved.
    pub samples: Float32Array,
    pub is_last: bool,
    /// All that were met so far.
    pub flaws: AudioFlaws,
}

pub struct ReadBlock(Arc<Mutex<State>>);

#[napi]
impl Task for ReadBlock {
    type Output = (Vec<f32>, bool, AudioFlaws);
    type JsValue = AudioBlock;

    fn compute(&mut self) -> Result<Self::Output> {
        let mut state = self.0.lock().map_err(|_| Fault::Damaged)?;
        let mut source = state.source.take().ok_or_else(|| Error::from_reason("the file is closed"))?;
        let mut samples = Vec::new();
        let mut goes_on = true;
        while goes_on && samples.len() < BLOCK_SAMPLES {
            goes_on = guarded(|| source.read(&mut samples, &mut state.flaws))?;
        }
        state.source = goes_on.then_some(source);
        samples.shrink_to_fit();
        Ok((samples, !goes_on, state.flaws))
    }

    fn resolve(&mut self, _: Env, (samples, is_last, flaws): Self::Output) -> Result<AudioBlock> {
        Ok(AudioBlock { samples: samples.into(), is_last, flaws })
    }
}

#[napi]
pub struct AudioFileDecoder {
    state: Arc<Mutex<State>>,
    shape: AudioShape,
    bytes_read: Arc<AtomicU64>,
}

#[napi]
impl AudioFileDecoder {
    #[napi(constructor, catch_unwind)]
    pub fn new(path: String, layout: AudioLayout) -> Result<Self> {
        require(0.0 <= layout.start_byte && layout.start_byte <= layout.end_byte, "the bytes must be a range")?;
        let input = Input::open(&path, layout.start_byte as u64..layout.end_byte as u64)?;
        let bytes_read = input.counter();
        let source = guarded(|| open(input, &layout))?;
        let shape = source.shape();
        let state = State { source: Some(source), flaws: AudioFlaws::default() };
        Ok(Self { state: Arc::new(Mutex::new(state)), shape, bytes_read })
    }

    #[napi(getter)]
    pub fn shape(&self) -> AudioShape {
        self.shape
    }

    #[napi(getter)]
    pub fn bytes_read(&self) -> f64 {
        self.bytes_read.load(Ordering::Relaxed) as f64
    }

    /// Decodes the next block off the main thread.
    #[napi(catch_unwind)]
    pub fn read(&self) -> AsyncTask<ReadBlock> {
        AsyncTask::new(ReadBlock(self.state.clone()))
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        if let Ok(mut state) = self.state.lock() {
            state.source = None;
        }
    }
}
