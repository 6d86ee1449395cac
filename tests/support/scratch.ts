import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty folder that is removed when the running test ends. A test that runs beside others gives its context. */
export function scratchDir(context = { onTestFinished }) {
  const dir = mkdtempSync(join(tmpdir(), 'voicelane-test-'));
  context.onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A scratch folder that holds these files, by their paths. */
export function folderOf(files) {
  const dir = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}
