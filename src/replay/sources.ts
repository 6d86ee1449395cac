import { existsSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve, sep } from 'node:path';
import { refuseOversized } from '../audio/files.js';
import type { AudioWarning } from '../audio/reader.js';
import { ownSide, type Side } from '../audio/sides.js';
import { InputError } from '../support/errors.js';
import { keyTermsMissingFrom } from '../measure/compare.js';
import { wordlessLabels } from '../measure/labels.js';
import { packagePath } from '../support/paths.js';
import { textExcess } from '../support/text-limit.js';
import { hashUserFile, unreadable } from '../support/user-files.js';
import { Companions, folded } from './companions.js';
import { formatTime } from './fixtures/times.js';
import { type Entries, entriesUnder, type Entry, placeOf, type RowsIn } from './folder-entries.js';
import { hasListExtension } from './lists/layouts.js';
import { Lists } from './lists/lists.js';
import { clipKey } from './lists/matching.js';
import type { ManifestRow, Part } from './lists/rows.js';
import { isForeignList } from './lists/unread.js';
import { MANIFEST_NAME, readManifest } from './manifest.js';

/** A clip to replay, and what is known of its words. */
export interface Source {
  path: string;
  /** A short name for the terminal, unique in the list. Private: file names hold phone numbers. */
  label: string;
  /** Of the file's bytes. */
  sha256: string;
  /** Each side of a stereo file is a source of its own, and so is their average. */
  side?: Side;
  /** So is each part of a recording that a list cuts up. */
  part?: Part;
  /** Set only where the bytes are those of a bundled fixture, whose name is safe to share. */
  bundledName?: string;
  /** Its level is left as it is. Setting a level twice does not give the same samples. */
  isLevelled?: boolean;
  /** What the reader warned of in the recording that this file was made from. */
  warnings?: readonly AudioWarning['kind'][];
  text?: string;
  /** A recogniser wrote the text, and nobody has checked it. */
  isDraft?: boolean;
  keyTerms?: string[];
  /** On the first source of a list: audio in the folders that their manifests leave out. */
  unlisted?: string[];
  /** On the first source too: what the user should know of how their lists were read. */
  notices?: string[];
}

export interface SourceOptions {
  /** What the one clip says, in place of its manifest row or sidecar. */
  text?: string;
  /** The key terms of every clip, in place of the manifest's. */
  keyTerms?: readonly string[];
  /** Takes this side of every clip, and passes over a manifest's rows for the other. */
  side?: Side;
  language?: string;
  /** A folder of outputs, which is not searched if it lies in one that is. */
  except?: string;
}

export const HOW_TO_CHOOSE_SIDE =
  'Take one with --side left or --side right, or both with --side mix. In a manifest, a campaign or a test, that is "side".';

/** The clips that files, folders and lists name, each once, in the order given. */
export function findSources(paths: readonly string[], options: SourceOptions = {}): Source[] {
  if (paths.length === 0) throw new InputError('There is nothing to replay. Name an audio file or a folder.');
  const companions = new Companions();
  const manifests = new Map<string, ManifestRow[] | undefined>();
  const rowsIn = (folder: string): ManifestRow[] | undefined => {
    if (!manifests.has(folder)) {
      const path = companions.manifestIn(folder);
      manifests.set(folder, path === undefined ? undefined : readManifest(path));
    }
    return manifests.get(folder);
  };
  const lists = new Lists(companions);
  const found = paths.map((path) => entriesAt(path, rowsIn, lists, options));
  const entries = eachOnce(found.flatMap((it) => it.entries));
  const taken = new Set(entries.map(({ path }) => placeOf(path)));
  const unlisted = [...new Set(found.flatMap((it) => it.unlisted))].filter((path) => !taken.has(placeOf(path)));
  if (options.text !== undefined && entries.length > 1) {
    throw new InputError(
      `One text cannot stand for ${entries.length} clips. Name one clip, or give each its text in ${MANIFEST_NAME}.`,
    );
  }
  const bundled = new Map(rowsIn(packagePath('audio-fixtures'))?.map((row) => [row.sha256, parse(row.path).name]));
  const labels = labelsFor([...new Set(entries.map((entry) => entry.path))]);
  if (options.text === undefined) lists.review(entries, options.language);
  const used = new Set([...taken, ...paths.map(placeOf)]);
  const notices = lists.notices.messages((name) => used.has(placeOf(name)));
  const hashes = new Map<string, string>();
  return entries.map((entry, index) => {
    const { path, side, part } = entry;
    const sha256 = checkedHash(entry, hashes);
    return {
      path,
      label: labels.get(path)! + (ownSide(side) ? ` (${side})` : '') + (part ? ` at ${formatTime(part.startMs)}` : ''),
      sha256,
      ...(side && { side }),
      ...(part ? { part } : { bundledName: bundled.get(sha256) }),
      ...(entry.isLevelled && { isLevelled: true }),
      ...(entry.isDraft && entry.text && options.text === undefined && { isDraft: true }),
      ...wordsOf(entry, options, companions),
      ...(index === 0 && unlisted.length > 0 && { unlisted }),
      ...(index === 0 && notices.length > 0 && { notices }),
    };
  });
}

