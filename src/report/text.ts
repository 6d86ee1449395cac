import { isAbsolute, relative } from 'node:path';
import { styleText } from 'node:util';
import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import type { Conditions } from '../channel/conditions.js';
import type { Rate } from '../measure/statistics.js';

export const WIDTH = 80;
const GAP = '  ';
/** A table's last column gives way first, down to this. */
const LEAST_LAST_WIDTH = 24;

export type Paint = (style: 'bold' | 'dim' | 'red' | 'green' | 'yellow', text: string) => string;

export function painter(colour: boolean): Paint {
  return colour ? (style, text) => styleText(style, text) : (_, text) => text;
}

/** A transcript or a file name could hold codes that a terminal obeys. */
export function printable(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

/** Wraps `text` to the width, with `lead` before its first line and as much space before the others. */
export function hanging(lead: string, text: string): string {
  const indent = stringWidth(lead);
  return lead + wrapAnsi(text, WIDTH - indent, { hard: true }).replaceAll('\n', `\n${' '.repeat(indent)}`);
}

function fittedWidths(rows: readonly (readonly string[])[], room: number): number[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.min(room, Math.max(most, stringWidth(row[column] ?? ''))), 0),
  );
  const last = widths.length - 1;
  for (let over = widths.reduce((sum, width) => sum + width, GAP.length * last) - room; over > 0; over--)
    widths[widths[last]! > LEAST_LAST_WIDTH ? last : widths.indexOf(Math.max(...widths))]!--;
  return widths;
}

/** One text for each row, with the columns lined up. Where they do not fit, cells are wrapped: the last, then the widest. */
export function columns(rows: readonly (readonly string[])[], indent = ''): string[] {
  const widths = fittedWidths(rows, WIDTH - indent.length);
  const wrapped = (cell: string, width: number): string[] =>
    stringWidth(cell) > width ? wrapAnsi(cell, width, { hard: true }).split('\n') : [cell];
  const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - stringWidth(text)));
  return rows.map((row) => {
    const cells = row.map((cell, column) => wrapped(cell, widths[column]!));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, line) =>
      (indent + cells.map((cell, column) => padded(cell[line] ?? '', widths[column]!)).join(GAP)).trimEnd(),
    ).join('\n');
  });
}

/** At most `width` columns of a terminal. By default it keeps the end, where file names differ. */
export function shortened(text: string, width: number, kept: 'start' | 'end' = 'end'): string {
  if (stringWidth(text) <= width) return text;
  const characters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  let room = width - 1;
  const fitting = (some: string[]): string[] =>
    some.filter((character) => room > 0 && (room -= stringWidth(character)) >= 0);
  return kept === 'start' ? `${fitting(characters).join('')}…` : `…${fitting(characters.reverse()).reverse().join('')}`;
}

/** Relative, if it is under the working folder. A path is never wrapped, so that it can be clicked or copied. */
export function shownPath(path: string): string {
  const nearby = relative('.', path) || '.';
  return printable(nearby.startsWith('..') || isAbsolute(nearby) ? path : nearby);
}

export function shortHashes(text: string): string {
  return text.replace(/(sha256:[0-9a-f]{8})[0-9a-f]+/g, '$1');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatScore(value: number | null): string {
  return value === null ? '-' : value.toFixed(2);
}

/** "3 of 4 (75%, 95% interval 30-95%)" */
export function formatRate({ count, total, rate, low, high }: Rate): string {
  const percent = (share: number | null): number => Math.round(100 * share!);
  return total === 0
    ? 'none tested'
    : `${count} of ${total} (${percent(rate)}%, 95% interval ${percent(low)}-${percent(high)}%)`;
}

const FIGURES: [key: keyof Conditions, name: string, unit: string][] = [
  ['snr_db', 'SNR', ' dB'],
  ['snr_band_db', 'in band', ' dB'],
  ['talker_ratio_db', 'talker ratio', ' dB'],
  ['rt60_ms', 'RT60', ' ms'],
  ['loss_percent', 'loss', '%'],
  ['late_percent', 'late', '%'],
  ['fec_percent', 'packets with FEC', '%'],
  ['jitter_ms', 'jitter', ' ms'],
  ['reordered_percent', 'reordered', '%'],
  ['clipped_percent', 'clipped', '%'],
  ['echo_loss_db', 'echo loss', ' dB'],
  ['echo_delay_ms', 'echo delay', ' ms'],
];

/** The mean of what was measured, with what was asked for beside it. */
export function formatConditions(measured: readonly Conditions[], asked: Conditions): string {
  const figures = FIGURES.flatMap(([key, name, unit]) => {
    if (!measured.some((conditions) => key in conditions)) return [];
    const values = measured.flatMap((conditions) => conditions[key] ?? (unit === '%' ? 0 : []));
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    if (unit === '%' && mean === 0 && !asked[key]) return [];
    return `${name} ${mean.toFixed(unit === ' ms' ? 0 : 1)}${unit}${key in asked ? ` (asked ${asked[key]})` : ''}`;
  });
  return figures.join(', ');
}
