import { extname } from 'node:path';
import { CsvError, parse } from 'csv-parse/sync';
import { isAudioFileName } from '../../audio/files.js';
import { InputError } from '../../support/errors.js';
import { columnsOf, givesWords, plainHeading, repeatedColumn } from './columns.js';
import { NoListError, type WrittenRow } from './rows.js';

export interface Header {
  /** Of its line, from 1. */
  readonly number: number;
  /** Where in the content the line below it starts. */
  readonly bodyStart: number;
  readonly delimiter: string;
  readonly headings: string[];
  readonly columns: string[];
}

export interface TableRow extends WrittenRow {
  readonly cells: string[];
  readonly raw: string;
}

interface Line {
  readonly number: number;
  readonly cells: string[];
  readonly raw: string;
}

const DELIMITERS = [',', ';', '\t', '|'];

/** The lines of a text with Unix line ends, one at a time, as a data set's list may have a million. */
export function* linesOf(content: string): Generator<{ number: number; line: string; end: number }> {
  for (let [number, start] = [1, 0]; start < content.length; number++) {
    const end = content.indexOf('\n', start) + 1 || content.length + 1;
    yield { number, line: content.slice(start, end - 1), end };
    start = end;
  }
}

/** The first line with a file column and one of words, or else with a file column. What is above it is a title. */
export function findHeader(content: string): Header | undefined {
  let textless: Header | undefined;
  for (const { number, line, end } of linesOf(content)) {
    for (const delimiter of DELIMITERS) {
      const headings = line.split(delimiter).map(plainHeading);
      const columns = columnsOf(headings);
      if (!columns.includes('file')) continue;
      const header = { number, bodyStart: end, delimiter, headings, columns };
      if (givesWords(columns)) return header;
      textless ??= header;
    }
  }
  return textless;
}

export function requireHeader(path: string, content: string): Header {
  const header = findHeader(content);
  if (!header) throw new NoListError(`${path} has no header with a "file" column. Start it with the line "file,text".`);
  const place = `${path}, line ${header.number}`;
  if (!givesWords(header.columns)) {
    throw new NoListError(`${place}: the header has no "text" column, and no "key_terms". Add one; it may be empty.`);
  }
  const repeated = repeatedColumn(header.columns);
  if (repeated) throw new InputError(`${place}: two columns give the ${repeated}. Keep one.`);
  return header;
}

/** The rows below the header that are not empty. */
export function* tableRows(path: string, content: string, header: Header): Generator<TableRow> {
  const body = content.slice(header.bodyStart);
  for (const line of ',;'.includes(header.delimiter) ? csvLines(path, body, header) : tabbedLines(body, header)) {
    if (!line.cells.some((cell) => cell.trim())) continue;
    const place = `${path}, line ${line.number}`;
    yield { place, columns: header.columns, cells: fitCells(place, line, header), raw: line.raw };
  }
}

function csvLines(path: string, body: string, header: Header): Line[] {
  const lines: Line[] = [];
  const written = body.split('\n');
  let linesRead = 0;
  const unclosedQuote = (): InputError =>
    new InputError(
      `${path}, line ${header.number + linesRead + 1}: a quotation mark is not closed at the end of its cell. ` +
        'Close it, and write a mark within a cell twice.',
    );
  try {
    parse(body, {
      delimiter: header.delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      // Trimming lets a space stand before an opening quote.
      trim: true,
      on_record: (cells: string[], { lines: lastLine }) => {
        if (hasSwallowedRows(cells, header)) throw unclosedQuote();
        lines.push({
          number: header.number + linesRead + 1,
          cells,
          raw: written.slice(linesRead, lastLine).join('\n'),
        });
        linesRead = lastLine;
        return null;
      },
    });
  } catch (error) {
    throw error instanceof CsvError ? unclosedQuote() : error;
  }
  return lines;
}

/** An open quote runs on to the next one. The cell then keeps its opening mark, or has lines that name clips. */
function hasSwallowedRows(cells: readonly string[], { columns, delimiter }: Header): boolean {
  const fileAt = columns.indexOf('file');
  const isRow = (line: string): boolean => {
    const own = line.split(delimiter).map((cell) => cell.trim());
    if (extname(cells[fileAt] ?? '')) return own.length > 1 && isAudioFileName(own[fileAt] ?? '');
    return own.length > 1 && /^\S*\d\S*$/.test(own[fileAt] ?? '');
  };
  const isOpen = (cell: string): boolean => {
    const [first, ...later] = cell.split('\n');
    // With the file to the right of the text, the first line holds this row's own.
    return cell.startsWith('"') || later.some(isRow) || first!.split(delimiter).slice(1).some(isAudioFileName);
  };
  return cells.some((cell) => cell.includes('\n') && isOpen(cell));
}

/**
 * Most programs write tab-separated values with no quoting, and spreadsheets with it. So marks quote a cell only if
 * they enclose all of it as a spreadsheet's would, and never both a tab and a line end. Any others are its text.
 */
function* tabbedLines(body: string, { number: headerLine, delimiter, columns }: Header): Generator<Line> {
  const cellPattern = (barred: string): RegExp =>
    new RegExp(`(?: *"([^"${barred}]*(?:""[^"${barred}]*)*)" *|([^${delimiter}\n]*))([${delimiter}\n]|$)`, 'y');
  const [withLineEnds, withDelimiters] = [cellPattern(delimiter), cellPattern('\n')];
  const read = (pattern: RegExp, start: number): { cells: string[]; end: number } => {
    const cells: string[] = [];
    pattern.lastIndex = start;
    for (;;) {
      const [, quoted, plain, after] = pattern.exec(body)!;
      cells.push(plain ?? quoted!.replaceAll('""', '"'));
      if (after !== delimiter) return { cells, end: pattern.lastIndex - after!.length };
    }
  };
  for (let [number, start] = [headerLine + 1, 0]; start < body.length;) {
    const first = read(withLineEnds, start);
    const { cells, end } = first.cells.length > columns.length ? read(withDelimiters, start) : first;
    const raw = body.slice(start, end);
    yield { number, cells, raw };
    number += raw.split('\n').length;
    start = end + 1;
  }
}

/** Spare cells come from a delimiter in an unquoted text. Only where the text is the last column is that certain. */
function fitCells(place: string, { cells, raw }: Line, { columns, delimiter }: Header): string[] {
  const textAt = columns.indexOf('text');
  // In a row that leaves out its last cells, the only sign is a space after that one delimiter.
  const isCut = cells[textAt] && cells[textAt + 1] && raw.includes(`${cells[textAt]}${delimiter} ${cells[textAt + 1]}`);
  const isSpacedThroughout = (): boolean =>
    !raw
      .split(delimiter)
      .slice(1)
      .some((cell) => /^\S/.test(cell));
  const hasSpareCells = cells.slice(columns.length).some((cell) => cell.trim());
  if (!hasSpareCells && (!isCut || isSpacedThroughout())) return cells;
  if (columns.at(-1) === 'text') {
    const text = raw.split(delimiter).slice(columns.length - 1 - cells.length);
    return [...cells.slice(0, columns.length - 1), text.join(delimiter)];
  }
  const fix =
    textAt < 0
      ? 'Join key terms with "|", and put double quotes round the cell.'
      : 'Put double quotes round the text, straight and not curly.';
  throw new InputError(`${place}: a ${JSON.stringify(delimiter)} seems to cut a cell in two. ${fix}`);
}
