import {
  appendFileSync,
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { fewest } from '../../../src/analysis/blame/shrink.js';
import { wrongDigits } from '../../../src/analysis/blame/slide.js';
import { blame, call, campaign, replay, replayTrial, verify, writeWav } from '../../../src/index.js';
import { formatBlame } from '../../../src/report/terminal-blame.js';
import { painter } from '../../../src/report/text.js';
import { beepingAgent } from '../../support/beeping-agent.js';
import { voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixture, powerAtDb, rmsDb, tone } from '../../support/signals.js';

const TEXT = 'Send it to account 4155 please.';
const WRONG = 'Send it to account 4955 please.';
const between = ({ samples }, fromMs, toMs) => samples.subarray(fromMs * 16, toMs * 16);
const hearing = (isRight) => ({ name: 'scripted', transcribe: async (clip) => (isRight(clip) ? TEXT : WRONG) });

/** Speech, and from 1.5 s a second of two tones, one of them above the telephone band. */
const recording = await (async () => {
  const samples = new Float32Array(40_000);
  samples.set((await fixture()).samples.subarray(0, 22_400).map((sample) => sample / 2));
  const [low, high] = [500, 6000].map((hz) => tone(hz, { amplitude: 0.03 }).samples);
  samples.set(
    low.map((sample, i) => sample + high[i]),
    24_000,
  );
  const path = join(mkdtempSync(join(tmpdir(), 'voicelane-test-')), 'caller 555-0100.wav');
  afterAll(() => rmSync(dirname(path), { recursive: true }));
  await writeWav(path, { samples, sampleRateHz: 16_000 });
  return path;
})();

/**
 * G.711 Appendix I is silent from 60 ms into a gap. So 2.000 to 2.020 s is silent only if packets 97 to 100 are lost,
 * or, as this looks at its middle, no fewer.
 */
const needsWindow = hearing((clip) => rmsDb(between(clip, 2005, 2015)) > -70);
const needsHighTone = hearing(
  (clip) =>
    powerAtDb({ ...clip, samples: between(clip, 1600, 2400) }, 6000) >
    -20 + powerAtDb({ ...clip, samples: between(clip, 1600, 2400) }, 500),
);
/** The recording is silent from 1.4 to 1.5 s. */
const needsQuiet = hearing((clip) => rmsDb(between(clip, 1420, 1480)) < -46.5);
const trace = (...lost) => Array.from({ length: 130 }, (_, packet) => Number(lost.includes(packet))).join('');
const GAP = [95, 96, 97, 98, 99, 100, 101];

async function run(channel, recogniser, options) {
  const result = await replay(options?.path ?? recording, {
    text: TEXT,
    channels: [channel],
    transport: 'offline',
    out: scratchDir(),
    recogniser,
    ...options,
  });
  return { ...result, trial: result.report.trials[0], blamed: result.blame?.report.trials[0] };
}

async function replayFixture({ blame: { evidence }, trial }, recogniser, seed) {
  const dir = join(scratchDir(), 'moved');
  renameSync(evidence[trial.id].fixture.dir, dir);
  const options = { path: dir, text: undefined, failOn: 'dies', seed };
  const again = await run(join(dir, 'channel.yaml'), recogniser, options);
  return [again.report.outcome.result, again.trial.audio_hashes.find(({ stage }) => stage === 'received').sha256];
}

describe('a trial runs again', () => {
  test('with no recording, no noise file and no report, and with half a last line', async () => {
    const dir = scratchDir();
    const [path, noise] = [join(dir, 'a.wav'), join(dir, 'tv.wav')];
    copyFileSync(recording, path);
    await writeWav(noise, tone(300));
    const channel = `reverb,noise:file=${noise},amr-nb:lossPercent=10:jitterMs=30`;
    const first = await run(channel, needsWindow, { path, seed: 7, expect: ['account'] });
    for (const gone of [path, noise, join(first.dir, 'report.json')]) renameSync(gone, `${gone}.moved`);
    appendFileSync(join(first.dir, 'traces.jsonl'), '{"id":"12');

    const again = (options) =>
      replayTrial(first.dir, first.trial.id.slice(0, 4), { recogniser: needsWindow, out: scratchDir(), ...options });
    const { report, stages, dir: out } = await again();
    expect({ ...report.trials[0], evidence_sha256: '' }).toEqual({ ...first.trial, evidence_sha256: '' });
    expect(stages.map(({ matches }) => matches)).toEqual(Array(6).fill(true));
    expect((await verify(out)).problems).toEqual([]);

    const kept = readdirSync(join(first.dir, 'evidence')).find((name) => name.startsWith('sha256-'));
    rmSync(join(first.dir, 'evidence', kept));
    await expect(again()).rejects.toThrow(`starts with ${kept.slice(7, 23)}`);
    expect((await again({ files: [`${noise}.moved`] })).stages.every(({ matches }) => matches)).toBe(true);
  });

  test('from a campaign, as the second copy of a recording', async () => {
    const [dir, out] = [scratchDir(), scratchDir()];
    const fixtures = ['a', 'b'].map((name) => join(dir, `${name}.wav`));
    for (const path of fixtures) copyFileSync(recording, path);
    for (const name of ['a', 'b']) writeFileSync(join(dir, `${name}.txt`), TEXT);
    const noise = join(dir, 'hum.wav');
    await writeWav(noise, tone(300));
    const plan = { fixtures, channels: [`noise:snrDb=0:file=${noise}`], seeds: 2, transport: 'offline' };
    const { report } = await campaign(plan, { out, recogniser: needsQuiet });
    for (const path of [...fixtures, noise]) rmSync(path);
    const trial = report.trials.at(-1);
    const again = await replayTrial(out, trial.id, { recogniser: needsQuiet, out: scratchDir() });
    expect(again.report.trials).toMatchObject([{ id: trial.id, copy: 2, seed: 2, audio_hashes: trial.audio_hashes }]);
    const { trials } = (await blame(out, { recogniser: needsQuiet })).report;
    expect(trials.map(({ blamed }) => blamed.stage)).toEqual(Array(4).fill('noise'));
  });

  test('and says which stages differ', async () => {
    const { dir, trial } = await run('bandpass,gain:db=-3', needsWindow);
    const traces = join(dir, 'traces.jsonl');
    writeFileSync(traces, readFileSync(traces, 'utf8').replaceAll('db=-3', 'db=-4'));
    const { stages } = await replayTrial(dir, trial.id, { recogniser: needsWindow, out: scratchDir() });
    expect(stages.filter(({ matches }) => !matches).map(({ stage }) => stage)).toEqual(['gain', 'received']);
  });

  test('unless what it needs is unclear or changed', async () => {
    const { dir, trial } = await run('pstn', needsWindow);
    await expect(replayTrial(dir, 'zz')).rejects.toThrow('No trial');
    await expect(replayTrial(dir, trial.id)).rejects.toThrow('Give it as --recogniser');
    await expect(replayTrial(dir, trial.id, { out: dir })).rejects.toThrow('Choose another folder');
    await expect(blame(dir, { shrink: true })).rejects.toThrow('--trial');
    appendFileSync(join(dir, 'evidence', `${trial.audio_hashes[0].sha256}.wav`), 'x');
    await expect(replayTrial(dir, trial.id)).rejects.toThrow('has been changed');
  });
});

describe('blame', () => {
  const lossy = `g711u:lossTrace=${trace(...GAP)}`;
  test.each([
    ['room', 'noise', 2, `gain:db=1,noise:snrDb=5,${lossy}`, needsQuiet],
    ['codec', 'g711u', 2, `reverb:drrDb=30,${lossy}`, needsHighTone],
    ['loss', 'g711u', 2, `bandpass,${lossy},g711a`, needsWindow],
    ['source', 'source', undefined, 'pstn', hearing((clip) => rmsDb(clip.samples) > -10)],
  ])('names the %s', async (kind, stage, step, channel, recogniser) => {
    const { blamed, blame: result } = await run(channel, recogniser, { blame: true });
    expect(blamed.blamed).toEqual({ kind, stage, step });
    expect(blamed.utterances[0].findings).toEqual([
      { fault: 'wrong_value', key_term: 1, first_lost_at: blamed.blamed },
    ]);
    expect(JSON.stringify(result.report)).not.toMatch(/account|\b4[19]55\b|caller/);
    const lines = formatBlame(result, painter(false)).split('\n');
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
  });

  test('names the transport when only what was received is wrong', async () => {
    const [clean, bad] = [await run('gain', needsQuiet), await run('noise:snrDb=5', needsQuiet)];
    const received = bad.trial.audio_hashes[2];
    copyFileSync(...[bad, clean].map(({ dir }) => join(dir, 'evidence', `${received.sha256}.wav`)));
    const trial = { ...clean.trial, verdict: 'fail', audio_hashes: clean.trial.audio_hashes.with(2, received) };
    writeFileSync(join(clean.dir, 'traces.jsonl'), `${JSON.stringify(trial)}\n`);
    expect((await blame(clean.dir, { recogniser: needsQuiet })).report.trials[0].blamed.kind).toBe('transport');
  });

  test('says when a word comes back', async () => {
    const loud = hearing((clip) => rmsDb(clip.samples) > -40);
    const { blamed, blame: result } = await run('gain:db=-20,gain:db=20,gain:db=-20', loud, { blame: true });
    expect(blamed.utterances[0].findings).toMatchObject([
      { first_lost_at: { step: 1 }, lost_for_good_at: { step: 3 } },
    ]);
    expect(formatBlame(result, painter(false))).toMatch(/came\s+back/);

    const { dir, trial } = await run('gain:db=-20,gain:db=20', loud);
    expect((await blame(dir, { recogniser: loud })).report.trials).toEqual([]);
    const [healed] = (await blame(dir, { recogniser: loud, trials: [trial.id] })).report.trials;
    expect([healed.blamed, healed.utterances[0].recovered]).toEqual([null, [1]]);
  });

  test.each([
    ['gain:db=-1', undefined, 'agent', null],
    ['gain:db=-1', WRONG, 'agent', false],
    ['gain:db=-1', TEXT, 'agent', true],
    ['g711u,gain:db=-12', WRONG, 'room', false],
  ])('a call on %s whose agent heard %j: the %s', async (channel, heard, kind, agentHeard) => {
    const module = beepingAgent({ onTurn: (agent) => heard && agent.reportHeard(heard) });
    const scenario = { id: 'pay', turns: [{ play: recording, text: TEXT, expect: { tool: 'pay' } }] };
    const options = { agent: { module, tools: 'sandboxed' }, channels: [channel], transport: 'offline', seed: 4 };
    const { dir, report } = await call({ ...scenario, never: [{ reply: 'Beep' }] }, { ...options, out: scratchDir() });
    // It hears nothing in a cut that is not the utterance's.
    const recogniser = hearing((clip) => clip.samples.length < 50_000 && rmsDb(clip.samples) > -33);
    const [blamed] = (await blame(dir, { recogniser })).report.trials;
    expect([blamed.blamed.kind, blamed.agent_heard]).toEqual([kind, agentHeard]);
    await expect(replayTrial(dir, report.trials[0].id)).rejects.toThrow(
      `voicelane call pay --agent agent --find --rung 2 --channel ${channel} --seed 4 --transport offline`,
    );
  });
});

describe('shrink', () => {
  test('cuts random loss to the four packets that silence the window', async () => {
    const result = await run(
      'reverb,noise:snrDb=40,bandpass,g711u:lossPercent=90:burstMs=600:jitterMs=40',
      needsWindow,
      {
        shrink: true,
        seed: 2,
      },
    );
    const { shrunk } = result.blamed;
    expect(shrunk.missing_packets.before).toBeGreaterThan(40);
    expect(shrunk).toMatchObject({ steps: { after: 1 }, missing_at_ms: [1940, 1960, 1980, 2000], is_complete: true });
    expect(await replayFixture(result, needsWindow, 9)).toEqual(['failed', shrunk.received_sha256]);
  });

  test('weakens noise to the edge, and takes its file along', async () => {
    const noise = join(scratchDir(), 'hum.wav');
    await writeWav(noise, tone(1000, { seconds: 0.7 }));
    const result = await run(`noise:file=${noise}:snrDb=0,pstn`, needsQuiet, { shrink: true });
    rmSync(noise);
    // Speech is at -26 dBov, so the noise passes -46.5 dBov up to an SNR of 20 dB.
    expect(result.blamed.shrunk.chain).toMatch(/^noise:snrDb=20:file=sha256-\w+:seed=\d+$/);
    expect(await replayFixture(result, needsQuiet, 9)).toEqual(['failed', result.blamed.shrunk.received_sha256]);
  });

  test('stops at its limit with a fixture that still fails', async () => {
    const result = await run('speakerphone:snrDb=0', needsQuiet, { shrink: true, maxHearings: 2 });
    expect(result.blamed.shrunk).toMatchObject({ hearings: 2, is_complete: false });
    expect(await replayFixture(result, needsQuiet, 9)).toEqual(['failed', result.blamed.shrunk.received_sha256]);
  });

  test('delta debugging finds exactly the items that are needed', () =>
    fc.assert(
      fc.asyncProperty(fc.uniqueArray(fc.nat(39), { minLength: 1, maxLength: 6 }), async (needed) => {
        const found = await fewest([...Array(40).keys()], async (set) => needed.every((item) => set.includes(item)));
        expect(found).toEqual(needed.toSorted((a, b) => a - b));
      }),
      { seed: 1, numRuns: 50 },
    ));
});

test('a sliding burst finds the times at which it changes the digit', async () => {
  const { dir, trial } = await run('bandpass', needsWindow);
  const options = { recogniser: needsWindow, trials: [trial.id], slide: true, burstMs: 100 };
  const { report, evidence } = await blame(dir, options);
  // Five packets cover 97 to 100 when they start at 96 or 97.
  expect(report.trials[0].slide.hits).toEqual([
    { outcome: 'wrong_value', key_term: 1, digits: [2], from_ms: 1920, to_ms: 1940 },
  ]);
  expect(evidence[trial.id].slide).toEqual([{ said: '4155', heard: '4955' }]);
  expect([wrongDigits('4825', '425'), wrongDigits('15', '50'), wrongDigits('no')]).toEqual([[2], [1, 2], undefined]);
});

test('the command that a shrink prints fails again, and so does its trial', async () => {
  const cwd = scratchDir();
  const module = `export default ({ samples }) => samples.subarray(22720, 23680).some((x) => x > 0.01) ? '${WRONG}' : '${TEXT}';`;
  writeFileSync(join(cwd, 'ear.mjs'), module);
  const shared = ['--recogniser', 'ear.mjs', '--transport', 'offline'];
  const args = ['replay', recording, '--text', TEXT, '--channel', 'noise:snrDb=0', '--shrink', '--out', 'run'];
  const { stdout } = await voicelane([...args, ...shared], { cwd });
  const [, id, command] = /^(\w{16}) .*^ {4}voicelane ([^\n]+)/ms.exec(stdout);
  const [fixed, again] = await Promise.all([
    voicelane(command.split(' '), { cwd }),
    voicelane(['replay', '--from', 'run', '--trial', id, ...shared], { cwd }),
  ]);
  expect([fixed.code, again.code, again.stdout.match(/ matches$/gm).length]).toEqual([1, 1, 4]);
});
