import type { Span } from '../../audio/clip.js';
import { type Side, SIDES } from '../../audio/sides.js';
import { InputError } from '../../support/errors.js';
import { fromCell } from '../fixtures/cells.js';

/** A row as it is written, in any kind of list. */
export interface WrittenRow {
  /** The list and line, to open a message about this row. */
  readonly place: string;
  /** As `columnsOf` gives them. */
  readonly columns: readonly string[];
  readonly cells: readonly string[];
}

/** The file holds no texts of clips, or not in a way that is read. */
export class NoListError extends InputError {}

export interface ManifestRow {
  /** The clip, resolved from the list's folder. */
  readonly path: string;
  readonly place: string;
  /** A stereo file may have a row for each side. */
  readonly side?: Side;
  /** The part of the file that says the text. With no end, it is all the rest. */
  readonly part?: Part;
  readonly text?: string;
  readonly keyTerms?: string[];
  readonly sha256?: string;
  readonly isLevelled?: boolean;
  /** A recogniser wrote the text, and nobody has checked it. */
  readonly isDraft?: boolean;
}

export type Part = Pick<Span, 'startMs'> & Partial<Span>;

/** The `text_origin` of a text that a clean twin's transcript gave. */
export const TWIN_DRAFT = 'machine-made draft (the clean twin)';

export const isMachineMade = (textOrigin = ''): boolean => /^machine/i.test(textOrigin);

export const cellOf = ({ columns, cells }: WrittenRow, column: string): string | undefined =>
  fromCell(cells[columns.indexOf(column)]);

/** A word processor curls the quotes round a cell, which then stay in it. */
export const uncurled = (cell: string): string => cell.replace(/^“(.+)”$/, '$1');

export function fileCellOf(row: WrittenRow): string {
  const file = cellOf(row, 'file');
  if (!file) throw new InputError(`${row.place}: the file cell is empty. Name a clip, or remove the row.`);
  return file;
}

/** What a row says of the clip at `path`. */
export function readRow(row: WrittenRow, path: string): ManifestRow {
  const { place } = row;
  const cell = (name: string): string | undefined => cellOf(row, name);
  const sha256 = cell('sha256')?.toLowerCase();
  if (sha256 && !/^[0-9a-f]{64}$/.test(sha256)) {
    throw new InputError(`${place}: the sha256 cell is not 64 hexadecimal digits. Correct it, or leave it empty.`);
  }
  const levelled = cell('levelled') ?? 'no';
  if (!/^(yes|no|true|false)$/i.test(levelled)) {
    throw new InputError(`${place}: the levelled cell is neither yes nor no. Correct it, or leave it empty.`);
  }
  const side = SIDES.find((name) => [name, name[0]].includes(cell('side')?.toLowerCase()));
  if (cell('side') && !side) {
    throw new InputError(`${place}: the side cell is not left, right or mix. Correct it, or leave it empty.`);
  }
  const keyTerms = (cell('keyterms') ?? '')
    .normalize()
    .split('|')
    .flatMap((term) => term.trim() || []);
  return {
    path,
    place,
    ...(side && { side }),
    text: cell('text')?.normalize().replaceAll('\u00a0', ' '),
    keyTerms: keyTerms.length > 0 ? keyTerms : undefined,
    sha256,
    ...(/^[yt]/i.test(levelled) && { isLevelled: true }),
    ...(isMachineMade(cell('textorigin')) && { isDraft: true }),
  };
}

export const listedTwice = ({ place, path }: ManifestRow): InputError =>
  new InputError(`${place}: ${path} is listed twice. Keep one row for it.`);
