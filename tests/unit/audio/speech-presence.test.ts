import { describe, expect, test } from 'vitest';
import { concatSamples, quantise } from '../../../src/audio/clip.js';
import { listAudioFiles, readAudio } from '../../../src/audio/files.js';
import { atSpeechLevel, dbToGain, scaled } from '../../../src/audio/level.js';
import { resample } from '../../../src/audio/resample.js';
import { hasSpeech, speechSpans } from '../../../src/audio/speech-presence.js';
import { packagePath } from '../../../src/support/paths.js';
import { fixture, loudestOf, rmsDb } from '../../support/signals.js';

const RATE = 16_000;
const clipOf = (...parts) => ({ samples: concatSamples(parts), sampleRateHz: RATE });
const signal = (at, seconds = 3) => new Float32Array(seconds * RATE).map((_, i) => at(i / RATE));
const gap = (seconds) => new Float32Array(seconds * RATE);
const mix = (a, b) => a.map((sample, i) => sample + b[i]);
const atLevel = (samples, db) => scaled(samples, dbToGain(db - rmsDb(samples)));

const sines = (t, ...hz) => hz.reduce((sum, f) => sum + 0.1 * Math.sin(2 * Math.PI * f * t), 0);
const gate = (t, onSeconds, periodSeconds) => (t % periodSeconds < onSeconds ? 1 : 0);
const buzz = (t, hz) => sines(t, ...[1, 2, 3, 4, 5, 6, 7].map((n) => n * hz));
const keypad = (t, period) => {
  const key = Math.floor(t / period);
  return sines(t, [697, 770, 852, 941][key % 4], [1209, 1336, 1477][key % 3]);
};

/** White noise, plus a one-pole low-pass of it for each pole given. */
function noise(seconds, poles = []) {
  let state = 1;
  const sums = poles.map(() => 0);
  return signal(() => {
    const white = (state = (state * 48271) % 2147483647) / 2147483647 - 0.5;
    poles.forEach((pole, i) => (sums[i] = pole * sums[i] + Math.sqrt(1 - pole ** 2) * white));
    return 0.1 * sums.reduce((sum, part) => sum + part, white);
  }, seconds);
}
const PINK = [0.997, 0.97, 0.7];

describe('is not speech', () => {
  test.each(
    Object.entries({
      'digital silence': () => gap(3),
      'a constant offset': () => signal(() => 0.2),
      dither: () => noise(3).map((sample) => Math.round(sample * 30) / 32768),
      'white noise': () => noise(3),
      'pink noise': () => noise(3, PINK),
      'bursts of noise': () => noise(3, PINK).map((sample, i) => sample * gate(i / RATE, 0.4, 0.9)),
      'mains hum': () => signal((t) => buzz(t, 50)),
      'a tone': () => signal((t) => sines(t, 1000)),
      'a warbling tone': () => signal((t) => sines(t, 440) * Math.sin(2 * Math.PI * 2 * t)),
      beeps: () => signal((t) => sines(t, 1013) * gate(t, 0.2, 0.5)),
      'a buzzer': () => signal((t) => buzz(t, 233) * gate(t, 0.3, 0.7)),
      'a ring tone': () => signal((t) => sines(t, 440, 480) * gate(t, 2, 6), 7),
      'a British ring tone': () => signal((t) => sines(t, 400, 450) * gate(t, 0.4, 0.6) * gate(t, 1.2, 3)),
      'a busy tone': () => signal((t) => sines(t, 480, 620) * gate(t, 0.5, 1)),
      'keypad tones': () => signal((t) => keypad(t, 0.2) * gate(t, 0.1, 0.2)),
      'fast keypad tones': () => signal((t) => keypad(t, 0.08) * gate(t, 0.04, 0.08)),
      'keypad tones with no gaps': () => signal((t) => keypad(t, 0.07)),
      'a linear sweep': () => signal((t) => sines(t, 100 + 1200 * t)),
      'a logarithmic sweep': () => signal((t) => 0.2 * Math.sin(300 * Math.exp(1.3 * t))),
      clicks: () => signal((t) => 0.5 * gate(t, 0.0002, 0.25)),
    }),
  )('%s, alone, over noise and between silences', (_, make) => {
    const samples = make();
    const noisy = mix(samples, scaled(noise(7), 0.2));
    const variants = [[samples], [noisy], [gap(1), samples, gap(1)], [gap(1), noisy, gap(1)]];
    expect(variants.map((parts) => hasSpeech(quantise(clipOf(...parts))))).toEqual([false, false, false, false]);
  });

  test('a clip shorter than a frame', () => {
    expect([hasSpeech(clipOf()), hasSpeech(clipOf(noise(0.01)))]).toEqual([false, false]);
  });
});

