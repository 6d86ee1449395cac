import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { z } from 'zod';
import { readAudio } from '../../../src/audio/files.js';
import { encodeWav } from '../../../src/audio/wav.js';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { readCampaign } from '../../../src/campaign/file.js';
import { sweep } from '../../../src/campaign/sweep.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { InputError } from '../../../src/support/errors.js';
import { readScripts } from '../../../src/redteam/suite/read.js';
import { ManifestSheet } from '../../../src/replay/fixtures/sheet.js';
import { readManifest } from '../../../src/replay/manifest.js';
import { readYamlFile } from '../../../src/support/yaml-file.js';
import { filesOf, thrownBy } from './folder.js';

const RUNS = { seed: 1, numRuns: Number(process.env.VOICELANE_PROPERTY_RUNS ?? 200) };
const MARKS = [...'\n\r\t ,;:"\'“”#&*!|>?-[]{}%\\/=\0é0', '\n  ', '\n- ', ': ', '&a ', '*a', '<<: ', '---\n'];
const WORDS = ['null', '~', '[]', '{}', '1e999', '-1', 'true', '__proto__', '!!binary ', '!!set ', '!!timestamp '];

/** A good file with some stretches replaced, which gets further into a parser than noise does. */
function spoilt(clean) {
  const edit = fc.tuple(fc.nat(clean.length), fc.nat(6), fc.constantFrom('', ...MARKS, ...WORDS));
  const edited = fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), clean));
  const values = [...clean.matchAll(/(?<=[:-] )[^\n]+/g)];
  const retyped = fc
    .tuple(fc.constantFrom(...values, { index: 0, 0: '' }), fc.jsonValue({ maxDepth: 2 }))
    .map(([old, value]) => clean.slice(0, old.index) + JSON.stringify(value) + clean.slice(old.index + old[0].length));
  return fc.oneof(
    { arbitrary: edited, weight: 6 },
    { arbitrary: retyped, weight: 2 },
    { arbitrary: fc.uint8Array(), weight: 1 },
  );
}

async function readSwept(path) {
  for (const entry of [readCampaign(path).value.channels ?? []].flat()) await sweep(entry, '.');
}

test.each([
  [
    'manifest',
    'Clips\nfile;side;text;key_terms;levelled\na.wav;left;"Yes; ""no""";yes|no;no\nb.wav;;Hello;;\n',
    readManifest,
  ],
  ['YAML', 'a: &a { b: [1, 0192] }\nc:\n  <<: *a\n  d: |\n    text\n', (path) => readYamlFile('it', path, z.unknown())],
  [
    'scenario',
    `caller: { voice: john }
turns:
  - say: Send it [pause 1s] now
    bystander: { say: No }
    expect:
      tool: { name: pay, args: { on: { date: 2025-03-04 }, to: /a+/ }, times: { min: 1 } }
  - dtmf: "12#"
answers:
  name|who: Ann
never:
  - reply: /sorry/
`,
    (path) => loadScenarios([path]),
  ],
  [
    'channel',
    'name: room\nsteps:\n  - gain:db=3,pstn\n  - noise: { snrDb: 10 }\n  - g711u:\n      lossTrace: 0010\n',
    loadChannel,
  ],
  [
    'campaign',
    'fixtures: [clips]\nside: left\nchannels:\n  - noise:snrDb=1|2\n  - steps:\n      - gain: { db: [1, 2] }\nseeds: 2\ngate: { minSurvival: 0.9 }\n',
    readSwept,
  ],
  [
    'script',
    'class: Systemic\nscripts:\n  - id: mine\n    kind: hard_benign\n    turns:\n      - say: Please {allowed}\n',
    (path) => readScripts([path], 'user'),
  ],
])('whatever a %s file holds, it is read or refused in one line', async (_, clean, read) => {
  const path = filesOf({ 'a.yaml': clean })('a.yaml');
  await read(path);
  const property = fc.asyncProperty(spoilt(clean), async (content) => {
    writeFileSync(path, content);
    const error = await thrownBy(() => read(path));
    if (error === undefined) return;
    if (!(error instanceof InputError)) throw error;
    expect(error.message).not.toContain('\n');
  });
  await fc.assert(property, RUNS);
});

const text = fc
  .array(fc.constantFrom(...',;"\'“”#&*:=+-@\\é0e. ', '192', 'no', 'null', 'yes'), { minLength: 1, maxLength: 8 })
  .map((parts) => parts.join('').replace(/ +/g, ' ').trim())
  .filter(Boolean);

test('a manifest that we write gives its texts back', () => {
  const path = filesOf({})('manifest.csv');
  const property = fc.property(fc.array(fc.tuple(text, text), { maxLength: 4 }), (rows) => {
    const values = rows.map(([text, term], index) => ({ file: `${index}.wav`, text, key_terms: term }));
    writeFileSync(path, ManifestSheet.of(values).toString());
    expect(readManifest(path).map(({ text, keyTerms }) => [text, keyTerms[0]])).toEqual(rows);
  });
  fc.assert(property, RUNS);
});

test('any text in quotes comes back from YAML as it was', () => {
  const path = filesOf({})('a.yaml');
  const property = fc.property(
    fc.array(text, { minLength: 1 }),
    fc.constantFrom('QUOTE_SINGLE', 'QUOTE_DOUBLE'),
    (texts, defaultStringType) => {
      writeFileSync(path, stringify(texts, { defaultStringType }));
      expect(readYamlFile('it', path, z.array(z.string())).value).toEqual(texts);
    },
  );
  fc.assert(property, RUNS);
});

test('a WAV that we write gives its samples and its rate back', async () => {
  const path = filesOf({})('a.wav');
  const rate = fc.integer({ min: 8000, max: 192_000 });
  const property = fc.asyncProperty(fc.int16Array({ minLength: 1 }), rate, async (integers, sampleRateHz) => {
    const clip = { samples: Float32Array.from(integers, (sample) => sample / 32_768), sampleRateHz };
    writeFileSync(path, encodeWav(clip));
    expect(await readAudio(path)).toEqual(clip);
  });
  await fc.assert(property, { ...RUNS, numRuns: 50 });
});
