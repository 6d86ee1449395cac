import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BIN, voicelane } from '../support/cli.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';

describe.skipIf(await noLiveKit())('replay through a real room', () => {
  const args = ['replay', fixturePath('do-not-cancel'), '--channel', 'pstn', '--channel', 'noise:snrDb=-20', '--json'];

  test('starts a server by itself, and tells a good line from a hopeless one', REAL_TIME, async () => {
    const { code, stdout } = await voicelane([...args, '--fail-on', 'dies'], { cwd: scratchDir() });
    const { trials } = JSON.parse(stdout);
    expect(trials.map((trial) => [trial.transport, trial.verdict, trial.phone_survival.status])).toEqual([
      ['livekit', 'pass', 'survives'],
      ['livekit', 'fail', 'dies'],
    ]);
    expect(trials[0].key_terms).toMatchObject({ total: 1, kept: 1 });
    expect(trials[0].rtc.packets_received).toBeGreaterThan(50);
    expect(trials[0].stoi).toBeGreaterThan(0.8);
    expect(code).toBe(1);
  });

  test('uses the server of `voicelane server`, which Ctrl-C stops', async () => {
    const server = spawn(process.execPath, [BIN, 'server'], { stdio: ['ignore', 'pipe', 'ignore'] });
    onTestFinished(() => void server.kill('SIGKILL'));
    const [settings] = await once(server.stdout, 'data');
    const env = Object.fromEntries(
      String(settings)
        .trim()
        .split('\n')
        .map((line) => line.split('=')),
    );

    const { code, stdout } = await voicelane([...args, '--fail-on', 'never'], { cwd: scratchDir(), env });
    expect([code, JSON.parse(stdout).trials[0].transport]).toEqual([0, 'livekit']);
    expect(stdout).not.toContain(env.LIVEKIT_API_SECRET);

    server.kill('SIGINT');
    expect((await once(server, 'exit'))[0]).toBe(0);
    await expect(fetch(env.LIVEKIT_URL.replace('ws', 'http'))).rejects.toThrow();
  });
});