describe('is speech', () => {
  test('every fixture, also at 8 kHz, at -80 dBov and at 5 dB SNR', async () => {
    const paths = listAudioFiles(packagePath('audio-fixtures'));
    expect(paths.length).toBeGreaterThan(10);
    for (const path of paths) {
      const clip = atSpeechLevel(await readAudio(path), -26);
      const noisy = [[], PINK].map((poles) =>
        mix(clip.samples, atLevel(noise(clip.samples.length / RATE + 1, poles), -31)),
      );
      const variants = [clip, resample(clip, 8000), atSpeechLevel(clip, -80), ...noisy.map((part) => clipOf(part))];
      expect(variants.map(hasSpeech), path).toEqual([true, true, true, true, true]);
    }
  });

  test('one word, alone or anywhere in 20 s of silence', async () => {
    const clip = await fixture('no-decline');
    const start = (speechSpans(clip)[0].startMs / 1000) * RATE;
    const no = clip.samples.slice(start, start + 0.35 * RATE);
    expect(hasSpeech(clipOf(no))).toBe(true);
    for (const before of [0, 8.875, 9.875, 20]) expect(hasSpeech(clipOf(gap(before), no, gap(20 - before)))).toBe(true);
  });

  test('speech with no pauses', async () => {
    const { samples } = await fixture('transfer-fifty');
    expect(hasSpeech(clipOf(samples.subarray(0.6 * RATE, 1.8 * RATE)))).toBe(true);
  });
});

describe('speech spans', () => {
  const burst = signal((t) => sines(t, 300), 0.5);
  const samples = concatSamples([gap(1), burst, gap(0.05), burst, gap(1), burst]);

  test.each([
    ['a clean clip', samples],
    ['a quiet clip', scaled(samples, 0.02)],
    ['a clip with hiss', mix(samples, atLevel(noise(4), -45))],
  ])('bridge short pauses and stay within %s', (_, part) => {
    expect(speechSpans(clipOf(part))).toEqual([
      { startMs: 980, endMs: 2150 },
      { startMs: 3030, endMs: 3550 },
    ]);
  });

  test('silence has none', () => expect(speechSpans(clipOf(gap(1)))).toEqual([]));
});

describe('trimmed to its sound', () => {
  const pink = noise(1, PINK);
  const swell = (t, seconds) => Math.sin((Math.PI * t) / seconds);
  const harmonics = (cycles) => [1, 2, 3, 4, 5, 6, 7, 8].reduce((sum, n) => sum + sines(cycles, n) / n, 0);

  test('190 ms of a syllable is speech, also at 8 kHz and between silences', async () => {
    for (const name of ['do-not-cancel', 'yes-confirm', 'transfer-fifty', 'speak-to-person']) {
      const word = await loudestOf(name, 190);
      const variants = [word, resample(word, 8000), clipOf(gap(1), word.samples, gap(1))];
      expect(variants.map(hasSpeech), name).toEqual([true, true, true]);
    }
  });

  test.each(
    Object.entries({
      'a beep': (t) => sines(t, 330),
      'a keypad tone': (t) => keypad(t, 1),
      'a chirp': (t) => sines(t, 150 + 300 * t),
      'a buzzer': (t) => buzz(t, 120),
      'a note with vibrato': (t) => harmonics(220 * t + 0.1 * Math.sin(38 * t)),
      'a chord': (t) => harmonics(131 * t) + harmonics(165 * t) + harmonics(196 * t),
      clicks: (t) => 0.5 * gate(t, 0.0002, 0.05),
      'a burst of noise': (t) => pink[Math.round(t * RATE)],
    }),
  )('%s is not speech, level, swelling or fading', (_, at) => {
    const envelopes = [() => 1, swell, (t, seconds) => Math.exp((-4 * t) / seconds)];
    const clips = [0.19, 0.4].flatMap((seconds) =>
      envelopes.map((gain) => signal((t) => at(t) * gain(t, seconds), seconds)),
    );
    expect(clips.map((samples) => hasSpeech(quantise(clipOf(samples))))).toEqual(Array(6).fill(false));
  });
});
