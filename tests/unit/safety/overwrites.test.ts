import { copyFileSync, linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addFixtures, compare, degrade, replay, report } from '../../../src/index.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const options = { recogniser: { name: 'scripted', transcribe: async () => 'yes' }, transport: 'offline' };

function folder() {
  const dir = scratchDir();
  const at = (name) => `${dir}/${name}`;
  for (const name of ['in', 'out']) mkdirSync(at(name));
  for (const name of ['a.wav', 'tv.wav', 'in/b.wav', 'out/b.wav']) copyFileSync(fixturePath('yes-confirm'), at(name));
  const texts = {
    'a.txt': 'yes',
    'notes.txt': 'My notes',
    README: 'My notes',
    'README.md': '# My project',
    'pom.xml': '<?xml version="1.0"?><project/>',
    'index.html': '<!doctype html><title>Mine</title>',
    'clips.csv': 'file,text\na.wav,yes\n',
    'trace.wav': '0001',
    'line.yaml': 'steps: [noise:file=tv.wav]',
  };
  for (const [name, text] of Object.entries(texts)) writeFileSync(at(name), text);
  symlinkSync('tv.wav', at('link.wav'));
  symlinkSync('notes.txt', at('notes.wav'));
  symlinkSync('a.wav', at('link.xml'));
  linkSync(at('a.wav'), at('hard.wav'));
  return at;
}

async function expectKept(path, work, message) {
  const before = readFileSync(path);
  await expect(work()).rejects.toThrow(message);
  expect(readFileSync(path).equals(before)).toBe(true);
}

test.each([
  ['a.wav', 'tv.wav', 'noise:file=tv.wav', /an input/],
  ['a.wav', 'link.wav', 'interference:file=tv.wav', /an input/],
  ['a.wav', 'in/../tv.wav', 'noise:file=link.wav', /an input/],
  ['a.wav', 'tv.wav', 'line.yaml', /an input/],
  ['a.wav', 'trace.wav', 'g711u:lossTrace=trace.wav', /an input/],
  ['a.wav', 'hard.wav', 'pstn', /an input/],
  ['a.wav', 'line.yaml', 'line.yaml', /not WAV/],
  ['a.wav', 'notes.txt', 'pstn', /not WAV/],
  ['a.wav', 'README', 'pstn', /not WAV/],
  ['a.wav', 'notes.wav', 'pstn', /not WAV/],
])('degrade %s %s --channel %s is refused', async (input, output, typed, message) => {
  const at = folder();
  const channel = typed.replace(/\w+\.\w+$/, at);
  await expectKept(at(output), () => degrade(at(input), at(output), { channel }), message);
});

test("a folder is not degraded over its channel's file, and is over an earlier output", async () => {
  const at = folder();
  const channel = `noise:file=${at('out/b.wav')}`;
  await expectKept(at('out/b.wav'), () => degrade(at('in'), at('out'), { channel }), /an input/);
  await degrade(at('in'), at('out'), { channel: 'pstn' });
  expect(readFileSync(at('out/b.wav')).equals(readFileSync(at('in/b.wav')))).toBe(false);
  for (const again of ['pstn', 'clean']) await degrade(at('a.wav'), at('heard'), { channel: again });
});

test.each([
  ['junit', 'a.txt'],
  ['junit', 'pom.xml'],
  ['junit', 'link.xml'],
  ['markdown', 'README.md'],
  ['csv', 'clips.csv'],
])('--%s %s is refused', async (flag, name) => {
  const at = folder();
  const work = () => replay(at('clips.csv'), { ...options, out: at('run'), [flag]: at(name) });
  await expectKept(at(name), work, `--${flag} would replace`);
});

test('each export and the page replace their own earlier file, and the page no other', async () => {
  const at = folder();
  const files = { junit: at('j'), markdown: at('m'), csv: at('c') };
  writeFileSync(files.junit, '');
  const { dir } = await replay(at('a.wav'), { ...options, ...files, out: at('run') });
  for (const evidence of [true, false]) await report(dir, { ...files, out: at('page.html'), evidence });
  await compare(dir, dir, { junit: files.junit, markdown: files.markdown });
  await report(dir, files);
  expect(readFileSync(files.markdown, 'utf8')).toContain('Voicelane replay');
  await expectKept(at('index.html'), () => report(dir, { out: at('index.html') }), '--out would replace');
});

test('an import does not replace the recording that it cuts, even with force', async () => {
  const at = folder();
  const cut = () => addFixtures(at('in'), { import: at('in/b.wav') }, { name: 'b', to: 1, force: true, draft: false });
  await expectKept(join(at('in'), 'b.wav'), cut, /an input/);
});
