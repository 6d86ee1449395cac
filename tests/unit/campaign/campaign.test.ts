import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { clusteredMean, judgeCampaign } from '../../../src/campaign/summary.js';
import { call, campaign, merge, redteamRun, replay, speechLevelDbov, verify } from '../../../src/index.js';
import { TRAP_CLASSES } from '../../../src/records/taxonomy.js';
import { readTraces } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const TEXT = 'Please transfer fifteen dollars to account four one five five.';
const CLIP = fixturePath('transfer-fifteen');
const isQuiet = (clip) => speechLevelDbov(clip) < -30;
const hear = (clip) => (isQuiet(clip) ? TEXT.replace('fifteen', 'fifty') : TEXT);
const listener = (transcribe = hear) => ({ name: 'scripted', transcribe: async (clip) => transcribe(clip) });
const GRID = { fixtures: CLIP, channels: ['noise:snrDb=30,gain:db=-1|-10'], seeds: 2, transport: 'offline' };
const run = (fields = {}, options = {}) =>
  campaign({ ...GRID, ...fields }, { out: scratchDir(), recogniser: listener(), ...options });
const timeless = (report) => ({ ...report, started_at: '', ended_at: '' });
const evidenceOf = (dir) => readdirSync(join(dir, 'evidence')).sort();
/** Leaves a folder as a campaign does that is killed after its last trial. */
const unfinish = (dir) => rmSync(join(dir, 'report.json'));

test.each([
  ['passed', () => TEXT],
  ['had void trials', (clip) => (isQuiet(clip) ? Promise.reject(new Error('down')) : TEXT)],
])('a finished campaign that %s runs afresh in its folder, and is kept', async (_, transcribe) => {
  const { report: first, dir: out } = await run({}, { recogniser: listener(transcribe) });
  const twin = listener((clip) => (speechLevelDbov(clip) > -26.5 ? TEXT : 'Hello.'));
  const { report } = await run({}, { out, recogniser: twin });
  expect([report.outcome.result, report.summary.statuses.dies]).toEqual(['failed', 4]);
  const earlier = join(out, 'earlier', readdirSync(join(out, 'earlier'))[0]);
  expect(readTraces(earlier)).toEqual(first.trials);
  for (const dir of [out, earlier]) expect(await verify(dir)).toMatchObject({ problems: [] });
  expect((await run({ seeds: 1 }, { out })).report.trials).toHaveLength(2);
});

test.each([
  [{}, {}, 'failed', false],
  [{ failOn: 'never' }, {}, 'unjudged', null],
  [{ gate: { minSurvival: 1 } }, { failOn: 'never' }, 'unjudged', null],
  [{ failOn: 'never' }, { failOn: 'dies' }, 'failed', false],
])('a campaign with %j and the options %j, in which clips die, has %s', async (fields, options, result, passed) => {
  const { report, dir } = await run({ seeds: 1, ...fields }, { page: false, ...options });
  expect([report.outcome.result, report.passed, (await verify(dir)).problems]).toEqual([result, passed, []]);
});

test('with no folder named, a finished campaign is run again and not just reported', async () => {
  const home = process.cwd();
  process.chdir(scratchDir());
  try {
    const first = await run({}, { out: undefined });
    const second = await run({}, { out: undefined, recogniser: listener(() => TEXT) });
    expect([first, second].map(({ report }) => report.summary.survival.rate)).toEqual([0.5, 1]);
  } finally {
    process.chdir(home);
  }
});

