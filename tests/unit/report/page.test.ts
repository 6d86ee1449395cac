import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readAudio, writeWav } from '../../../src/audio/files.js';
import { StoredRun } from '../../../src/run/stored-run.js';
import { blame } from '../../../src/commands/blame.js';
import { replay } from '../../../src/commands/replay.js';
import { verify } from '../../../src/commands/verify.js';
import { silentProgress } from '../../../src/support/progress.js';
import { embedAudio } from '../../../src/report/page/embed-audio.js';
import { worstFirst } from '../../../src/report/page/severity.js';
import { writePage } from '../../../src/report/page/write-page.js';
import { scratchDir } from '../../support/scratch.js';
import { callRun, copiesOf, recogniser, replayRun, shortClip, TEXT, textRun, usingTools } from '../verify/runs.js';

const replayed = copiesOf(replayRun);
const block = (page, id) => JSON.parse(new RegExp(`id="${id}">(.*?)</script>`).exec(readFileSync(page, 'utf8'))[1]);
const dataOf = async (dir, options) => block(await writePage(dir, options), 'data');
const wavOf = (dir, { sha256 }) => join(dir, 'evidence', `${sha256}.wav`);

describe('the page of a run', () => {
  it('is private, puts the failure first, and holds a small run exactly', async () => {
    const dir = await replayed();
    const page = await writePage(dir);
    expect(statSync(page).mode & 0o777).toBe(0o600);
    const { trials } = block(page, 'data');
    expect(trials.map(({ verdict }) => verdict)).toEqual(['fail', 'pass']);
    for (const stage of trials.flatMap(({ evidence }) => evidence.stages)) {
      expect(block(page, 'audio')[stage.sha256].base64).toBe(readFileSync(wavOf(dir, stage)).toString('base64', 44));
    }
  });

  it('moves to earlier/ with its run', async () => {
    const dir = await replayed();
    const first = readFileSync(await writePage(dir), 'utf8');
    await replayRun(dir, { channels: ['clean'] });
    expect(readFileSync(join(dir, 'earlier', readdirSync(join(dir, 'earlier'))[0], 'report.html'), 'utf8')).toBe(first);
  });

  it('finds the evidence from wherever it is written', async () => {
    const dir = join(scratchDir(), 'a #1 run');
    await replayRun(dir);
    expect((await dataOf(dir, { out: join(dir, '..', 'pages', 'a.html') })).folderUrl).toBe('../a%20%231%20run/');
  });

  it('shows what is left of missing or changed evidence', async () => {
    expect(await dataOf(await replayed({ metadataOnly: true }))).toMatchObject({ evidence: 'absent' });
    const dir = await replayed();
    const [failed, passed] = (await dataOf(dir)).trials;
    appendFileSync(join(dir, 'evidence', `${passed.id}.json`), ' ');
    appendFileSync(wavOf(dir, failed.evidence.stages[1]), 'xx');
    rmSync(wavOf(dir, failed.evidence.stages[0]));
    writeFileSync(join(dir, 'evidence', `${failed.id}.blame.json`), '{"blamed":');
    const { trials } = await dataOf(dir);
    expect(trials[1].evidence).toBe('missing');
    expect(trials[0].evidence.words.heard).toContain('fifty');
    expect(trials[0].evidence.stages.map(({ durationMs }) => durationMs)).toEqual([0, 0, 0, 0]);
    expect(block(join(dir, 'report.html'), 'audio')).toEqual({});
  });

  it('draws a curve through channels that differ in one number', async () => {
    const dir = scratchDir();
    await replayRun(dir, { channels: ['gain:db=0', 'gain:db=-10', 'gain:db=-1', 'g711u'] });
    const [curve, ...others] = (await dataOf(dir)).curves;
    expect([curve.title, others]).toEqual(['gain:db=?', []]);
    expect(curve.points.map(({ value, survival }) => [value, survival.rate])).toEqual([
      [-10, 0],
      [-1, 1],
      [0, 1],
    ]);
  });
});

describe('blame on the page', () => {
  it('appears once it is found, and the folder still verifies', async () => {
    const dir = await replayed();
    await blame(dir, { recogniser });
    const [{ evidence }] = block(join(dir, 'report.html'), 'data').trials;
    expect(evidence.blame.blamed).toEqual({ kind: 'room', stage: 'gain', step: 1 });
    expect((await verify(dir)).problems).toEqual([]);
  });

  it('does not put words into a page that was made to be shared', async () => {
    const dir = await replayed();
    const shared = readFileSync(await writePage(dir, { evidence: false }), 'utf8');
    await blame(dir, { recogniser });
    expect(readFileSync(join(dir, 'report.html'), 'utf8')).toBe(shared);
  });
});

