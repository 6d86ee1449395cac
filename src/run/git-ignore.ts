import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { unwritable } from '../support/user-files.js';
import { refuseLink, requireInside } from './plain-files.js';

const IGNORE_FILE = '.gitignore';
const HEADING = "# Voicelane: these hold people's voices and words.";

/** The pattern that matches one path alone. */
export const patternOf = (path: string): string => path.replace(/[\\*?[ ]/g, '\\$&');

/** Has git ignore what the patterns match, from `dir` itself. A `.gitignore` that is there keeps every byte. */
export function ignoreForGit(dir: string, patterns: readonly string[]): void {
  const path = join(dir, IGNORE_FILE);
  refuseLink(path, 'file');
  const text = existsSync(path) ? requireInside(dir, IGNORE_FILE).toString() : '';
  const lines = text.split(/\r?\n/);
  const missing = patterns.map((pattern) => `/${pattern}`).filter((line) => !lines.includes(line));
  if (missing.length === 0) return;
  const added = [...(lines.at(-1) === '' ? [] : ['']), ...(lines.includes(HEADING) ? [] : [HEADING]), ...missing, ''];
  try {
    appendFileSync(path, added.join(text.includes('\r\n') ? '\r\n' : '\n'));
  } catch (error) {
    throw unwritable(path, error);
  }
}
