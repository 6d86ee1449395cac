import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ProcessorWait } from '../../src/connectors/livekit/processor-wait.js';
import { startChild } from '../../src/support/child-process.js';
import { readJson } from '../support/cli.js';
import {
  aCore,
  busyLoops,
  CALL,
  cannotInject,
  linesOf,
  REPLAY,
  signalIfAlive,
  startRun,
  userFolder,
} from '../support/faults.js';
import { fixturePath } from '../support/signals.js';
import { dial, moduleSpec, open, workerSpec } from '../support/targets.js';
import toneAgent from '../support/tone-agent/module.js';

const skip = await cannotInject();
const hidesWaits = !['schedstat', `task/${process.pid}/children`].every((name) => existsSync(`/proc/self/${name}`));

/** Lets a process run for only a fifth of the time, for as long as it lives. */
async function stutter(run, pid) {
  while (run.pids().includes(pid)) {
    signalIfAlive(pid, 'SIGSTOP');
    await sleep(400);
    signalIfAlive(pid, 'SIGCONT');
    await sleep(100);
  }
}

describe.skipIf(skip)('a starved rig', () => {
  test('voids the attempt at a clip, and does not blame the channel', async () => {
    const cwd = userFolder();
    const run = startRun([...REPLAY, '--transport', 'livekit'], { cwd });
    await run.until(() => linesOf(join(cwd, 'arrived')).length > 0);
    await stutter(run, run.pids(/relay-main/)[0]);
    const { code } = await run.end();
    const { trials, summary } = readJson(cwd, 'run', 'report.json');
    expect(trials[1].attempts[0].outcome).toBe('void');
    expect([code, summary.verdicts.fail]).toEqual([summary.verdicts.void > 0 ? 3 : 0, 0]);
  });

  test('calls it a fault when the caller stalls in its speech', async () => {
    const target = await open(moduleSpec(toneAgent));
    onTestFinished(() => target.close());
    const call = await dial(target);
    await call.play(450, 1000, (atMs) => atMs === 200 && sleep(600));
    expect((await call.hangUp()).fault.message).toMatch(/^the caller fell behind and lost \d+ ms/);
  });
});

describe.skipIf(hidesWaits)("a worker's wait for the processor", () => {
  /** A shell with this many busy children on one core. */
  function watchBusy(count) {
    const loops = `for i in $(seq ${count}); do while ((SECONDS < 60)); do :; done & done; wait`;
    const child = startChild('taskset', ['-c', aCore(), 'bash', '-c', loops]);
    const wait = new ProcessorWait(child.process.pid);
    onTestFinished(() => wait.stop());
    onTestFinished(() => child.stop());
    return wait;
  }

  test('counts when other programs have it', async () => {
    busyLoops(aCore(), 8);
    const wait = watchBusy(1);
    await expect.poll(() => wait.starvedMs, { timeout: 30_000 }).toBeGreaterThan(2000);
  });

  test('does not count when the worker is in its own way', async () => {
    const wait = watchBusy(8);
    // Other programs may still take the core for a while, so any three seconds will do.
    async function starvedInThreeSeconds() {
      const beforeMs = wait.starvedMs;
      await sleep(3000);
      return wait.starvedMs - beforeMs;
    }
    await expect.poll(starvedInThreeSeconds, { timeout: 50_000 }).toBe(0);
  });
});

test.skipIf(skip)('a JavaScript worker that is paused, frozen and then killed in its calls is void', async () => {
  const { dir: cwd, runs, env } = await workerSpec();
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  userFolder({ command: runs.command, env }, cwd);
  const run = startRun(CALL, { cwd });
  /** The job of an attempt, once the caller is speaking to it. */
  async function jobOf(attempt) {
    const job = () => linesOf(join(cwd, 'pids')).filter(Boolean)[attempt];
    await run.until(() => linesOf(join(cwd, 'heard')).includes(job()));
    return Number(job());
  }

  const paused = await jobOf(1);
  process.kill(paused, 'SIGSTOP');
  await sleep(2000);
  process.kill(paused, 'SIGCONT');
  process.kill(await jobOf(2), 'SIGSTOP');
  await jobOf(3);
  process.kill(Number(linesOf(join(cwd, 'pids'))[0]), 'SIGKILL');

  const { code } = await run.end();
  const [trial] = readJson(cwd, 'run', 'report.json').trials;
  expect([code, trial.verdict]).toEqual([3, 'void']);
  expect(trial.attempts).toMatchObject([
    { outcome: 'void' },
    { outcome: 'void', reason: expect.stringMatching(/stopped answering|crashed|dropped out/) },
    { outcome: 'void', reason: expect.stringMatching(/worker (was ended|exited)|crashed/) },
  ]);
});

test.skipIf(skip || hidesWaits)('a JavaScript worker that other programs make late is void', async () => {
  const { dir: cwd, runs, env } = await workerSpec({ THINKS_CPU_MS: '1000' });
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  // The reset fails after the first attempt, which spares waiting for two more.
  userFolder({ command: `taskset -c ${aCore()} ${runs.command}`, env, reset: 'test ! -e heard' }, cwd);
  const turn = { play: fixturePath('yes-confirm'), text: 'Yes, that is correct.', expect: { withinMs: 7000 } };
  writeFileSync(join(cwd, 'scenario.yaml'), JSON.stringify({ turns: [turn] }));
  const run = startRun(CALL, { cwd });
  await run.until(() => linesOf(join(cwd, 'heard')).length > 0);
  busyLoops(aCore(), 12);

  const { code } = await run.end();
  const [trial] = readJson(cwd, 'run', 'report.json').trials;
  expect([code, trial.verdict, trial.attempts[0].outcome]).toEqual([3, 'void', 'void']);
});
