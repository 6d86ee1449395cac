import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addFixtures, call, campaign, margin, replay, verify } from '../../../src/index.js';
import { TestRig } from '../../../src/vitest/rig.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture } from '../../support/signals.js';
import { noting, stereoWav } from './conversation.js';

const wav = stereoWav(await fixture('yes-confirm'), await fixture('no-decline'));
const recogniser = { name: 'scripted', transcribe: async () => 'yes' };

function prepared(side = '') {
  const dir = scratchDir();
  const path = join(dir, 'call.wav');
  writeFileSync(path, wav);
  writeFileSync(join(dir, 'manifest.csv'), `file,side,text\ncall.wav,${side},yes\n`);
  return { dir, path, options: { recogniser, transport: 'offline', out: join(dir, 'run'), page: false } };
}

test.each([
  ['replay', ({ path, options }) => replay(path, options)],
  ['a manifest', ({ dir, options }) => replay(dir, { ...options, progress: noting() })],
  ['a campaign', ({ dir, options }) => campaign({ fixtures: dir }, options)],
  ['a margin', ({ path, options }) => margin(path, { ...options, channel: 'noise:snrDb=?' })],
  ['fixture import', ({ path, options }) => addFixtures(options.out, { import: path }, { draft: false })],
  ['toSurvive', ({ path, options }) => new TestRig(options).replay(path, 'pstn', {})],
])('%s refuses a talker on each side, and writes nothing', async (_, run) => {
  const given = prepared();
  await expect(run(given)).rejects.toThrow(/call\.wav has a talker on each side.*--side left/);
  expect(existsSync(given.options.out)).toBe(false);
});

test("a scenario's recording is refused too, in a call and in a campaign", async () => {
  const { dir, path, options } = prepared();
  const scenario = join(dir, 'scenario.yaml');
  writeFileSync(scenario, `turns: [{ play: ${JSON.stringify(path)}, text: "yes", expect: { reply: hello } }]`);
  const refusal = /talker on each side.*"side: left"/;
  await expect(call(scenario, { ...options, agent: 'reference' })).rejects.toThrow(refusal);
  await expect(campaign({ agent: 'reference', scenarios: scenario }, options)).rejects.toThrow(refusal);
});

test('the mix can be asked for, with no warning, and is named as the whole recording', async () => {
  const [byFlag, byRow, progress] = [prepared(), prepared('mix'), noting()];
  const runs = [
    await replay(byFlag.path, { ...byFlag.options, side: 'mix', progress }),
    await replay(byRow.dir, { ...byRow.options, progress }),
  ];
  for (const { report, dir } of runs) {
    expect(report.trials.map(({ source }) => source)).toEqual([expect.stringMatching(/^sha256:[0-9a-f]{64}$/)]);
    expect((await verify(dir)).problems).toEqual([]);
  }
  expect(progress.notices).toEqual([]);
});

test('toSurvive takes a side', async () => {
  const { path, options } = prepared();
  const { report } = await new TestRig(options).replay(path, 'pstn', { side: 'left' });
  expect(report.trials[0].source).toMatch(/:left$/);
});
