import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../dist/support/paths.js';

const SAMPLE_MS = 200;

/** Empty for a process that has just ended. */
function procFile(...path) {
  try {
    return readFileSync(['/proc', ...path].join('/'), 'utf8');
  } catch {
    return '';
  }
}

/** A process and all below it. */
function treeOf(rootPid) {
  const all = readdirSync('/proc')
    .filter(Number)
    .map((pid) => [Number(pid), Number(/\) \S (\d+)/.exec(procFile(pid, 'stat'))?.[1])]);
  const pids = new Set([rootPid]);
  for (const parent of pids) for (const [pid, ppid] of all) if (ppid === parent) pids.add(pid);
  return [...pids];
}

const sumOver = (pids, valueOf) => pids.reduce((sum, pid) => sum + (Number(valueOf(pid)) || 0), 0);

/** The memory of a tree of processes. A page that several share counts once. */
const treeMb = (rootPid) =>
  (sumOver(treeOf(rootPid), (pid) => /^Pss: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1]) * 1024) / 1e6;

/** The processor time that this process has used, with the main threads of those below it. */
export function treeCpuS() {
  const belowNs = sumOver(treeOf(process.pid).slice(1), (pid) => procFile(pid, 'schedstat').split(' ')[0]);
  const { user, system } = process.cpuUsage();
  return belowNs / 1e9 + (user + system) / 1e6;
}

/** Runs Node with `args`. Gives its wall and CPU seconds, and samples of its memory beside what `progress()` said. */
export async function measure(args, progress = () => 0, under = []) {
  const startedMs = performance.now();
  // The shell's `times` ends with the user and system time of all that it waited for.
  const child = spawn('sh', [
    '-c',
    '"$@" >/dev/null; code=$?; times; exit $code',
    'sh',
    ...under,
    process.execPath,
    ...args,
  ]);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (output[name] += text));
  let wallS;
  const closed = once(child, 'close').then(() => (wallS = (performance.now() - startedMs) / 1000));
  const samples = [];
  while (wallS === undefined) {
    samples.push({ done: progress(), mb: treeMb(child.pid) });
    await Promise.race([closed, sleep(SAMPLE_MS)]);
  }
  if (child.exitCode !== 0) throw new Error(`The run exited ${child.exitCode}: ${output.stderr.slice(-500)}`);
  const times = [...output.stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return { wallS, cpuS: times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0), samples };
}

const TELL_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak_kib',process.resourceUsage().maxRSS))`;

/** Runs the command line, and gives the kernel's own high-water mark of its process, which misses no spike. */
export function runForPeak(args) {
  const node = [process.execPath, '--import', TELL_PEAK, packagePath('bin', 'voicelane.js'), ...args];
  // On Linux a process inherits that mark from the one that forked it, so a small shell stands between.
  const { status, stderr } = spawnSync('sh', ['-c', '"$@"; exit $?', 'sh', ...node], { encoding: 'utf8' });
  return { status, stderr, peakMb: (Number(/peak_kib (\d+)/.exec(stderr)?.[1]) * 1024) / 1e6 };
}
