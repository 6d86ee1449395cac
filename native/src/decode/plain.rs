//! The codings of WAV and of headerless files: blocks of one size, end to end.

use super::input::Input;
use super::library::PacketDecoder;
use super::{AudioBlocks, AudioFlaws, AudioShape, BLOCK_SAMPLES, Fault, Outcome, Source};
use codec_core::codecs::g711::{alaw_expand, ulaw_expand};
use nanoaudio_g722::{G722BitRate, G722Decoder};
use oxideav_gsm::{DecoderState, UnpackedFrame};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters};

/// Appends the samples of whole blocks.
type Decode = Box<dyn FnMut(&[u8], &mut Vec<f32>) -> Outcome<()> + Send>;

fn from_pcm16(sample: i16) -> f32 {
    f32::from(sample) / 32_768.0
}

fn from_pcm32(sample: i32) -> f32 {
    sample as f32 / 2_147_483_648.0
}

/// `convert` takes one sample's bytes, low byte first.
fn samplewise<const WIDTH: usize>(
    blocks: &AudioBlocks,
    convert: impl Fn([u8; WIDTH]) -> f32 + Send + 'static,
) -> Decode {
    let is_big_endian = blocks.is_big_endian == Some(true);
    Box::new(move |bytes, output| {
        let samples = bytes.as_chunks::<WIDTH>().0.iter();
        if is_big_endian {
            output.extend(samples.map(|sample| convert(std::array::from_fn(|i| sample[WIDTH - 1 - i]))));
        } else {
            output.extend(samples.map(|&sample| convert(sample)));
        }
        Ok(())
    })
}

fn g722() -> Decode {
    let mut decoder = G722Decoder::new(G722BitRate::Rate64000);
    Box::new(move |bytes, output| {
        output.extend(bytes.iter().flat_map(|&byte| decoder.decode_byte(byte)).map(from_pcm16));
        Ok(())
    })
}

fn gsm<const FRAMES: usize>(
    blocks: &AudioBlocks,
    unpack: fn(&[u8]) -> Result<[UnpackedFrame; FRAMES], oxideav_gsm::Error>,
) -> Decode {
    let (mut decoder, block_bytes) = (DecoderState::new(), blocks.block_bytes as usize);
    Box::new(move |bytes, output| {
        for block in bytes.chunks(block_bytes) {
            for frame in unpack(block).map_err(|_| Fault::Damaged)? {
                output.extend(decoder.decode_frame(&frame).map(from_pcm16));
            }
        }
        Ok(())
    })
}

fn adpcm(codec: AudioCodecId, blocks: &AudioBlocks, shape: AudioShape) -> Outcome<Decode> {
    let mut decoder = PacketDecoder::new(
        AudioCodecParameters::new()
            .for_codec(codec)
            .with_sample_rate(shape.sample_rate_hz)
            .with_channels(Channels::Discrete(shape.channels as u16))
            .with_frames_per_block(blocks.block_frames.into())
            .with_max_frames_per_packet(blocks.block_frames.into()),
    )?;
    let block_bytes = blocks.block_bytes as usize;
    Ok(Box::new(move |bytes, output| {
        bytes.chunks(block_bytes).try_for_each(|block| decoder.decode(block, shape, output).map(drop))
    }))
}

pub struct Plain {
    input: Input,
    decode: Decode,
    shape: AudioShape,
    block_bytes: usize,
    blocks_at_once: usize,
    samples_left: u64,
}

impl Plain {
    pub fn open(input: Input, coding: &str, blocks: &AudioBlocks) -> Outcome<Self> {
        let &AudioBlocks { sample_rate_hz, channels, block_bytes, block_frames, frames, .. } = blocks;
        // A WAV header has 16 bits for a block's size, and a byte holds two samples at most.
        let is_sane = [channels, block_bytes, block_frames.div_ceil(2)].iter().all(|n| (1..=65_535).contains(n));
        if !is_sane {
            return Err(Fault::Damaged);
        }
        let shape = AudioShape { sample_rate_hz, channels, frames: Some(frames) };
        let decode = match coding {
            "u8" => samplewise(blocks, |[byte]| (f32::from(byte) - 128.0) / 128.0),
            "s16" => samplewise(blocks, |bytes| from_pcm16(i16::from_le_bytes(bytes))),
            "s24" => samplewise(blocks, |[low, middle, high]| from_pcm32(i32::from_le_bytes([0, low, middle, high]))),
            "s24-low" => samplewise(blocks, |bytes| from_pcm32(i32::from_le_bytes(bytes) << 8)),
            "s32" => samplewise(blocks, |bytes| from_pcm32(i32::from_le_bytes(bytes))),
            "f32" => samplewise(blocks, f32::from_le_bytes),
            "f64" => samplewise(blocks, |bytes| f64::from_le_bytes(bytes) as f32),
            "ulaw" => samplewise(blocks, |[byte]| from_pcm16(ulaw_expand(byte))),
            "alaw" => samplewise(blocks, |[byte]| from_pcm16(alaw_expand(byte))),
            "g722" => g722(),
            "gsm" => gsm(blocks, |block| UnpackedFrame::from_gsm_byte_frame(block).map(|frame| [frame])),
            "gsm-ms" => gsm(blocks, |block| UnpackedFrame::pair_from_msgsm_block(block).map(<[_; 2]>::from)),
            "adpcm-ima" => adpcm(CODEC_ID_ADPCM_IMA_WAV, blocks, shape)?,
            "adpcm-ms" => adpcm(CODEC_ID_ADPCM_MS, blocks, shape)?,
            _ => return Err(Fault::Unsupported),
        };
        Ok(Self {
            input,
            decode,
            shape,
            block_bytes: block_bytes as usize,
            blocks_at_once: BLOCK_SAMPLES.div_ceil(block_frames as usize * channels as usize),
            samples_left: (frames as u64).saturating_mul(channels.into()),
        })
    }
}

impl Source for Plain {
    fn shape(&self) -> AudioShape {
        self.shape
    }

    fn read(&mut self, output: &mut Vec<f32>, flaws: &mut AudioFlaws) -> Outcome<bool> {
        if self.samples_left == 0 {
            return Ok(false);
        }
        let start = output.len();
        let bytes = self.input.peek(self.blocks_at_once * self.block_bytes)?;
        let length = bytes.len();
        let (whole, part) = bytes.split_at(length - length % self.block_bytes);
        (self.decode)(whole, output)?;
        if !part.is_empty() && ((output.len() - start) as u64) < self.samples_left {
            // The last block of ADPCM may be short. What its padding decodes to is cut off below.
            let mut padded = part.to_vec();
            padded.resize(self.block_bytes, 0);
            (self.decode)(&padded, output)?;
        }
        self.input.skip(length)?;
        let count = self.samples_left.min((output.len() - start) as u64);
        output.truncate(start + count as usize);
        self.samples_left -= count;
        flaws.is_cut_short |= length == 0;
        Ok(length > 0 && self.samples_left > 0)
    }
}
