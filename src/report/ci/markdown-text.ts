import type { Outcome } from '../../records/run.js';
import { printable } from '../text.js';

// Every piece is bounded, so that no document of a few of them nears the 65,536 characters of a GitHub comment.

const LONGEST_NAME = 100;
const LONGEST_PROSE = 400;
const MOST_ROWS = 30;
const MOST_TABLE_BYTES = 10_000;
const MARKS = { passed: '✅', failed: '❌', inconclusive: '⚠️', unjudged: 'ℹ️' };

/** Keeps both ends: chains differ at either. */
function clipped(text: string, length: number): string {
  const characters = [...printable(text).trim()];
  return characters.length > length
    ? characters.toSpliced(length / 2, characters.length - length + 1, '…').join('')
    : characters.join('');
}

function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** A user's name as a code span, in which GitHub finds no markup, mention, link or emoji. */
export function code(name: string): string {
  const text = clipped(name, LONGEST_NAME) || ' ';
  const [fence, pad] = [fenceFor(text, 1), text.includes('`') ? ' ' : ''];
  return fence + pad + text + pad + fence;
}

/** Our own sentence, which may quote a name. GitHub links a mention even when it is escaped, but not across a joiner. */
export function prose(text: string): string {
  return clipped(text, LONGEST_PROSE)
    .replace(/[\\`*_[\]<>&~$]/g, '\\$&')
    .replace(/[@#]|:(?=\S)|(?<=www)\./gi, '$&&#8288;');
}

export function fenced(language: string, lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Cells are Markdown already, but for their pipes. Rows past the bound are counted below the table. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string | false {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  let bytes = 0;
  const lines = rows
    .slice(0, MOST_ROWS)
    .map(line)
    .filter((text) => (bytes += Buffer.byteLength(text)) <= MOST_TABLE_BYTES);
  const more = rows.length > lines.length ? [`\nAnd ${rows.length - lines.length} more.`] : [];
  return rows.length > 0 && [line(headings), line(headings.map(() => '---')), ...lines, ...more].join('\n');
}

/** Opens on the answer, and ends with an empty line, so that another can follow it in one file. */
export function markdown(title: string, outcome: Outcome, blocks: readonly (string | false | undefined)[]): string {
  const reasons = outcome.reasons.length > 0 && `**${prose(outcome.reasons.join('; '))}**`;
  return `${[`### ${MARKS[outcome.result]} Voicelane ${title}`, reasons, ...blocks].filter(Boolean).join('\n\n')}\n\n`;
}
