import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { concatSamples, durationMs } from '../../../src/audio/clip.js';
import { encodeWav } from '../../../src/audio/wav.js';
import { InputError } from '../../../src/support/errors.js';
import { addFixtures, campaign, checkFixtures, margin, replay, verify } from '../../../src/index.js';
import { readSource } from '../../../src/replay/source-audio.js';
import { findSources } from '../../../src/replay/sources.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture, fixturePath, loudestOf } from '../../support/signals.js';
import { noting } from './conversation.js';

/** Deep enough that nothing above it is looked at. */
function tree(files) {
  const dir = join(scratchDir(), 'home', 'data', 'set');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

const clips = (...names) => Object.fromEntries(names.map((name) => [name, name]));
const jsonLines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const nemo = (...rows) => jsonLines(...rows.map(([audio_filepath, text]) => ({ audio_filepath, duration: 1, text })));
const commonVoice = (...rows) =>
  ['client_id\tpath\tsentence_id\tsentence\tsentence_domain\tup_votes\tlocale']
    .concat(rows.map(([path, sentence, locale = 'en']) => `c1\t${path}\ts1\t${sentence}\t\t2\t${locale}`))
    .join('\n');

function found(dir, paths = '.', options = {}) {
  const sources = findSources(
    [paths].flat().map((path) => join(dir, path)),
    options,
  );
  return {
    texts: Object.fromEntries(sources.map(({ path, text }) => [relative(dir, path), text])),
    notices: (sources[0].notices ?? []).map((notice) => notice.replaceAll(`${dir}/`, '')),
  };
}

const [ONE, TWO] = ['"Pay fifteen, he said', 'Not fifty"'];
const QUOTED = '"""Pay fifteen, he said"';

describe.each([
  ['transcripts.csv', `file,text\na.wav,${QUOTED}\nb.wav,${TWO}`, 'a.wav', 'b.wav'],
  ['manifest.tsv', `file\ttext\na.wav\t${ONE}\nb.wav\t${TWO}`, 'a.wav', 'b.wav'],
  ['manifest.jsonl', jsonLines({ file: 'a.wav', text: ONE }, { text: TWO, file: 'b.wav' }), 'a.wav', 'b.wav'],
  [
    'manifest.json',
    JSON.stringify(
      [
        { file: 'a', text: ONE },
        { file: 'b', text: TWO },
      ],
      null,
      2,
    ),
    'a.wav',
    'b.wav',
  ],
  [
    'Metadata.CSV',
    `file_name,path,sentence\ndata/x/a.mp3,/old,${QUOTED}\ndata/y/b.mp3,/old,${TWO}`,
    'data/x/a.mp3',
    'data/y/b.mp3',
  ],
  [
    'train/metadata.jsonl',
    jsonLines({ file_name: 'a.wav', transcription: ONE }, { file_name: 'b.wav', transcription: TWO }),
    'train/a.wav',
    'train/b.wav',
  ],
  ['en/validated.tsv', commonVoice(['a.mp3', ONE], ['b.mp3', TWO]), 'en/clips/a.mp3', 'en/clips/b.mp3'],
  ['test.tsv', commonVoice(['a.mp3', ONE], ['b.mp3', TWO]), 'clips/a.wav', 'clips/b.wav'],
  ['an4.json', nemo(['/mnt/an4/wav/x/1.wav', ONE], ['D:\\an4\\wav\\y\\1.wav', TWO]), 'wav/x/1.wav', 'wav/y/1.wav'],
  ['flat.json', nemo(['/mnt/wav/a.wav', ONE], ['/mnt/wav/b.wav', TWO]), 'a.wav', 'b.wav'],
  [
    'dev/19/198/19-198.trans.txt',
    `19-198-0 ${ONE}\r\n\r\n19-198-1 ${TWO}\r\n`,
    'dev/19/198/19-198-0.flac',
    'dev/19/198/19-198-1.flac',
  ],
  ['metadata.csv', `S1-1|"Pay 15, he said|${ONE}\nS1-2|${TWO}|\n`, 'wavs/S1-1.wav', 'wavs/S1-2.wav'],
  ['metadata.csv', `"a"|${QUOTED}\n"b"|"Not fifty"""\n`, 'a.wav', 'b.wav'],
  ['metadata.txt', `My set\n\nwavs/a.wav|${ONE}|0\nwavs/b.wav|${TWO}|1\n`, 'wavs/a.wav', 'wavs/b.wav'],
])('%s', (list, content, first, second) => {
  const files = { [list]: content, ...clips(first, second) };

  test('gives the same texts by its folder, by itself and by its clips', () => {
    const dir = tree(files);
    const expected = { texts: { [first]: ONE, [second]: TWO }, notices: [] };
    for (const paths of ['.', list, [first, second], [dirname(first), dirname(second)], ['.', list]]) {
      expect(found(dir, paths), String(paths)).toEqual(expected);
    }
  });
});

test('lists in a folder of their own find the clips beside it, and splits keep their own', () => {
  const dir = tree({
    'manifests/train.json': nemo(['/mnt/train/1.wav', 'one'], ['train/2.wav', 'two']),
    'train.json': nemo(['/mnt/gone/3.wav', 'a row whose clip is absent']),
    'test.json': nemo(['/mnt/test/3.wav', 'three']),
    ...clips('train/1.wav', 'train/2.wav', 'test/3.wav'),
  });
  expect(found(dir)).toEqual({
    texts: { 'train/1.wav': 'one', 'train/2.wav': 'two', 'test/3.wav': 'three' },
    notices: [expect.stringMatching(/not here: 1 of 1 in train\.json/)],
  });
  expect(found(dir, 'manifests/train.json').texts).toEqual({ 'train/1.wav': 'one', 'train/2.wav': 'two' });
  expect(found(dir, 'train.json').notices).toEqual([expect.stringMatching(/by its name alone.*: test\/3\.wav/)]);
});

describe('a part of Common Voice', () => {
  const files = {
    'validated.tsv': commonVoice(['a.mp3', 'Eins.', 'de'], ['gone.mp3', 'Zwei', 'de']),
    'train.tsv': commonVoice(['a.mp3', 'eins', 'de']),
    'dev.tsv': commonVoice(),
    'other.tsv': commonVoice(['b.mp3', 'Drei', 'de']),
    'invalidated.tsv': commonVoice(['c.mp3', 'Vier', 'de']),
    'clip_durations.tsv': 'clip\tduration[ms]\na.mp3\t1000',
    'reported.tsv': 'sentence_id\tsentence\tlocale\treason',
    'validated_sentences.tsv': 'sentence_id\tsentence',
    ...clips('clips/a.mp3', 'clips/b.mp3', 'clips/c.mp3', 'clips/d.mp3'),
  };

  test('gives each clip once, and says what it passed over', () => {
    expect(found(tree(files), '.', { language: 'de-AT' })).toEqual({
      texts: { 'clips/a.mp3': 'eins', 'clips/b.mp3': 'Drei' },
      notices: [
        expect.stringMatching(/invalidated\.tsv are not used/),
        expect.stringMatching(/no list has a row for it: clips\/d\.mp3\./),
        expect.stringMatching(/not here: 1 of 2 in validated\.tsv\./),
      ],
    });
  });

  test('gives rejected clips if their list is named, and tells of another language', () => {
    expect(found(tree(files), 'invalidated.tsv', { language: 'en' })).toEqual({
      texts: { 'clips/c.mp3': 'Vier' },
      notices: [expect.stringMatching(/invalidated\.tsv \(de\)\. Set it with --language/)],
    });
  });

  test('says why a clip that is named has no text', () => {
    const { texts, notices } = found(tree(files), ['clips/c.mp3', 'clips/d.mp3']);
    expect(texts).toEqual({ 'clips/c.mp3': undefined, 'clips/d.mp3': undefined });
    expect(notices).toEqual([expect.stringContaining('invalidated.tsv'), expect.stringContaining('for clips/d.mp3,')]);
  });
});

test.each([
  ['metadata.parquet', 'PAR1'],
  ['transcripts.xlsx', 'PK'],
  ['recognised.csv', 'file,text\na.wav,a guess'],
  ['text', 'a HELLO'],
  ['words.txt', 'a.wav hello'],
  ['words.json', '{ "a": "hello" }'],
  ['a.lab', 'hello'],
  ['a.normalized.txt', 'hello'],
])('%s is named as unread', (name, content) => {
  const dir = tree({ [name]: content, 'README.txt': 'a.wav is mine', 'notes.txt': 'Made in a car', ...clips('a.wav') });
  for (const path of ['.', 'a.wav']) {
    expect(found(dir, path)).toEqual({
      texts: { 'a.wav': undefined },
      notices: [expect.stringContaining(`Not read for texts: ${name}. `)],
    });
  }
});

test.each([
  ['metadata.csv', 'file_name,label\na.wav,dog', 'metadata.csv, line 1: the header has no "text" column'],
  ['metadata.jsonl', '{"file_name":"a.wav","label":"dog"}', 'metadata.jsonl has no "text" field'],
  ['metadata.csv', 'a.wav,hello', 'metadata.csv has no header'],
  ['metadata.csv', 'file_name,text\n', 'No clip has a text in metadata.csv'],
  ['metadata.csv', 'file_name,text\na.wav,', 'No clip has a text in metadata.csv'],
])('says why %s gives no text: %j', (name, content, message) => {
  const dir = tree({ [name]: content, ...clips('a.wav') });
  expect(found(dir)).toEqual({ texts: { 'a.wav': undefined }, notices: [expect.stringContaining(message)] });
});

test('a manifest is the only list of its folder, unless another is named', () => {
  const dir = tree({ 'manifest.csv': 'file,text\na.wav,one', 'metadata.csv': 'a|two', ...clips('a.wav') });
  expect(found(dir)).toEqual({ texts: { 'a.wav': 'one' }, notices: [expect.stringContaining('texts: metadata.csv')] });
  expect(found(dir, ['.', 'metadata.csv'])).toEqual({ texts: { 'a.wav': 'two' }, notices: [] });
});

test('a row outranks a text file, which still serves a clip with no row, or where the list is broken', () => {
  const files = { 'a.txt': 'two', 'b.txt': 'three', ...clips('a.wav', 'b.wav') };
  expect(found(tree({ ...files, 'metadata.csv': 'a|one' }))).toEqual({
    texts: { 'a.wav': 'one', 'b.wav': 'three' },
    notices: [expect.stringContaining('than the .txt file of a.wav')],
  });
  expect(found(tree({ ...files, 'transcripts.csv': 'one\ntwo' }))).toEqual({
    texts: { 'a.wav': 'two', 'b.wav': 'three' },
    notices: [expect.stringContaining('transcripts.csv has no header')],
  });
});

test.each([
  [{ 'transcripts.csv': 'file,text\na.wav,x\nb.wav,y' }, /line 3: .*b\.wav does not exist/],
  [{ 'transcripts.csv': 'file,words\na.wav,x' }, /line 1: the header has no "text" column/],
  [{ 'manifest.tsv': 'file\ttext\na.wav\tx\na.wav\tx' }, /line 3: .*a\.wav is listed twice/],
  [{ 'metadata.csv': Buffer.from('\uFEFFfile_name,text\na.wav,x', 'utf16le') }, /Save it as UTF-8/],
  [{ 'metadata.csv': 'b|x\nc|y' }, /metadata\.csv lists 2 clip\(s\), and none is here/],
  [{ 'metadata.csv': 'a|x|x\nand more\n' }, /line 2: no "\|" follows/],
  [{ 'metadata.csv': 'a|x', 'a.flac': '' }, /line 1: both .*a\.flac and .*a\.wav/],
  [{ 'manifest.jsonl': '{"file":"a.wav","text":"x"}\n{"file":' }, /line 2: this is not a JSON object/],
  [{ 'x.json': '{"audio_filepath":"a.wav","text":"x","offset":-1}\n' }, /the offset is not a number/],
  [{ 'metadata.csv': 'a|one', 'x.json': nemo(['a.wav', 'two']) }, /one text in .*metadata\.csv, line 1 and another in/],
  [{ 'invalidated.tsv': commonVoice(['a.wav', 'x']) }, /only clips that listeners rejected/],
])('refuses a folder with %j', (files, message) => {
  const find = () => found(tree({ ...files, ...clips('a.wav') }));
  expect(find).toThrow(InputError);
  expect(find).toThrow(message);
});

test('refuses a list of another kind, or past its limit, by name', () => {
  const dir = tree({ 'data/train.parquet': 'PAR1', 'big/validated.tsv': commonVoice(['a.mp3', 'x']) });
  expect(() => found(dir, 'data')).toThrow(/holds no audio files.*Nothing is read from .*train\.parquet/);
  expect(() => found(dir, 'data/train.parquet')).toThrow(/a kind of list that is not read/);
  truncateSync(join(dir, 'big/validated.tsv'), 2 ** 28 + 1);
  expect(() => found(dir, 'big')).toThrow(/validated\.tsv: it is over 256 MB/);
});

describe('with real audio', () => {
  const options = {
    recogniser: { name: 'scripted', transcribe: async () => 'yes' },
    transport: 'offline',
    page: false,
  };
  const wav = readFileSync(fixturePath('yes-confirm'));

  test('each command takes the texts, and tells what it passed over', async () => {
    const dir = tree({ 'metadata.csv': 'a|yes|yes\nb|no|no\n', 'wavs/a.wav': wav });
    for (const run of [
      (more) => replay(dir, more),
      (more) => campaign({ fixtures: join(dir, 'metadata.csv') }, more),
      (more) => margin(dir, { ...more, channel: 'noise:snrDb=?', trials: 8 }),
    ]) {
      const [progress, out] = [noting(), scratchDir()];
      const { report } = await run({ ...options, out, progress });
      const evidence = JSON.parse(readFileSync(join(out, 'evidence', `${report.trials[0].id}.json`), 'utf8'));
      expect(evidence.definition.text).toBe('yes');
      expect(progress.notices).toContainEqual(expect.stringContaining('1 of 2 in'));
    }
  });

  test('a manifest that is started in a data set keeps its texts', async () => {
    const dir = tree({ 'metadata.csv': 'a|yes|yes\n', 'wavs/a.wav': wav });
    await checkFixtures(join(dir, 'wavs'), { refresh: true });
    expect(readFileSync(join(dir, 'wavs/manifest.csv'), 'utf8')).toMatch(/^a\.wav,yes,/m);
  });

  test("each of NeMo's parts is a source with its own audio", async () => {
    const [first, second] = [await fixture('no-decline'), await fixture('yes-confirm')];
    const pieces = [first.samples.slice(0, 16_000), second.samples];
    const dir = tree({
      'long.wav': encodeWav({ samples: concatSamples(pieces), sampleRateHz: 16_000 }),
      'long.txt': 'Of the whole',
      'whole.wav': wav,
      'parts.json': jsonLines(
        { audio_filepath: 'long.wav', duration: 1, text: 'no' },
        { audio_filepath: 'long.wav', offset: 1, duration: null, text: 'yes' },
        { audio_filepath: 'whole.wav', offset: 0, duration: durationMs(second) / 1000 - 0.004, text: 'yes' },
      ),
    });
    const sources = findSources([dir]);
    expect(sources.map(({ label }) => label)).toEqual(['long at 0:00.00', 'long at 0:01.00', 'whole']);
    for (const [i, samples] of pieces.entries()) expect((await readSource(sources[i])).samples).toEqual(samples);

    for (const run of [(more) => replay(dir, more), (more) => campaign({ fixtures: dir }, more)]) {
      const out = scratchDir();
      const { report } = await run({ ...options, out });
      expect(report.trials.map(({ source, verdict }) => [source.replace(/^sha256:\w+/, ''), verdict]).sort()).toEqual([
        [':0-1000ms', 'fail'],
        [':1000-ms', 'pass'],
        ['yes-confirm', 'pass'],
      ]);
      expect((await verify(out)).problems).toEqual([]);
    }
    const imported = await addFixtures(scratchDir(), { import: join(dir, 'long.wav'), keepNames: true });
    expect(imported.clips.map(({ file, text }) => [file, text])).toEqual([
      ['long-0.wav', 'no'],
      ['long-1000.wav', 'yes'],
    ]);
  });

  test('a word with no silence round it goes through a whole replay', async () => {
    const dir = tree({ 'metadata.csv': 'a|yes\n', 'wavs/a.wav': encodeWav(await loudestOf('yes-confirm', 190)) });
    const { report } = await replay(dir, { ...options, channels: ['pstn', 'cafe'], out: scratchDir() });
    expect(report.trials.map(({ verdict }) => verdict)).toEqual(['pass', 'pass']);
  });

  test('a part past the end of its recording is refused', async () => {
    const dir = tree({ 'a.wav': wav, 'x.json': jsonLines({ audio_filepath: 'a.wav', offset: 60, text: 'yes' }) });
    await expect(replay(dir, { ...options, out: scratchDir() })).rejects.toThrow(/has a part from 1:00\.00/);
  });
});
