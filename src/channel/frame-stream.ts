import { concatSamples, fromPcm16, toPcm16 } from '../audio/clip.js';
import { InputError } from '../support/errors.js';
import { type ChannelOptions, createStream } from './apply.js';
import { type ChannelSpec, loadChannel } from './channel.js';
import type { Operator } from './operator.js';
import { requireOneWay, requireStreaming } from './way-back.js';

// Nothing here imports @livekit/rtc-node: an agent may have another version, and two native copies cannot share frames.

/** What is read of LiveKit's `AudioFrame`, of any version. `data` is interleaved. */
export interface PcmFrame {
  readonly data: Int16Array;
  readonly sampleRate: number;
  readonly channels: number;
  readonly samplesPerChannel: number;
}

/** Fits the `noiseCancellation` option of LiveKit's `AudioStream`, and that of an agent's room input. */
export interface ChannelFrameProcessor {
  readonly symbol: symbol;
  isEnabled(): boolean;
  setEnabled(enabled: boolean): void;
  process<Frame extends PcmFrame>(frame: Frame): Frame;
  close(): void;
  onStreamInfoUpdated(): void;
  onStreamInfoCleared(): void;
  onCredentialsUpdated(): void;
  onCredentialsCleared(): void;
}

export interface FrameOptions extends ChannelOptions {
  /**
   * The rate to get ready for; the default is 48000. Frames of any other work too, but the first of them waits while
   * the level of added sound is set, which can take a second.
   */
  sampleRateHz?: number;
}

const LIVEKIT_RATE_HZ = 48_000;

/** A line carries one signal, so the channels are averaged. */
function monoOf(frame: PcmFrame): Float32Array {
  const { data, channels, samplesPerChannel } = frame ?? {};
  if (!ArrayBuffer.isView(data) || data.BYTES_PER_ELEMENT !== 2 || !(channels >= 1)) {
    throw new InputError('A frame must be a LiveKit AudioFrame, with its samples in an Int16Array.');
  }
  if (data.length !== channels * samplesPerChannel) {
    throw new InputError(
      `A frame of ${channels} × ${samplesPerChannel} samples holds ${data.length}. Correct its channels or samplesPerChannel.`,
    );
  }
  const samples = fromPcm16(data);
  if (channels === 1) return samples;
  const mono = new Float32Array(samplesPerChannel);
  for (let i = 0; i < samples.length; i++) mono[Math.floor(i / channels)]! += samples[i]! / channels;
  return mono;
}

/** A frame of the class and shape of `model`. It owns its buffer, as LiveKit sends a buffer from its very start. */
function frameLike<Frame extends PcmFrame>(model: Frame, mono: Float32Array): Frame {
  const pcm = toPcm16(mono);
  const { channels } = model;
  const data =
    channels === 1 ? pcm : new Int16Array(pcm.length * channels).map((_, i) => pcm[Math.floor(i / channels)]!);
  return Object.assign(Object.create(Object.getPrototypeOf(model) as object) as Frame, model, { data });
}

/** An operator at one rate, with the output that no frame has taken yet. */
class Line {
  ready: Float32Array = new Float32Array(0);

  constructor(
    readonly sampleRateHz: number,
    readonly operator: Operator,
  ) {}

  add(samples: Float32Array): void {
    this.ready = concatSamples([this.ready, samples]);
  }

  take<Frame extends PcmFrame>(model: Frame): Frame {
    const samples = this.ready.subarray(0, model.samplesPerChannel);
    this.ready = this.ready.subarray(samples.length);
    return frameLike(model, samples);
  }
}

async function lineMaker(spec: ChannelSpec, options: FrameOptions): Promise<(sampleRateHz: number) => Line> {
  const channel = await loadChannel(spec);
  requireOneWay(channel);
  requireStreaming(channel);
  const lineAt = (sampleRateHz: number): Line =>
    new Line(sampleRateHz, createStream(channel, { ...options, sampleRateHz }));
  // Bad options are refused now: LiveKit answers an error in mid-stream by passing clean audio on.
  let prepared: Line | undefined = lineAt(options.sampleRateHz ?? LIVEKIT_RATE_HZ);
  return (sampleRateHz) => {
    const line = prepared?.sampleRateHz === sampleRateHz ? prepared : lineAt(sampleRateHz);
    prepared = undefined;
    return line;
  };
}

/**
 * A channel as a stream of LiveKit `AudioFrame`s. Each frame comes out once, with its class, size, rate and timing,
 * as soon as the channel has let all of it go. A change of rate ends the line and starts a new one.
 */
export async function createFrameStream<Frame extends PcmFrame = PcmFrame>(
  channel: ChannelSpec,
  options: FrameOptions = {},
): Promise<TransformStream<Frame, Frame>> {
  const lineAt = await lineMaker(channel, options);
  const waiting: Frame[] = [];
  let line: Line | undefined;
  type Output = TransformStreamDefaultController<Frame>;

  const give = (samples: Float32Array, output: Output): void => {
    line!.add(samples);
    while (waiting[0] && waiting[0].samplesPerChannel <= line!.ready.length)
      output.enqueue(line!.take(waiting.shift()!));
  };
  const flush = async (output: Output): Promise<void> => {
    if (line) give(await line.operator.flush(), output);
  };
  return new TransformStream<Frame, Frame>({
    async transform(frame, output) {
      const mono = monoOf(frame);
      if (!line || line.sampleRateHz !== frame.sampleRate) {
        await flush(output);
        line = lineAt(frame.sampleRate);
      }
      waiting.push(frame);
      give(line.operator.process(mono), output);
    },
    flush,
  });
}

/**
 * A channel as a LiveKit `FrameProcessor`. That must answer each frame at once, so the sound comes late by the
 * channel's delay, and what is still in the channel at the end, or at a change of rate, is dropped.
 */
export async function createFrameProcessor(
  channel: ChannelSpec,
  options: FrameOptions = {},
): Promise<ChannelFrameProcessor> {
  const lineAt = await lineMaker(channel, options);
  let line: Line | undefined;
  let isEnabled = true;
  const ignore = (): void => {};
  return {
    symbol: Symbol.for('lk.frame-processor'),
    isEnabled: () => isEnabled,
    setEnabled(enabled) {
      isEnabled = enabled;
      if (!enabled) line = undefined;
    },
    process(frame) {
      if (!isEnabled) return frame;
      const mono = monoOf(frame);
      if (!line || line.sampleRateHz !== frame.sampleRate) {
        line = lineAt(frame.sampleRate);
        line.add(new Float32Array(line.operator.delaySamples));
      }
      line.add(line.operator.process(mono));
      return line.take(frame);
    },
    close: () => void (line = undefined),
    onStreamInfoUpdated: ignore,
    onStreamInfoCleared: ignore,
    onCredentialsUpdated: ignore,
    onCredentialsCleared: ignore,
  };
}
