import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resample } from '../../../src/audio/resample.js';
import { degrade, replay, speechLevelDbov, writeWav } from '../../../src/index.js';
import { silentProgress } from '../../../src/support/progress.js';
import { readJson, readTraces } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture, fixturePath, silence, tone } from '../../support/signals.js';

const TEXT = 'Please transfer fifteen dollars to account four one five five.';
const sha256Of = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');

/** Hears the clean text at the nominal level, and `whenQuiet` once a channel has turned the level down. */
const scripted = (whenQuiet, clean = TEXT) => ({
  name: 'scripted',
  transcribe: async (clip) => (speechLevelDbov(clip) < -30 ? whenQuiet : clean),
});

const run = (paths, options) =>
  replay(paths, {
    transport: 'offline',
    out: scratchDir(),
    channels: ['gain:db=-10'],
    recogniser: scripted(TEXT),
    ...options,
  });

async function recording(clip, name = 'call 555-0100.wav') {
  const path = join(scratchDir(), name);
  await writeWav(path, clip);
  return path;
}

describe('the gate', () => {
  const partial = 'Police transform fifteen dollars to account four one five five.';
  test.each([
    [TEXT, 'partial', 'survives', 'passed'],
    [partial, 'dies', 'partial', 'passed'],
    [partial, 'partial', 'partial', 'failed'],
    [TEXT.replace('fifteen', 'fifty'), 'dies', 'dies', 'failed'],
    [TEXT.replace('fifteen', 'fifty'), undefined, 'dies', 'failed'],
  ])('hearing %j with failOn %s', async (heard, failOn, status, result) => {
    const { report } = await run(fixturePath('transfer-fifteen'), { recogniser: scripted(heard), failOn });
    expect(report.trials[0].phone_survival.status).toBe(status);
    expect([report.outcome.result, report.passed]).toEqual([result, result === 'passed']);
  });

  test('cannot pass where the clean twin already loses every key term', async () => {
    const wrong = TEXT.replace('fifteen', 'fifty').replace('four', 'nine');
    const { report } = await run(fixturePath('transfer-fifteen'), {
      recogniser: scripted(wrong, wrong),
      failOn: 'dies',
    });
    expect(report.trials[0]).toMatchObject({ verdict: 'fail', phone_survival: { status: 'untested' } });
    expect(report.outcome.result).toBe('inconclusive');
  });
});

test.each([
  ['silence', silence(2)],
  ['a tone', tone(440, { seconds: 2 })],
])('%s never survives, whatever the recogniser says', async (_, clip) => {
  for (const text of [TEXT, undefined]) {
    const { report } = await run(await recording(clip), { text });
    expect(report.trials[0].phone_survival.status).toBe('untested');
  }
});

test('a dead line dies, whatever the recogniser would invent', async () => {
  const { report } = await run(fixturePath('transfer-fifteen'), { channels: ['g711u:lossPercent=100'] });
  expect(report.trials[0]).toMatchObject({
    wer: 1,
    phone_survival: { status: 'dies' },
    measured: { loss_percent: 100 },
  });
});

test("with no text, the clean twin's transcript stands in, and the report says so", async () => {
  const { report } = await run(await recording(resample(await fixture(), 8000)), {
    recogniser: scripted('Transfer $50', 'Transfer $15'),
  });
  expect(report.trials[0]).toMatchObject({
    text_origin: 'clean_twin',
    clean_wer: 0,
    key_terms: { total: 1, kept: 0, wrong_value: 1 },
  });
  expect(report.trials[0].phone_survival.reason).toContain('stood in');
});

test('speech reaches the listener at 16 kHz and -26 dBov', async () => {
  const { samples } = resample(await fixture(), 44_100);
  const given = [];
  const recogniser = { name: 'spy', transcribe: async (clip) => (given.push(clip), TEXT) };
  await run(await recording({ samples: samples.map((x) => x / 10), sampleRateHz: 44_100 }), {
    recogniser,
    text: TEXT,
    channels: ['clean'],
  });
  expect(given.map((clip) => clip.sampleRateHz)).toEqual([16_000]);
  expect(Math.abs(speechLevelDbov(given[0]) + 26)).toBeLessThan(0.1);
});

