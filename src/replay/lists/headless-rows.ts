// Lists with no header and no quoting, whose lines start with a clip's name.

import { InputError } from '../../support/errors.js';
import type { WrittenRow } from './rows.js';
import { linesOf } from './table.js';

const COLUMNS = ['file', 'text'];

/** LibriSpeech's: a name, a space and the text. */
export function* spacedRows(path: string, content: string): Generator<WrittenRow> {
  for (const { number, line } of linesOf(content)) {
    const cells = /^(\S+)\s*(.*)$/s.exec(line.trim())?.slice(1);
    if (cells) yield { place: `${path}, line ${number}`, columns: COLUMNS, cells };
  }
}

const PIPED_LINE = /^[^|,;\t\n]+\|/m;

const unquoted = (cell: string): string => cell.replace(/^"(.*)"$/, '$1').replaceAll('""', '"');

export const hasPipedRows = (content: string): boolean => PIPED_LINE.test(content);

/** LJSpeech's: a name, the text as it was printed, and the text as it was spoken. What is above the first is a title. */
export function pipedRows(path: string, content: string): WrittenRow[] {
  const lines = [...linesOf(content)].filter(({ line }) => /[^\s|,;]/.test(line));
  const rows = lines.slice(lines.findIndex(({ line }) => hasPipedRows(line))).map(({ number, line }) => {
    const place = `${path}, line ${number}`;
    if (!line.includes('|'))
      throw new InputError(`${place}: no "|" follows the clip's name. Keep each row on one line.`);
    const cells = line.split('|').map((cell) => cell.trim());
    // Only a program that quotes every cell quotes a name.
    return { place, cells: cells[0]!.startsWith('"') ? cells.map(unquoted) : cells };
  });
  // Sets in this layout may add a speaker, before or after the text. That column is much the shorter.
  const lengths: number[] = [];
  const counts: number[] = [];
  for (const { cells } of rows) {
    cells.slice(1).forEach((cell, i) => {
      lengths[i] = (lengths[i] ?? 0) + cell.length;
      counts[i] = (counts[i] ?? 0) + Number(cell !== '');
    });
  }
  const means = lengths.map((length, i) => length / (counts[i] || 1));
  const leastMean = means.reduce((a, b) => Math.max(a, b), 0) * 0.6;
  const widths = rows.map(({ cells }) => cells.length).sort((a, b) => a - b);
  const usualWidth = Math.max(3, widths[widths.length >> 1]!);
  return rows.map(({ place, cells: [file, ...rest] }) => {
    if (rest.slice(usualWidth - 1).some(Boolean))
      throw new InputError(`${place}: a "|" cuts a text in two. Remove it.`);
    return {
      place,
      columns: COLUMNS,
      cells: [file!, rest.findLast((cell, i) => cell && means[i]! >= leastMean) ?? ''],
    };
  });
}
