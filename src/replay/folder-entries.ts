import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isAudioFileName } from '../audio/files.js';
import { InputError } from '../support/errors.js';
import { isWithin, walkFolders } from '../support/folder-walk.js';
import { type FoundLists, isRunFolder, type Lists, noClipIsHere } from './lists/lists.js';
import type { MatchedRow } from './lists/matching.js';
import { firstFew } from './lists/notices.js';
import type { ManifestRow } from './lists/rows.js';
import { possibleLists } from './lists/unread.js';
import { MANIFEST_NAME } from './manifest.js';

/** A row of a manifest or another list, or a clip that none has. */
export type Entry = Partial<MatchedRow> & { readonly path: string };
export type RowsIn = (folder: string) => ManifestRow[] | undefined;

/** The same for every way to a folder. A link to a file stays a clip of its own, as a copy would. */
export function placeOf(path: string): string {
  try {
    return join(realpathSync(dirname(path)), basename(path));
  } catch {
    return path;
  }
}

export interface Entries {
  readonly entries: Entry[];
  readonly unlisted: string[];
}

/**
 * The clips in a folder and under it. A manifest chooses among the audio of its own folder, and of each folder that
 * it names a file in: what it leaves out there is `unlisted`. Elsewhere other lists choose likewise, and any folder
 * that has no row gives all its audio.
 */
export function entriesUnder(root: string, rowsIn: RowsIn, lists: Lists, except?: string): Entries {
  const folders = walkFolders(root, { except }).map((folder) => ({ ...folder, rows: rowsIn(folder.dir) }));
  const listed = new Set(folders.flatMap(({ rows = [] }) => rows.map(({ path }) => placeOf(path))));
  const chosenFrom = new Set([...listed].map(dirname));
  for (const { dir, rows } of folders) if (rows) chosenFrom.add(realpathSync(dir));
  const isChosenFrom = ({ dir }: { dir: string }): boolean => chosenFrom.has(realpathSync(dir));
  const [chosen, open] = [folders.filter(isChosenFrom), folders.filter((folder) => !isChosenFrom(folder))];
  const found = lists.among(open.map(({ files }) => files));
  const listRows = found.rows.filter(({ path }) => !chosenFrom.has(dirname(placeOf(path))));
  const take = rowlessTaker(root, listRows, found.rejected, lists);
  const entries = [
    ...folders.flatMap(({ dir, files, rows }): Entry[] =>
      isChosenFrom({ dir }) ? (rows ?? []) : files.filter(isAudioFileName).flatMap(take),
    ),
    ...listRows,
  ];

  const clips = folders.flatMap(({ files }) => files.filter(isAudioFileName));
  const withText = new Set(entries.filter(({ text }) => text).map(({ path }) => placeOf(path)));
  const textless = clips.filter((clip) => !withText.has(placeOf(clip)) && !lists.companions.hasText(clip));
  refuseUnusable(found, textless, lists);
  const besideManifests = chosen
    .filter(({ files }) => !isRunFolder(files))
    .flatMap(({ dir, files }) => files.filter((file) => file !== lists.companions.manifestIn(dir)));
  const unread = possibleLists([...found.others, ...besideManifests], clips, textless);
  lists.notices.add('unread', unread);
  lists.notices.addAbsent(found.read, found.strays);
  if (entries.length === 0) throw nothingIn(root, folders.find(({ rows }) => rows)?.dir, found, unread);
  const unlisted = chosen.flatMap(({ files }) => files.filter((it) => isAudioFileName(it) && !listed.has(placeOf(it))));
  return { entries, unlisted };
}

/** Gives the entries of a clip under `root`, if it is in no row of the lists there and is to be replayed. */
function rowlessTaker(
  root: string,
  rows: readonly MatchedRow[],
  rejectedIn: FoundLists['rejected'],
  lists: Lists,
): (clip: string) => Entry[] {
  const listed = new Set(rows.map(({ path }) => placeOf(path)));
  const chosenFrom = new Set([...listed].map(dirname));
  const rejected = new Map([...rejectedIn].map(([clip, list]) => [placeOf(clip), list]));
  return (clip) => {
    const [path, place] = [resolve(clip), placeOf(clip)];
    if (listed.has(place)) return [];
    if (rejected.has(place) || chosenFrom.has(dirname(place))) {
      if (lists.companions.hasText(clip)) return [{ path }];
      lists.notices.add(rejected.has(place) ? 'rejected' : 'rowless', [rejected.get(place) ?? clip]);
      return [];
    }
    const above = lists.around(path, dirname(resolve(root)));
    return above.rows.length > 0 || above.isRejected ? above.rows : [{ path }];
  };
}

/** A list that cannot be read, or fits no clip, is refused unless the clips have their texts from elsewhere. */
function refuseUnusable({ failures, read, rows }: FoundLists, textless: readonly string[], lists: Lists): void {
  const unfitting = rows.length > 0 ? [] : read.filter(({ rowCount }) => rowCount > 0);
  const isNeeded = (list: string): boolean => textless.some((clip) => isWithin(resolve(dirname(list)), resolve(clip)));
  for (const { path, error, shouldHaveTexts } of failures) {
    if (shouldHaveTexts && isNeeded(path)) throw error;
    lists.notices.add('failed', [error.message]);
  }
  if (textless.length === 0 || rows.some(({ text, keyTerms }) => text ?? keyTerms)) return;
  if (unfitting[0]) throw noClipIsHere(unfitting[0]);
  lists.notices.add(
    'empty',
    read.map(({ path }) => path),
  );
}

function nothingIn(root: string, manifestDir: string | undefined, found: FoundLists, unread: string[]): InputError {
  if (manifestDir)
    return new InputError(`${join(manifestDir, MANIFEST_NAME)} lists no clips. Add a row below its header.`);
  const [rejectedIn] = found.rejected.values();
  if (rejectedIn)
    return new InputError(`${root} holds only clips that listeners rejected. To replay them, name ${rejectedIn}.`);
  const list = found.read.find(({ rowCount }) => rowCount > 0);
  const others = unread.length > 0 ? ` Nothing is read from ${firstFew(unread)}.` : '';
  return (
    found.failures[0]?.error ??
    (list
      ? noClipIsHere(list)
      : new InputError(`The folder ${root} holds no audio files. Name one that does.${others}`))
  );
}