describe('a page with no evidence', () => {
  async function expectOnlyInPrivatePage(dir, secrets) {
    const [whole, bare] = [true, false].map((evidence) => join(scratchDir(), `${evidence}.html`));
    await writePage(dir, { out: whole });
    await writePage(dir, { out: bare, evidence: false });
    for (const secret of secrets) {
      expect(readFileSync(whole, 'utf8').includes(secret), secret).toBe(true);
      expect(readFileSync(bare, 'utf8').includes(secret), secret).toBe(false);
    }
    expect(readFileSync(bare, 'utf8').includes(dir)).toBe(false);
    expect(block(bare, 'audio')).toEqual({});
  }

  it('holds no transcript, key term or file name of a replay', async () => {
    const [dir, out] = [scratchDir(), scratchDir()];
    const clip = await readAudio(await shortClip());
    await writeWav(join(dir, 'clips', 'from-zebedee.wav'), clip);
    const heard = { name: 'scripted', transcribe: async () => 'Quokka wombat' };
    await replay(join(dir, 'clips'), {
      text: 'Quokka numbat',
      expect: ['numbat'],
      recogniser: heard,
      transport: 'offline',
      out,
    });
    await blame(out, { recogniser: heard });
    await expectOnlyInPrivatePage(out, ['zebedee', 'Quokka', 'wombat', 'numbat']);
  });

  it("holds no words or tool's arguments of a call", async () => {
    const dir = scratchDir();
    await textRun(dir, usingTools({ name: 'transfer', args: { amount: 'wombat' }, output: 'numbat' }));
    await expectOnlyInPrivatePage(dir, ['wombat', 'numbat', TEXT]);
  });
});

describe('the lost packets', () => {
  /** G.711 changes a sample very little, so a packet that differs much from what went in was concealed. */
  async function expectTruePlaces(dir, stepIndex, packetMs) {
    const { stages } = (await dataOf(dir)).trials[0].evidence;
    const [before, after] = await Promise.all(
      [0, 1].map((offset) => readAudio(wavOf(dir, stages[stepIndex + offset]))),
    );
    const { missing } = stages[stepIndex + 1];
    const [marked, damaged] = [[], []];
    for (let atMs = 0; atMs + packetMs <= stages[0].durationMs; atMs += packetMs) {
      if (missing.some(({ startMs, endMs }) => atMs >= startMs && atMs < endMs)) marked.push(atMs);
      // The middle of the packet, clear of where concealment is blended in and out.
      let [error, power] = [0, 0];
      for (let i = 16 * (atMs + 11); i < 16 * (atMs + packetMs - 4); i++) {
        error += (after.samples[i] - before.samples[i]) ** 2;
        power += before.samples[i] ** 2;
      }
      if (error > 0.05 * power) damaged.push(atMs);
    }
    expect(marked.length).toBeGreaterThan(2);
    expect(marked).toEqual(damaged);
  }
  const BED = 'noise:snrDb=0,bandpass:highHz=3000';

  it.each([
    ['g711u:lossPercent=20:burstMs=60', 2, 20],
    ['g711a:packetMs=40:jitterMs=50:seed=7', 2, 40],
    ['g711u,g711u:lossPercent=20', 3, 20],
  ])('of a replay through %s are where its audio is damaged', async (codec, stepIndex, packetMs) => {
    const dir = scratchDir();
    await replayRun(dir, { channels: [`${BED},${codec}`], seed: 3 });
    await expectTruePlaces(dir, stepIndex, packetMs);
  });

  it('of a call, from a file of flags, and at random, are where its audio is damaged', async () => {
    const trace = join(scratchDir(), 'trace.txt');
    writeFileSync(trace, '0000011000000000100');
    for (const loss of [`lossTrace=${trace}`, 'lossPercent=10']) {
      const dir = scratchDir();
      await callRun(dir, { channels: [`${BED},g711u:${loss}`] });
      await expectTruePlaces(dir, 2, 20);
    }
  });
});

describe('a page that cannot hold everything', () => {
  it('takes whole trials in their order, and stays within its bytes', async () => {
    const dir = scratchDir();
    await replayRun(dir, { channels: ['gain:db=-1', 'gain:db=-10', 'gain:db=-2'] });
    const stages = (await dataOf(dir)).trials.map(({ evidence }) => evidence.stages);
    const audio = await embedAudio(new StoredRun(dir), stages, 13_000, silentProgress);
    expect(stages.map((own) => own.every(({ sha256 }) => sha256 in audio))).toEqual([true, false, false]);
    expect(JSON.stringify(audio).length).toBeLessThan(13_000);
  });

  it('puts one failure of every cell before a second of any, and passes last', () => {
    const trial = (id, channel, verdict) => ({
      ...{ id, channel, verdict, source: 'a', key_terms: { wrong_value: 0 } },
      phone_survival: { status: verdict === 'pass' ? 'survives' : 'dies' },
    });
    const trials = [trial(1, 'x', 'pass'), trial(2, 'x', 'fail'), trial(3, 'x', 'fail'), trial(4, 'y', 'fail')];
    expect(worstFirst(trials).map(({ id }) => id)).toEqual([2, 4, 3, 1]);
  });
});
