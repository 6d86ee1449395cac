// Runs the command line while something goes wrong, and sees what a user would. Needs Linux, for /proc.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { BIN } from './cli.js';
import { envWithoutLiveKit, noLiveKit } from './livekit.js';
import { scratchDir } from './scratch.js';
import { fixturePath } from './signals.js';

const WAIT_LIMIT_MS = 180_000;

export const isLinux = process.platform === 'linux';
export const cannotInject = async () => !isLinux || (await noLiveKit());
export const canMount = () => spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/mnt']).status === 0;
export const linesOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);
export const partsIn = (dir) =>
  spawnSync('find', [dir, '-name', '*.part'], { encoding: 'utf8' }).stdout.split('\n').slice(0, -1);
export const moduleUrl = (...parts) => pathToFileURL(packagePath(...parts)).href;

function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** Sends a signal to a process of ours that may have ended. */
export function signalIfAlive(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch {
    // It has.
  }
}

/** Starts Node with `args`, which by default are the command line's. `under` is a command that runs it. */
export function startRun(args, { cwd, env = {}, under = [], program = [BIN] }) {
  // Every child inherits PATH, so this folder on it marks them all, even once they have lost their parent.
  const tmp = scratchDir();
  const [command, ...rest] = [...under, process.execPath, ...program, ...args];
  const child = spawn(command, rest, {
    cwd,
    env: { ...envWithoutLiveKit(), ...env, TMPDIR: tmp, PATH: `${env.PATH ?? process.env.PATH}:${tmp}` },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const pids = (pattern = /./) =>
    readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && procFile(pid, 'environ').includes(`:${tmp}`))
      .filter((pid) => pattern.test(procFile(pid, 'cmdline')))
      .map(Number);
  onTestFinished(() => pids().forEach((pid) => signalIfAlive(pid, 'SIGKILL')));
  let outcome;
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
    ([[code, signal], stdout, stderr]) => (outcome = { code, signal, stdout, stderr }),
  );
  return {
    child,
    ended,
    pids,
    async until(isTrue) {
      await vi.waitUntil(() => isTrue() || outcome, { timeout: WAIT_LIMIT_MS, interval: 20 });
      expect(outcome, `It ended before ${isTrue}`).toBeUndefined();
    },
    /** How it ended, once it is seen to have left no process, no temporary file and no stack trace. */
    async end() {
      await vi.waitUntil(() => outcome, WAIT_LIMIT_MS);
      const left = () => pids().map((pid) => procFile(pid, 'cmdline'));
      await expect.poll(left, { timeout: 20_000 }).toEqual([]);
      expect([...readdirSync(tmp).filter((name) => name.startsWith('voicelane')), ...partsIn(cwd)]).toEqual([]);
      expect(outcome.stderr).not.toMatch(/Unexpected fault|^\s+at /m);
      return ended;
    },
  };
}

/** For `under`: mounts a small disk on `disk/`, and copies what it holds at the end to `after/`. */
export const onSmallDisk = (size) => [
  ...['unshare', '-rm', 'sh', '-c'],
  `mkdir disk && mount -t tmpfs -o size=${size} tmpfs disk || exit; "$@"; code=$?; cp -r disk after; exit $code`,
  'sh',
];

const FILL_DISK = `try { writeFileSync('disk/ballast', Buffer.alloc(32e6)); } catch {}`;

/** Each clip that arrives adds a line to `arrived`. After HEAR clips it fills the disk, if there is one, or hangs. */
const RECOGNISER = `
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
subscribe('voicelane:flight', () => appendFileSync('arrived', '\\n'));
let left = Number(process.env.HEAR ?? Infinity);
export default ({ samples }) => {
  if (left-- <= 0) {
    if (!existsSync('disk')) return new Promise(() => {});
    ${FILL_DISK}
  }
  return samples.length < 60000 ? 'Yes, that is correct.' : 'Please transfer 15 dollars to account 4155.';
};`;

/** Adds a line to `heard` when the caller starts to speak. Its second call fills the disk, if there is one. */
const AGENT = `
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import toneAgent from '${moduleUrl('tests', 'support', 'tone-agent', 'module.js')}';
let calls = 0;
export default (call) => {
  if (++calls === 2 && existsSync('disk')) ${FILL_DISK}
  // A tone that claimed four words would be unintelligible.
  const texts = ['hello', 'got tone'];
  const play = (clip) => call.play(clip, texts.shift());
  const agent = toneAgent({ attributes: call.attributes, reportHeard: (text) => call.reportHeard(text), play });
  let hasHeard = false;
  const onAudio = (samples) => {
    if (!hasHeard && (hasHeard = samples.some((sample) => Math.abs(sample) > 0.05))) appendFileSync('heard', '\\n');
    return agent.onAudio(samples);
  };
  return { ...agent, onAudio };
};`;

/** The long clip is in flight for 3 s after the short one has arrived. */
export const REPLAY = [
  ...['replay', fixturePath('yes-confirm'), fixturePath('transfer-fifteen')],
  ...['--channel', 'pstn', '--recogniser', 'hear.mjs', '--fail-on', 'partial', '--out', 'run'],
];
export const CALL = ['call', 'scenario.yaml', '--agent', 'agent.yaml', '--out', 'run'];

/** Adds the files that `REPLAY` and `CALL` name to a folder. An agent that never answers fails the scenario. */
export function userFolder(agent = { module: './agent.mjs' }, cwd = scratchDir()) {
  const turn = { play: fixturePath('yes-confirm'), text: 'Yes, that is correct.', expect: { reply: 'got tone' } };
  writeFileSync(join(cwd, 'scenario.yaml'), JSON.stringify({ turns: [turn] }));
  writeFileSync(join(cwd, 'agent.yaml'), JSON.stringify({ ...agent, tools: 'sandboxed' }));
  writeFileSync(join(cwd, 'agent.mjs'), AGENT);
  writeFileSync(join(cwd, 'hear.mjs'), RECOGNISER);
  return cwd;
}

/** Keeps a core busy until the test ends, and for a minute at most. Each loop has a session of its own, as a program has. */
export function busyLoops(core, count) {
  const loops = Array.from({ length: count }, () =>
    spawn('taskset', ['-c', core, 'bash', '-c', 'while ((SECONDS < 60)); do :; done'], {
      detached: true,
      stdio: 'ignore',
    }),
  );
  onTestFinished(() => loops.forEach((loop) => loop.kill('SIGKILL')));
}

/** The first core that we may use. */
export const aCore = () => /Cpus_allowed_list:\s*(\d+)/.exec(procFile('self', 'status'))[1];