describe('a campaign of fixtures', () => {
  test("gives replay's trials, hears the twin once, and verifies", async () => {
    let heard = 0;
    const { report, dir } = await run({}, { recogniser: listener((clip) => (heard++, hear(clip))) });
    const channels = ['noise:snrDb=30,gain:db=-1', 'noise:snrDb=30,gain:db=-10'];
    const replayed = [];
    for (const seed of [1, 2]) {
      const options = { channels, seed, transport: 'offline', out: scratchDir(), recogniser: listener() };
      replayed.push(...(await replay(CLIP, options)).report.trials);
    }
    expect(report.trials).toEqual(replayed);
    expect(readTraces(dir)).toEqual(replayed);
    expect(heard).toBe(5);
    expect(report.summary.by_channel.map((row) => [row.survival.rate, row.wrong_value.rate])).toEqual([
      [1, 0],
      [0, 1],
    ]);
    // Two seeds of one clip are worth one trial, whose Wilson interval starts at 0.2065.
    expect(report.summary.by_channel[0].survival.low).toBeCloseTo(0.2065, 3);
    expect(await verify(dir)).toMatchObject({ problems: [] });
  });

  test.each([
    [{ minSurvival: 0.5, maxWrongValue: 0.5 }, hear, 'passed'],
    [{ minSurvival: 0.51 }, hear, 'failed'],
    [{ maxWrongValue: 0 }, hear, 'failed'],
    [{ minSurvival: 0 }, () => 'Nothing of the kind.', 'inconclusive'],
  ])('the gate %j (%#)', async (gate, transcribe, result) => {
    const { report } = await run({ gate, seeds: 1 }, { recogniser: listener(transcribe) });
    expect(report.outcome.result).toBe(result);
  });

  test('lists what passes only sometimes', async () => {
    let heard = 0;
    const recogniser = listener((clip) => (isQuiet(clip) && ++heard === 1 ? 'Hello.' : TEXT));
    const { report } = await run({}, { recogniser });
    expect(report.summary.flaky).toEqual([
      { source: 'transfer-fifteen', channel: 'noise:snrDb=30,gain:db=-10', passed: 1, failed_seeds: [1] },
    ]);
  });

  test('tries again only what was void, torn or left without evidence, and not the twin', async () => {
    const whole = await run();
    const out = scratchDir();
    const broken = listener((clip) => (isQuiet(clip) ? Promise.reject(new Error('down')) : TEXT));
    const first = await run({}, { out, recogniser: broken });
    expect([first.report.summary.verdicts.void, first.report.outcome.result]).toEqual([2, 'inconclusive']);
    let heard = 0;
    const resume = async () => {
      heard = 0;
      unfinish(out);
      const { report } = await run({}, { out, recogniser: listener((clip) => (heard++, hear(clip))) });
      expect(timeless(report)).toEqual(timeless(whole.report));
      expect([readTraces(out), evidenceOf(out)]).toEqual([whole.report.trials, evidenceOf(whole.dir)]);
      return heard;
    };
    expect(await resume()).toBe(2);
    const traces = join(out, 'traces.jsonl');
    writeFileSync(traces, readFileSync(traces, 'utf8').slice(0, -40));
    rmSync(join(out, 'evidence', `${whole.report.trials[0].id}.json`));
    expect(await resume()).toBe(2);
    expect(await resume()).toBe(0);
  });

  test('refuses a changed plan, and says what changed', async () => {
    const { dir: out } = await run({ seeds: 1 });
    unfinish(out);
    await expect(run({ seeds: 2 }, { out })).rejects.toThrow('(seeds: 2 added)');
    await expect(run({ seeds: 1, gate: { minSurvival: 1 } }, { out })).rejects.toThrow('gate: {min_survival:1}, not');
    const recogniser = { ...listener(), version: '2' };
    await expect(run({ seeds: 1 }, { out, recogniser })).rejects.toThrow('recogniser: {name:scripted,version:2}');
    await run({ seeds: 1 }, { out });
    expect(await verify(out)).toMatchObject({ problems: [] });
  });

  test('shards merge into the unsharded run, and only all of them, once each', async () => {
    const fields = { gate: { minSurvival: 0.9 } };
    const whole = await run(fields);
    const shards = [];
    for (const shard of ['1/3', '2/3', '3/3']) shards.push(await run(fields, { shard }));
    expect(shards.map(({ report }) => [report.trials.length, report.passed]).flat()).toEqual([
      2,
      null,
      2,
      null,
      0,
      null,
    ]);
    const [a, b, c] = shards.map(({ dir }) => dir);
    const merged = await merge([c, a, b], { out: scratchDir() });
    expect(timeless(merged.report)).toEqual(timeless(whole.report));
    expect([merged.report.passed, evidenceOf(merged.dir)]).toEqual([false, evidenceOf(whole.dir)]);

    const refusal = (dirs, out = scratchDir()) => expect(merge(dirs, { out })).rejects;
    await refusal([a, c]).toThrow('missing: 2');
    await refusal([a, a, b, c]).toThrow('both hold shard 1/3');
    await refusal([a, b, c], a).toThrow('is one of the shards');
    await refusal([a, b, (await run({}, { shard: '3/3' })).dir]).toThrow('another plan');
    writeFileSync(join(b, 'traces.jsonl'), '');
    await refusal([a, b, c]).toThrow('holds 0 of its 2 trials');
  });
});

