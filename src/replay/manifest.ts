import { dirname, resolve } from 'node:path';
import { CsvError, parse } from 'csv-parse/sync';
import { type Side, SIDES } from '../audio/sides.js';
import { InputError } from '../errors.js';
import { readUserText, spelledOnDisk } from '../user-files.js';
import { fromCell } from './fixtures/cells.js';

export const MANIFEST_NAME = 'manifest.csv';
/** Room for the 100,000 rows of the largest campaign. */
const MAX_MANIFEST_BYTES = 32 * 2 ** 20;

export interface ManifestRow {
  /** The clip, resolved from the manifest's folder. */
  readonly path: string;
  /** The manifest and line, to open a message about this row. */
  readonly place: string;
  /** A stereo file may have a row for each side. */
  readonly side?: Side;
  readonly text?: string;
  readonly keyTerms?: string[];
  readonly sha256?: string;
  readonly isLevelled?: boolean;
  /** A recogniser wrote the text, and nobody has checked it. */
  readonly isDraft?: boolean;
}

/** A manifest as it was typed, so that it can be written again. */
export interface ManifestTable {
  /** Any title, and then the header. */
  readonly head: string;
  readonly delimiter: string;
  /** As `columnName` gives them. */
  readonly columns: string[];
  readonly lines: { row: ManifestRow; cells: string[]; raw: string }[];
}

interface Line {
  readonly number: number;
  readonly cells: string[];
  readonly raw: string;
}

const DELIMITERS = [',', ';', '\t'];
const OTHER_NAMES = new Map(
  Object.entries({
    filename: 'file',
    path: 'file',
    transcript: 'text',
    transcription: 'text',
    keyterm: 'keyterms',
    license: 'licence',
  }),
);
const READ_COLUMNS = ['file', 'side', 'text', 'keyterms', 'sha256', 'levelled', 'textorigin'];

export const isMachineMade = (textOrigin = ''): boolean => /^machine/i.test(textOrigin);

export function readManifest(path: string): ManifestRow[] {
  return readManifestTable(path).lines.map(({ row }) => row);
}

export function readManifestTable(path: string): ManifestTable {
  const content = readUserText('the manifest', path, MAX_MANIFEST_BYTES).replace(/\r\n?/g, '\n');
  const { number, delimiter, columns } = findHeader(path, content);
  const repeated = READ_COLUMNS.find((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
  if (repeated) throw new InputError(`${path}, line ${number}: two columns give the ${repeated}. Keep one.`);

  const rows = new Map<string, ManifestTable['lines'][number]>();
  for (const line of readLines(path, content, delimiter, number)) {
    const place = `${path}, line ${line.number}`;
    const cells = fitCells(place, line, columns, delimiter);
    const row = readRow(dirname(path), place, columns, cells);
    const key = `${row.side} ${row.path}`;
    if (rows.has(key)) throw new InputError(`${place}: ${row.path} is listed twice. Keep one row for it.`);
    rows.set(key, { row, cells, raw: line.raw });
  }
  return { head: content.split('\n', number).join('\n'), delimiter, columns, lines: [...rows.values()] };
}

/** The header is the first line with a file and a text column. It tells the delimiter; what is above it is a title. */
function findHeader(path: string, content: string): { number: number; delimiter: string; columns: string[] } {
  let textlessLine: number | undefined;
  for (const [index, line] of content.split('\n').entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = line.split(delimiter).map(columnName);
      if (!columns.includes('file')) continue;
      if (columns.includes('text')) return { number: index + 1, delimiter, columns };
      textlessLine ??= index + 1;
    }
  }
  if (textlessLine) {
    throw new InputError(`${path}, line ${textlessLine}: the header has no "text" column. Add one; it may be empty.`);
  }
  throw new InputError(`${path} has no header with a "file" column. Start it with the line "file,text".`);
}

export function columnName(heading: string): string {
  const name = heading.toLowerCase().replace(/[\s"“”_-]/g, '');
  return OTHER_NAMES.get(name) ?? name;
}

/** The rows below the header that are not empty, each with the line on which it starts. */
function readLines(path: string, content: string, delimiter: string, headerLine: number): Line[] {
  const lines: Line[] = [];
  let lastLine = headerLine;
  const written = content.split('\n');
  const unclosedQuote = (): InputError =>
    new InputError(
      `${path}, line ${lastLine + 1}: a quotation mark is not closed at the end of its cell. ` +
        'Close it, and write a mark within a cell twice.',
    );
  try {
    parse(written.slice(headerLine).join('\n'), {
      delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      // Trimming lets a space stand before an opening quote, but would swallow the tab after an empty cell.
      trim: delimiter !== '\t',
      on_record: (cells: string[], { lines: bodyLine }) => {
        const raw = written.slice(lastLine, headerLine + bodyLine).join('\n');
        // A cell that keeps its opening mark across lines has swallowed the rows below it.
        if (cells.some((cell) => /^".*\n/.test(cell))) throw unclosedQuote();
        if (cells.some((cell) => cell.trim())) lines.push({ number: lastLine + 1, cells, raw });
        lastLine = headerLine + bodyLine;
        return null;
      },
    });
  } catch (error) {
    throw error instanceof CsvError ? unclosedQuote() : error;
  }
  return lines;
}

/** Spare cells come from a delimiter in an unquoted text. Only where the text is the last column is that certain. */
function fitCells(place: string, { cells, raw }: Line, columns: string[], delimiter: string): string[] {
  const textAt = columns.indexOf('text');
  // In a row that leaves out its last cells, the only sign is a space after that one delimiter.
  const isCut = cells[textAt] && cells[textAt + 1] && raw.includes(`${cells[textAt]}${delimiter} ${cells[textAt + 1]}`);
  const isSpacedThroughout = !raw
    .split(delimiter)
    .slice(1)
    .some((cell) => /^\S/.test(cell));
  const hasSpareCells = cells.slice(columns.length).some((cell) => cell.trim());
  if (!hasSpareCells && (!isCut || isSpacedThroughout)) return cells;
  if (columns.at(-1) === 'text') {
    const text = raw.split(delimiter).slice(columns.length - 1 - cells.length);
    return [...cells.slice(0, columns.length - 1), text.join(delimiter)];
  }
  throw new InputError(
    `${place}: a ${JSON.stringify(delimiter)} seems to cut a cell in two. Put double quotes round the text, straight and not curly.`,
  );
}

/** The clip that a file cell names. A word processor curls the quotes round a cell, which then stay in it. */
export function clipPath(folder: string, cell: string): string {
  return resolve(folder, spelledOnDisk(folder, cell.replace(/^“(.+)”$/, '$1')));
}

function readRow(folder: string, place: string, columns: string[], cells: string[]): ManifestRow {
  const cell = (name: string): string | undefined => fromCell(cells[columns.indexOf(name)]);
  const file = cell('file');
  if (!file) throw new InputError(`${place}: the file cell is empty. Name a clip, or remove the row.`);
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
    path: clipPath(folder, file),
    place,
    ...(side && { side }),
    text: cell('text')?.normalize().replaceAll('\u00a0', ' '),
    keyTerms: keyTerms.length > 0 ? keyTerms : undefined,
    sha256,
    ...(/^[yt]/i.test(levelled) && { isLevelled: true }),
    ...(isMachineMade(cell('textorigin')) && { isDraft: true }),
  };
}
