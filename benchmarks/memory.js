// The most memory that a replay with the default model holds, in all of its processes.
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { concatSamples } from '../dist/audio/clip.js';
import { writeWav } from '../dist/index.js';
import { packagePath } from '../dist/support/paths.js';
import { measure } from './measure.js';

const LONG_CLIP_S = 18;

async function replayPeakMb(args, scratchDir) {
  const out = join(mkdtempSync(join(scratchDir, 'memory-')), 'run');
  const { samples } = await measure([
    packagePath('bin', 'voicelane.js'),
    'replay',
    ...args,
    '--fail-on',
    'never',
    '--out',
    out,
  ]);
  const { trials } = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  if (trials.every(({ verdict }) => verdict === 'void')) throw new Error('The replay heard nothing.');
  return Math.max(...samples.map(({ mb }) => mb));
}

/** The clips end to end. So long a clip is heard in one piece, which is when the encoder needs most. */
async function writeLongClip(clips, path) {
  const { sampleRateHz } = clips[0].clip;
  const samples = concatSamples(clips.map(({ clip }) => clip.samples)).subarray(0, LONG_CLIP_S * sampleRateHz);
  await writeWav(path, { samples, sampleRateHz });
  return path;
}

export default async function memory({ clips, scratchDir, rounds = 1 }) {
  const longClip = await writeLongClip(clips, join(scratchDir, 'full-window.wav'));
  const paths = clips.map(({ path }) => path);
  const channels = ['--channel', 'pstn', '--channel', 'mobile-nb'];
  const replays = {
    [`${clips.length} clips through LiveKit`]: [...paths, '--channel', 'pstn', '--transport', 'livekit'],
    [`a ${LONG_CLIP_S} s clip, offline`]: [longClip, ...channels, '--transport', 'offline'],
  };
  const rows = [];
  for (const [what, args] of Object.entries(replays)) {
    const values = [];
    while (values.length < rounds) values.push(await replayPeakMb(args, scratchDir));
    rows.push({ work: `Peak memory of a replay: ${what}`, beside: '', values, unit: 'MB', atMost: 1600 });
  }
  return rows;
}
