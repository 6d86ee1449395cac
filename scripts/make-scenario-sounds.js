// Makes the sounds that the bundled scenarios play: node scripts/make-scenario-sounds.js
import { mkdirSync, writeFileSync } from 'node:fs';
import { SPEECH_RATE_HZ } from '../dist/audio/clip.js';
import { encodeWav } from '../dist/audio/wav.js';
import { atSpeechLevel } from '../dist/audio/level.js';
import { packagePath } from '../dist/support/paths.js';
import { Random } from '../dist/support/random.js';

/** Straight lines through `[seconds, value]` points. */
function contour(...points) {
  return (seconds) => {
    const next = points.findIndex(([at]) => at > seconds);
    if (next < 0) return points.at(-1)[1];
    const [[fromS, from], [toS, to]] = points.slice(next - 1, next + 1);
    return from + ((to - from) * (seconds - fromS)) / (toS - fromS);
  };
}

/** A two-pole resonance, with a gain of 1 at 0 Hz. */
function resonator(centreHz, widthHz) {
  const radius = Math.exp((-Math.PI * widthHz) / SPEECH_RATE_HZ);
  const [b, c] = [2 * radius * Math.cos((2 * Math.PI * centreHz) / SPEECH_RATE_HZ), -(radius ** 2)];
  let [last, beforeLast] = [0, 0];
  return (input) => {
    [last, beforeLast] = [(1 - b - c) * input + b * last + c * beforeLast, last];
    return last;
  };
}

function render(lengthS, sampleAt) {
  return Float32Array.from({ length: lengthS * SPEECH_RATE_HZ }, (_, i) => sampleAt(i / SPEECH_RATE_HZ));
}

/** The voices spell "mm-hm" out, so it is built here: a low hum, a breath through the nose, and a rising hum. */
function mmHm(random) {
  const pitchHz = contour([0, 190], [0.2, 175], [0.3, 205], [0.55, 265]);
  const voicing = contour(
    [0, 0],
    [0.03, 0.8],
    [0.15, 0.8],
    [0.21, 0.04],
    [0.27, 0.04],
    [0.32, 1],
    [0.46, 0.9],
    [0.55, 0],
  );
  const breath = contour([0, 0.01], [0.16, 0.01], [0.22, 0.12], [0.28, 0.12], [0.34, 0.01], [0.55, 0]);
  const nose = [resonator(280, 90), resonator(1200, 250), resonator(2300, 250), resonator(3200, 350)];
  let phase = 0;
  return render(0.55, (seconds) => {
    const hz = pitchHz(seconds);
    phase += (2 * Math.PI * hz * (1 + 0.05 * random.gaussian())) / SPEECH_RATE_HZ;
    let pulse = 0;
    for (let harmonic = 1; harmonic * hz < 5000; harmonic++) pulse += Math.sin(harmonic * phase) / harmonic;
    const source = voicing(seconds) * pulse + breath(seconds) * random.gaussian();
    return nose.reduce((sample, resonance) => resonance(sample), source);
  });
}

/** A lorry goes by: a roar that swells and fades. */
function lorry(random) {
  const swell = contour([0, 0], [0.5, 0.4], [0.9, 1], [1.3, 0.9], [1.8, 0.25], [2.4, 0]);
  const roar = resonator(400, 1200);
  return render(2.4, (seconds) => swell(seconds) * roar(random.gaussian()));
}

mkdirSync(packagePath('scenarios', 'sounds'), { recursive: true });
for (const [name, make] of Object.entries({ 'mm-hm': mmHm, lorry })) {
  const samples = make(new Random(1, name)).map((sample) => sample / 20);
  const clip = atSpeechLevel({ samples, sampleRateHz: SPEECH_RATE_HZ });
  writeFileSync(packagePath('scenarios', 'sounds', `${name}.wav`), encodeWav(clip));
}
