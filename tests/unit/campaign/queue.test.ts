import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startChild } from '../../../src/support/child-process.js';
import { campaign } from '../../../src/commands/campaign.js';
import { verify, writeWav } from '../../../src/index.js';
import { BIN, readTraces } from '../../support/cli.js';
import { hasRedis, startRedis } from '../../support/redis.js';
import { scratchDir } from '../../support/scratch.js';
import { tone } from '../../support/signals.js';

const PASSWORD = 'open/sesame#42';

/** Its words depend on the samples. In a worker it hears as many clips as the file `allowance` says, then waits. */
const RECOGNISER = `
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
let asked = 0;
export default async ({ samples }) => {
  const turn = ++asked;
  if (process.env.IS_WORKER) writeFileSync('asked', String(turn));
  while (process.env.IS_WORKER && turn > Number(readFileSync('allowance', 'utf8'))) await sleep(10);
  return 'send ' + (Math.round(samples.reduce((sum, sample) => sum + Math.abs(sample), 0)) % 3) + ' dollars';
};`;

/** A process with a working folder, a cache and a temporary folder of its own. */
function startWorker(url) {
  const dir = scratchDir();
  const tmp = join(dir, 'tmp');
  mkdirSync(tmp);
  writeFileSync(join(dir, 'ears.mjs'), RECOGNISER);
  const allow = (clips) => writeFileSync(join(dir, 'allowance'), String(clips));
  allow(0);
  const child = startChild(process.execPath, [BIN, 'worker', '--recogniser', 'ears.mjs', '--stall-seconds', '1'], {
    cwd: dir,
    env: { IS_WORKER: '1', VOICELANE_QUEUE_URL: url, VOICELANE_CACHE_DIR: join(dir, 'cache'), TMPDIR: tmp },
  });
  onTestFinished(() => child.stop());
  const asked = () => (existsSync(join(dir, 'asked')) ? Number(readFileSync(join(dir, 'asked'), 'utf8')) : 0);
  return {
    child,
    tmp,
    allow,
    /** Resolves when it is in the middle of a trial, after so many clips. */
    async holdAfter(clips) {
      allow(clips);
      await vi.waitFor(() => expect(asked(), child.logTail()).toBeGreaterThan(clips), { timeout: 50_000 });
    },
  };
}

async function replayCampaign() {
  const dir = scratchDir();
  mkdirSync(join(dir, 'clips'));
  for (const hz of [300, 500, 700]) await writeWav(join(dir, 'clips', `${hz}.wav`), tone(hz, { seconds: 0.5 }));
  await writeWav(join(dir, 'street.wav'), tone(1234, { seconds: 0.3 }));
  writeFileSync(join(dir, 'ears.mjs'), RECOGNISER);
  return {
    fixtures: join(dir, 'clips'),
    channels: ['noise:snrDb=5,g711u', `noise:file=${join(dir, 'street.wav')}`],
    seeds: 5,
    recogniser: join(dir, 'ears.mjs'),
    transport: 'offline',
  };
}

async function expectSameAsLocal(plan, { dir, report }) {
  const local = await campaign(plan, { out: scratchDir(), workers: 1 });
  expect(report.trials).toEqual(local.report.trials);
  expect(readTraces(dir)).toEqual(readTraces(local.dir));
  expect(readdirSync(join(dir, 'evidence'))).toEqual(readdirSync(join(local.dir, 'evidence')));
  expect((await verify(dir)).problems).toEqual([]);
}

describe.skipIf(!hasRedis)('worker processes', () => {
  test('lose no trial and count none twice, through a kill and two restarts of Redis', async () => {
    const redis = await startRedis({ password: PASSWORD });
    const [doomed, survivor] = [startWorker(redis.url), startWorker(redis.url)];
    const plan = await replayCampaign();
    const notices = [];
    let counted = 0;
    const progress = {
      notice: (message) => notices.push(message),
      begin: (label) => ({ advance: (amount) => (counted += label === 'Trials' ? amount : 0), end() {} }),
    };
    const running = campaign(plan, { out: scratchDir(), queue: redis.url, progress });
    const unlessEnded = (step) => Promise.race([step, running.then(() => expect.unreachable('it ended early'))]);

    // Each takes two jobs at most, so both hold one of the first three.
    await unlessEnded(Promise.all([doomed.holdAfter(0), survivor.holdAfter(0)]));
    doomed.child.process.kill('SIGKILL');
    // Those three are six clips, and no other job starts until they are all stored.
    await unlessEnded(survivor.holdAfter(9));
    await redis.client.save();
    await unlessEnded(survivor.holdAfter(15));
    await redis.restart({ keepsData: true });
    await unlessEnded(survivor.holdAfter(22));
    await redis.restart({ keepsData: false });
    survivor.allow(Infinity);

    const result = await running;
    expect([result.report.trials.length, counted, result.report.summary.verdicts.void]).toEqual([30, 30, 0]);
    expect(new Set(result.report.trials.map(({ wer }) => wer)).size).toBeGreaterThan(1);
    await expectSameAsLocal(plan, result);
    expect(notices).toContain(`Lost Redis at 127.0.0.1:${redis.port}. Waiting for it to come back.`);

    // The same worker goes on to a campaign of another kind.
    const calls = { agent: 'reference', scenarios: 'transfer', rung: 1, channels: ['clean', 'mishear'], seeds: 2 };
    await expectSameAsLocal(calls, await campaign(calls, { out: scratchDir(), queue: redis.url, progress }));

    survivor.child.process.kill('SIGINT');
    expect(await survivor.child.exited).toEqual({ code: 0, signal: null });
    expect(await redis.client.keys('*')).toEqual([]);
    expect(readdirSync(survivor.tmp)).toEqual([]);
    const records = readdirSync(result.dir).filter((name) => name.includes('.json'));
    const texts = [
      survivor.child.logTail(),
      ...notices,
      ...records.map((name) => readFileSync(join(result.dir, name))),
    ];
    expect(texts.join()).not.toContain('sesame');
  }, 180_000);

  test('stop at Ctrl-C while Redis is away', async () => {
    const redis = await startRedis();
    const worker = startWorker(redis.url);
    const file = join(scratchDir(), 'plan.yaml');
    writeFileSync(file, JSON.stringify(await replayCampaign()));
    const args = [BIN, 'campaign', file, '--out', scratchDir(), '--queue', redis.url];
    const started = startChild(process.execPath, args);
    onTestFinished(() => started.stop());
    await worker.holdAfter(0);
    await redis.kill();
    worker.child.process.kill('SIGINT');
    await vi.waitUntil(() => worker.child.logTail().includes('Finishing the trials in hand'), { timeout: 20_000 });
    worker.allow(Infinity);
    await vi.waitFor(() => expect(worker.child.process.exitCode, worker.child.logTail()).toBe(0), { timeout: 15_000 });
    expect(readdirSync(worker.tmp)).toEqual([]);
  });
});
