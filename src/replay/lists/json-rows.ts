import { InputError } from '../../support/errors.js';
import { columnsOf, givesWords, repeatedColumn } from './columns.js';
import { NoListError, type WrittenRow } from './rows.js';
import { linesOf } from './table.js';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Key terms come as an array, and Hugging Face exports a clip as an object with a path. */
function asCell(value: unknown): string {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== 'object').join('|');
  const own = isRecord(value) ? value.path : value;
  return typeof own === 'string' || typeof own === 'number' || typeof own === 'boolean' ? String(own) : '';
}

function* valuesOf(path: string, content: string): Generator<[place: string, value: unknown]> {
  const whole = parsed(content);
  if (Array.isArray(whole)) for (const [index, value] of whole.entries()) yield [`${path}, item ${index + 1}`, value];
  else if (whole !== undefined) yield [path, whole];
  else
    for (const { number, line } of linesOf(content)) if (line.trim()) yield [`${path}, line ${number}`, parsed(line)];
}

/** The rows of JSON Lines, or of one JSON array. */
export function* jsonRows(path: string, content: string): Generator<WrittenRow> {
  let [hasRows, hasWords] = [false, false];
  let last = { keys: '', columns: [] as string[] };
  for (const [place, value] of valuesOf(path, content)) {
    if (!isRecord(value))
      throw new InputError(`${place}: this is not a JSON object. Write one whole object on each line.`);
    const keys = Object.keys(value);
    if (last.keys !== keys.join()) last = { keys: keys.join(), columns: columnsOf(keys) };
    const { columns } = last;
    if (!columns.includes('file')) {
      throw new (hasRows ? InputError : NoListError)(`${place}: no field names a clip. Add "file".`);
    }
    const repeated = repeatedColumn(columns);
    if (repeated) throw new InputError(`${place}: two fields give the ${repeated}. Keep one.`);
    hasRows = true;
    hasWords ||= givesWords(columns);
    yield { place, columns, cells: Object.values(value).map(asCell) };
  }
  if (hasRows && !hasWords)
    throw new NoListError(`${path} has no "text" field, and no "key_terms". Add one; it may be empty.`);
}
