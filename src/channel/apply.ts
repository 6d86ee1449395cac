import { setImmediate } from 'node:timers/promises';
import { checkClip, checkRate, type Clip, concatSamples } from '../audio/clip.js';
import { NOMINAL_SPEECH_DBOV } from '../audio/level.js';
import { InputError } from '../support/errors.js';
import { checkSeed, DEFAULT_SEED, Random } from '../support/random.js';
import { type Channel, type ChannelSpec, loadChannel } from './channel.js';
import type { Conditions } from './conditions.js';
import { createMeter } from './meter.js';
import type { Fate, SpeechLevel, StreamContext } from './operator-kind.js';
import { chain, immediate, type Operator } from './operator.js';
import { requireOneWay } from './way-back.js';

export interface ChannelOptions {
  /** The default is 1. */
  seed?: number;
  /** The active level of the speech going in, against which noise and talkers are set. */
  speechLevelDbov?: number;
}

export interface ChannelResult {
  /** At the rate, length and timing of the input. Samples may pass full scale. */
  clip: Clip;
  measured: Conditions;
}

interface Stream extends Pick<StreamContext, 'onFarEnd'> {
  sampleRateHz: number;
  lengthSamples?: number;
  seed: number;
  onPacket?: PacketTap;
}

/** Is told what the network did with each packet of each codec, and has the last word. */
export type PacketTap = (stepIndex: number, fate: Fate) => Fate;

/** One for each step of a channel. */
type SpeechLevels = readonly (SpeechLevel | undefined)[];

const BLOCK_SAMPLES = 65_536;
/** A recording of up to this length (17 minutes at 16 kHz, in 67 MB) is kept from its first pass for its second. */
const KEPT_SAMPLES = 2 ** 24;

/** By name and not by position, so that adding or dropping another step leaves this one's random draws as they were. @internal */
export function randomOfStep({ steps }: Channel, index: number, streamSeed: number): StreamContext['random'] {
  const { operator, seed = streamSeed } = steps[index]!;
  const occurrence = steps.slice(0, index).filter((step) => step.operator === operator).length;
  return (label) => new Random(seed, operator, occurrence, label);
}

function createStep(channel: Channel, index: number, stream: Stream, speech?: SpeechLevel): Operator {
  const random = randomOfStep(channel, index, stream.seed);
  const onPacket = (fate: Fate): Fate => stream.onPacket?.(index, fate) ?? fate;
  return channel.steps[index]!.create!({ ...stream, speech, random, onPacket });
}

function run(operator: Operator, samples: Float32Array, take: (block: Float32Array) => void = () => {}): void {
  for (let start = 0; start < samples.length; start += BLOCK_SAMPLES) {
    take(operator.process(samples.subarray(start, start + BLOCK_SAMPLES)));
  }
}

async function collect(operator: Operator, samples: Float32Array): Promise<Float32Array> {
  const blocks: Float32Array[] = [];
  run(operator, samples, (block) => blocks.push(block));
  return concatSamples([...blocks, await operator.flush()]);
}

/** The first pass: the speech alone goes through the channel, and is metered wherever sound will be added to it. */
function speechPass(channel: Channel, stream: Stream, first = 0): { operator: Operator; end(): Promise<SpeechLevels> } {
  const steps = channel.steps.slice(0, channel.steps.findLastIndex((step) => step.addsSound) + 1);
  // Sounds that are added one after another meet the same speech, and share a meter.
  const meters = steps.map((step, index) =>
    step.addsSound && !steps[index - 1]?.addsSound ? createMeter(stream.sampleRateHz, 'active') : undefined,
  );
  const operators = steps.map((step, index) =>
    step.addsSound || index < first ? immediate((block) => block) : createStep(channel, index, stream),
  );
  const operator = chain(operators, (index, block) => meters[index]?.push(block));
  return {
    operator,
    async end() {
      await operator.flush();
      return steps.map((step, index) =>
        step.addsSound
          ? meters
              .slice(0, index + 1)
              .findLast(Boolean)!
              .level()
          : undefined,
      );
    },
  };
}

/** The samples have been through the steps before `first` already. */
function measureSpeech(channel: Channel, samples: Float32Array, stream: Stream, first: number): Promise<SpeechLevels> {
  const pass = speechPass(channel, stream, first);
  run(pass.operator, samples);
  return pass.end();
}

function givenSpeech(channel: Channel, levelDbov: number): SpeechLevels {
  if (!(levelDbov >= -100 && levelDbov <= 0)) {
    throw new InputError(`The speech level must be a number from -100 to 0 dBov, not ${levelDbov}.`);
  }
  return channel.steps.map((step) => ({ levelDbov: (levelDbov += step.gainDb ?? 0) }));
}

type Tap = (stepIndex: number, block: Float32Array) => void;

/** As `createOperator`, and `tap` sees what each step gives. */
export function createStream(
  channel: Channel,
  options: ChannelOptions & Pick<Stream, 'sampleRateHz' | 'onFarEnd'>,
  tap?: Tap,
): Operator {
  const { sampleRateHz, seed = DEFAULT_SEED, speechLevelDbov = NOMINAL_SPEECH_DBOV, onFarEnd } = options;
  const stream = { sampleRateHz: checkRate(sampleRateHz), seed: checkSeed(seed), onFarEnd };
  if (!onFarEnd) requireOneWay(channel);
  return chain(
    givenSpeech(channel, speechLevelDbov).map((speech, index) => createStep(channel, index, stream, speech)),
    tap,
  );
}

