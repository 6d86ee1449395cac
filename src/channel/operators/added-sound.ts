import { concatSamples } from '../../audio/clip.js';
import { dbToGain, NOMINAL_SPEECH_DBOV } from '../../audio/level.js';
import { InputError } from '../../support/errors.js';
import { native } from '../../support/native.js';
import type { Conditions } from '../conditions.js';
import { createLevelMeter, createMeter } from '../meter.js';
import { defineOperator, type StreamContext } from '../operator-kind.js';
import { immediate, type Operator } from '../operator.js';
import { choiceOption, fileOption, numberOption, seedOption } from '../options.js';
import * as sounds from '../sounds.js';

/** For a stream of unknown length, the sound's level is set over its start. */
const CALIBRATION_S = 30;
/** A sound of up to this length is kept once its level is known. A longer one is made a second time. */
const KEPT_SAMPLES = 2 ** 19;

interface Mix {
  sound: sounds.Sound;
  belowSpeechDb: number;
  levelOver: 'active' | 'all';
  /** The ratio in the telephone band is NaN unless this meters it. */
  meter: typeof createMeter;
  report(ratioDb: number, bandRatioDb: number): Conditions;
}

/** Gives the next samples of a sound, for the caller to keep and change. */
type Source = (count: number) => Float32Array;

function openSignal({ sound }: Mix, context: StreamContext): sounds.Signal {
  return sound(context.sampleRateHz, context.random('sound'));
}

function openSource(mix: Mix, context: StreamContext): Source {
  const signal = openSignal(mix, context);
  return (count) => {
    const block = new Float32Array(count);
    signal(block);
    return block;
  };
}

/** The sound with the level of the very samples that will be added, as a short stretch can be far from its mean. */
function meteredSource(mix: Mix, context: StreamContext): { source: Source; levelDbov?: number } {
  const length = context.lengthSamples ?? CALIBRATION_S * context.sampleRateHz;
  const meter = createLevelMeter(context.sampleRateHz, mix.levelOver);
  if (length > KEPT_SAMPLES) {
    const signal = openSignal(mix, context);
    const second = new Float32Array(context.sampleRateHz);
    for (let left = length; left > 0; left -= second.length) {
      const block = second.fill(0).subarray(0, left);
      signal(block);
      meter.push(block);
    }
    return { ...meter.level(), source: openSource(mix, context) };
  }
  const source = openSource(mix, context);
  let kept = source(length);
  meter.push(kept);
  return {
    ...meter.level(),
    source(count) {
      const head = kept.subarray(0, count);
      kept = kept.subarray(count);
      return head.length === count ? head : concatSamples([head, source(count - head.length)]);
    },
  };
}

function mixIn(mix: Mix, context: StreamContext): Operator {
  const { sampleRateHz, speech } = context;
  const wantedDbov = (speech?.levelDbov ?? NOMINAL_SPEECH_DBOV) - mix.belowSpeechDb;
  const { source, levelDbov = 0 } = meteredSource(mix, context);
  const gain = dbToGain(wantedDbov - levelDbov);
  const meter = mix.meter(sampleRateHz, mix.levelOver);
  return immediate(
    (block) => {
      const output = source(block.length);
      native().scaleSamples(output, gain);
      meter.push(output);
      native().addSamples(output, block);
      return output;
    },
    () => {
      const added = meter.level();
      if (!speech || !added) return {};
      return mix.report(
        speech.levelDbov - added.levelDbov,
        (speech.bandLevelDbov ?? NaN) - (added.bandLevelDbov ?? NaN),
      );
    },
  );
}

const startMs = numberOption('Where in the recording to start; seeded if not given', { min: 0, max: 3_600_000 });

export const noise = defineOperator({
  name: 'noise',
  summary: 'Adds noise at a ratio to the active speech level',
  options: {
    kind: choiceOption('What it sounds like', ['white', 'pink', 'brown', 'hum', 'babble'], 'white'),
    snrDb: numberOption('Speech level over noise level', { min: -40, max: 100, default: 15 }),
    mainsHz: choiceOption('The pitch of hum', [50, 60], 60),
    file: fileOption('Your own recording, looped, in place of a kind'),
    startMs,
    seed: seedOption,
  },
  excludes: { file: ['kind', 'mainsHz'] },
  async prepare({ kind, snrDb, mainsHz, file, startMs }) {
    if (!file && startMs !== undefined)
      throw new InputError('noise: startMs needs file, as in noise:file=tv.wav:startMs=0.');
    const kinds = {
      white: () => sounds.whiteNoise,
      pink: () => sounds.pinkNoise,
      brown: () => sounds.brownNoise,
      hum: () => sounds.mainsHum(mainsHz),
      babble: sounds.babble,
    };
    const mix: Mix = {
      sound: file ? sounds.recording(await sounds.readAudible('noise', file), startMs) : await kinds[kind](),
      belowSpeechDb: snrDb,
      levelOver: 'all',
      meter: createMeter,
      report: (snr_db, snr_band_db) => ({ snr_db, snr_band_db }),
    };
    return { asked: { snr_db: snrDb }, addsSound: true, create: (context) => mixIn(mix, context) };
  },
});

export const interference = defineOperator({
  name: 'interference',
  summary: 'Adds a second talker at a ratio to the caller',
  options: {
    ratioDb: numberOption("The caller's active level over the talker's", { min: -40, max: 100, default: 10 }),
    voice: choiceOption('Which bundled synthetic talker', sounds.TALKERS, 'john'),
    file: fileOption('Your own recording, looped, in place of a voice'),
    startMs,
    seed: seedOption,
  },
  excludes: { file: ['voice'] },
  async prepare({ ratioDb, voice, file, startMs }) {
    const talker = await (file ? sounds.readAudible('interference', file) : sounds.readTalker(voice));
    const mix: Mix = {
      sound: sounds.recording(talker, startMs),
      belowSpeechDb: ratioDb,
      levelOver: 'active',
      meter: createLevelMeter,
      report: (talker_ratio_db) => ({ talker_ratio_db }),
    };
    return { asked: { talker_ratio_db: ratioDb }, addsSound: true, create: (context) => mixIn(mix, context) };
  },
});
