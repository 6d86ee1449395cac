import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { readAudio, writeWav } from '../../../src/audio/files.js';
import { resample } from '../../../src/audio/resample.js';
import { addFixtures, checkFixtures } from '../../../src/commands/fixture.js';
import { replay } from '../../../src/commands/replay.js';
import { InputError } from '../../../src/support/errors.js';
import { packagePath } from '../../../src/support/paths.js';
import { ManifestSheet } from '../../../src/replay/fixtures/sheet.js';
import { writeTogether } from '../../../src/replay/fixtures/write-together.js';
import { readManifest } from '../../../src/replay/manifest.js';
import { findSources } from '../../../src/replay/sources.js';
import { joined, noting, stereoWav } from './conversation.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture, fixturePath, silence } from '../../support/signals.js';
import { callRun, replayRun, TEXT } from '../verify/runs.js';

const [YES, NO] = [fixturePath('yes-confirm'), fixturePath('no-decline')];
const hashOf = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
const manifestOf = (dir) => readFileSync(join(dir, 'manifest.csv'), 'utf8');
const rowsOf = (dir) => parse(manifestOf(dir), { columns: true });
const hearing = (text) => ({ name: 'scripted', transcribe: vi.fn(async () => text) });

/** A copy with no text beside it, named as a phone system would. */
function recording(from = YES) {
  const path = join(scratchDir(), '+15555550100.wav');
  copyFileSync(from, path);
  return path;
}

describe('importing', () => {
  it('splits one side of a call at its own rate, marks the drafts, names no number, and adds nothing twice', async () => {
    const [dir, path, recogniser] = [scratchDir(), recording(), hearing('a guess')];
    const [left, right] = [await joined(['yes-confirm', 'no-decline']), await joined(['transfer-fifty'])];
    writeFileSync(path, stereoWav(resample(left.clip, 8000), resample(right.clip, 8000)));
    const add = (side) => addFixtures(dir, { import: path, side }, { split: true, recogniser });

    expect((await add('left')).clips).toMatchObject([{ change: 'added', is_draft: true, sample_rate_hz: 8000 }, {}]);
    for (const row of rowsOf(dir)) {
      expect(row).toMatchObject({ text: 'a guess', text_origin: 'machine-made draft (scripted)' });
      expect(row.origin).toMatch(/^recording sha256:\w{16}, left side, 0:0\d\.\d\d to 0:0\d\.\d\d$/);
      expect(row.sha256).toBe(hashOf(join(dir, row.file)));
    }
    expect(manifestOf(dir)).not.toContain('5555550100');

    const corrected = manifestOf(dir).replace('a guess', 'yes').replace('machine-made draft (scripted)', '');
    writeFileSync(join(dir, 'manifest.csv'), corrected);
    expect((await add('left')).clips).toMatchObject([{ change: 'unchanged', text: 'yes', is_draft: false }, {}]);
    expect(manifestOf(dir)).toBe(corrected);
    expect(recogniser.transcribe).toHaveBeenCalledTimes(2);
    expect((await add('right')).clips).toHaveLength(1);
  });

  it('takes a time range sample for sample, and not the text of the whole', async () => {
    const [dir, path] = [scratchDir(), recording(fixturePath('transfer-fifteen'))];
    writeFileSync(path.replace('.wav', '.txt'), TEXT);
    const { clips } = await addFixtures(dir, { import: path }, { from: 0.5, to: '0:01.25', draft: false });
    const { samples } = await readAudio(join(dir, clips[0].file));
    expect(samples).toEqual((await fixture()).samples.slice(8000, 20_000));
    expect(clips[0].text).toBeNull();
    expect((await addFixtures(dir, { import: path })).clips).toMatchObject([{ text: TEXT, is_draft: false }]);
  });

  it("carries a folder's texts, key terms, origins and licences over", async () => {
    const dir = scratchDir();
    await addFixtures(dir, { import: packagePath('audio-fixtures'), keepNames: true });
    expect(rowsOf(dir)).toEqual(rowsOf(packagePath('audio-fixtures')));
  });

  it('lets a given text replace a draft, but another given text only by force', async () => {
    const [dir, path, progress] = [scratchDir(), recording(), noting()];
    const add = async (options) => (await addFixtures(dir, { import: path }, { progress, ...options })).clips[0];
    await add({ recogniser: hearing('guess') });
    expect(await add({ text: 'Yes' })).toMatchObject({ change: 'updated', text: 'Yes', is_draft: false });
    expect(await add({ text: 'Yep' })).toMatchObject({ change: 'unchanged', text: 'Yes' });
    expect(progress.notices).toEqual([expect.stringContaining('--force')]);
    expect(await add({ text: 'Yep', force: true })).toMatchObject({ change: 'updated', text: 'Yep' });
  });

  it('replaces a clip only by force, whatever the case of its name, and then drops its old key terms', async () => {
    const dir = scratchDir();
    await addFixtures(dir, { import: YES }, { name: 'answer', expect: ['yes'] });
    await expect(addFixtures(dir, { import: NO }, { name: 'Answer.wav' })).rejects.toThrow(/--force/);
    expect(hashOf(join(dir, 'answer.wav'))).toBe(hashOf(YES));
    await addFixtures(dir, { import: NO }, { name: 'Answer', force: true });
    expect(findSources([dir])).toMatchObject([{ sha256: hashOf(NO), keyTerms: findSources([NO])[0].keyTerms }]);
    expect(readdirSync(dir)).toEqual(['answer.wav', 'manifest.csv']);
  });

  it.each([
    [{ name: '../outside' }, /cannot name a clip/],
    [{ from: '1:75' }, /--from is "1:75"/],
    [{ from: '1,5' }, /--from is "1,5"/],
    [{ from: 2, to: 1 }, /must be later/],
    [{ from: '1:00' }, /long\. Give an earlier --from/],
    [{ to: 0.1 }, /No speech/],
    [{ split: true, text: 'yes' }, /for one clip/],
    [{ split: true, pauseMs: 0.5 }, /milliseconds/],
    [{ expect: ['Tuesday'] }, /"Tuesday" is not in the text/],
    [{ side: 'left' }, /is mono/],
  ])('refuses %j and writes nothing', async (options, message) => {
    const dir = join(scratchDir(), 'new');
    const error = await addFixtures(dir, { import: YES, side: options.side }, options).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(existsSync(dir)).toBe(false);
  });
});

