import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BIN } from '../support/cli.js';
import { hasRedis, startRedis } from '../support/redis.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';

const LOOPS = {
  'a loop': 'for (;;);',
  'a chain of promises': 'for (;;) await null;',
  'a blocked call': "openSync('fifo');",
};
const CLIP = fixturePath('yes-confirm');
const LISTEN = ['--recogniser', './stuck.mjs'];
const COMMANDS = {
  recogniser: ['replay', CLIP, '--transport', 'offline', ...LISTEN],
  agent: ['call', 'balance', '--agent', 'agent.yaml', '--rung', '1'],
  detector: ['redteam', 'run', '--agent', 'reference', '--rung', '1', '--detector', './stuck.mjs'],
  graph: ['degrade', CLIP, 'out.wav', '--channel', 'webAudio:module=stuck.mjs'],
  campaign: ['campaign', 'c.yaml', ...LISTEN, '--workers', '1'],
};
const WAIT = { timeout: 30_000 };

function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A folder whose module gets stuck when it is called, and first writes its process's id. */
function folderWith(loop) {
  const cwd = scratchDir();
  const files = {
    'stuck.mjs': `import { appendFileSync, openSync } from 'node:fs';
      export default async () => { appendFileSync('pids', process.pid + '\\n'); ${LOOPS[loop]} };`,
    'agent.yaml': 'module: ./stuck.mjs\ntools: sandboxed',
    'c.yaml': JSON.stringify({ fixtures: [CLIP, fixturePath('no-decline')], transport: 'offline' }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  execFileSync('mkfifo', [join(cwd, 'fifo')]);
  const path = join(cwd, 'pids');
  const pids = () => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1).map(Number) : []);
  // A test's last hooks run first, so the folder is still there.
  onTestFinished(() =>
    pids()
      .filter(isAlive)
      .forEach((pid) => process.kill(pid, 'SIGKILL')),
  );
  const start = (args, command = process.execPath) => {
    const child = spawn(command, args, { cwd, env: { ...process.env, LIVEKIT_URL: '', TMPDIR: cwd } });
    onTestFinished(() => void child.kill('SIGKILL'));
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    return { child, closed: once(child, 'close').then(([code]) => ({ code, stderr })) };
  };
  return { cwd, pids, start, untilStuck: (count = 1) => vi.waitUntil(() => pids().length >= count, WAIT) };
}

const onLinux = test.runIf(process.platform === 'linux');

onLinux.each([
  ['recogniser', 'a loop', 'SIGINT', 130],
  ['recogniser', 'a chain of promises', 'SIGTERM', 143],
  ['agent', 'a loop', 'SIGTERM', 143],
  ['agent', 'a chain of promises', 'SIGINT', 130],
  ['detector', 'a loop', 'SIGINT', 130],
  ['graph', 'a chain of promises', 'SIGINT', 130],
  ['campaign', 'a loop', 'SIGTERM', 143],
  ['recogniser', 'a blocked call', 'SIGTERM', 143],
])('the %s is stuck in %s, and %s ends the command with %i', async (who, loop, signal, code) => {
  const { cwd, start, untilStuck } = folderWith(loop);
  const { child, closed } = start([BIN, ...COMMANDS[who]]);
  await untilStuck();
  child.kill(signal);
  const ended = await closed;
  expect(ended.code).toBe(code);
  expect(readdirSync(cwd).filter((name) => name.endsWith('.part'))).toEqual([]);
  if (who === 'agent') expect(ended.stderr).toMatch(/Interrupted before any trial had ended\.\n$/);
});

onLinux.each([
  ['a loop', 'SIGKILL'],
  ['a chain of promises', 'SIGTERM'],
])("a campaign's processes that are stuck in %s end after its %s", async (loop, signal) => {
  const { pids, start, untilStuck } = folderWith(loop);
  const { child } = start([BIN, 'campaign', 'c.yaml', ...LISTEN, '--workers', '2']);
  await untilStuck(2);
  expect(pids()).not.toContain(child.pid);
  child.kill(signal);
  await vi.waitFor(() => expect(pids().filter(isAlive)).toEqual([]), WAIT);
});

test.runIf(hasRedis && process.platform === 'linux').each(['SIGTERM', "its parent's death"])(
  "a queue's worker that loops ends at %s, and leaves no speech behind",
  async (ending) => {
    const { cwd, pids, start, untilStuck } = folderWith('a loop');
    const flags = ['--queue', (await startRedis()).url, ...LISTEN];
    const shell = start(['-c', '"$@" & wait', 'sh', process.execPath, BIN, 'worker', ...flags], 'sh');
    start([BIN, 'campaign', 'c.yaml', ...flags]);
    await untilStuck();
    const packs = () => readdirSync(cwd).filter((name) => name.startsWith('voicelane-worker-'));
    expect(packs()).toHaveLength(1);
    if (ending === 'SIGTERM') process.kill(pids()[0], ending);
    else shell.child.kill('SIGKILL');
    await vi.waitFor(() => expect(pids().filter(isAlive)).toEqual([]), WAIT);
    expect(packs()).toEqual([]);
  },
);

test.runIf(hasRedis && process.platform === 'linux')(
  'a healthy worker outlives its shell, as under nohup',
  async () => {
    const { cwd, start } = folderWith('a loop');
    const worker = [process.execPath, BIN, 'worker', '--queue', (await startRedis()).url];
    const shell = start(['-c', '"$@" 2> log & echo $! > pids; wait', 'sh', ...worker], 'sh');
    const read = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : '');
    await vi.waitUntil(() => read('log').includes('Waiting for campaigns'), WAIT);
    shell.child.kill('SIGKILL');
    await sleep(4000);
    expect(isAlive(Number(read('pids')))).toBe(true);
  },
);
