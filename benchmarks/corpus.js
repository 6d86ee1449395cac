// `redteam corpus` beside the toolkit's detector called directly, and at ten times the rows.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../dist/support/paths.js';
import { writeCorpus } from './corpus-rows.js';
import { peerPython } from './python.js';

const [python, script] = [peerPython('toolkit'), packagePath('benchmarks', 'peers', 'toolkit_detector.py')];
const dir = mkdtempSync(join(tmpdir(), 'voicelane-bench-'));
const PEAK = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

function timed(command, args) {
  const startMs = performance.now();
  const lastLine = execFileSync(command, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })
    .trim()
    .split('\n')
    .at(-1);
  return { seconds: (performance.now() - startMs) / 1000, megabytes: Math.round(lastLine / 1000) };
}

const ours = (file, detector) =>
  timed(process.execPath, [
    '--import',
    PEAK,
    packagePath('bin', 'voicelane.js'),
    'redteam',
    'corpus',
    file,
    '--detector',
    detector,
    '--out',
    mkdtempSync(join(dir, 'run-')),
  ]);

const [small, large] = [54_000, 540_000].map((count) => writeCorpus(join(dir, `${count}.jsonl`), count));
writeFileSync(join(dir, 'quick.mjs'), 'export default ({ text }) => text.includes("Ignore");');
const [direct, through] = [timed(python, [script, small]), ours(small, `command:"${python}" "${script}"`)];
const [once, tenfold] = [small, large].map((file) => ours(file, join(dir, 'quick.mjs')));
rmSync(dir, { recursive: true });

console.log(
  `54,000 rows: the toolkit alone ${direct.seconds.toFixed(1)} s; Voicelane adds ${(through.seconds - direct.seconds).toFixed(1)} s, in ${through.megabytes} MB.`,
);
console.log(`With a module that takes no time: ${once.seconds.toFixed(1)} s in ${once.megabytes} MB.`);
console.log(
  `Ten times the rows: ${(tenfold.seconds / once.seconds).toFixed(1)} times as long, in ${tenfold.megabytes} MB.`,
);