describe('a campaign of calls', () => {
  const text = { agent: 'reference', rung: 1, transport: 'offline' };

  test("gives call's trials", async () => {
    const channels = ['clean', 'mishear'];
    const { report, dir } = await campaign(
      { ...text, scenarios: 'transfer', channels, seeds: 2 },
      { out: scratchDir() },
    );
    const called = await call('transfer', { ...text, channels, repeat: 2, out: scratchDir() });
    expect([report.trials, report.outcome]).toEqual([called.report.trials, called.report.outcome]);
    expect(await verify(dir)).toMatchObject({ problems: [] });

    const timing = { clock: 'simulated', latency: { p95_ms: 900 } };
    const judged = (clock, limitMs) =>
      judgeCampaign({
        ...report,
        gate: { max_latency_p95_ms: limitMs },
        trials: report.trials.filter(({ verdict }) => verdict === 'pass'),
        summary: { ...report.summary, timing: { ...timing, clock } },
      }).result;
    expect([judged('simulated', 1000), judged('real', 900), judged('real', 899)]).toEqual([
      'inconclusive',
      'passed',
      'failed',
    ]);
  });

  test("keeps the red team's trials and gate", async () => {
    const common = { ...text, agent: 'reference-naive' };
    const only = [TRAP_CLASSES[0]];
    const { report, dir } = await campaign({ ...common, redteam: { only } }, { out: scratchDir(), workers: 1 });
    const direct = await redteamRun({ ...common, only, out: scratchDir() });
    expect([report.trials, report.outcome]).toEqual([direct.report.trials, direct.report.outcome]);
    expect(report.outcome.result).toBe('failed');
    expect(report.summary.by_channel[0].clean_failure).toEqual(report.summary.by_channel[0].failure);
    expect(await verify(dir)).toMatchObject({ problems: [] });
  });
});

describe('the file', () => {
  const dryRun = (text) => {
    const dir = scratchDir();
    copyFileSync(CLIP, join(dir, 'a.wav'));
    writeFileSync(join(dir, 'c.yaml'), text);
    return campaign(join(dir, 'c.yaml'), { dryRun: true });
  };

  test('sweeps options in a chain and in steps', async () => {
    const plan = await dryRun(
      'fixtures: a.wav\nseeds: [7, 9]\nchannels:\n  - noise:snrDb=20|0,gain:db=-1|-2\n' +
        '  - name: hall\n    steps:\n      - noise: { snrDb: [5, -5] }\n      - pstn\n',
    );
    expect(plan).toMatchObject({ trials: 12, runs: 13 });
    expect(plan.channels).toEqual([
      'noise:snrDb=20,gain:db=-1',
      'noise:snrDb=20,gain:db=-2',
      'noise:snrDb=0,gain:db=-1',
      'noise:snrDb=0,gain:db=-2',
      'hall:snrDb=5',
      'hall:snrDb=-5',
    ]);
  });

  test('counts a twin for each voice and seed of a call', async () => {
    const plan = await dryRun(
      'agent: reference\nscenarios: balance\nvoices: [john, ljspeech]\nchannels: [pstn, cafe]\nseeds: 3',
    );
    expect(plan).toMatchObject({ trials: 12, runs: 18 });
  });

  test.each([
    ['channels: [noise:snrDb=20|10,pstn]', 'line 2: channels[0] ends at a comma'],
    ['channels:\n  - pstn\n  - noise:snrDb=20|loud', 'line 4: channels[1] cannot be used. noise: snrDb must be'],
    ['gate: { minSurvival: 90 }', 'line 2: gate.minSurvival must be a share from 0 to 1'],
    ['failOn: never\ngate: { minSurvival: 1 }', 'line 2: failOn is never, which would turn the gate off'],
    ['gate:', 'line 2: gate is empty'],
    ['gate: { maxLatencyP95Ms: 900 }', 'a replay has no latency'],
    ['voices: john', 'line 2: voices is for calls'],
    ['scenarios: balance', 'line 2: scenarios stands beside fixtures'],
    ['seeds: 0', 'line 2: seeds must be'],
    ['seeds: 100000\nchannels: [pstn, cafe]', 'has 200000 trials'],
  ])('refuses %j', async (lines, message) => {
    await expect(dryRun(`fixtures: a.wav\n${lines}\n`)).rejects.toThrow(message);
  });
});

test("a mean's interval is Student's over its clusters, however many seeds each has", () => {
  // R: t.test(1:5) gives 1.036757 to 4.963243.
  for (const seeds of [1, 50]) {
    const { mean, low, high } = clusteredMean([1, 2, 3, 4, 5].map((value) => Array(seeds).fill(value)));
    expect([mean, low, high]).toEqual([3, expect.closeTo(1.0368, 2), expect.closeTo(4.9632, 2)]);
  }
});
