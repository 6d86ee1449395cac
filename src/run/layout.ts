import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../support/errors.js';
import { DEFAULT_PARENT, PRIVATE_DIRS, TRACES_FILE } from '../support/folder-walk.js';
import type { Progress } from '../support/progress.js';
import { unwritable } from '../support/user-files.js';
import { ignoreForGit } from './git-ignore.js';
import { refuseLink } from './plain-files.js';

export { DEFAULT_PARENT, TRACES_FILE };
export const REPORT_FILE = 'report.json';
export const PAGE_FILE = 'report.html';
export const { evidence: EVIDENCE_DIR, shrunk: SHRUNK_DIR } = PRIVATE_DIRS;
/** In a campaign: its plan, and `started_at`. */
export const PLAN_FILE = 'campaign.json';

/** A diagnostics channel that is given the folder of each run that starts, but for a campaign's. */
export const RUN_STARTED = 'voicelane:run-started';

const EARLIER_DIR = PRIVATE_DIRS.earlier;
const RUN_ENTRIES = [REPORT_FILE, TRACES_FILE, EVIDENCE_DIR, PLAN_FILE, PAGE_FILE];

export function writing<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** A file under its final name is always whole. */
export function writeWhole(path: string, data: string | Uint8Array, mode?: number): void {
  writing(path, () => {
    // A mode is given only to a new file, and an old one could be a link.
    rmSync(`${path}.part`, { force: true });
    try {
      writeFileSync(`${path}.part`, data, { mode });
      renameSync(`${path}.part`, path);
    } finally {
      if (existsSync(`${path}.part`)) rmSync(`${path}.part`);
    }
  });
}

/** A disk that fills leaves no half line. */
export function appendWhole(path: string, line: string): void {
  writing(path, () => {
    const { size } = statSync(path);
    try {
      appendFileSync(path, line);
    } catch (error) {
      truncateSync(path, size);
      throw error;
    }
  });
}

/** How many trials a run folder's traces hold. */
export function finishedTrials(dir: string): number {
  const path = join(dir, TRACES_FILE);
  return existsSync(path) ? readFileSync(path, 'utf8').split('\n').length - 1 : 0;
}

/** To be called before anything private is written into a run's folder, which may be older than its `.gitignore`. */
export function ignorePrivateParts(dir: string): void {
  ignoreForGit(dir, [...Object.values(PRIVATE_DIRS).map((name) => `${name}/`), PAGE_FILE, `${PAGE_FILE}.part`]);
}

/** A new folder, named for the time. */
function newDirIn(parent: string): string {
  mkdirSync(parent, { recursive: true });
  return mkdtempSync(join(parent, `${new Date().toISOString().slice(0, 19).replace(/:/g, '')}-`));
}

/** Gives a folder with empty traces. A run that is already in `out` moves into `out/earlier/`, so nothing is lost or mixed. */
export function startRunDir(out: string | undefined, progress: Progress, { hasEvidence = true } = {}): string {
  const present = out === undefined ? [] : RUN_ENTRIES.filter((name) => existsSync(join(out, name)));
  if (present.length > 0 && !present.includes(TRACES_FILE)) {
    throw new InputError(`${out} holds a ${present[0]} that is not part of a run. Choose another folder.`);
  }
  if (present.length > 0) refuseLink(join(out!, EARLIER_DIR));
  const dir = resolve(out ?? writing(DEFAULT_PARENT, () => newDirIn(DEFAULT_PARENT)));
  writing(out ?? dir, () => mkdirSync(dir, { recursive: true }));
  if (hasEvidence || present.length > 0) ignorePrivateParts(dir);
  return writing(out ?? dir, () => {
    if (present.length > 0) {
      const earlier = newDirIn(join(dir, EARLIER_DIR));
      for (const name of present) renameSync(join(dir, name), join(earlier, name));
      progress.notice(`Moved the run that was in ${out} to ${earlier}.`);
    }
    rmSync(join(dir, TRACES_FILE), { force: true });
    writeFileSync(join(dir, TRACES_FILE), '');
    return dir;
  });
}
