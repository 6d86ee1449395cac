import { execFile } from 'node:child_process';
import { packagePath } from '../support/paths.js';
import type { ProbeName } from './probe-main.js';

const PROBE_LIMIT_MS = 60_000;

export interface ProbeResult<Value> {
  readonly value?: Value;
  /** What it threw. */
  readonly fault?: string;
  /** How its process ended, if it gave no answer. */
  readonly crash?: string;
}

/** Runs a probe in a process of its own. `node` is the command that starts Node. */
export function probe<Value>(
  name: ProbeName,
  argument = '',
  node: readonly string[] = [process.execPath],
): Promise<ProbeResult<Value>> {
  const args = [...node.slice(1), packagePath('dist', 'doctor', 'probe-main.js'), name, argument];
  return new Promise((resolve) => {
    execFile(node[0]!, args, { timeout: PROBE_LIMIT_MS, killSignal: 'SIGKILL' }, (error, stdout) => {
      if (error) resolve({ crash: error.killed ? 'no answer' : (error.signal ?? `exit code ${error.code}`) });
      else resolve(JSON.parse(stdout.split('\n').at(-1)!) as ProbeResult<Value>);
    });
  });
}
