import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { unreadable } from './user-files.js';

/** The file that marks a run's folder, and the folders in it that hold its audio and words. */
export const TRACES_FILE = 'traces.jsonl';
export const PRIVATE_DIRS = { evidence: 'evidence', shrunk: 'shrunk', earlier: 'earlier' } as const;
export const DEFAULT_PARENT = 'voicelane-runs';

export interface ListedFolder {
  readonly dir: string;
  /** The paths of its files, by name. Hidden ones are left out. */
  readonly files: string[];
}

/** Whether `path` is `dir` or lies in it. Both are real paths. */
export const isWithin = (dir: string, path: string): boolean => join(path, sep).startsWith(join(dir, sep));

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  } catch (error) {
    throw unreadable('the folder', dir, error);
  }
}

export function listFolder(dir: string): ListedFolder & { folders: string[] } {
  const [files, folders]: [string[], string[]] = [[], []];
  const entries = entriesOf(dir);
  const isRun = entries.some(({ name }) => name === TRACES_FILE);
  const notInputs: string[] = [
    'node_modules',
    '__MACOSX',
    DEFAULT_PARENT,
    ...(isRun ? Object.values(PRIVATE_DIRS) : []),
  ];
  for (const entry of entries) {
    const path = join(dir, entry.name);
    const isFolder = entry.isSymbolicLink() ? existsSync(path) && statSync(path).isDirectory() : entry.isDirectory();
    if (!isFolder) files.push(path);
    else if (!notInputs.includes(entry.name)) folders.push(path);
  }
  return { dir, files: files.sort(), folders: folders.sort() };
}

/**
 * A folder and all those under it that may hold a user's inputs, each once and after its parent. A link is followed
 * unless it leads back into `root` or above it. `except` is a folder of outputs, which is left out if it is inside.
 */
export function walkFolders(root: string, { except }: { except?: string } = {}): ListedFolder[] {
  const { folders, ...top } = listFolder(root);
  const realRoot = realpathSync(root);
  const seen = new Set(except !== undefined && existsSync(except) ? [realpathSync(except)] : []);
  const walk = (dir: string, realParent: string): ListedFolder[] => {
    const real = realpathSync(dir);
    const isReachedDirectly = real === join(realParent, basename(dir));
    const leadsBack = !isReachedDirectly && (isWithin(realRoot, real) || isWithin(real, realRoot));
    if (leadsBack || seen.has(real)) return [];
    seen.add(real);
    const { folders: inner, ...listed } = listFolder(dir);
    return [listed, ...inner.flatMap((folder) => walk(folder, real))];
  };
  return [top, ...folders.flatMap((folder) => walk(folder, realRoot))];
}
