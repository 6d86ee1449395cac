// Replays clips through one LiveKit server, room after room, in this one process, and watches the memory of all of it.
// Usage: npm run soak [-- --trials 300]. docs/faults.md gives the method.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { replay, server } from '../dist/index.js';
import { packagePath } from '../dist/support/paths.js';

const CLIPS = ['do-not-cancel', 'never-authorised', 'yes-confirm'].map((name) =>
  packagePath('audio-fixtures', `${name}.wav`),
);
const CHANNELS = ['pstn', 'mobile-nb', 'cafe', 'opus'];
const TRIALS_A_ROUND = CLIPS.length * CHANNELS.length;
/** A third to warm up, and two thirds to compare. */
const FEWEST_ROUNDS = 3;
const ROUND_LIMIT_MS = 90_000;
const SAMPLE_MS = 1000;
const MOST_VOID_SHARE = 0.02;
const MOST_GROWTH_SHARE = 0.05;

const { values } = parseArgs({ options: { trials: { type: 'string', default: '300' } } });
const rounds = Math.ceil(Number(values.trials) / TRIALS_A_ROUND);
if (!Number.isInteger(rounds) || rounds < FEWEST_ROUNDS) {
  console.error(`--trials must be a number from ${FEWEST_ROUNDS * TRIALS_A_ROUND} up, not ${values.trials}.`);
  process.exit(2);
}

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const totalMb = (entries) => entries.reduce((sum, { mb }) => sum + mb, 0);

async function liveProcesses() {
  const listing = promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=,stat=,comm=']);
  return (await listing).stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state, name]) => !state.startsWith('Z') && name !== 'ps')
    .map(([pid, parent, kb, , name]) => ({ pid: Number(pid), parent: Number(parent), mb: kb / 1024, name }));
}

/** A process that is left behind has lost its parent, so each is noted while it still has one. */
const started = new Map();

/** This process first, then all that descend from it. */
async function sampleTree() {
  const all = await liveProcesses();
  const tree = all.filter(({ pid }) => pid === process.pid);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  for (const { pid, name } of tree.slice(1)) started.set(pid, name);
  return tree;
}

async function runRound(seed, out) {
  let peakMb = 0;
  const sampler = setInterval(async () => {
    const mb = totalMb(await sampleTree());
    peakMb = Math.max(peakMb, mb);
  }, SAMPLE_MS);
  const limit = setTimeout(() => {
    console.error(`FAILED: round ${seed} took over ${ROUND_LIMIT_MS / 1000} s.`);
    process.exit(1);
  }, ROUND_LIMIT_MS);
  // The words are not under test here, and the recogniser would take four times as long as all the rest.
  const recogniser = { name: 'none', transcribe: async () => '' };
  const { report } = await replay(CLIPS, { channels: CHANNELS, seed, transport: 'livekit', recogniser, out });
  clearInterval(sampler);
  clearTimeout(limit);
  rmSync(out, { recursive: true });
  collectGarbage();
  const [own, ...others] = await sampleTree();
  const attempts = report.trials.flatMap((trial) => trial.attempts);
  return {
    trials: report.trials.length,
    voids: report.summary.verdicts.void,
    voidAttempts: attempts.filter(({ outcome }) => outcome === 'void').length,
    peakMb,
    ownMb: own.mb,
    serverMb: totalMb(others),
    restMb: own.mb + totalMb(others),
  };
}

const dir = mkdtempSync(join(tmpdir(), 'voicelane-soak-'));
process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const livekit = await server();
Object.assign(process.env, {
  LIVEKIT_URL: livekit.url,
  LIVEKIT_API_KEY: livekit.apiKey,
  LIVEKIT_API_SECRET: livekit.apiSecret,
});

const results = [];
const row = (...cells) => console.log(cells.map((cell) => String(cell).padStart(14)).join(''));
row('Round', 'Void', 'Peak MB', 'Voicelane MB', 'Server MB');
for (let round = 1; round <= rounds; round++) {
  const result = await runRound(round, join(dir, 'run'));
  results.push(result);
  row(`${round}/${rounds}`, ...[result.voids, result.peakMb, result.ownMb, result.serverMb].map(Math.round));
}
await livekit.stop();
await sleep(SAMPLE_MS);
const left = (await liveProcesses()).filter(({ pid, name }) => started.get(pid) === name);

function memoryCheck(what, field) {
  const third = Math.floor(rounds / 3);
  const [middleMb, lastMb] = [results.slice(-2 * third, -third), results.slice(-third)].map((part) =>
    median(part.map((result) => result[field])),
  );
  const text = `Memory ${what}: ${Math.round(middleMb)} MB in the middle third, ${Math.round(lastMb)} MB in the last`;
  return [lastMb <= middleMb * (1 + MOST_GROWTH_SHARE), text];
}

const [trials, voids, voidAttempts] = ['trials', 'voids', 'voidAttempts'].map((field) =>
  results.reduce((sum, result) => sum + result[field], 0),
);
const checks = [
  memoryCheck('at its peak', 'peakMb'),
  memoryCheck('between rounds', 'restMb'),
  [voids <= MOST_VOID_SHARE * trials, `${voids} of ${trials} trials void, and ${voidAttempts} attempts`],
  [left.length === 0, `Processes left: ${left.map(({ pid, name }) => `${name} (${pid})`).join(', ') || 'none'}`],
];
for (const [holds, text] of checks) console.log(`${holds ? 'ok    ' : 'FAILED'}  ${text}`);
console.log(`Took ${Math.round(performance.now() / 1000)} s.`);
process.exit(checks.every(([holds]) => holds) ? 0 : 1);
