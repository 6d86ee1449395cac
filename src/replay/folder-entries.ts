import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isAudioFileName } from '../audio/files.js';
import { InputError } from '../errors.js';
import { walkFolders } from '../folder-walk.js';
import { MANIFEST_NAME, type ManifestRow } from './manifest.js';

/** A row of a manifest, or a clip that no manifest lists. */
export type Entry = Partial<ManifestRow> & { readonly path: string };
export type RowsIn = (folder: string) => ManifestRow[] | undefined;

/** The same for every way to a folder. A link to a file stays a clip of its own, as a copy would. */
export function placeOf(path: string): string {
  try {
    return join(realpathSync(dirname(path)), basename(path));
  } catch {
    return path;
  }
}

/**
 * The clips in a folder and under it. A manifest chooses among the audio of its own folder, and of each folder that
 * it names a file in: what it leaves out there is `unlisted`. Any other folder gives all its audio.
 */
export function entriesUnder(root: string, rowsIn: RowsIn, except?: string): { entries: Entry[]; unlisted: string[] } {
  const folders = walkFolders(root, { except }).map((folder) => ({ ...folder, rows: rowsIn(folder.dir) }));
  const listed = new Set(folders.flatMap(({ rows = [] }) => rows.map(({ path }) => placeOf(path))));
  const chosenFrom = new Set([...listed].map(dirname));
  const unlisted: string[] = [];
  const entries = folders.flatMap(({ dir, files, rows }): Entry[] => {
    const others = files.filter((file) => isAudioFileName(file) && !listed.has(placeOf(file)));
    if (!rows && !chosenFrom.has(realpathSync(dir))) return others.map((file) => ({ path: resolve(file) }));
    unlisted.push(...others);
    return rows ?? [];
  });
  if (entries.length > 0) return { entries, unlisted };
  const empty = folders.find(({ rows }) => rows);
  throw new InputError(
    empty
      ? `${join(empty.dir, MANIFEST_NAME)} lists no clips. Add a row below its header.`
      : `The folder ${root} holds no audio files. Name one that does.`,
  );
}