describe('the manifest', () => {
  it("keeps the user's mark, title, separator, line ends, columns and rows", async () => {
    const dir = scratchDir();
    copyFileSync(NO, join(dir, 'no.wav'));
    writeFileSync(join(dir, 'manifest.csv'), '\uFEFFOur calls\r\nTicket;File;Transcript\r\n=A1;no.wav;No; café\r\n');
    await addFixtures(dir, { import: recording() }, { name: 'yes', text: 'Yes, do', origin: 'ours' });
    expect(manifestOf(dir)).toBe(
      '\uFEFFOur calls\r\nTicket;File;Transcript;origin;sha256\r\n' +
        `=A1;no.wav;"No; café";;\r\n;yes.wav;"Yes, do";ours;${hashOf(YES)}\r\n`,
    );
  });

  it('lists what the folder held when it gets its first one', async () => {
    const dir = scratchDir();
    copyFileSync(NO, join(dir, 'old.wav'));
    writeFileSync(join(dir, 'old.txt'), 'No thanks\n');
    await writeWav(join(dir, 'wordless.wav'), silence(0.1));
    const before = findSources([dir]);
    await addFixtures(dir, { import: YES });
    expect(findSources([dir])).toEqual([...before, expect.objectContaining({ sha256: hashOf(YES) })]);
  });

  it('loses no row when several add at once', async () => {
    const dir = scratchDir();
    const paths = ['yes-confirm', 'no-decline', 'card-expiry', 'yes-confirm'].map(fixturePath);
    await Promise.all(paths.map((path) => addFixtures(dir, { import: path })));
    expect(
      findSources([dir])
        .map(({ sha256 }) => sha256)
        .sort(),
    ).toEqual([...new Set(paths.map(hashOf))].sort());
  });

  it('puts back what it replaced when the last file cannot be written', () => {
    const dir = scratchDir();
    writeFileSync(join(dir, 'a'), 'old');
    mkdirSync(join(dir, 'c'));
    expect(() => writeTogether(new Map(['a', 'b', 'c'].map((name) => [join(dir, name), 'new'])))).toThrow(InputError);
    expect([readdirSync(dir), readFileSync(join(dir, 'a'), 'utf8')]).toEqual([['a', 'c'], 'old']);
  });

  it('holds no formula, and gives any text back', () => {
    const path = join(scratchDir(), 'manifest.csv');
    const parts = ['=', '+', '-', '@', "'", '"', ',', ';', ' ', '0192', '1/2', 'é', 'no'];
    const texts = fc.string({ unit: fc.constantFrom(...parts) }).map((text) => text.replace(/ +/g, ' ').trim());
    const readsBack = (text) => {
      const csv = ManifestSheet.of([{ file: 'a.wav', text, origin: text }]).toString();
      writeFileSync(path, csv);
      expect(readManifest(path)[0].text ?? '').toBe(text);
      for (const cell of parse(csv)[1]) expect(cell).not.toMatch(/^([=+@-]|0192$|1\/2$)/);
    };
    fc.assert(fc.property(texts, readsBack), { seed: 1, numRuns: 150 });
  });

  it('keeps the text of a row whose name was typed in another case', async () => {
    const dir = scratchDir();
    copyFileSync(NO, join(dir, 'no.WAV'));
    writeFileSync(join(dir, 'manifest.csv'), 'file,text\nNo.wav,Nope\n');
    await checkFixtures(dir, { refresh: true });
    expect(rowsOf(dir)).toMatchObject([{ text: 'Nope', sha256: hashOf(NO) }]);
  });

  it('is checked against the files, and refreshed', async () => {
    const dir = scratchDir();
    const paths = ['yes-confirm', 'no-decline', 'card-expiry'].map(fixturePath);
    await addFixtures(dir, { import: paths, keepNames: true });
    expect(await checkFixtures(dir)).toMatchObject({ passed: true, findings: [] });
    renameSync(join(dir, 'yes-confirm.wav'), join(dir, 'yes.wav'));
    rmSync(join(dir, 'no-decline.wav'));
    await writeWav(join(dir, 'card-expiry.wav'), silence(0.1));
    await writeWav(join(dir, 'new.wav'), silence(0.2));

    const before = manifestOf(dir);
    const { passed, findings } = await checkFixtures(dir);
    expect(findings.map(({ kind }) => kind)).toEqual(['renamed', 'missing', 'changed', 'unlisted', 'no_text']);
    expect([passed, manifestOf(dir)]).toEqual([false, before]);
    expect((await checkFixtures(dir, { refresh: true })).passed).toBe(true);
    const text = findSources([YES])[0].text;
    expect(findSources([dir])).toMatchObject([{ label: 'yes', text }, { label: 'card-expiry' }, { label: 'new' }]);
  });
});

