import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { judgeMargin } from '../../../src/analysis/margin/summary.js';
import { loadSweep } from '../../../src/analysis/margin/sweep.js';
import { InputError, margin, speechLevelDbov, verify } from '../../../src/index.js';
import { formatMargin } from '../../../src/report/terminal-margin.js';
import { painter } from '../../../src/report/text.js';
import { canonicalHash } from '../../../src/run/canonical.js';
import { beepingAgent } from '../../support/beeping-agent.js';
import { readJson } from '../../support/cli.js';
import { findSources } from '../../../src/replay/sources.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';
import { copiesOf, forge } from '../verify/runs.js';

const YES = 'Yes, that is correct.';
const CLIP = fixturePath('yes-confirm');
/** Speech is sent at -26 dBov, so this hears down to a gain of -13 dB. */
const hear = async (clip) => (speechLevelDbov(clip) > -39 ? YES : 'No.');

const run = (options, paths = CLIP) =>
  margin(paths, {
    channel: 'gain:db=?',
    from: 0,
    to: -40,
    trials: 8,
    transport: 'offline',
    recogniser: { name: 'scripted', transcribe: hear },
    ...options,
    out: options?.out ?? scratchDir(),
  });
const textOf = (result) => formatMargin(result, painter(false));
const proseOf = (result) => textOf(result).replaceAll('\n', ' ');

describe('a search over recordings', () => {
  const copy = copiesOf((out) => run({ out, trials: 20, minMargin: -5 }));

  test('finds the edge, passes its gate and verifies', async () => {
    const dir = await copy();
    const { summary, outcome, trials } = readJson(dir, 'report.json');
    expect(summary.margin.option).toBe('db');
    expect(Math.abs(summary.margin.value + 13)).toBeLessThan(1.5);
    expect(summary.margin.low).toBeLessThan(-13);
    expect(summary.margin.high).toBeGreaterThan(-13);
    expect(summary.curve.reduce((sum, { observed }) => sum + observed.total, 0)).toBe(20);
    expect(new Set(trials.map(({ id }) => id)).size).toBe(20);
    expect(outcome.result).toBe('passed');
    expect(await verify(dir)).toMatchObject({ problems: [], kind: 'margin', evidence_checked: true });
  });

  test.each([
    ['a better margin', ({ summary }) => (summary.margin.high -= 1), 'summary.margin.high'],
    ['a smoother curve', ({ summary }) => (summary.curve[3].fitted = 1), 'curve[3].fitted'],
    ['a trial left out', ({ trials }) => trials.splice(5, 1), 'trials[5] is not trial'],
    ['a search cut short', ({ trials }) => trials.pop(), 'trials[19] is not trial'],
    ['an easier chain', ({ trials }) => (trials[2].chain = 'gain:db=0.5'), 'trials[2].chain'],
    ['a harder gate', (report) => (report.gate = report.configuration.gate = { min_margin: -20 }), 'outcome'],
    ['no number of trials', ({ configuration }) => delete configuration.search.trials, 'report'],
  ])('verify notices %s', async (_, edit, place) => {
    const dir = await copy();
    forge(dir, (report) => {
      edit(report);
      report.configuration_hash = canonicalHash(report.configuration);
    });
    expect((await verify(dir, { metadataOnly: true })).problems.join('\n')).toContain(place);
  });

  test('repeats exactly whatever the concurrency, and hears the clean twin once', async () => {
    const transcribe = vi.fn(hear);
    const options = { channel: 'noise:snrDb=40,gain:db=?' };
    const first = await run({ ...options, recogniser: { name: 'scripted', transcribe, concurrency: 3 } });
    expect(transcribe).toHaveBeenCalledTimes(8 + 1);
    expect((await run(options)).report.trials).toEqual(first.report.trials);
  });

  test('drops and names a clip that fails clean, and tells copies apart', async () => {
    const again = join(scratchDir(), 'again.wav');
    copyFileSync(CLIP, again);
    writeFileSync(again.replace(/wav$/, 'txt'), findSources([CLIP])[0].text);
    const result = await run({}, [CLIP, fixturePath('do-not-cancel'), again]);
    const { dropped, curve, statuses } = result.report.summary;
    expect(dropped).toMatchObject([{ source: 'do-not-cancel' }]);
    expect(curve.reduce((sum, { observed }) => sum + observed.total, 0)).toBe(8 - statuses.untested);
    expect(textOf(result)).toContain('Dropped do-not-cancel: on the clean twin');
    expect(
      Math.max(
        ...textOf(result)
          .split('\n')
          .slice(0, -1)
          .map(({ length }) => length),
      ),
    ).toBeLessThanOrEqual(80);
    expect((await verify(result.dir)).problems).toEqual([]);
  });

  test.each([
    ['mishears the clean clip', async () => 'No.'],
    ['is broken', () => Promise.reject(new Error('down'))],
  ])('cannot tell, even under a gate, if the recogniser %s', async (_, transcribe) => {
    const result = await run({ minMargin: -5, recogniser: { name: 'scripted', transcribe } });
    expect(result.report.summary).toMatchObject({
      crossing: 'untested',
      margin: { value: null, low: null, high: null },
    });
    expect(result.report.outcome.result).toBe('inconclusive');
    expect(textOf(result)).toContain('No margin');
    expect((await verify(result.dir)).problems).toEqual([]);
  });

  test.each([
    [{ from: 0, to: -8, minMargin: -2 }, 'past_hard_end', 'passed', 'stays above 50%'],
    [{ from: -20, to: -40, minMargin: -20 }, 'before_easy_end', 'failed', 'below 50% from the start'],
  ])('says that %j holds no crossing', async (range, crossing, outcome, words) => {
    const result = await run({ ...range, trials: 12 });
    expect(result.report).toMatchObject({
      summary: { crossing, margin: { value: null } },
      outcome: { result: outcome },
    });
    expect(proseOf(result)).toContain(words);
  });
});

