import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { scratchDir } from '../support/scratch.js';

/** Runs a program that is told to stop while it holds a temporary file. */
function stopped(prelude) {
  const cwd = scratchDir();
  const script = `
    import { writeFileSync } from 'node:fs';
    import { trackTemporary } from '${pathToFileURL(packagePath('dist', 'support', 'temporary-paths.js'))}';
    ${prelude};
    trackTemporary('half.part');
    writeFileSync('half.part', '');
    setTimeout(() => {}, 30_000);
    process.kill(process.pid, 'SIGTERM');`;
  const { status, signal } = spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd });
  return { status, signal, left: readdirSync(cwd) };
}

describe.skipIf(process.platform === 'win32')('a temporary file', () => {
  test('goes when a signal ends the program', () => {
    expect(stopped('')).toEqual({ status: null, signal: 'SIGTERM', left: [] });
  });

  test('lets a program that listens once end in its own time', () => {
    const prelude = "process.once('SIGTERM', () => setImmediate(() => process.exit(7)))";
    expect(stopped(prelude)).toEqual({ status: 7, signal: null, left: [] });
  });
});