describe("a trial's audio", () => {
  it('is the stored stage, with the text and key terms', async () => {
    const dir = scratchDir();
    const { dir: run, report } = await replayRun(scratchDir(), { expect: ['fifteen', 'account'] });
    const { id, audio_hashes } = report.trials[1];
    for (const stage of [undefined, 'source']) await addFixtures(dir, { run, trial: id.slice(0, 8), stage });
    expect(findSources([dir])).toMatchObject(
      ['received', 'source'].map((name) => ({
        sha256: audio_hashes.find(({ stage }) => stage === name).sha256,
        text: TEXT,
        keyTerms: ['fifteen', 'account'],
        isLevelled: true,
      })),
    );
    await expect(addFixtures(dir, { run, trial: id, stage: 'recieved' })).rejects.toThrow('Did you mean "received"');
  });

  it('is what the caller sent, of a call', async () => {
    const { dir: run, report } = await callRun(scratchDir(), { channels: ['pstn'] });
    const [{ id, audio_hashes }] = report.trials;
    const { sha256 } = audio_hashes.find(({ stage }) => stage === 'sent');
    expect((await addFixtures(scratchDir(), { run, trial: id })).clips).toMatchObject([{ sha256, text: TEXT }]);
  });
});

describe('a replay', () => {
  it('warns once of narrowband clips through a phone codec, and once of drafts', async () => {
    const [dir, calls, recogniser] = [scratchDir(), scratchDir(), hearing('yes')];
    const narrow = resample(await fixture('yes-confirm'), 8000);
    await writeWav(join(calls, 'a.wav'), narrow);
    await writeWav(join(calls, 'b.wav'), resample(narrow, 16_000));
    await addFixtures(dir, { import: calls }, { recogniser });
    const noticesOf = async (path, channels) => {
      const progress = noting();
      await replay(path, { channels, recogniser, progress, transport: 'offline', out: scratchDir() });
      return progress.notices;
    };
    const draft = expect.stringContaining('machine-made');
    expect(await noticesOf(dir, ['pstn', 'gsm'])).toEqual([expect.stringMatching(/1 other clip.*coded twice/), draft]);
    expect(await noticesOf(dir, ['gain:db=-3'])).toEqual([draft]);
    expect(await noticesOf(YES, ['pstn'])).toEqual([]);
  });
});