/** The rows of that side, and those that name none unless their file has a row of that side. */
function onSide(entries: readonly Entry[], side: Side | undefined): Entry[] {
  if (side === undefined) return [...entries];
  if (side === 'mix') return entries.map((entry) => ({ ...entry, side: entry.side ?? side }));
  const ownRows = new Set(entries.filter((entry) => entry.side === side).map(({ path }) => path));
  return entries
    .filter((entry) => (entry.side ? entry.side === side : !ownRows.has(entry.path)))
    .map((entry) => ({ ...entry, side }));
}

function entriesAt(path: string, rowsIn: RowsIn, lists: Lists, { side, except, text }: SourceOptions): Entries {
  const isFolder = statOf(path).isDirectory();
  if (!isFolder && isForeignList(path)) {
    throw new InputError(`${path} is a kind of list that is not read. Save it as CSV with a file and a text column.`);
  }
  if (!isFolder && !hasListExtension(path)) {
    const file = resolve(path);
    const own = rowsIn(dirname(path))?.filter((row) => row.path === file) ?? [];
    const rows = onSide(own.length > 0 || text !== undefined ? own : lists.around(file).rows, side);
    return { entries: rows.length > 0 ? rows : [{ path: file, side }], unlisted: [] };
  }
  const { entries, unlisted }: Entries = isFolder
    ? entriesUnder(path, rowsIn, lists, except)
    : { entries: folded(basename(path)) === MANIFEST_NAME ? readManifest(path) : lists.named(path), unlisted: [] };
  if (entries.length === 0) throw new InputError(`${path} lists no clips. Add a row below its header.`);
  const taken = onSide(entries, side);
  if (taken.length > 0) return { entries: taken, unlisted };
  const list = isFolder ? (entries[0]!.list ?? join(path, MANIFEST_NAME)) : path;
  throw new InputError(`${list} has no row for the ${side} side. Leave the side out.`);
}

/** Of two that name one clip, the later stands, unless it would lose the text or the labels. */
function eachOnce(entries: readonly Entry[]): Entry[] {
  const byPlace = new Map<string, Entry>();
  const known = (entry?: Entry): number => (entry?.text !== undefined ? 2 : entry?.keyTerms ? 1 : 0);
  for (const entry of entries) {
    const place = clipKey({ path: placeOf(entry.path), side: ownSide(entry.side), part: entry.part });
    if (known(entry) >= known(byPlace.get(place))) byPlace.set(place, entry);
  }
  return [...byPlace.values()];
}

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw unreadable('the audio file or folder', path, error);
  }
}

/** `known` holds the hashes so far, as a recording may have hundreds of parts. */
function checkedHash({ path, place, sha256 }: Entry, known: Map<string, string>): string {
  if (place && !existsSync(path)) throw new InputError(`${place}: ${path} does not exist. Correct or remove the row.`);
  refuseOversized(path);
  const actual = known.get(path) ?? hashUserFile('the audio file', path);
  known.set(path, actual);
  if (sha256 && sha256 !== actual) {
    throw new InputError(`${place}: ${basename(path)} has the sha256 ${actual}. Restore the file, or correct the row.`);
  }
  return actual;
}

function wordsOf(entry: Entry, options: SourceOptions, companions: Companions): Pick<Source, 'text' | 'keyTerms'> {
  if (options.text?.trim() === '') throw new InputError('The text is empty. Give the words, or leave it out.');
  const text = options.text ?? entry.text ?? (entry.part ? undefined : companions.textOf(entry.path));
  const excess = text && textExcess(text);
  if (excess) throw new InputError(`The text of ${entry.path} has ${excess}. Split the recording and its text.`);
  const named = options.keyTerms?.length ? [...options.keyTerms] : undefined;
  // A row's key terms belong to the row's text.
  const keyTerms = named ?? (options.text === undefined ? entry.keyTerms : undefined);
  const place = named ? entry.path : entry.place;
  if (text === undefined && keyTerms) checkLabels(place!, keyTerms, options.language);
  const [missing] = text && keyTerms ? keyTermsMissingFrom(text, keyTerms, options.language) : [];
  if (missing !== undefined) {
    throw new InputError(
      `${place}: the key term ${JSON.stringify(missing)} is not in the text. ` +
        'Name whole words and whole numbers of it.',
    );
  }
  return { text, keyTerms };
}

function checkLabels(place: string, labels: readonly string[], language?: string): void {
  const excess = textExcess(labels.join(' '));
  if (excess) throw new InputError(`${place}: the key terms have ${excess}. Split the recording.`);
  const [wordless] = wordlessLabels(labels, language);
  if (wordless === undefined) return;
  throw new InputError(`${place}: the key term ${JSON.stringify(wordless)} holds no word to listen for. Remove it.`);
}

/** Each clip's bare name, lengthened by its extension and then its folders until no other clip shares it. */
function labelsFor(paths: readonly string[]): Map<string, string> {
  let labels = paths.map((path) => parse(path).name);
  for (let depth = 1; new Set(labels).size < labels.length; depth++) {
    const uses = new Map<string, number>();
    for (const label of labels) uses.set(label, (uses.get(label) ?? 0) + 1);
    labels = labels.map((label, i) => (uses.get(label) === 1 ? label : paths[i]!.split(sep).slice(-depth).join('/')));
  }
  return new Map(paths.map((path, i) => [path, labels[i]!]));
}
