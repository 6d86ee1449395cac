import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/support/errors.js';
import { packagePath } from '../../../src/support/paths.js';
import { findSources } from '../../../src/replay/sources.js';
import { folderOf, scratchDir } from '../../support/scratch.js';

// FIPS 180's example: the SHA-256 of "abc".
const ABC_SHA256 = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

const listed = () =>
  folderOf({
    'manifest.csv': `file,text,key_terms,sha256\nb.wav,Send fifteen,15,${ABC_SHA256.toUpperCase()}\na.wav,,,\n`,
    'a.wav': 'a',
    'a.txt': '\uFEFFFrom the\r\nsidecar\r\n',
    'b.wav': 'abc',
    'b.txt': 'Outranked by the manifest',
    'c.wav': 'c',
    'c.txt': 'Not listed',
  });

test('a folder, or its manifest, gives the rows in order', () => {
  const dir = listed();
  const expected = [
    { path: join(dir, 'b.wav'), label: 'b', text: 'Send fifteen', keyTerms: ['15'] },
    { path: join(dir, 'a.wav'), label: 'a', text: 'From the sidecar' },
  ];
  expect(findSources([dir])).toMatchObject(expected);
  expect(findSources([join(dir, 'manifest.csv')])).toMatchObject(expected);
  expect(findSources([dir, join(dir, 'b.wav')])).toMatchObject(expected);
});

test('a folder without a manifest gives its audio files and their sidecars', () => {
  const dir = folderOf({ 'a.wav': 'a', 'a.txt': 'Hello', 'b.wav': 'b', 'notes.md': '' });
  expect(findSources([dir])).toMatchObject([
    { path: join(dir, 'a.wav'), label: 'a', text: 'Hello' },
    { path: join(dir, 'b.wav'), label: 'b', text: undefined },
  ]);
});

test('a file takes its row, else its sidecar, and options outrank both', () => {
  const dir = listed();
  const words = (name, options?) => findSources([join(dir, name)], options).map((s) => [s.text, s.keyTerms])[0];
  expect(words('b.wav')).toEqual(['Send fifteen', ['15']]);
  expect(words('c.wav')).toEqual(['Not listed', undefined]);
  expect(words('b.wav', { keyTerms: ['send'] })).toEqual(['Send fifteen', ['send']]);
  expect(words('b.wav', { keyTerms: [] })).toEqual(['Send fifteen', ['15']]);
  expect(words('b.wav', { text: 'Other words' })).toEqual(['Other words', undefined]);
});

test('labels grow only until they differ', () => {
  const names = ['x/a.wav', 'y/a.wav', 'x/b.wav', 'x/b.mp3', 'x/c.wav'];
  const dir = folderOf(Object.fromEntries(names.map((name) => [name, name])));
  const labels = findSources(names.map((name) => join(dir, name))).map(({ label }) => label);
  expect(labels).toEqual(['x/a.wav', 'y/a.wav', 'b.wav', 'b.mp3', 'c']);
});

test('only the bytes of a bundled fixture earn its name', () => {
  const [fixture] = findSources([packagePath('audio-fixtures')]);
  expect(fixture.bundledName).toBe(fixture.label);
  const dir = folderOf({ '15555550100.wav': readFileSync(fixture.path), [`${fixture.label}.wav`]: 'private' });
  expect(findSources([dir]).map(({ bundledName }) => bundledName)).toEqual([fixture.bundledName, undefined]);
});

test.each([
  [{}, {}, /holds no audio files/],
  [{ 'manifest.csv': 'file,text\n' }, {}, /manifest\.csv lists no clips/],
  [{ 'manifest.csv': 'file,text\na.wav,x' }, {}, /line 2: .*a\.wav does not exist/],
  [{ 'manifest.csv': `file,text,sha256\na.wav,x,${ABC_SHA256}`, 'a.wav': 'abd' }, {}, /line 2: a\.wav has the sha256/],
  [{ 'manifest.csv': 'file,text,key_terms\na.wav,Send 150,15', 'a.wav': 'a' }, {}, /line 2: the key term "15" is not/],
  [{ 'a.wav': 'a' }, { text: 'cancel', keyTerms: ['cancle'] }, /a\.wav: the key term "cancle" is not in the text/],
  [{ 'a.wav': 'a', 'b.wav': 'b' }, { text: 'x' }, /One text cannot stand for 2 clips/],
  [{ 'a.wav': 'a' }, { text: ' ' }, /The text is empty/],
])('refuses %j with %j', (files, options, message) => {
  const find = () => findSources([folderOf(files)], options);
  expect(find).toThrow(InputError);
  expect(find).toThrow(message);
});

test('refuses a path that does not exist', () => {
  expect(() => findSources([join(scratchDir(), 'gone.wav')])).toThrow(/gone\.wav: it does not exist/);
});
