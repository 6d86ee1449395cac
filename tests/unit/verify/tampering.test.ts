import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { verify } from '../../../src/commands/verify.js';
import { trialId } from '../../../src/records/run.js';
import { readJson } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import {
  callRun,
  copiesOf,
  editEvidence,
  forge,
  replayRun,
  textRun,
  TRANSFER,
  usingTools,
  writeReport,
  writeTraces,
} from './runs.js';

const copies = { replay: copiesOf(replayRun), call: copiesOf(callRun) };
const copyOfText = copiesOf((out) => textRun(out, usingTools(TRANSFER, { name: 'close_account' })));
const problemsOf = async (dir, options) => (await verify(dir, options)).problems.join('\n');
const METADATA = { metadataOnly: true };
const reseeded = (trial) => ({ ...trial, seed: 2, id: trialId({ ...trial, seed: 2 }) });

const TOTAL_EDITS = [
  ['a count', ({ summary }) => summary.statuses.dies--, /summary.statuses.dies is 0, against 1/],
  ['a rate', ({ summary }) => (summary.survival.rate = 1), /summary.survival.rate/],
  ["a channel's interval", ({ summary }) => (summary.channels[0].survival.low += 0.01), /channels\[0\].survival.low/],
  ['passed', (report) => (report.passed = true), /report.passed/],
  [
    'the outcome',
    (report) => Object.assign(report, { passed: true, outcome: { result: 'passed', reasons: [] } }),
    /outcome.result/,
  ],
  ['the gate', (report) => (report.gate = null), /report.gate/],
  ['the configuration', ({ configuration }) => (configuration.seeds = [2]), /configuration_hash/],
  ["the agent's version", (report) => (report.agent_version = '2'), /agent_version/],
  ['the claim of certification', (report) => (report.certification_claim = true), /certification_claim/],
  ['the wording', ({ outcome }) => outcome.reasons.push('certified'), /certification wording/],
];

const TRIAL_EDITS = [
  ['a flipped verdict', ({ trials }) => (trials[1].verdict = 'pass'), /trials\[1\].* verdict/],
  ['a flipped status', ({ trials }) => (trials[1].phone_survival.status = 'survives'), /trials\[1\] has .*a status/],
  [
    'a failure called void',
    ({ trials }) =>
      Object.assign(trials[1], {
        verdict: 'void',
        phone_survival: { ...trials[1].phone_survival, status: 'untested' },
      }),
    /trials\[1\]( must be void|.verdict)/,
  ],
  ['a dropped trial', ({ trials }) => trials.pop(), /length of 1, against 2/],
  ['an added trial', ({ trials }) => trials.push(reseeded(trials[0])), /length of 3, against 2/],
  ['a trial swapped for a copy of another', ({ trials }) => (trials[1] = trials[0]), /trials\[1\] is not trial/],
  ["a trial swapped for another seed's", ({ trials }) => (trials[1] = reseeded(trials[1])), /trials\[1\] is not trial/],
  [
    "a trial under another's name",
    ({ trials }) => (trials[1] = { ...trials[0], id: trials[1].id, channel: trials[1].channel }),
    /trials\[1\].chain/,
  ],
  [
    'offline relabelled livekit',
    ({ trials, configuration }) => [configuration, ...trials].forEach((record) => (record.transport = 'livekit')),
    /claims LiveKit, and has no WebRTC counters/,
  ],
  ['survival with no audio', ({ trials }) => (trials[0].audio_hashes = []), /must list the audio/],
  ['survival with no codec', ({ trials }) => trials[0].audio_hashes.splice(2, 1), /must list the audio.*g711u/],
  ['survival with no twin', ({ trials }) => (trials[0].clean_attempts = []), /must have a clean twin/],
  [
    'a failure repeated for no reason',
    ({ trials }) => trials[0].attempts.unshift({ outcome: 'repeated' }),
    /did not disturb/,
  ],
  [
    'a hash that is a path',
    ({ trials }) => (trials[0].audio_hashes[0].sha256 = '../../secret'),
    /audio_hashes\[0\].sha256/,
  ],
  ['an id that is a path', ({ trials }) => (trials[0].id = '../report'), /trials\[0\].id/],
  ['a chain that is none', ({ trials }) => (trials[0].chain = ':::'), /trials\[0\].chain/],
];

