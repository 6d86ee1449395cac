// The same campaign, from the command line, held by taskset to one core and to two.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../dist/support/paths.js';
import { measure } from './measure.js';

const CHANNELS = ['pstn', 'mobile-nb', 'noise:snrDb=10,g711u'];

/** The processors that this process may use. None where there is no taskset. */
function allowedCpus() {
  const { stdout } = spawnSync('taskset', ['-cp', String(process.pid)], { encoding: 'utf8' });
  return [...(stdout?.split(':').at(-1) ?? '').matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: last - first + 1 }, (_, offset) => Number(first) + offset),
  );
}

async function runCampaign(cpus, definition, scratchDir) {
  const dir = mkdtempSync(join(scratchDir, 'cores-'));
  const [file, out] = [join(dir, 'campaign.json'), join(dir, 'run')];
  writeFileSync(file, JSON.stringify({ transport: 'offline', failOn: 'never', ...definition }));
  const command = [packagePath('bin', 'voicelane.js'), 'campaign', file, '--out', out];
  const { wallS, samples } = await measure(command, undefined, ['taskset', '-c', cpus.join()]);
  const peakMb = Math.max(...samples.map(({ mb }) => mb));
  const { trials } = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  return {
    wallS,
    peakMb,
    outcomes: trials.map(({ id, wer, phone_survival }) => `${id} ${wer} ${phone_survival.status}`),
  };
}

export default async function cores({ clips, scratchDir, rounds = 3 }) {
  const cpus = allowedCpus().slice(0, 2);
  if (cpus.length < 2) {
    console.error('The campaign on two cores is left out: it needs two cores and taskset.');
    return [];
  }
  const fixtures = clips.map(({ path }) => path);
  // A first download, and a cold disk, are no part of either side.
  await runCampaign(cpus, { fixtures: fixtures.slice(0, 1), channels: CHANNELS }, scratchDir);
  const pairs = [];
  for (let round = 0; round < rounds; round++) {
    const runs = [];
    for (const count of round % 2 === 0 ? [1, 2] : [2, 1]) {
      runs[count - 1] = await runCampaign(cpus.slice(0, count), { fixtures, channels: CHANNELS }, scratchDir);
    }
    if (runs[0].outcomes.join() !== runs[1].outcomes.join()) throw new Error('Two cores gave other trials than one.');
    pairs.push(runs);
  }
  const meanS = (side) => (pairs.reduce((sum, runs) => sum + runs[side].wallS, 0) / rounds).toFixed(1);
  return [
    {
      work: 'A campaign on two cores',
      beside: 'the same on one',
      values: pairs.map(([one, two]) => one.wallS / two.wallS),
      unit: 'times as fast',
      atLeast: 1.7,
      note: `${pairs[0][0].outcomes.length} offline trials take ${meanS(1)} s against ${meanS(0)} s, start to exit.`,
    },
    {
      work: 'Its peak memory',
      beside: 'the same on one',
      values: pairs.map(([one, two]) => two.peakMb - one.peakMb),
      unit: 'MB more',
      atMost: 400,
    },
  ];
}
