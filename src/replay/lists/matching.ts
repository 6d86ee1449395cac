import { dirname } from 'node:path';
import { durationMsOf } from '../../audio/files.js';
import { InputError } from '../../support/errors.js';
import { groupBy } from '../../run/summary.js';
import type { Companions } from '../companions.js';
import { clipPath } from '../manifest.js';
import { ClipFinder, GUESSED } from './clip-finder.js';
import type { List } from './layouts.js';
import { cellOf, fileCellOf, listedTwice, type ManifestRow, type Part, readRow, type WrittenRow } from './rows.js';

/** Lists round their times to a hundredth or a tenth of a second. */
const ROUNDING_MS = 50;

export interface MatchedRow extends ManifestRow {
  readonly list: string;
  /** As `FoundClip` has it. */
  readonly fit: number;
  /** As the list writes it. */
  readonly language?: string;
}

export interface MatchedList {
  readonly path: string;
  /** Those whose clips are here. A user's own list keeps the others too, to be refused. */
  readonly rows: MatchedRow[];
  readonly rowCount: number;
}

export const clipKey = ({ path, side, part }: Pick<ManifestRow, 'path' | 'side' | 'part'>): string =>
  `${side} ${part?.startMs} ${part?.endMs} ${path}`;

/** Whether two texts differ by no more than case, spaces and punctuation. */
export function areSameWords(first: string, second: string): boolean {
  const plain = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? []).join(' ');
  return plain(first) === plain(second);
}

/** Reads a list, and finds each row's clip. */
export function matchList(list: List, companions: Companions): MatchedList {
  const finder = new ClipFinder(list, companions);
  const found: [WrittenRow, MatchedRow][] = [];
  let rowCount = 0;
  for (const written of list.rows()) {
    rowCount++;
    const cell = fileCellOf(written);
    const clip = finder.find(cell, written.place);
    if (!clip && list.isDataSet) continue;
    const row = readRow(written, clip?.path ?? clipPath(dirname(list.path), cell));
    const fit = list.isDataSet ? clip!.fit : Infinity;
    found.push([written, { ...row, list: list.path, fit, language: cellOf(written, 'language') }]);
  }
  // A duration alone only describes its file, unless other rows cut that file.
  const cut = new Set(
    found.filter(([written]) => list.hasParts && cellOf(written, 'offset')).map(([, row]) => row.path),
  );
  const rows = found.map(([written, row]) => (cut.has(row.path) ? { ...row, part: partOf(written, row.path) } : row));
  const [, twice] = [...groupBy(rows, clipKey).values()].find((same) => same.length > 1) ?? [];
  if (twice && !list.isDataSet) throw listedTwice(twice);
  return { path: list.path, rows, rowCount };
}

/** Undefined for the whole file. */
function partOf(row: WrittenRow, path: string): Part | undefined {
  const [startMs, lengthMs] = ['offset', 'duration'].map((column) => {
    const ms = Math.round(Number(cellOf(row, column) ?? 0) * 1000);
    if (Number.isSafeInteger(ms) && ms >= 0) return ms;
    throw new InputError(`${row.place}: the ${column} is not a number of seconds from 0 up. Correct it.`);
  }) as [number, number];
  if (startMs === 0 && (lengthMs === 0 || lengthMs + ROUNDING_MS >= (durationMsOf(path) ?? Infinity))) return undefined;
  return { startMs, ...(lengthMs > 0 && { endMs: startMs + lengthMs }) };
}

/**
 * One row for each clip, or each side or part of it, however many lists have it. `strays` are rows that were taken
 * for those of a clip that is another row's.
 */
export function oneRowEach(all: readonly MatchedRow[]): { rows: MatchedRow[]; strays: Set<MatchedRow> } {
  const strays = new Set<MatchedRow>();
  const rows = [...groupBy(all, ({ path }) => path).values()].flatMap((ofFile) => {
    const bestFit = ofFile.reduce((best, { fit }) => Math.max(best, fit), GUESSED);
    const closest = ofFile.filter(({ fit }) => fit === bestFit);
    const kept = [...groupBy(closest, clipKey).values()].flatMap((same) => {
      const first = same.find(({ text }) => text) ?? same[0]!;
      const other = same.find(({ text }) => text && !areSameWords(text, first.text!));
      // One list may give the texts, and another the key terms.
      const keyTerms = first.keyTerms ?? same.find((row) => row.keyTerms)?.keyTerms;
      if (!other) return { ...first, keyTerms };
      if (bestFit === GUESSED) return [];
      const fix = first.list === other.list ? 'Keep one row for it.' : 'Name the list to use, in place of its folder.';
      throw new InputError(`${first.path} has one text in ${first.place} and another in ${other.place}. ${fix}`);
    });
    const texts = new Map(kept.map((row) => [clipKey(row), row.text ?? '']));
    for (const row of ofFile) {
      const text = texts.get(clipKey(row));
      if (text === undefined || (row.text && !areSameWords(row.text, text))) strays.add(row);
    }
    return kept;
  });
  return { rows, strays };
}
