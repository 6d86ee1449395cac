// A scenario with `cases:` is one scenario for each row of a table.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';
import { causeOf, InputError } from '../../support/errors.js';
import type { FieldPath } from '../../support/field-path.js';
import { foldName, isFields } from '../../support/fields.js';
import { readUserText, spelledOnDisk } from '../../support/user-files.js';
import type { Checked } from '../../support/yaml-file.js';
import { isRegex } from './patterns.js';
import { escaped } from './phrasebook.js';

export const MOST_CASES = 10_000;
const MOST_BYTES = 8 * 2 ** 20;
/** Not the `\p{L}` of a regular expression. */
const SLOT = /(?<!\\[pPu])\{ *(\p{L}[\p{L}\p{N}_ -]*?) *\}/gu;
const DELIMITERS = [',', ';', '\t', '|'];
const MOST_TITLE_LINES = 20;

export interface Case {
  /** Its `id` cell, or else its number. */
  readonly name: string;
  /** Its file and line, for a message. */
  readonly place: string;
  readonly fields: unknown;
}

function slotsIn(value: unknown): string[] {
  if (typeof value === 'string') return [...value.matchAll(SLOT)].map(([, name]) => name!);
  return typeof value === 'object' && value ? Object.values(value).flatMap(slotsIn) : [];
}

/** The header is the first line that names every slot. What is above it is a title. */
function readRows(path: string, slots: readonly string[]): { line: number; cells: Map<string, string> }[] {
  const text = readUserText('the cases', path, MOST_BYTES)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .normalize();
  const lines = text.split('\n');
  const [header] = lines
    .slice(0, MOST_TITLE_LINES)
    .flatMap((line, at) =>
      DELIMITERS.map((delimiter) => ({
        at,
        delimiter,
        names: line.split(delimiter).map((it) => foldName(it.replaceAll('"', ''))),
      })),
    )
    .map((it) => ({ ...it, lacks: slots.filter((slot) => !it.names.includes(foldName(slot))) }))
    .sort((a, b) => a.lacks.length - b.lacks.length);
  const { at, delimiter, names, lacks } = header!;
  if (lacks.length > 0) throw new InputError(`${path} has no column "${lacks[0]}", which the scenario uses.`);
  const twice = slots.find((slot) => names.indexOf(foldName(slot)) !== names.lastIndexOf(foldName(slot)));
  if (twice) throw new InputError(`${path} has two columns "${twice}". Keep one.`);
  let records: { record: string[]; info: { lines: number } }[];
  try {
    const body = '\n'.repeat(at + 1) + lines.slice(at + 1).join('\n');
    records = parse(body, { delimiter, info: true, trim: true, relax_column_count: true, relax_quotes: true }) as never;
  } catch (error) {
    throw new InputError(`${path} is not valid CSV: ${causeOf(error)}`);
  }
  const needed = 1 + Math.max(...slots.map((slot) => names.indexOf(foldName(slot))));
  return records
    .filter(({ record }) => record.some((cell) => cell.trim()))
    .map(({ record, info: { lines: line } }) => {
      if (record.slice(names.length).some(Boolean) || record.length < needed)
        throw new InputError(
          `${path}, line ${line}: it has ${record.length} cells, and the header ${names.length}. Quote a cell that holds "${delimiter}".`,
        );
      return { line, cells: new Map(names.map((name, column) => [name, record[column]?.trim() ?? ''])) };
    });
}

/** An argument or a fact that is only an empty cell is left out. */
function filled(value: unknown, cells: Map<string, string>, tableDir: string, path: FieldPath = []): unknown {
  if (Array.isArray(value)) return value.map((item, at) => filled(item, cells, tableDir, [...path, at]));
  if (isFields(value)) {
    const mayLack = path.some((step) => /^(args|facts)$/i.test(String(step)));
    const entries = Object.entries(value).map(
      ([key, inner]) => [key, filled(inner, cells, tableDir, [...path, key]), inner] as const,
    );
    return Object.fromEntries(entries.filter(([, now, was]) => !(mayLack && now === '' && was !== '')));
  }
  if (typeof value !== 'string') return value;
  const text = value.replace(SLOT, (_, name: string) =>
    (isRegex(value) ? escaped : String)(cells.get(foldName(name))!),
  );
  const beside =
    /^play$/i.test(String(path.at(-1))) && text && text !== value && resolve(tableDir, spelledOnDisk(tableDir, text));
  return beside && existsSync(beside) ? beside : text;
}

/** Nothing if it names no table. */
export function casesOf({ value, refuse }: Checked<unknown>, dir: string): Case[] | undefined {
  const entries = Object.entries(isFields(value) ? value : {});
  const [key, named] = entries.find(([name]) => foldName(name) === 'cases') ?? [];
  if (key === undefined) return undefined;
  if (typeof named !== 'string') throw refuse([key], 'must be the path of a CSV file.');
  const template = Object.fromEntries(entries.filter(([name]) => !['cases', 'description'].includes(foldName(name))));
  const slots = [...new Set(slotsIn(template))];
  if (slots.length === 0)
    throw refuse([key], 'is not used. Write a column as {name} in a turn, a fact or an expectation.');
  const path = resolve(dir, spelledOnDisk(dir, named));
  const rows = readRows(path, slots);
  if (rows.length === 0 || rows.length > MOST_CASES)
    throw refuse([key], `has ${rows.length} rows. Give it from 1 to ${MOST_CASES}.`);
  return rows.map(({ line, cells }, at) => ({
    name: cells.get('id') || String(at + 1),
    place: `${named}, line ${line}`,
    fields: filled(template, cells, dirname(path)),
  }));
}
