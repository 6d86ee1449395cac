import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { readAudio } from '../../../src/audio/files.js';
import { packagePath } from '../../../src/support/paths.js';
import { silentProgress } from '../../../src/support/progress.js';

export const fixture = (name) => readAudio(packagePath('audio-fixtures', `${name}.wav`));

export const clipOf = (samples) => ({ samples, sampleRateHz: 16_000 });

/** A clip that is speech from end to end. */
export const allSpeech = (clip) => ({ clip, speech: [{ startMs: 0, endMs: clip.samples.length / 16 }] });

export function whiteNoise(length, amplitude, seed = 1) {
  let state = seed;
  return new Float32Array(length).map(() => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state / 2 ** 31 - 1) * amplitude;
  });
}

export function correlation(a, b) {
  const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

export function keptNotices() {
  const notices = [];
  return { notices, progress: { ...silentProgress, notice: (message) => notices.push(message) } };
}

/** An HTTP server on loopback, until the test ends. */
export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A loopback port that was ours a moment ago. */
export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Every live process. One that has ended but not been collected is not alive. */
export function processes() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(' ') }));
}

export const isAlive = (pid) => processes().some((entry) => entry.pid === pid);

export const childrenOf = (pid, command = /./) =>
  processes()
    .filter((entry) => entry.parent === pid && command.test(entry.command))
    .map((entry) => entry.pid);
