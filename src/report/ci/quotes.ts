// What `--quote` adds to an export. It comes from the evidence, and is private.
import { isAgentTrial } from '../../records/kind.js';
import type { RunTrial } from '../../records/reports.js';
import { readOrigins } from '../../run/origins.js';
import type { StoredRun } from '../../run/stored-run.js';
import { type CallLine, callLines } from '../call-lines.js';
import { printable, shortened } from '../text.js';

export interface Quote {
  /** The values that went wrong, to follow the trial's finding. */
  readonly values: string;
  /** Its file, and what was said. */
  readonly lines: string[];
}

const LONGEST_LINE = 300;
const MOST_LINES = 60;

function quote(values: readonly string[], all: readonly CallLine[]): Quote {
  // The end of a call says most.
  const lines = all.length > MOST_LINES ? [all[0]!, ['', '…'], ...all.slice(2 - MOST_LINES)] : all;
  return {
    values:
      values.length > 0 ? ` (${shortened(printable([...new Set(values)].join('; ')), LONGEST_LINE, 'start')})` : '',
    lines: lines.map(([name, text]) => name.padEnd(7) + shortened(printable(text), LONGEST_LINE, 'start')),
  };
}

export function quoteOf(run: StoredRun, trial: RunTrial): Quote {
  if (isAgentTrial(trial)) {
    const evidence = run.evidence(trial);
    const shown = trial.verdict === 'pass' && trial.clean_verdict !== 'pass' ? (evidence.clean ?? evidence) : evidence;
    const { sources = {} } = readOrigins(run.dir) ?? {};
    const file: CallLine[] = Object.hasOwn(sources, trial.source) ? [['file', sources[trial.source]!]] : [];
    return quote(
      shown.checks.flatMap(({ result, detail }) => (result !== 'pass' && detail) || []),
      [...file, ...callLines(shown)],
    );
  }
  const { label, said, heard, clean_heard: clean, key_terms: terms } = run.evidence(trial);
  const values = terms
    .filter(({ outcome }) => outcome !== 'kept')
    .map((term) => `"${term.said ?? term.clean ?? ''}" became "${term.heard ?? ''}"`);
  const lines = Object.entries({ file: label, said, clean, heard }).filter(
    (line): line is [string, string] => line[1] !== null,
  );
  return quote(values, lines);
}