describe('the run folder', () => {
  test('holds checkable evidence, and shares neither words nor file names', async () => {
    const path = await recording(resample(await fixture(), 8000));
    const noise = await recording(await fixture('card-number'), 'television.wav');
    const channels = ['pstn', `gain:db=-10,interference:file="${noise}":ratioDb=20`];
    const { report, dir } = await run(path, {
      text: TEXT,
      channels,
      recogniser: scripted(TEXT.replace('fifteen', 'fifty')),
    });

    expect(readJson(dir, 'report.json')).toEqual(report);
    expect(readTraces(dir)).toEqual(report.trials);
    expect(report).toMatchObject({ format: 'voicelane-report/1', certification_claim: false });
    for (const name of ['report.json', 'traces.jsonl']) {
      expect(readFileSync(join(dir, name), 'utf8')).not.toMatch(/555-0100|television|fift|account|voicelane-test/i);
    }
    expect(report.trials[0].audio_hashes.map(({ stage }) => stage)).toEqual([
      'source',
      'bandpass',
      'g711u',
      'received',
      'clean_twin',
    ]);
    for (const trial of report.trials) {
      expect(trial).toMatchObject({ source: `sha256:${sha256Of(path)}`, rung: 2, transport: 'offline', seed: 1 });
      for (const { sha256 } of trial.audio_hashes)
        expect(sha256Of(join(dir, 'evidence', `${sha256}.wav`))).toBe(sha256);
      expect(sha256Of(join(dir, 'evidence', `${trial.id}.json`))).toBe(trial.evidence_sha256);
    }
    expect(readJson(dir, 'evidence', `${report.trials[1].id}.json`).key_terms[0]).toMatchObject({
      outcome: 'wrong_value',
    });
  });

  test('lets degrade make the received audio again', async () => {
    const { report, dir } = await run(fixturePath('transfer-fifteen'), { channels: ['cafe'] });
    const [{ audio_hashes: audio, chain, channel_seed }] = report.trials;
    await degrade(join(dir, 'evidence', `${audio[0].sha256}.wav`), join(dir, 'again.wav'), {
      channel: chain,
      seed: channel_seed,
    });
    expect(sha256Of(join(dir, 'again.wav'))).toBe(audio.find(({ stage }) => stage === 'received').sha256);
  });

  test('keeps an earlier run, and refuses a folder whose files are not a run', async () => {
    const out = scratchDir();
    const first = await run(fixturePath('transfer-fifteen'), { out });
    await run(fixturePath('transfer-fifteen'), { out, seed: 2 });
    expect(readTraces(out).map(({ seed }) => seed)).toEqual([2]);
    expect(readJson(out, 'earlier', readdirSync(join(out, 'earlier'))[0], 'report.json')).toEqual(first.report);

    const other = scratchDir();
    mkdirSync(join(other, 'evidence'));
    await expect(run(fixturePath('transfer-fifteen'), { out: other })).rejects.toThrow('not part of a run');
  });
});

test('offline trials repeat exactly; ids follow the seed and not the recogniser', async () => {
  const trialsOf = async (options) =>
    (await run(fixturePath('transfer-fifteen'), { channels: ['car'], ...options })).report.trials;
  const [first] = await trialsOf({});
  expect(first.source).toBe('transfer-fifteen');
  expect(await trialsOf({})).toEqual([first]);
  expect((await trialsOf({ recogniser: { ...scripted(''), name: 'other' } }))[0].id).toBe(first.id);
  const [reseeded] = await trialsOf({ seed: 2 });
  expect(reseeded.id).not.toBe(first.id);
  expect(reseeded.audio_hashes.at(-2)).not.toEqual(first.audio_hashes.at(-2));
});

test('one recording under two names gives two trials', async () => {
  const dir = scratchDir();
  for (const name of ['a.wav', 'b.wav']) copyFileSync(fixturePath('transfer-fifteen'), join(dir, name));
  writeFileSync(join(dir, 'manifest.csv'), `file,text\na.wav,${TEXT}\nb.wav,Send ninety pounds.\n`);
  const { trials } = (await run(dir)).report;
  expect(trials.map(({ verdict }) => verdict)).toEqual(['pass', 'fail']);
  expect(new Set(trials.map(({ id }) => id)).size).toBe(2);
});

test('a failing recogniser voids the trial after three attempts, and its words stay private', async () => {
  const recogniser = { name: 'broken', transcribe: () => Promise.reject(new Error('no route to asr.internal')) };
  const { report, evidence } = await run(fixturePath('transfer-fifteen'), { recogniser, failOn: 'dies' });
  const [trial] = report.trials;
  expect(trial).toMatchObject({ verdict: 'void', wer: null, phone_survival: { status: 'untested' } });
  expect(trial.attempts.map(({ outcome }) => outcome)).toEqual(['void', 'void', 'void']);
  expect(report.outcome.result).toBe('inconclusive');
  expect(JSON.stringify(report)).not.toContain('asr.internal');
  expect(evidence[trial.id].attempts[0].error).toContain('asr.internal');
});

describe('meaning', () => {
  const heardAs = async (text, heard, options?) => {
    const notices = [];
    const progress = { ...silentProgress, notice: (message) => notices.push(message) };
    const clip = await recording(await fixture('transfer-fifteen'));
    const { report } = await run(clip, { text, recogniser: scripted(heard, text), progress, ...options });
    return { ...report.trials[0].phone_survival, notices };
  };

  test.each([
    ['Give her five milligrams of it at night', 'Give her five grams of it at night', {}, 'dies'],
    ['Give her five milligrams of it at night', 'Give her five grams of it at night', { expect: ['her'] }, 'dies'],
    ['It costs half a million', 'It costs 500,000', {}, 'survives'],
    ['Son quince dólares', 'Son 15 dólares', { language: 'es' }, 'survives'],
    ['Son quince dólares', 'Son cincuenta dólares', { language: 'es' }, 'dies'],
  ])('"%s" heard as "%s", with %j, %s', async (text, heard, options, status) => {
    expect(await heardAs(text, heard, options)).toMatchObject({ status, notices: [] });
  });

  test('in a language whose words are not known, the run says that it found no terms to check', async () => {
    const text = 'Poproszę piętnaście złotych';
    const { reason, notices } = await heardAs(text, text, { language: 'pl' });
    expect(reason).toMatch(/^found no key terms to check/);
    expect(notices).toEqual([expect.stringContaining('found no key terms to check')]);
    expect((await heardAs(text, text, { language: 'pl', expect: ['piętnaście'] })).notices).toEqual([]);
  });
});
