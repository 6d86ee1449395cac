import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isNarrowband } from '../../../src/audio/bandwidth.js';
import { quantise } from '../../../src/audio/clip.js';
import { listAudioFiles, readAudio } from '../../../src/audio/files.js';
import { scaled } from '../../../src/audio/level.js';
import { resample } from '../../../src/audio/resample.js';
import { packagePath } from '../../../src/support/paths.js';
import { noting, stereoWav } from '../replay/conversation.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture, silence, tone } from '../../support/signals.js';

const [yes, no] = [await fixture('yes-confirm'), await fixture('no-decline')];

async function readStereo(left, right, side?) {
  const [path, progress] = [join(scratchDir(), 'call.wav'), noting()];
  writeFileSync(path, stereoWav(left, right));
  return { ...(await readAudio(path, { side, progress })), notices: progress.notices };
}

it('reads one side alone', async () => {
  for (const [side, { samples }] of [
    ['left', yes],
    ['right', no],
  ]) {
    const read = await readStereo(yes, no, side);
    expect([samples.findIndex((sample, i) => sample !== read.samples[i]), read.notices]).toEqual([-1, []]);
  }
});

it('warns when it mixes two parties, and not for one talker on both sides or on one', async () => {
  expect((await readStereo(yes, no)).notices).toEqual([expect.stringContaining('--side')]);
  for (const other of [{ ...yes, samples: scaled(yes.samples, 0.5) }, silence(1)]) {
    expect((await readStereo(yes, other)).notices).toEqual([]);
  }
});

it('knows speech that has been at 8 kHz, however it was brought up', () => {
  const narrow = resample(yes, 8000);
  const upsampled = (at) => ({ ...yes, samples: yes.samples.map((_, i) => at(i) || 0) });
  const repeated = upsampled((i) => narrow.samples[i >> 1]);
  const interpolated = upsampled((i) => (narrow.samples[i >> 1] + narrow.samples[(i + 1) >> 1]) / 2);
  const clips = [narrow, resample(narrow, 16_000), resample(narrow, 44_100), repeated, interpolated];
  expect(clips.map((clip) => isNarrowband(quantise(clip)))).toEqual(clips.map(() => true));
});

it('takes no wideband clip, or silence, for narrowband', async () => {
  const bundled = await Promise.all(listAudioFiles(packagePath('audio-fixtures')).map((path) => readAudio(path)));
  expect([...bundled, resample(no, 48_000), silence(1), tone(440, { seconds: 0.01 })].filter(isNarrowband)).toEqual([]);
});
