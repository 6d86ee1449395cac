import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { describeExit, lastLogLine, startChild } from '../../../src/support/child-process.js';
import { packagePath } from '../../../src/support/paths.js';
import { childrenOf, isAlive } from './helpers.js';

const PATIENT = { timeout: 10_000 };
/** Prints the id of a grandchild. Both ignore SIGTERM. */
const STUBBORN = 'trap "" TERM; sleep 60 & echo $!; wait';

async function firstNumber(stream) {
  return Number(String((await once(stream, 'data'))[0]));
}

describe('startChild', () => {
  it('gives a program under a shell time to tidy up', async () => {
    const tidy = `trap "sleep 0.3; echo tidied; exit" TERM; echo 1; while :; do sleep 0.1; done`;
    const child = startChild(`sh -c '${tidy}'; true`, [], { shell: true, graceMs: 30_000 });
    await firstNumber(child.process.stdout);
    await child.stop();
    expect(lastLogLine(child)).toBe('tidied');
  });

  it('kills a child and a grandchild that ignore the request, and its own watchdog', async () => {
    const child = startChild('sh', ['-c', STUBBORN], { graceMs: 50 });
    const grandchild = await firstNumber(child.process.stdout);
    await Promise.all([child.stop(), child.stop()]);
    expect(describeExit(await child.exited)).toBe('was ended by SIGKILL');
    await expect.poll(() => isAlive(grandchild), PATIENT).toBe(false);
    await expect.poll(() => childrenOf(process.pid, /read group/), PATIENT).toEqual([]);
  });

  it('ends what a child leaves behind', async () => {
    const child = startChild('sh', ['-c', 'sleep 60 & echo $!; exit 7']);
    expect(await child.exited).toEqual({ code: 7, signal: null });
    await expect.poll(() => isAlive(Number(lastLogLine(child))), PATIENT).toBe(false);
  });

  it('keeps only the end of a long log', async () => {
    const child = startChild('seq', ['200000']);
    await child.exited;
    expect(child.logTail().length).toBeLessThan(20_000);
    expect(lastLogLine(child)).toBe('200000');
  });

  it('reports a program that does not exist', async () => {
    const child = startChild('voicelane-no-such-program');
    expect(describeExit(await child.exited)).toMatch(/^could not be started .*ENOENT/);
    await child.stop();
  });

  it.each(['exit', 'throw', 'SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'])('leaves nothing after %s', async (ending) => {
    const script = `
      import { startChild } from '${pathToFileURL(packagePath('dist', 'support', 'child-process.js'))}';
      startChild('sh', ['-c', '${STUBBORN}']).process.stdout.pipe(process.stdout);
      process.stdin.on('data', (how) => { if (String(how) === 'exit') process.exit(); throw new Error(); });`;
    const parent = spawn(process.execPath, ['--input-type=module', '-e', script]);
    onTestFinished(() => parent.kill('SIGKILL'));
    const started = [await firstNumber(parent.stdout), ...childrenOf(parent.pid)];
    expect(started.filter(isAlive)).toHaveLength(3);

    const signalled = ending.startsWith('SIG');
    if (signalled) parent.kill(ending);
    else parent.stdin.write(ending);
    const [, signal] = await once(parent, 'exit');
    expect(signal).toBe(signalled ? ending : null);
    await expect.poll(() => started.filter(isAlive), PATIENT).toEqual([]);
  });
});
