import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { addFixtures, campaign, degrade, replay } from '../../../src/index.js';
import { findSources } from '../../../src/replay/sources.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';
import { noting } from './conversation.js';

const CLIP = Symbol('clip');
const options = { recogniser: { name: 'scripted', transcribe: async () => 'yes' }, transport: 'offline', page: false };

function tree(files) {
  const dir = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    if (content === CLIP) copyFileSync(fixturePath('yes-confirm'), join(dir, name));
    else writeFileSync(join(dir, name), content);
  }
  return dir;
}

const found = (dir) => findSources([dir]).map(({ path, text }) => [relative(dir, path), text]);

test('each subfolder is searched, with its own manifest or text files, and no clip counts twice', () => {
  const dir = tree({
    'manifest.csv': 'file,text\na.wav,one\nnamed/b.wav,two\nown/c.wav,three\n',
    'a.wav': CLIP,
    'named/b.wav': CLIP,
    'own/manifest.csv': 'file,text\nc.wav,\nd.wav,four\n',
    'own/c.wav': CLIP,
    'own/d.wav': CLIP,
    'plain/deep/e.WAV': CLIP,
    'plain/deep/e.txt': 'five',
  });
  expect(found(dir)).toEqual([
    ['a.wav', 'one'],
    ['named/b.wav', 'two'],
    ['own/c.wav', 'three'],
    ['own/d.wav', 'four'],
    ['plain/deep/e.WAV', 'five'],
  ]);
});

test('links are followed once, and never back or up', async () => {
  const dir = tree({ 'clips/sub/a.wav': CLIP, 'elsewhere/b.wav': CLIP, 'unrelated.wav': CLIP });
  const links = { 'sub/loop': '..', again: 'sub', up: '..', out: '../elsewhere', twice: '../elsewhere', dead: 'none' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, 'clips', name));
  symlinkSync('.', join(dir, 'elsewhere', 'self'));
  expect(found(join(dir, 'clips')).map(([path]) => path)).toEqual(['out/b.wav', 'sub/a.wav']);
  expect((await degrade(join(dir, 'clips'), join(dir, 'done'), { channel: 'clean' })).files).toHaveLength(2);
});

test('runs, hidden folders and packages hold no clips, whereas a folder that is only named like evidence does', async () => {
  const dir = tree({
    'evidence/a.wav': CLIP,
    'evidence/a.txt': 'yes',
    '.cache/b.wav': CLIP,
    'node_modules/c/c.wav': CLIP,
    'voicelane-runs/clips/d.wav': CLIP,
  });
  for (const out of ['run', 'run', 'other']) {
    expect((await replay(dir, { ...options, out: join(dir, out) })).report.trials).toHaveLength(1);
  }
  const { report } = await campaign({ fixtures: dir }, { ...options, out: join(dir, 'campaign') });
  expect(report.trials).toHaveLength(1);
});

test("audio that a manifest leaves out is named, unless it is the channel's", async () => {
  const dir = tree({
    'manifest.csv': 'file,text\nsub/a.wav,yes\n',
    'sub/a.wav': CLIP,
    'sub/forgotten.wav': CLIP,
    'new.wav': CLIP,
    'tv.wav': CLIP,
  });
  const progress = noting();
  await replay(dir, { ...options, channels: [`noise:file=${dir}/tv.wav`], out: scratchDir(), progress });
  expect(progress.notices).toEqual([expect.stringContaining(`: ${dir}/new.wav, ${dir}/sub/forgotten.wav. Add`)]);
});

test('an import takes subfolders, but not the fixture folder among them', async () => {
  const dir = tree({ 'monday/a.wav': CLIP });
  for (const change of ['added', 'unchanged']) {
    const { clips } = await addFixtures(join(dir, 'fixtures'), { import: dir }, { draft: false });
    expect(clips.map((clip) => clip.change)).toEqual([change]);
  }
});

test('scenarios in subfolders are loaded', () => {
  const scenario = 'turns: [{ say: Hello, expect: { reply: hello } }]';
  const dir = tree({
    'a.yaml': scenario,
    'bank/cards/b.yml': scenario,
    'node_modules/c.yaml': '',
    '.github/d.yml': '',
  });
  expect(loadScenarios([dir]).map(({ id }) => id)).toEqual(['a', 'b']);
});
