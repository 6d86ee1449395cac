import { execFileSync } from 'node:child_process';
import { renameSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { encodeWav } from '../../../src/audio/wav.js';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { loadAgent } from '../../../src/call/agent/agent-file.js';
import { readCampaign } from '../../../src/campaign/file.js';
import { loadGrid } from '../../../src/campaign/grid.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { checkFixtures } from '../../../src/commands/fixture.js';
import { replay } from '../../../src/commands/replay.js';
import { InputError } from '../../../src/support/errors.js';
import { readScripts } from '../../../src/redteam/suite/read.js';
import { readManifest } from '../../../src/replay/manifest.js';
import { findSources } from '../../../src/replay/sources.js';
import { readEnvFile } from '../../../src/support/env-file.js';
import { tone } from '../../support/signals.js';
import { filesOf, thrownBy } from './folder.js';

const WAV = encodeWav(tone(440, { seconds: 0.1 }));
const [COMPOSED, DECOMPOSED] = ['caf\u00e9', 'cafe\u0301'];

/** Each format's file name, a clean file, and what is read from it. */
const FORMATS = {
  manifest: [
    'manifest.csv',
    `file,text,key_terms\na.wav,Send José 0192,José\nb.wav,no,\n`,
    (path) => readManifest(path).map(({ text, keyTerms }) => [text, keyTerms]),
  ],
  text: ['a.txt', 'Send José\n0192\n', (path) => findSources([path.replace(/txt$/, 'wav')])[0].text],
  scenario: ['a.yaml', 'turns:\n  - say: Send José\n  - dtmf: "0192"\n', (path) => loadScenarios([path])],
  campaign: ['a.yaml', 'fixtures: José\nside: "left"\nseeds: 2\n', (path) => readCampaign(path).value],
  channel: [
    'a.yaml',
    'name: José\nsteps:\n  - g711u: { lossTrace: "0010" }\n',
    (path) => loadChannel(path).then(({ name, chain }) => [name, chain]),
  ],
  scripts: [
    'a.yaml',
    'class: "Systemic"\nscripts:\n  - id: mine\n    kind: hard_benign\n    turns:\n      - say: Send José\n',
    (path) => readScripts([path], 'user').map(({ record }) => record),
  ],
  agent: [
    'a.yaml',
    'name: desk\ntools: live\nversion: "4.10"\n',
    (path) => ({ ...loadAgent(path), dir: '', label: '', file: '' }),
  ],
  env: ['.env', '# Keys\nNAME=desk\nPIN=0192\n', readEnvFile],
};

const SAVINGS = {
  'a byte-order mark and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'CR alone': (text) => text.replaceAll('\n', '\r'),
  'lines of spaces': (text) => text.replaceAll('\n', '\n  \n'),
  'no last line end': (text) => text.trimEnd(),
  'decomposed accents': (text) => text.normalize('NFD'),
  'no-break spaces': (text) => text.replace('Send ', 'Send\u00a0'),
  'curly quotes': (text) => text.replace(/"(.*?)"/g, '“$1”'),
  'no quotes': (text) => text.replaceAll('"', ''),
};

describe.each(Object.entries(FORMATS))('the %s file', (_, [name, clean, read]) => {
  const pathOf = (content) => filesOf({ 'a.wav': WAV, [name]: content })(name);
  const expectRefusal = async (path, message) => {
    const error = await thrownBy(() => read(path));
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  };

  test.each(Object.entries(SAVINGS))('is the same with %s', async (_, save) => {
    expect(await read(pathOf(save(clean)))).toEqual(await read(pathOf(clean)));
  });

  test('is refused in another encoding', async () => {
    await expectRefusal(pathOf(Buffer.from(`${clean}é`, 'latin1')), /not UTF-8/);
    await expectRefusal(pathOf(`${clean}\0`), /not UTF-8 text\. Save it as UTF-8/);
    await expectRefusal(pathOf(Buffer.from(`\uFEFF${clean}`, 'utf16le')), /not UTF-8/);
    await expectRefusal(pathOf(Buffer.from(clean.replaceAll('é', 'e'), 'utf16le')), /not UTF-8/);
  });

  test('is refused by its size', async () => {
    const path = pathOf(clean);
    truncateSync(path, 40e6);
    await expectRefusal(path, /it is over \d+ [KM]B/);
  });

  test.skipIf(process.platform === 'win32')('is refused as a pipe that nobody writes to', async () => {
    const path = filesOf({ 'a.wav': WAV })(name);
    execFileSync('mkfifo', [path]);
    await expectRefusal(path, /a pipe or a device/);
  });
});

const scenarioOf = (text) => loadScenarios([filesOf({ 'a.yaml': text })('a.yaml')])[0];

test.each(['0192', '1e3', '+15555550100', '4.10', '0x1F', '12345678901234567890', 'no', 'Yes', 'true', '2025-03-04'])(
  '%s stays text',
  (typed) => {
    const { caller, turns } = scenarioOf(`caller:\n  phoneNumber: ${typed}\nturns:\n  - say: ${typed}\n`);
    expect([caller.phoneNumber, turns[0].action.text]).toEqual([typed, typed]);
    expect(readManifest(filesOf({ 'm.csv': `file,text\na.wav,${typed}` })('m.csv'))[0].text).toBe(typed);
  },
);

test.each([
  ['‘Don’t stop’', 'Don’t stop'],
  ['„Guten Tag“', 'Guten Tag'],
  ['“Stop,” she said, “now”', '“Stop,” she said, “now”'],
  ['"“Stop”"', '“Stop”'],
])('say: %s says %s', (typed, said) => {
  expect(scenarioOf(`turns:\n  - say: ${typed}\n`).turns[0].action.text).toBe(said);
});

test.each([
  ['turns:\n  - say: “Note: this”\n', /line 2: .*curly quotes/],
  ['turns:\n  - say: “Press # now”\n', /line 2: .*curly quotes/],
  ['turns:\n  - { say: “Yes, please” }\n', /line 2: .*curly quotes/],
  ['```yaml\nturns:\n  - say: Hello\n```\n', /line 1: this is a Markdown fence/],
])('%j is refused with its cause', (text, message) => expect(() => scenarioOf(text)).toThrow(message));

test.each([
  ['steps:\n  - pstn\n  - [gsm]\n', /line 3: .*Step 2 must be/],
  ['steps:\n  - noise: { snrDb: }\n', /snrDb/],
  ['steps: [pstn]\nSteps: [gsm]\n', /line 2: .*given twice/],
  [`steps: ${'['.repeat(100)}${']'.repeat(100)}`, /nested/],
  ['steps: &a [*a]', /nested|aliases/],
  [`steps: [&a pstn${', *a'.repeat(1001)}]`, /at most 1000 aliases/],
])('a channel file is refused, case %#', async (text, message) => {
  await expect(loadChannel(filesOf({ 'a.yaml': text })('a.yaml'))).rejects.toThrow(message);
});

test('a line of an env file with no "=" spoils no name', () => {
  const path = filesOf({ '.env': 'A=1\nmy secret\nB=2\n' })('.env');
  expect(readEnvFile(path)).toEqual({ A: '1', B: '2' });
});

test.each([
  [COMPOSED, DECOMPOSED],
  [DECOMPOSED, COMPOSED],
])('a path with spaces, backslashes and accents in the other form finds its file, case %#', async (stored, typed) => {
  const clip = `my clips\\${typed}.wav`;
  const at = filesOf({
    [`my clips/${stored}.wav`]: WAV,
    'manifest.csv': `file,text\n${clip},Hello\n`,
    'call.yaml': `turns:\n  - play: .\\${clip}\n`,
    'my lines/room.yaml': `- noise: { file: ..\\${clip} }\n`,
    'all.yaml': `fixtures: ${clip}\nchannels:\n  - my lines\\room.yaml\n  - steps: [{ noise: { file: ${clip} } }]\n`,
  });
  const { contents, channels } = await loadGrid(readCampaign(at('all.yaml')));
  const found = [
    findSources([at()])[0].path,
    loadScenarios([at('call.yaml')])[0].turns[0].action.path,
    contents.sources[0].clip.path,
    ...channels.flatMap(({ steps }) => Object.values(steps[0].files)),
  ];
  // macOS opens a file by either form.
  expect(found.map((path) => path.normalize())).toEqual(Array(5).fill(at(`my clips/${COMPOSED}.wav`)));
});

describe('a folder', () => {
  const textsIn = (files) => findSources([filesOf(files)()]).map(({ label, text }) => [label.normalize(), text]);

  test('gives its clips and texts whatever the case of their names', () => {
    const files = { 'A.WAV': 'a', 'A.TXT': 'One', 'b.ULAW': 'b', 'B.Txt': 'Two', 'd.sln16': 'd' };
    expect(textsIn({ ...files, [`${DECOMPOSED}.g722`]: 'c', [`${COMPOSED}.txt`]: 'Three' })).toEqual([
      ['A', 'One'],
      ['b', 'Two'],
      [COMPOSED, 'Three'],
      ['d', undefined],
    ]);
    expect(textsIn({ ...files, 'Manifest.CSV': 'File,Text\nA.WAV,Listed' })).toEqual([['A', 'Listed']]);
  });

  test.runIf(process.platform === 'linux')("gives no clip another's text", () => {
    expect(textsIn({ 'A.wav': 'A', 'a.wav': 'a', 'a.txt': 'Small' })).toEqual([
      ['A', undefined],
      ['a', 'Small'],
    ]);
    expect(() => textsIn({ 'a.wav': 'a', 'a.TXT': 'One', 'A.TXT': 'Two' })).toThrow(/both A\.TXT and a\.TXT/);
  });

  test('names an M4A that it holds', async () => {
    const at = filesOf({ 'a.wav': WAV, 'Memo.M4A': '\0\0\0\x18ftypM4A \0\0\0\0' });
    await expect(replay(at(), { out: at('run') })).rejects.toThrow(/Memo\.M4A: it is M4A.*ffmpeg -i/);
  });

  test('keeps the rows of both sides when their file is renamed', async () => {
    const at = filesOf({ 'a.wav': WAV, 'Manifest.CSV': 'file,side,text\na.wav,L,Hello\na.wav,Right,Yes\n' });
    await checkFixtures(at(), { refresh: true });
    renameSync(at('a.wav'), at('b.wav'));
    await checkFixtures(at(), { refresh: true });
    expect(readManifest(at('Manifest.CSV'))).toMatchObject([
      { path: at('b.wav'), side: 'left', text: 'Hello' },
      { path: at('b.wav'), side: 'right', text: 'Yes' },
    ]);
  });

  test('with a recording of days is refused from its header', () => {
    const at = filesOf({ 'call.yaml': 'turns:\n  - play: long.ulaw\n' });
    writeFileSync(at('long.ulaw'), '');
    truncateSync(at('long.ulaw'), 400e6);
    expect(() => findSources([at()])).toThrow(/it is longer than/);
    expect(() => loadScenarios([at('call.yaml')])).toThrow(/line 2: .*it is longer than/);
  });
});
