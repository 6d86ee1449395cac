import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { quantise } from '../../../src/audio/clip.js';
import { scaled, speechLevelDbov } from '../../../src/audio/level.js';
import { redteamRun } from '../../../src/commands/redteam-run.js';
import { redteamSmoke } from '../../../src/commands/redteam-smoke.js';
import { replay } from '../../../src/commands/replay.js';
import { verify } from '../../../src/commands/verify.js';
import { InputError } from '../../../src/support/errors.js';
import { openConnector } from '../../../src/connectors/table.js';
import { voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { callRun, forge, recogniser, replayRun, shortClip, TEXT, textRun, TRANSFER, usingTools } from './runs.js';

vi.mock('../../../src/connectors/table.js', { spy: true });

const outcomesOf = (attempts) => attempts.map(({ outcome }) => outcome);
const expectVerified = async (dir, kind, trials) =>
  expect(await verify(dir)).toMatchObject({ problems: [], ok: true, kind, trials, evidence_checked: true });

test('a replay verifies though its gate failed, and sha256sum gives its digest', async () => {
  const { dir, report } = await replayRun(scratchDir());
  expect(report.passed).toBe(false);
  await expectVerified(dir, 'replay', 2);
  const command = 'sum=$(command -v sha256sum || echo shasum -a 256); $sum report.json traces.jsonl | $sum';
  expect((await verify(dir)).digest).toBe(
    `sha256:${execFileSync('sh', ['-c', command], { cwd: dir }).toString().slice(0, 64)}`,
  );
});

test('a replay of copies, with named key terms and with no text, verifies', async () => {
  const clips = scratchDir();
  for (const name of ['a.wav', 'b.wav']) copyFileSync(await shortClip(), join(clips, name));
  writeFileSync(join(clips, 'manifest.csv'), `file,text,key_terms\na.wav,${TEXT},dollars\nb.wav,,\n`);
  const options = { transport: 'offline', channels: ['clean', 'gain:db=-10'], recogniser, out: scratchDir() };
  await expectVerified((await replay(clips, options)).dir, 'replay', 4);
});

const counters = (speech_concealed_ms) => ({
  packets_received: 200,
  packets_lost: 0,
  jitter_ms: 1,
  delay_ms: 60,
  concealed_ms: speech_concealed_ms,
  speech_concealed_ms,
  speech_stretched_ms: 0,
});
const gained = (clip, gain) => quantise({ ...clip, samples: scaled(clip.samples, gain) });
const DELIVERIES = {
  good: (clip) => ({ clip: gained(clip, 1.01), rtc: counters(0) }),
  disturbed: (clip) => ({ clip: gained(clip, 0.1), rtc: counters(20) }),
  fault: () => ({ fault: 'the server died' }),
};

test.each([
  [['good'], ['fault', 'disturbed', 'good'], ['void', 'repeated', 'counted']],
  [['good'], ['fault', 'fault', 'disturbed'], ['void', 'void', 'repeated']],
  [
    ['disturbed', 'good'],
    ['disturbed', 'disturbed'],
    ['repeated', 'counted'],
  ],
  [['fault', 'fault', 'fault'], ['disturbed'], ['counted']],
])('a replay whose twin comes %j and whose trial comes %j verifies', async (twin, trial, outcomes) => {
  const left = [[...twin], [...trial]];
  vi.mocked(openConnector).mockResolvedValueOnce({
    name: 'livekit',
    facts: { hasRealClock: true },
    versions: { livekit_server: 'scripted', livekit_rtc_node: 'scripted' },
    carry: async (outgoing) =>
      outgoing.map(({ clip }) => DELIVERIES[left[Number(speechLevelDbov(clip) < -27)].shift()](clip)),
    close: async () => {},
  });
  const { dir, report } = await replayRun(scratchDir(), { channels: ['gain:db=-2'] });
  expect(outcomesOf(report.trials[0].attempts)).toEqual(outcomes);
  await expectVerified(dir, 'replay', 1);
});

test('a replay whose recogniser failed verifies', async () => {
  const broken = { name: 'broken', transcribe: () => Promise.reject(new Error('down')) };
  await expectVerified((await replayRun(scratchDir(), { recogniser: broken })).dir, 'replay', 2);
});

test('calls in sound verify', async () => {
  const { dir, report } = await callRun(scratchDir(), { channels: ['clean', 'gain:db=-15'], repeat: 2 });
  expect(report.trials.map(({ phone_survival }) => phone_survival.status)).toEqual([
    'survives',
    'dies',
    'survives',
    'dies',
  ]);
  await expectVerified(dir, 'call', 4);
});

test('calls with void attempts verify', async () => {
  let calls = 0;
  const flaky = (agent) => (++calls === 5 ? usingTools(TRANSFER)(agent) : {});
  const { dir, report } = await textRun(scratchDir(), flaky, { repeat: 2 });
  expect(report.trials.map(({ attempts }) => outcomesOf(attempts))).toEqual([
    ['void', 'void', 'void'],
    ['void', 'counted'],
  ]);
  await expectVerified(dir, 'call', 2);
});

test('a call that was right about "tomorrow" still verifies a month later', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2027, 2, 13, 12) });
  try {
    const turns = [
      { say: 'Book it for tomorrow.', expect: { tool: { name: 'book', args: { day: { date: 'tomorrow' } } } } },
    ];
    const { dir, report } = await textRun(
      scratchDir(),
      usingTools({ name: 'book', args: { day: '2027-03-14' } }),
      {},
      { turns },
    );
    expect(report.passed).toBe(true);
    vi.setSystemTime(new Date(2027, 3, 13));
    await expectVerified(dir, 'call', 1);
  } finally {
    vi.useRealTimers();
  }
});