test('a search over calls finds where the action goes wrong, and verifies', async () => {
  const module = beepingAgent({
    seconds: 0.3,
    onTurn: (agent, peakDb) => agent.reportTool({ name: 'confirm', args: { agreed: peakDb > -30 } }),
  });
  const scenario = {
    id: 'confirm',
    turns: [{ play: CLIP, text: YES, expect: { tool: { name: 'confirm', args: { agreed: true } } } }],
  };
  const notice = vi.fn();
  const progress = { notice, begin: () => ({ advance() {}, end() {} }) };
  const agent = { module, tools: 'sandboxed' };
  const { report, dir } = await run({ agent, recogniser: undefined, trials: 12, progress }, scenario);
  const gains = (status) =>
    report.trials.filter((trial) => trial.phone_survival.status === status).map(({ chain }) => +chain.split('=')[1]);
  expect(report.summary.margin.low).toBeLessThan(Math.min(...gains('survives')));
  expect(report.summary.margin.high).toBeGreaterThan(Math.max(...gains('dies')));
  expect(report.summary.crossing).toBe('in_range');
  expect(notice).toHaveBeenCalledWith(expect.stringContaining('Placing 24 calls'));
  expect((await verify(dir)).problems).toEqual([]);
});

test.each([
  [[30, -10], { low: 4, high: 8 }, 8, 'passed'],
  [[30, -10], { low: 4, high: 8 }, 7, 'failed'],
  [[30, -10], { low: 24, high: null }, 30, 'failed'],
  [[0, 50], { low: 4, high: 8 }, 4, 'passed'],
  [[0, 50], { low: 4, high: 8 }, 5, 'failed'],
  [[0, 50], { low: 50, high: null }, 50, 'passed'],
])('over %j, the interval %j against a margin of %d has %s', (values, interval, min_margin, result) => {
  const summary = { crossing: 'in_range', margin: interval };
  const trials = [{ verdict: 'pass', phone_survival: { status: 'survives' }, key_terms: {} }];
  expect(judgeMargin({ option: 'x', values }, summary, { min_margin }, trials).result).toBe(result);
});

test.each([
  ['noise:SNRDB=?,pstn', 'snrDb', 30, -10, 'linear'],
  ['cafe:ratioDb=?', 'ratioDb', 30, -10, 'linear'],
  ['reverb:rt60Ms=?', 'rt60Ms', 100, 3000, 'log'],
  ['mobile-nb:lossPercent=?', 'lossPercent', 0, 50, 'linear'],
  ['opus:bitrateKbps=?', 'bitrateKbps', 64, 6, 'log'],
])('%s has a usual range', async (chain, option, from, to, scale) => {
  const { values, ...sweep } = await loadSweep(chain, {});
  expect([sweep.option, values[0], values.at(-1), sweep.scale]).toEqual([option, from, to, scale]);
  expect(values.length).toBeGreaterThan(30);
});

test("a preset's bit rate takes only its codec's values, and verifies", async () => {
  const { report, dir } = await run({ channel: 'mobile-nb:bitrateKbps=?', from: undefined, to: undefined });
  expect(report.configuration.search.values).toEqual([12.2, 10.2, 7.95, 7.4, 6.7, 5.9, 5.15, 4.75]);
  expect((await verify(dir, { metadataOnly: true })).problems).toEqual([]);
});

test.each([
  [{ channel: 'pstn' }, 'no option marked'],
  [{ channel: undefined }, 'needs one channel'],
  [{ channel: 'noise:snrDb=?,g711u:lossPercent=?' }, '2 options marked'],
  [{ channel: 'noise:snr=?' }, 'snrDb'],
  [{ channel: 'nose:snrDb=?' }, 'no channel or operator'],
  [{ channel: 'clean:snrDb=?' }, 'No step of clean'],
  [{ channel: 'noise:kind=?' }, 'not a number'],
  [{ channel: 'noise:file=?' }, 'not a number'],
  [{ channel: 'opus:fec=?' }, 'not a number'],
  [{ channel: 'pstn:bitrateKbps=?' }, 'only one'],
  [{ channel: 'amr-nb:bitrateKbps=?', from: 12, to: 4.75 }, '--from is a value of bitrateKbps'],
  [{ channel: 'noise:snrDb=?', from: -10, to: 30 }, 'easy end'],
  [{ channel: 'mobile-nb:lossPercent=?', from: 0, to: 90 }, 'burstMs must be'],
  [{ channel: 'mishear:dropPercent=?', from: 0, to: 50 }, 'rung'],
  [{ from: undefined }, 'no usual range'],
  [{ to: 0 }, 'too narrow'],
  [{ to: NaN }, '--to is a value'],
  [{ rate: 50 }, 'rate must be'],
  [{ trials: 2.5 }, 'trials must be'],
  [{ minMargin: 3 }, 'outside the range'],
  [{ agent: 'reference', text: YES }, '--text is for recordings'],
])('%j is refused before anything starts', async (options, cause) => {
  const out = join(scratchDir(), 'run');
  const error = await run({ ...options, out }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
  expect(existsSync(out)).toBe(false);
});
