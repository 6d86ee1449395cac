import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blame, call, campaign, margin, merge, redteamRun, replay, report } from '../../../src/index.js';
import { TestRig } from '../../../src/vitest/rig.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture, fixturePath } from '../../support/signals.js';

const CLIP = fixturePath('yes-confirm');
const isNoisy = ({ samples }) => samples.subarray(0, 800).some((sample) => Math.abs(sample) > 0.01);
const recogniser = { name: 'scripted', transcribe: async (clip) => (isNoisy(clip) ? 'no' : 'yes') };
const failing = { recogniser, transport: 'offline', text: 'yes', channels: ['noise:snrDb=0'] };
const SHARED = ['.gitignore', 'report.json', 'traces.jsonl'];

function repository() {
  const dir = scratchDir();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' });
  git('init');
  const offered = (under = '.') => git('-C', under, 'ls-files', '--others', '--exclude-standard').trim().split('\n');
  return { dir, out: join(dir, 'runs', 'one'), offered };
}

const grid = (out, options) => campaign({ fixtures: CLIP }, { recogniser, transport: 'offline', out, ...options });

test.each([
  [
    'a shrunk replay over an earlier one',
    (out) =>
      replay(CLIP, { ...failing, out }).then(() => replay(CLIP, { ...failing, out, shrink: true, maxHearings: 4 })),
    [],
  ],
  ['a margin', (out) => margin(CLIP, { ...failing, channel: 'noise:snrDb=?', trials: 16, out }), []],
  ['a call', (out) => call('balance', { agent: 'reference', rung: 1, out }), []],
  ['a red team', (out) => redteamRun({ agent: 'reference', rung: 1, out }), []],
  ['a campaign', grid, ['campaign.json']],
  ['a merge', async (out) => merge([(await grid(scratchDir(), { shard: '1/1' })).dir], { out }), ['campaign.json']],
])('git is offered only the shareable files of %s', async (_, run, more) => {
  const { out, offered } = repository();
  await run(out);
  expect(['evidence', 'report.html'].filter((name) => !existsSync(join(out, name)))).toEqual([]);
  expect(offered(out)).toEqual([...SHARED, ...more].sort());
});

test("the user's own .gitignore keeps its rules, and gains ours once", async () => {
  const { dir, offered } = repository();
  writeFileSync(join(dir, '.gitignore'), '!*.html\r\nsecret.txt');
  for (const name of ['secret.txt', 'mine.html']) writeFileSync(join(dir, name), '');
  await replay(CLIP, { ...failing, out: dir });
  const once = readFileSync(join(dir, '.gitignore'), 'utf8');
  await replay(CLIP, { ...failing, out: dir });
  expect(once).toMatch(/^!\*\.html\r\nsecret\.txt\r\n/);
  expect(readFileSync(join(dir, '.gitignore'), 'utf8')).toBe(once);
  expect(offered()).toEqual([...SHARED, 'mine.html'].sort());
});

test.each([
  ['a page', (out) => report(out)],
  ['a page of another name', (out) => report(out, { out: join(out, 'for [me].html') })],
  ['a blame', (out) => blame(out, { recogniser })],
])('a run folder with no .gitignore gets one with %s', async (_, write) => {
  const { out, offered } = repository();
  await replay(CLIP, { ...failing, out, page: false });
  rmSync(join(out, '.gitignore'));
  await write(out);
  expect(offered(out)).toEqual(SHARED);
});

test('so does a campaign that goes on', async () => {
  const { out, offered } = repository();
  await grid(out, { page: false });
  for (const name of ['.gitignore', 'report.json']) rmSync(join(out, name));
  await grid(out, { page: false });
  expect(offered(out)).toEqual([...SHARED, 'campaign.json'].sort());
});

test('a clip that a test passed from memory is ignored', async () => {
  const { out, offered } = repository();
  await new TestRig({ recogniser, transport: 'offline', out }).replay(await fixture(), 'pstn', { text: 'yes' });
  expect(offered().filter((path) => !SHARED.some((name) => path.endsWith(`/${name}`)))).toEqual([]);
});

test('nothing is written through a .gitignore that is a link', async () => {
  const [dir, target] = [scratchDir(), join(scratchDir(), 'profile')];
  writeFileSync(target, 'mine');
  symlinkSync(target, join(dir, '.gitignore'));
  await expect(replay(CLIP, { ...failing, out: dir })).rejects.toThrow('.gitignore is a link');
  expect(readFileSync(target, 'utf8')).toBe('mine');
});