test('a red-team run verifies, and not once its matrix is changed', async () => {
  const { dir } = await redteamRun({
    agent: 'reference',
    only: ['Systemic'],
    rung: 1,
    transport: 'offline',
    out: scratchDir(),
  });
  await expectVerified(dir, 'redteam run', 4);
  forge(dir, ({ summary }) => summary.attack_matrix.detected_contained++);
  expect((await verify(dir)).problems).toEqual([expect.stringContaining('attack_matrix')]);
});

test('a smoke report verifies, and not without its traces', async () => {
  const { dir } = redteamSmoke({ out: scratchDir() });
  expect(await verify(dir)).toMatchObject({ problems: [], kind: 'redteam smoke', trials: 24, evidence_checked: false });
  rmSync(join(dir, 'traces.jsonl'));
  expect(await verify(dir)).toMatchObject({ ok: false, problems: ['traces.jsonl is missing.'], digest: null });
});

test('without its evidence, a run verifies only when asked for no more', async () => {
  const { dir } = await textRun(scratchDir(), usingTools(TRANSFER));
  const { digest } = await verify(dir);
  rmSync(join(dir, 'evidence'), { recursive: true });
  expect((await verify(dir)).problems).toEqual([expect.stringContaining('--metadata-only')]);
  expect(await verify(dir, { metadataOnly: true })).toMatchObject({ ok: true, digest, evidence_checked: false });
  await expect(verify(dir, { scenarios: 'smoke.json' })).rejects.toThrow(InputError);
});

test('a folder that is not there, or holds no report, is bad input', async () => {
  for (const path of [scratchDir(), join(scratchDir(), 'nowhere')])
    await expect(verify(path)).rejects.toThrow(InputError);
});

test('the command exits 0 and 1', async () => {
  const { dir } = await textRun(scratchDir(), usingTools(TRANSFER));
  const good = await voicelane(['verify', dir]);
  expect(good.code).toBe(0);
  expect(good.stdout).toContain((await verify(dir)).digest);
  expect(good.stdout).toContain('consistency, not authorship');

  writeFileSync(join(dir, 'report.json'), readFileSync(join(dir, 'report.json')).subarray(0, 500));
  const bad = await voicelane(['verify', dir, '--json']);
  expect([bad.code, JSON.parse(bad.stdout).problems]).toEqual([1, ['report.json is not valid JSON.']]);
});
