import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/livekit/server/local-server.js';
import { readJson, voicelane } from '../support/cli.js';
import { CALL, cannotInject, linesOf, REPLAY, startRun, userFolder } from '../support/faults.js';
import { envFor } from '../support/livekit.js';
import { scratchDir } from '../support/scratch.js';
import { serve } from '../unit/transport/helpers.js';

const COMMANDS = { replay: { args: REPLAY, mark: 'arrived' }, call: { args: CALL, mark: 'heard' } };

/** Signals the server while the caller speaks. Gives the trial that this struck, from a run that verifies. */
async function strike(command, signal, usersServer?) {
  const { args, mark } = COMMANDS[command];
  const cwd = userFolder();
  const run = startRun([...args, '--transport', 'livekit'], { cwd, env: usersServer && envFor(usersServer) });
  await run.until(() => linesOf(join(cwd, mark)).length > 0);
  process.kill(usersServer?.pid ?? run.pids(/livekit-server\0$/)[0], signal);
  const outcome = await run.end();
  const { trials, summary } = readJson(cwd, 'run', 'report.json');
  expect(summary.verdicts.fail).toBe(0);
  expect((await voicelane(['verify', 'run'], { cwd })).code).toBe(0);
  return { ...outcome, summary, trial: trials.at(-1) };
}

describe.skipIf(await cannotInject())('the server', () => {
  test.each([
    ['replay', 'SIGKILL'],
    ['call', 'SIGSTOP'],
  ])("of the user's, in a %s: %s makes the trial void", async (command, signal) => {
    const server = await startServer();
    onTestFinished(() => server.stop());
    const { code, trial } = await strike(command, signal, server);
    expect([code, trial.verdict]).toEqual([3, 'void']);
    expect(trial.attempts.map(({ outcome }) => outcome)).toEqual(['void', 'void', 'void']);
    expect(trial.phone_survival).toMatchObject({ status: 'untested', reason: expect.stringContaining('server') });
  });

  test.each([
    ['replay', 'SIGSTOP'],
    ['call', 'SIGKILL'],
  ])('of our own, in a %s: %s voids the attempt, and another is started', async (command, signal) => {
    const { code, stderr, summary, trial } = await strike(command, signal);
    expect(stderr).toContain('stopped answering. Starting another.');
    expect(trial.attempts[0]).toMatchObject({ outcome: 'void', reason: expect.stringMatching(/server|client/) });
    // A busy machine may void the next attempts too, but their audio came through the new server.
    expect(trial.attempts.some(({ rtc }, index) => index > 0 && rtc?.packets_received > 0)).toBe(true);
    expect(code).toBe(summary.verdicts.void > 0 ? 3 : 0);
  });

  test('says that its port is taken', async () => {
    const port = await serve((_, response) => response.end('another program'));
    expect(await startRun(['server', '--port', String(port)], { cwd: scratchDir() }).end()).toMatchObject({
      code: 2,
      stderr: `voicelane: Port ${port} is in use: stop what holds it, or choose another.\n`,
    });
  });

  test('is not mistaken for another program on the port of LIVEKIT_URL', async () => {
    const port = await serve((_, response) => response.end('another program'));
    const env = envFor({ url: `ws://127.0.0.1:${port}`, apiKey: 'key', apiSecret: 'secret' });
    expect(await startRun(REPLAY, { cwd: userFolder(), env }).end()).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/^voicelane: What answers at \S+ is not a working LiveKit server.*\n$/),
    });
  });
});
