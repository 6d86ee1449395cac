use super::{CodecSettings, FrameCodec, Outcome, Timing};
use opus::{Application, Bitrate, Channels, Decoder, Encoder};

const MAX_PACKET_BYTES: usize = 4_000;

/// What a receiver that uses forward error correction is holding back until the next packet is due.
enum Held {
    Nothing,
    Lost,
    Packet(Vec<u8>),
}

pub struct Opus {
    encoder: Encoder,
    decoder: Decoder,
    frame_samples: usize,
    lookahead_samples: usize,
    /// `None` without forward error correction.
    held: Option<Held>,
    fec_frames: u32,
}

impl Opus {
    pub fn new(settings: &CodecSettings) -> Outcome<Self> {
        if ![10, 20, 40, 60].contains(&settings.frame_ms) {
            return Err("no such frame length".into());
        }
        let mut encoder = Encoder::new(settings.sample_rate_hz, Channels::Mono, Application::Voip)?;
        encoder.set_bitrate(Bitrate::Bits(settings.bits_per_second.try_into()?))?;
        if let Some(loss_percent) = settings.fec_loss_percent {
            encoder.set_inband_fec(true)?;
            encoder.set_packet_loss_perc(loss_percent.try_into()?)?;
        }
        Ok(Self {
            decoder: Decoder::new(settings.sample_rate_hz, Channels::Mono)?,
            frame_samples: (settings.sample_rate_hz * settings.frame_ms / 1000) as usize,
            lookahead_samples: encoder.get_lookahead()?.try_into()?,
            held: settings.fec_loss_percent.map(|_| Held::Nothing),
            fec_frames: 0,
            encoder,
        })
    }
}

impl FrameCodec for Opus {
    fn timing(&self) -> Timing {
        let held_samples = if self.held.is_some() { self.frame_samples } else { 0 };
        Timing { frame_samples: self.frame_samples, delay_samples: self.lookahead_samples + held_samples }
    }

    fn encode(&mut self, frame: &[i16]) -> Outcome<Vec<u8>> {
        let packet = self.encoder.encode_vec(frame, MAX_PACKET_BYTES)?;
        // SAFETY: libopus reads no more than the length that it is given. A packet of one byte holds no frame.
        let has_fec = packet.len() > 1
            && unsafe { opusic_sys::opus_packet_has_lbrr(packet.as_ptr(), packet.len().try_into()?) } == 1;
        self.fec_frames += u32::from(has_fec);
        Ok(packet)
    }

    fn fec_frames(&self) -> u32 {
        self.fec_frames
    }

    fn decode(&mut self, coded: Option<&[u8]>) -> Outcome<Vec<i16>> {
        // libopus conceals when it is given an empty packet.
        let packet = coded.unwrap_or_default();
        let mut frame = vec![0; self.frame_samples];
        let arrived = coded.map_or(Held::Lost, |bytes| Held::Packet(bytes.to_vec()));
        match self.held.as_mut().map(|held| std::mem::replace(held, arrived)) {
            None => self.decoder.decode(packet, &mut frame, false)?,
            Some(Held::Nothing) => 0,
            Some(Held::Lost) => self.decoder.decode(packet, &mut frame, coded.is_some())?,
            Some(Held::Packet(previous)) => self.decoder.decode(&previous, &mut frame, false)?,
        };
        Ok(frame)
    }
}

/// Packets of 20 ms for storage, each after its length in two bytes, and the samples that a decoder must skip.
/// The transform layer alone, at its lowest complexity, is some ten times as fast as a call's encoder.
pub fn compress(samples: &[f32], sample_rate_hz: u32, bits_per_second: u32) -> Outcome<(Vec<u8>, usize)> {
    let mut encoder = Encoder::new(sample_rate_hz, Channels::Mono, Application::LowDelay)?;
    encoder.set_bitrate(Bitrate::Bits(bits_per_second.try_into()?))?;
    encoder.set_complexity(0)?;
    let skip_samples: usize = encoder.get_lookahead()?.try_into()?;
    let frame_samples = sample_rate_hz as usize / 50;
    let mut padded = samples.to_vec();
    padded.resize((samples.len() + skip_samples).next_multiple_of(frame_samples), 0.0);
    let (mut stream, mut packet) = (Vec::new(), [0; MAX_PACKET_BYTES]);
    for frame in padded.chunks(frame_samples) {
        let length = encoder.encode_float(frame, &mut packet)?;
        stream.extend(u16::try_from(length)?.to_le_bytes());
        stream.extend(&packet[..length]);
    }
    Ok((stream, skip_samples))
}