/** Steps from `first` on, for a whole clip that has been through those before it in a call. None may add sound. */
export function applyRest(
  samples: Float32Array,
  channel: Channel,
  first: number,
  stream: Stream,
  tap: Tap,
): Promise<Float32Array> {
  const rest = channel.steps.slice(first).map((_, i) => createStep(channel, first + i, stream));
  return collect(
    chain(rest, (i, block) => tap(first + i, block)),
    samples,
  );
}

/** A channel as one operator, for a live stream. Speech is taken to be at -26 dBov unless its level is given. */
export async function createOperator(
  spec: ChannelSpec,
  options: ChannelOptions & { sampleRateHz: number },
): Promise<Operator> {
  return createStream(await loadChannel(spec), options);
}

/** As `applyChannel`, and `tap` sees what each step gives. */
export async function applyWithTap(
  clip: Clip,
  channel: Channel,
  { seed = DEFAULT_SEED, speechLevelDbov, onPacket }: ChannelOptions & { onPacket?: PacketTap },
  tap?: Tap,
): Promise<ChannelResult> {
  requireOneWay(channel);
  const { samples, sampleRateHz } = checkClip(clip);
  const stream = { sampleRateHz, lengthSamples: samples.length, seed: checkSeed(seed) };
  // The steps before the first added sound would do the same in both passes, so they run once.
  const first = onPacket || !needsFirstPass(channel) ? 0 : channel.steps.findIndex((step) => step.addsSound);
  const lead = channel.steps.slice(0, first).map((_, index) => createStep(channel, index, stream));
  const speech = first > 0 ? await collect(chain(lead, tap), samples) : samples;
  const levels =
    speechLevelDbov === undefined
      ? await measureSpeech(channel, speech, stream, first)
      : givenSpeech(channel, speechLevelDbov);
  const rest = channel.steps
    .slice(first)
    .map((_, i) => createStep(channel, first + i, { ...stream, onPacket }, levels[first + i]));
  const tapRest: Tap = (i, block) => tap?.(first + i, block);
  const output = await collect(chain(rest, tapRest), speech);
  // Node frees the addon's dead handles only when the event loop turns, which a loop over clips may never let it.
  await setImmediate();
  return { clip: { samples: output, sampleRateHz }, measured: chain([...lead, ...rest]).measured() };
}

/** Added sound is set against the speech's level and over its length, and only a first pass can give those. */
export function needsFirstPass(channel: Channel): boolean {
  return channel.steps.some((step) => step.addsSound);
}

export interface SecondPass {
  readonly operator: Operator;
  /** If given, the operator takes these blocks in place of the recording's, which need not be read again. */
  readonly kept?: readonly Float32Array[];
}

/**
 * The operator that does to a recording, block by block, just what `applyChannel` does to it whole. `firstPass` is
 * that recording, and is read only if the channel needs it.
 */
export async function prepareRecording(
  channel: Channel,
  firstPass: AsyncIterable<Float32Array>,
  options: ChannelOptions & { sampleRateHz: number; claimedSamples?: number },
): Promise<SecondPass> {
  requireOneWay(channel);
  const { sampleRateHz, claimedSamples = 0, seed = DEFAULT_SEED, speechLevelDbov } = options;
  const stream: Stream = { sampleRateHz: checkRate(sampleRateHz), seed: checkSeed(seed) };
  let levels = speechLevelDbov === undefined ? undefined : givenSpeech(channel, speechLevelDbov);
  const createSteps = (from: number, to?: number): Operator[] =>
    channel.steps.slice(from, to).map((_, i) => createStep(channel, from + i, stream, levels?.[from + i]));
  if (!needsFirstPass(channel)) return { operator: chain(createSteps(0)) };

  // As in `applyWithTap`, the steps before the first added sound run once, if what they give can be kept.
  let kept: Float32Array[] | undefined = claimedSamples <= KEPT_SAMPLES ? [] : undefined;
  const first = kept ? channel.steps.findIndex((step) => step.addsSound) : 0;
  const leadSteps = createSteps(0, first);
  const lead = chain(leadSteps);
  const pass = levels ? undefined : speechPass(channel, stream, first);
  const take = (speech: Float32Array): void => {
    pass?.operator.process(speech);
    kept?.push(speech);
  };
  let lengthSamples = 0;
  for await (const block of firstPass) {
    if ((lengthSamples += block.length) > KEPT_SAMPLES) kept = undefined;
    take(lead.process(block));
  }
  take(await lead.flush());
  stream.lengthSamples = lengthSamples;
  levels ??= await pass?.end();
  if (!kept) return { operator: chain(createSteps(0)) };
  const rest = createSteps(first);
  return { operator: { ...chain(rest), measured: () => chain([...leadSteps, ...rest]).measured() }, kept };
}

/** Sends a whole clip through a channel. Its speech level is measured in a first pass, unless it is given. */
export async function applyChannel(
  clip: Clip,
  channel: ChannelSpec,
  options: ChannelOptions = {},
): Promise<ChannelResult> {
  return applyWithTap(clip, await loadChannel(channel), options);
}