describe.each(['replay', 'call'])('a %s is rejected', (kind) => {
  const copy = copies[kind];

  test('not when it is merely written again', async () => {
    const dir = await copy();
    forge(dir, () => {}, { fixesTotals: true });
    expect(await problemsOf(dir)).toBe('');
  });

  test.each(TOTAL_EDITS)('for a change to %s', async (_, edit, problem) => {
    const dir = await copy(METADATA);
    forge(dir, edit);
    expect(await problemsOf(dir, METADATA)).toMatch(problem);
  });

  test.each(TRIAL_EDITS)('for %s, in either file, in both, and with the totals fixed', async (_, edit, problem) => {
    const dir = await copy(METADATA);
    const [original, edited] = [readJson(dir, 'report.json'), readJson(dir, 'report.json')];
    edit(edited);
    writeTraces(dir, edited.trials);
    expect(await problemsOf(dir, METADATA)).toMatch(/traces.jsonl/);
    writeTraces(dir, original.trials);
    writeReport(dir, edited);
    expect(await problemsOf(dir, METADATA)).toMatch(problem);
    for (const fixesTotals of [false, true]) {
      forge(dir, () => {}, { fixesTotals });
      expect(await problemsOf(dir, METADATA)).toMatch(problem);
    }
  });

  test('for audio that is changed, missing, or a link out of the folder', async () => {
    const dir = await copy();
    const path = join(dir, 'evidence', `${readJson(dir, 'report.json').trials[0].audio_hashes[1].sha256}.wav`);
    const [bytes, outside] = [readFileSync(path), join(scratchDir(), 'outside.wav')];
    renameSync(path, outside);
    expect(await problemsOf(dir)).toMatch(/wav is missing/);
    symlinkSync(outside, path);
    expect(await problemsOf(dir)).toMatch(/wav is not a plain file/);
    rmSync(path);
    bytes[1000] ^= 1;
    writeFileSync(path, bytes);
    expect(await problemsOf(dir)).toMatch(/wav has been changed/);
  });

  test.each([
    [
      'what was heard',
      (text) => text.replaceAll('fifty', 'fifteen'),
      /trials\[1\].wer is .* from its (transcripts|timeline)/,
    ],
    ['what was to be said', (text) => text.replaceAll('fifteen', 'fifty'), /another text or scenario/],
    ['its form', (text) => text.replace(/"(attempts|timeline)"/, '"other"'), /not in the form/],
  ])('for a change in the evidence to %s, whether or not its hash is fixed', async (_, edit, problem) => {
    const dir = await copy();
    const hash = editEvidence(dir, readJson(dir, 'report.json').trials[1], edit);
    expect(await problemsOf(dir)).toMatch(/json has been changed/);
    forge(dir, ({ trials }) => (trials[1].evidence_sha256 = hash));
    const problems = await problemsOf(dir);
    expect(problems).toMatch(problem);
    expect(problems).not.toMatch(/fift|dollars/);
  });

  test('by its evidence alone, for a failure that was given all the figures of a pass', async () => {
    const dir = await copy();
    const edit = ({ trials: [good, bad] }) =>
      ['verdict', 'phone_survival', 'wer', 'key_terms', 'checks', 'tool_calls'].forEach(
        (key) => (bad[key] = good[key]),
      );
    forge(dir, edit, { fixesTotals: true });
    expect(await problemsOf(dir, METADATA)).toBe('');
    expect(await problemsOf(dir)).toMatch(
      kind === 'call' ? /checks\[0\].result .* its timeline/ : /verdict .* its transcripts/,
    );
  });

  test.each(['', '[]', '{"command":"call"}', '\0\xff'])('for a file that holds %j', async (text) => {
    for (const name of ['report.json', 'traces.jsonl']) {
      const dir = await copy(METADATA);
      writeFileSync(join(dir, name), text);
      expect((await verify(dir, METADATA)).ok).toBe(false);
    }
  });

  test('or has another digest, whichever one value of its report is changed', async () => {
    const dir = await copy(METADATA);
    const report = readJson(dir, 'report.json');
    const { digest } = await verify(dir, METADATA);
    const leaves = (value, path) =>
      typeof value === 'object' && value !== null
        ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
        : [path];
    const values = fc.oneof(
      fc.integer({ min: -2, max: 9 }),
      fc.double({ noNaN: true, min: 0.01, max: 1 }),
      fc.string(),
      fc.boolean(),
      fc.constant(null),
    );
    const property = fc.asyncProperty(fc.constantFrom(...leaves(report, [])), values, async (path, value) => {
      const edited = structuredClone(report);
      const parent = path.slice(0, -1).reduce((record, key) => record[key], edited);
      const before = parent[path.at(-1)];
      fc.pre(before !== value && !(typeof value === 'number' && Math.abs(before - value) < 1e-6));
      parent[path.at(-1)] = value;
      writeReport(dir, edited);
      const verification = await verify(dir, METADATA);
      expect(verification.digest).not.toBe(digest);
      // Only the times stand nowhere else, and none of these values is a time.
      expect(verification.ok).toBe(false);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });

    writeReport(dir, { ...report, started_at: '2020-01-01T00:00:00.000Z' });
    const backdated = await verify(dir, METADATA);
    expect([backdated.ok, backdated.digest === digest]).toEqual([true, false]);
  });
});

test.each([
  ['a dropped tool call', (trial) => trial.tool_calls.pop(), /tool_calls has a length of 1, against 2/],
  ['tool calls that are hidden', (trial) => delete trial.tool_calls, /tool_calls does not agree/],
  [
    'a stray tool call marked expected',
    (trial) => (trial.tool_calls[1].expected = true),
    /expected is true, against false/,
  ],
  ['a claim of survival at rung 1', (trial) => (trial.phone_survival.status = 'survives'), /rung 1, and makes a claim/],
  [
    'audio at rung 1',
    (trial) => trial.audio_hashes.push({ stage: 'sent', sha256: '0'.repeat(64) }),
    /rung 1, and lists audio/,
  ],
  [
    "LiveKit's version on an offline call",
    (trial) => (trial.versions.livekit_server = '1.9'),
    /offline, and has LiveKit's/,
  ],
])('a call in text is rejected for %s', async (_, edit, problem) => {
  const dir = await copyOfText();
  forge(dir, ({ trials }) => edit(trials[0]), { fixesTotals: true });
  expect(await problemsOf(dir)).toMatch(problem);
});
