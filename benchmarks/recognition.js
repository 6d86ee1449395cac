// The processor time of the default recogniser on a 3 s clip, beside its peers, each on one thread.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compareTexts, openRecogniser, readAudio } from '../dist/index.js';
import { durationMs } from '../dist/audio/clip.js';
import { weightsNamed } from '../dist/speech/models/weights.js';
import { treeCpuS } from './measure.js';
import { pythonListener } from './python.js';

const CLIP_MS = 3000;
const ROUNDS = 9;

async function listener(open, name) {
  const recogniser = await open(name);
  return {
    async hear(path) {
      const clip = await readAudio(path);
      const beforeS = treeCpuS();
      const heard = await recogniser.transcribe(clip);
      return { heard, cpuS: treeCpuS() - beforeS };
    },
    close: () => recogniser.close(),
  };
}

/** The ratio of one of our recognisers' time to the peer's, in each round. They take turns, after a warm-up. */
export async function beside(name, peer, { clips, rounds = ROUNDS }) {
  const distanceMs = ({ clip }) => Math.abs(durationMs(clip) - CLIP_MS);
  const [{ path, text, clip }] = clips.toSorted((a, b) => distanceMs(a) - distanceMs(b));
  const sides = [await listener(openRecogniser, name), peer];
  const times = [[], []];
  for (let round = 0; round <= rounds; round++) {
    for (const side of round % 2 ? [0, 1] : [1, 0]) {
      const { heard, cpuS } = await sides[side].hear(path);
      if (compareTexts({ said: text, heard }).wer > 0.3) throw new Error(`A side heard "${heard}" for "${text}".`);
      if (round > 0) times[side].push(cpuS);
    }
  }
  for (const side of sides) await side.close();
  const [ours, theirs] = times.map((seconds) => seconds.toSorted((a, b) => a - b)[rounds >> 1].toFixed(2));
  return {
    work: `${name} on a ${(durationMs(clip) / 1000).toFixed(1)} s clip`,
    values: times[0].map((cpuS, round) => cpuS / times[1][round]),
    unit: 'times the CPU time',
    note: `${ours} s against ${theirs} s.`,
  };
}

export default async function recognition(context) {
  const runtime = pythonListener('runtime', (await weightsNamed('parakeet', {})).path);
  const rows = [
    { ...(await beside('parakeet', runtime, context)), beside: "the runtime's Python package", atMost: 1.05 },
  ];
  const earlierDir = process.env.VOICELANE_EARLIER_DIR;
  if (!earlierDir) {
    console.error(
      'The rows beside whisper.cpp are left out: set VOICELANE_EARLIER_DIR to a built checkout of fde0bed.',
    );
    return rows;
  }
  const earlier = await import(pathToFileURL(join(resolve(earlierDir), 'dist', 'index.js')));
  for (const [name, peer, atMost] of [
    ['parakeet', 'whisper-base', 1],
    ['whisper-tiny', 'whisper-tiny'],
    ['whisper-base', 'whisper-base'],
  ]) {
    rows.push({
      ...(await beside(name, await listener(earlier.openRecogniser, peer), context)),
      beside: `${peer} at fde0bed`,
      atMost,
    });
  }
  return rows;
}
