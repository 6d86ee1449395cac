import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/support/paths.js';

export const BIN = packagePath('bin', 'voicelane.js');

/** Runs the built command line, as a user does. */
export function voicelane(args, { cwd, env } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, LIVEKIT_URL: '', ...env }, maxBuffer: 1e8 };
    execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) => {
      resolve({ code: error?.code ?? 0, stdout, stderr });
    });
  });
}

export const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), 'utf8'));

export const readTraces = (dir) =>
  readFileSync(join(dir, 'traces.jsonl'), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
