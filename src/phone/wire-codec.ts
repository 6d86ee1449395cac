// The codecs that a carrier or a trunk really has on its wire, between bytes and a call's 16 kHz samples.
import { concatSamples, fromPcm16, SPEECH_RATE_HZ, toPcm16 } from '../audio/clip.js';
import { native } from '../support/native.js';

/** With their names and payload types in RTP, whose clock runs at 8 kHz for all three. */
export const RTP_CODECS = {
  g722: { name: 'G722', payloadType: 9, sampleRateHz: 16_000 },
  g711u: { name: 'PCMU', payloadType: 0, sampleRateHz: 8000 },
  g711a: { name: 'PCMA', payloadType: 8, sampleRateHz: 8000 },
} as const;
export type RtpCodec = keyof typeof RTP_CODECS;
/** `pcm16` is little-endian, at 8 kHz. */
export type WireCodecName = RtpCodec | 'pcm16';

export const FRAME_MS = 10;

interface Coding {
  encode(frames: Float32Array): Buffer;
  decode(frame: Buffer | undefined): Float32Array;
}

const PCM16: Coding = {
  encode: (frames) => Buffer.from(toPcm16(frames).buffer),
  decode: (frame) => fromPcm16(new Int16Array(Uint8Array.from(frame!).buffer)),
};

function codingOf(name: RtpCodec): Coding {
  const codec = new (native().Codec)({
    name,
    bitsPerSecond: 64_000,
    sampleRateHz: RTP_CODECS[name].sampleRateHz,
    frameMs: FRAME_MS,
  });
  return { encode: (frames) => Buffer.concat(codec.encode(frames)), decode: (frame) => codec.decode(frame) };
}

function resampling(fromHz: number, toHz: number): (block: Float32Array) => Float32Array {
  const resampler = fromHz === toHz ? undefined : new (native().Resampler)(fromHz, toHz);
  return (block) => resampler?.process(block) ?? block;
}

/** Both directions of one call. */
export class WireCodec {
  readonly frameBytes: number;
  readonly #frameSamples: number;
  readonly #coding: Coding;
  readonly #down: (block: Float32Array) => Float32Array;
  readonly #up: (block: Float32Array) => Float32Array;
  #unsent: Float32Array = new Float32Array(0);

  constructor(readonly name: WireCodecName) {
    const rateHz = name === 'pcm16' ? 8000 : RTP_CODECS[name].sampleRateHz;
    this.frameBytes = name === 'pcm16' ? 160 : 80;
    this.#frameSamples = (rateHz * FRAME_MS) / 1000;
    this.#coding = name === 'pcm16' ? PCM16 : codingOf(name);
    [this.#down, this.#up] = [resampling(SPEECH_RATE_HZ, rateHz), resampling(rateHz, SPEECH_RATE_HZ)];
  }

  /** The packets that these samples complete. */
  encode(samples: Float32Array, packetMs: number): Buffer[] {
    const [all, size] = [
      concatSamples([this.#unsent, this.#down(samples)]),
      (this.#frameSamples * packetMs) / FRAME_MS,
    ];
    const packets = Array.from({ length: Math.floor(all.length / size) }, (_, at) =>
      this.#coding.encode(all.subarray(at * size, (at + 1) * size)),
    );
    this.#unsent = all.subarray(packets.length * size);
    return packets;
  }

  /** A frame that is `lost` is concealed. */
  decode(frame: Buffer | 'lost' | 'silent'): Float32Array {
    return this.#up(
      frame === 'silent'
        ? new Float32Array(this.#frameSamples)
        : this.#coding.decode(frame === 'lost' ? undefined : frame),
    );
  }
}
