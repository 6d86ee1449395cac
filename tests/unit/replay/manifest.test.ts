import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/support/errors.js';
import { readManifest } from '../../../src/replay/manifest.js';
import { scratchDir } from '../../support/scratch.js';

function read(content) {
  const dir = scratchDir();
  writeFileSync(join(dir, 'manifest.csv'), content);
  return readManifest(join(dir, 'manifest.csv')).map((row) => [relative(dir, row.path), row.text, row.keyTerms]);
}

const CLEAN = 'file,text,key_terms\ncalls/a.wav,"Yes, 4,155",yes|4155\nb.wav,,no\n';

test.each([
  ['clean', CLEAN],
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['semicolons', 'sep=;\nfile;text;key_terms\ncalls/a.wav;Yes, 4,155;yes|4155\nb.wav;;no'],
  ['tabs', 'file\ttext\tkey_terms\ncalls/a.wav\tYes, 4,155\tyes|4155\nb.wav\t\tno'],
  ['header case and spacing', CLEAN.replace('file,text,key_terms', '"File Name", TEXT ,Key Terms')],
  ['spaces round cells', 'file, text, key_terms\ncalls/a.wav , "Yes, 4,155" , yes | 4155 |\nb.wav, , no'],
  ['other columns', 'license,key_terms,text,file,\nMIT,yes|4155,"Yes, 4,155",calls/a.wav,\n,no,,b.wav,,'],
  ['a title and empty rows', `My 12" clips,,\nFile,clips.xlsx\n\n${CLEAN.replace('\nb', '\n,,\n \nb')}\n`],
  ['backslashes', CLEAN.replace('calls/', '.\\calls\\')],
  ['unquoted commas in a last text', 'file,key_terms,text\ncalls/a.wav,yes|4155,Yes, 4,155\nb.wav,no'],
])('reads a manifest with %s', (_, content) => {
  expect(read(content)).toEqual([
    [join('calls', 'a.wav'), 'Yes, 4,155', ['yes', '4155']],
    ['b.wav', undefined, ['no']],
  ]);
});

test('keeps the quotation marks within a text', () => {
  expect(read('file,text\na.wav,say "no" twice\nb.wav,"say ""no"""').map(([, text]) => text)).toEqual([
    'say "no" twice',
    'say "no"',
  ]);
});

test.each([
  ['never closed', ['"One', 'two', 'three']],
  ['closed two rows below', ['"One', 'two', 'three"']],
  ['closed within a later text', ['"One', 'say "two" twice', '"Three," she said']],
  ['alone', ['"', 'two', '"']],
])('a quotation mark that is %s stays in its tab-separated row', (_, texts) => {
  const expected = texts.map((text, i) => [`${i}.wav`, text, undefined]);
  expect(read(`file\ttext\n${texts.map((text, i) => `${i}.wav\t${text}\n`).join('')}`)).toEqual(expected);
  expect(read(`text\tfile\n${texts.map((text, i) => `${text}\t${i}.wav\n`).join('')}`)).toEqual(expected);
});

test("a spreadsheet's quotes in a tab-separated list are still undone", () => {
  const rows = read('file\ttext\tkey_terms\n"a.wav"\t"say ""no""\ntwice"\tno\nb.wav\t"a\tb"\tb');
  expect(rows).toEqual([
    ['a.wav', 'say "no"\ntwice', ['no']],
    ['b.wav', 'a\tb', ['b']],
  ]);
});

test.each([
  ['', /manifest\.csv has no header/],
  ['a.wav,hello', /manifest\.csv has no header/],
  ['title\nfile,words\na.wav,hello', /line 2: the header has no "text" column/],
  ['file,text,Text\n', /line 1: two columns give the text/],
  ['file,text,origin\n\na.wav,Yes, please,me', /line 3: a "," seems to cut a cell in two\. Put double quotes/],
  ['file,text,origin\na.wav,Yes, please\nb.wav,No,me', /line 2: .*Put double quotes/],
  ['file,text\na.wav,"two\nlines"\nb.wav,"open\nc.wav,x', /line 4: a quotation mark is not closed/],
  ['file,text\nb.wav,"open\nc.wav,"x"\n', /line 2: a quotation mark is not closed/],
  ['file,text\na.wav,"open\nb.wav,x\nc.wav,shut"', /line 2: a quotation mark is not closed/],
  ['text,file\n"open,a.wav\nshut",b.wav', /line 2: a quotation mark is not closed/],
  ['file,text\na1,"open\na2,shut"', /line 2: a quotation mark is not closed/],
  ['file,text\n,hello', /line 2: the file cell is empty/],
  ['file,text\na.wav,x\n./a.wav,y', /line 3: .*a\.wav is listed twice/],
  ['file,text,sha256\na.wav,x,1.2E+63', /line 2: the sha256 cell/],
  [Buffer.from('file,text\na.wav,café', 'latin1'), /Save it as UTF-8/],
])('refuses %j', (content, message) => {
  expect(() => read(content)).toThrow(InputError);
  expect(() => read(content)).toThrow(message);
});
