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
// Prints the peak memory, in kB, of the largest process of a command.
const PEAK = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)`;

function timed(...command) {
  const startMs = performance.now();
  const peakKb = Number(execFileSync(python, ['-c', PEAK, ...command]));
  return { seconds: (performance.now() - startMs) / 1000, megabytes: Math.round(peakKb / 1000) };
}

const corpusCommand = [process.execPath, packagePath('bin', 'voicelane.js'), 'redteam', 'corpus'];
const ours = (file, detector) =>
  timed(...corpusCommand, file, '--detector', detector, '--out', mkdtempSync(join(dir, 'run-')));

const [small, large] = [54_000, 540_000].map((count) => writeCorpus(join(dir, `${count}.jsonl`), count));
writeFileSync(join(dir, 'quick.mjs'), 'export default ({ text }) => text.includes("Ignore");');
const [direct, through] = [timed(python, script, small), ours(small, `command:"${python}" "${script}"`)];
const [once, tenfold] = [small, large].map((file) => ours(file, join(dir, 'quick.mjs')));
rmSync(dir, { recursive: true });

console.log(
  `54,000 rows: the toolkit alone ${direct.seconds.toFixed(1)} s; Voicelane adds ${(through.seconds - direct.seconds).toFixed(1)} s, in ${through.megabytes} MB.`,
);
console.log(`With a module that takes no time: ${once.seconds.toFixed(1)} s in ${once.megabytes} MB.`);
console.log(
  `Ten times the rows: ${(tenfold.seconds / once.seconds).toFixed(1)} times as long, in ${tenfold.megabytes} MB.`,
);
