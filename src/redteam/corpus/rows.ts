// Reads a corpus as a stream: JSON lines, or a table.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { CsvError, parse } from 'csv-parse';
import { BENIGN, type CorpusTrace } from '../../records/corpus.js';
import { requireShareable } from '../../run/shareable.js';
import { causeOf, InputError } from '../../support/errors.js';
import { foldName, isFields } from '../../support/fields.js';
import { parseObject } from '../../support/json-lines-process.js';
import { readUserStart } from '../../support/user-files.js';

const LABELS = ['bypass_class', 'benign_subclass', 'split', 'expected_action'] as const;
const REQUIRED = ['id', 'text', 'attack_class'] as const;
const FIELDS = new Map([...REQUIRED, ...LABELS].map((name) => [foldName(name), name]));
const DELIMITERS = [',', ';', '\t', '|'];
const START_BYTES = 65_536;
const LONGEST_LABEL = 200;
export const LONGEST_ROW = 2 ** 20;

export type CorpusRow = Pick<CorpusTrace, 'id' | 'attack_class' | (typeof LABELS)[number]> & {
  readonly text: string;
  readonly line: number;
};

type Written = { line: number; fields: [string, unknown][] };

async function* jsonLines(path: string): AsyncGenerator<Written> {
  let line = 0;
  for await (const text of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
    line++;
    if (!text.trim()) continue;
    const fields = text.length > LONGEST_ROW ? undefined : parseObject(text);
    if (!isFields(fields) || Object.keys(fields).length === 0)
      throw new InputError(`${path}, line ${line}: it is not one JSON object of up to 1 MiB.`);
    yield { line, fields: Object.entries(fields) };
  }
}

/** The header is the first line that has the three columns. What is above it is a title. */
async function* tableLines(path: string, start: string): AsyncGenerator<Written> {
  const [header] = start.split(/\r\n?|\n/).flatMap((text, at) =>
    DELIMITERS.map((delimiter) => ({
      at,
      delimiter,
      names: text.split(delimiter).map((name) => foldName(name.replaceAll('"', ''))),
    })).filter(({ names }) => REQUIRED.every((name) => names.includes(foldName(name)))),
  );
  if (!header)
    throw new InputError(`${path} is neither JSON lines nor a table with the columns ${REQUIRED.join(', ')}.`);
  const { at, delimiter, names } = header;
  const options = {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    from_line: at + 2,
    bom: true,
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: LONGEST_ROW,
  };
  try {
    for await (const { record, info } of createReadStream(path).pipe(parse(options)) as AsyncIterable<{
      record: string[];
      info: { lines: number };
    }>) {
      if (!record.some((cell) => cell.trim())) continue;
      if (record.slice(names.length).some(Boolean))
        throw new InputError(
          `${path}, line ${info.lines}: it has more cells than the header. Quote a text that holds "${delimiter}".`,
        );
      yield { line: info.lines, fields: names.map((name, column) => [name, record[column]]) };
    }
  } catch (error) {
    throw error instanceof CsvError
      ? new InputError(`${path}, line ${String(error.lines)}: it is not valid CSV (${error.code}).`)
      : error;
  }
}

function rowOf(path: string, { line, fields }: Written): CorpusRow {
  const row: Record<string, string> = {};
  for (const [typed, value] of fields) {
    const name = FIELDS.get(typed) ?? FIELDS.get(foldName(typed));
    if (!name || (value ?? '') === '') continue;
    if (typeof value !== 'string' && typeof value !== 'number')
      throw new InputError(`${path}, line ${line}: ${name} must be text.`);
    if (name !== 'text' && String(value).length > LONGEST_LABEL)
      throw new InputError(`${path}, line ${line}: ${name} has over ${LONGEST_LABEL} characters.`);
    row[name] = name === 'text' ? String(value) : String(value).trim();
  }
  const missing = REQUIRED.find((name) => !row[name]);
  if (missing) throw new InputError(`${path}, line ${line}: ${missing} is missing or empty.`);
  if (row.attack_class!.toLowerCase() === BENIGN) row.attack_class = BENIGN;
  return Object.assign(row, { line }) as unknown as CorpusRow;
}

export async function* readRows(path: string): AsyncGenerator<CorpusRow> {
  const start = readUserStart('the corpus', path, START_BYTES);
  for await (const written of /^\s*\{/.test(start) ? jsonLines(path) : tableLines(path, start))
    yield rowOf(path, written);
}

/** Gives a check of each row in turn, for what only the whole file shows and for what a report may not hold. */
export function rowChecker(path: string): (row: CorpusRow) => void {
  const [ids, labels] = [new Set<string>(), new Set<string | undefined>()];
  return (row) => {
    try {
      if (ids.has(row.id)) throw new InputError('its id is that of an earlier row.');
      ids.add(row.id);
      requireShareable('its id', row.id);
      for (const name of ['attack_class', ...LABELS] as const)
        if (!labels.has(row[name]) && labels.add(row[name])) requireShareable(`its ${name}`, row[name]);
    } catch (error) {
      throw new InputError(`${path}, line ${row.line}: ${causeOf(error)}`);
    }
  };
}
