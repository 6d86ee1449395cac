// With no text, the recogniser's own transcript is the only truth. These checks ask whether it can be believed.
import { type Clip, concatSamples, msToSamples, quantise, SPEECH_RATE_HZ } from '../audio/clip.js';
import { atSpeechLevel } from '../audio/level.js';
import { Random } from '../support/random.js';
import { compareTexts } from './compare.js';
import type { SpeechAmount } from '../audio/speech-presence.js';

/** What the recogniser gave for sound that does not hold the clip's words. */
export interface Controls {
  /** For music, noise and tones. */
  readonly wordless: string;
  /** For the clean twin played backwards, which keeps its length, level and timbre. */
  readonly backwards: string;
}

const CONTROL_MS = 3000;
/** Transcripts this close are the same words. */
const MAX_SAME_WER = 0.3;
/** Far outside the slowest and the fastest talkers, who say one to five words a second. */
const MOST_MS_PER_WORD = 1000;
const LEAST_MS_PER_WORD = 80;
const SPARE_WORDS = 2;

function sounding(ms: number, sampleAt: (seconds: number) => number): Float32Array {
  return Float32Array.from({ length: msToSamples(ms, SPEECH_RATE_HZ) }, (_, i) => sampleAt(i / SPEECH_RATE_HZ));
}

const sine = (hz: number, seconds: number): number => Math.sin(2 * Math.PI * hz * seconds);

/** A plucked string, whose upper partials fade first. */
function note(semitonesOverA3: number, seconds: number): number {
  const hz = 220 * 2 ** (semitonesOverA3 / 12);
  let sum = 0;
  for (let n = 1; n <= 6; n++) sum += (sine(n * hz, seconds) * Math.exp(-3 * n * seconds)) / n;
  return sum * Math.min(1, seconds * 200);
}

/** Synthetic music, noise and a busy tone, at the level of speech. They are the same every time. */
export function wordlessSounds(): Clip[] {
  const random = new Random('control');
  const tune = [3, 7, 10, 15, 12, 10, 7, 3];
  return [
    concatSamples(tune.map((pitch) => sounding(CONTROL_MS / tune.length, (s) => note(pitch, s) + note(pitch - 12, s)))),
    sounding(CONTROL_MS, () => random.gaussian()),
    sounding(CONTROL_MS, (s) => (s % 1 < 0.5 ? sine(480, s) + sine(620, s) : 0)),
  ].map((samples) => quantise(atSpeechLevel({ samples: samples.map((it) => it / 10), sampleRateHz: SPEECH_RATE_HZ })));
}

export const backwards = (clip: Clip): Clip => ({ ...clip, samples: clip.samples.toReversed() });

/** Why a transcript cannot stand for the clip's text, if it cannot. The reason quotes nothing. */
export function doubtAbout(
  transcript: string,
  controls: Controls | undefined,
  { syllablesMs, soundMs }: SpeechAmount,
  language: string,
): string | undefined {
  if (!controls) return 'the recogniser was not tried on sound that holds no words';
  if (compareTexts({ said: controls.wordless, heard: '', language }).wordCount > 0) {
    return 'the recogniser gives words for music, noise or tones';
  }
  const { wordCount, wer } = compareTexts({ said: transcript, heard: controls.backwards, language });
  if (wordCount === 0) return undefined;
  if (wer <= MAX_SAME_WER) return 'the recogniser gives the same words for the clip played backwards';
  const words = `${wordCount} word${wordCount === 1 ? ' is' : 's are'}`;
  const sound = (ms: number): string => `${(ms / 1000).toFixed(0)} s of sound`;
  if (syllablesMs > (wordCount + SPARE_WORDS) * MOST_MS_PER_WORD) return `${words} too few for ${sound(syllablesMs)}`;
  if (soundMs < (wordCount - SPARE_WORDS) * LEAST_MS_PER_WORD) return `${words} too many for the clip's sound`;
  return undefined;
}
