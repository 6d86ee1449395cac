import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty folder that is removed when the running test ends. A test that runs beside others gives its context. */
export function scratchDir(context = { onTestFinished }) {
  const dir = mkdtempSync(join(tmpdir(), 'voicelane-test-'));
  context.onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
