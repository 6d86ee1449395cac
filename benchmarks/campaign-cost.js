// What a campaign costs. `node benchmarks/campaign-cost.js [scale|recognition]` runs one half. It exits 1 on a missed goal.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { openRecogniser, readAudio, writeWav } from '../dist/index.js';
import { packagePath } from '../dist/support/paths.js';
import { measure } from './measure.js';

const FIXTURES = readdirSync(packagePath('audio-fixtures'))
  .filter((name) => name.endsWith('.wav'))
  .slice(0, 10)
  .map((name) => packagePath('audio-fixtures', name));
const SHORT_CLIP_S = 0.6;
/** Memory is flat if it grows by no more than a garbage collector's swings. */
const MOST_GROWTH = 1.25;
/** A shared machine's speed swings by more than a campaign adds, so one round says little. */
const RECOGNITION_ROUNDS = 5;

const scratch = mkdtempSync(join(tmpdir(), 'voicelane-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

function goal(name, value, most) {
  if (most === undefined) return console.log(`  ${name}: ${value.toFixed(2)}`);
  if (!(value <= most)) process.exitCode = 1;
  console.log(`  ${name}: ${value.toFixed(2)} (goal: at most ${most}) ${value <= most ? 'met' : 'MISSED'}`);
}

function showTime(name, { wallS, cpuS }) {
  console.log(`  ${name}: ${wallS.toFixed(1)} s wall, ${cpuS.toFixed(1)} s CPU, load ${loadavg()[0].toFixed(1)}`);
}

/** Runs the command line as a user does. Each sample's `done` is the share of the traces that had been written. */
async function runCampaign(name, definition, trialCount) {
  const [file, out] = [join(scratch, `${name}.json`), join(scratch, name)];
  writeFileSync(file, JSON.stringify({ transport: 'offline', failOn: 'never', ...definition }));
  const traceBytes = () => statSync(join(out, 'traces.jsonl'), { throwIfNoEntry: false })?.size ?? 0;
  const run = await measure([packagePath('bin', 'voicelane.js'), 'campaign', file, '--out', out], traceBytes);
  const { trials } = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  if (trials.length !== trialCount) throw new Error(`The campaign ran ${trials.length} trials, not ${trialCount}.`);
  return { ...run, out, trials, samples: run.samples.map(({ done, mb }) => ({ done: done / traceBytes(), mb })) };
}

const noiseAt = (levels) => levels.map((snr) => `noise:snrDb=${snr}`);

async function scale() {
  console.log(`Scale: ten clips of ${SHORT_CLIP_S} s, five levels of noise, a trivial recogniser`);
  const clips = join(scratch, 'clips');
  mkdirSync(clips);
  for (const [index, path] of FIXTURES.entries()) {
    const clip = await readAudio(path);
    const start = clip.sampleRateHz / 2;
    await writeWav(join(clips, `${index}.wav`), {
      ...clip,
      samples: clip.samples.slice(start, start + SHORT_CLIP_S * clip.sampleRateHz),
    });
  }
  const recogniser = join(scratch, 'trivial.mjs');
  writeFileSync(recogniser, "export default () => 'fifteen dollars';\n");
  const runs = [];
  for (const count of [1000, 10_000]) {
    const definition = { fixtures: [clips], channels: noiseAt([0, 5, 10, 15, 20]), seeds: count / 50, recogniser };
    const run = await runCampaign(`scale-${count}`, definition, count);
    rmSync(run.out, { recursive: true });
    showTime(`${count} trials`, run);
    runs.push(run);
  }
  const [small, large] = runs;
  const peakMb = (from, to) =>
    Math.max(...large.samples.filter(({ done }) => done >= from && done < to).map(({ mb }) => mb));
  const [early, late, whole] = [peakMb(0.1, 0.3), peakMb(0.8, 1), peakMb(0, Infinity)];
  console.log(`  Peak memory: ${early.toFixed(0)} MB at 10-30% of the trials, ${late.toFixed(0)} MB from 80%`);
  goal('Ratio of wall time', large.wallS / small.wallS, 11);
  goal('Ratio of CPU time', large.cpuS / small.cpuS, 11);
  goal('Late memory over early', late / early, MOST_GROWTH);
  goal('Peak memory in GB, with the report', whole / 1024, 1);
}

/** One campaign, then its clips recognised alone. Gives the ratios of their times. */
async function besideRecognition(seeds) {
  const count = 30 * seeds;
  const definition = { fixtures: FIXTURES, channels: noiseAt([10, 15, 20]), seeds };
  const campaign = await runCampaign(`recognition-${count}`, definition, count);
  const heard = campaign.trials.flatMap(({ attempts, clean_attempts }) => [...attempts, ...clean_attempts]);
  const paths = new Set(heard.map(({ received_sha256 }) => join(campaign.out, 'evidence', `${received_sha256}.wav`)));
  showTime(`${count} trials`, campaign);
  const alone = await measure([packagePath('benchmarks', 'recognise.js'), ...paths]);
  showTime(`Their ${paths.size} clips, recognised alone`, alone);
  rmSync(campaign.out, { recursive: true });
  return { wall: campaign.wallS / alone.wallS, CPU: campaign.cpuS / alone.cpuS };
}

/** A campaign of seconds shows what starting costs, and has no goal. */
async function recognition() {
  console.log('Recognition: ten whole fixtures, three levels of noise');
  // A first download is no part of either side.
  await (await openRecogniser()).close();
  for (const { seeds, most } of [{ seeds: 1 }, { seeds: 6, most: 1.15 }]) {
    const rounds = [];
    while (rounds.length < RECOGNITION_ROUNDS) rounds.push(await besideRecognition(seeds));
    for (const kind of ['wall', 'CPU']) {
      const ratios = rounds.map((round) => round[kind]).sort((a, b) => a - b);
      const range = `${ratios[0].toFixed(2)} to ${ratios.at(-1).toFixed(2)}`;
      goal(`Median ratio of ${kind} time (${range})`, ratios[RECOGNITION_ROUNDS >> 1], most);
    }
  }
}

const parts = { scale, recognition };
const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
if (!asked.every((name) => Object.hasOwn(parts, name))) throw new Error('Name scale, recognition, or neither.');
console.log(`${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, Node ${process.version}`);
for (const name of asked) await parts[name]();
