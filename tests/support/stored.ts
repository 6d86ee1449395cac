import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { extract } from 'tar';
import { afterAll } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { scratchDir } from './scratch.js';

/** Unpacks `tests/stored/<commit>.tar.br` for one test file. `copy` gives a run folder that a test may change. */
export async function storedAt(commit) {
  const parent = mkdtempSync(join(tmpdir(), 'voicelane-test-'));
  afterAll(() => rmSync(parent, { recursive: true, force: true }));
  // The stored plans name the agent for its folder.
  const home = join(parent, 'srv');
  mkdirSync(home);
  await extract({ file: packagePath('tests', 'stored', `${commit}.tar.br`), cwd: home });
  const copy = (name) => {
    const dir = scratchDir();
    cpSync(join(home, 'runs', name), dir, { recursive: true });
    return dir;
  };
  return { home, copy };
}
