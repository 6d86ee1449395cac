import type { ReplayEvidence, ReplayReport, ReplayTrial } from '../records/replay.js';
import { referenceName } from '../replay/reference-name.js';
import { judgedTerms } from '../run/set-aside.js';
import {
  channelHeading,
  closingLines,
  paintResult,
  survivalLine,
  survivalResult,
  transportName,
} from './terminal-run.js';
import { columns, formatScore, hanging, type Paint, printable, shortened } from './text.js';

const LONGEST_LABEL = 32;
/** Of a long text, only the words this near a difference are shown. */
const CONTEXT_WORDS = 8;

/** One side of the comparison, with [brackets] around each run of words that the other side lacks. */
function markedWords(words: ReplayEvidence['words'], side: 'said' | 'clean' | 'heard', paint: Paint): string {
  const differs = (index: number): boolean => (words[index]?.kind ?? 'same') !== 'same';
  const isShown = (index: number): boolean =>
    words.slice(Math.max(0, index - CONTEXT_WORDS), index + CONTEXT_WORDS + 1).some(({ kind }) => kind !== 'same');
  const parts: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const start = index;
    while (differs(start) && differs(index + 1)) index++;
    const text = printable(
      words
        .slice(start, index + 1)
        .flatMap((word) => word[side] ?? [])
        .join(' '),
    );
    if (differs(start)) parts.push(paint('red', `[${text}]`));
    else if (isShown(start)) parts.push(text);
    else if (parts.at(-1) !== '…') parts.push('…');
  }
  return parts.join(' ');
}

function keyTermFault(term: ReplayEvidence['key_terms'][number]): string[] {
  const { outcome, clean, said = clean, heard } = term;
  const faults = {
    kept: [],
    lost: [`"${said}" was lost`],
    added: [`"${heard}" was added`],
    changed: [`"${said}" became "${heard}"`],
    wrong_value: [`wrong value: "${said}" became "${heard}"`],
  };
  return faults[outcome].map(printable);
}

function details(trial: ReplayTrial, evidence: ReplayEvidence, paint: Paint): string[] {
  const line = (name: string, text: string): string => hanging(`      ${paint('dim', name.padEnd(7))}`, text);
  const { status, reason } = trial.phone_survival;
  const error = evidence.attempts.at(-1)?.error;
  const faults = evidence.key_terms.filter((term) => !term.set_aside).flatMap(keyTermFault);
  const aside = evidence.key_terms
    .filter((term) => term.set_aside)
    .map(
      ({ said, outcome }) =>
        `"${said}" is lost on the clean twin, ${outcome === 'kept' ? 'but heard here' : 'and here too'}`,
    );
  const name = referenceName(trial, evidence);
  const differs = evidence.words.some(({ kind }) => kind !== 'same');
  const showsTwin = (status === 'untested' || aside.length > 0) && !(differs && name === 'clean');
  return [
    ...(differs
      ? [
          line(name, markedWords(evidence.words, name === 'clean' ? 'clean' : 'said', paint)),
          line('heard', markedWords(evidence.words, 'heard', paint)),
        ]
      : []),
    ...(faults.length > 0 ? [line('key', faults.join('; '))] : []),
    ...(aside.length > 0 ? [line('aside', printable(aside.join('; ')))] : []),
    ...(status === 'untested' ? [line('why', error ? printable(error) : reason)] : []),
    ...(showsTwin && evidence.clean_heard ? [line('clean', shortened(printable(evidence.clean_heard), 200))] : []),
  ];
}

function keyTermCell(trial: ReplayTrial): string {
  const { kept, total } = judgedTerms(trial);
  const aside = trial.key_terms.set_aside;
  return total > 0 ? `${kept} of ${total}${aside ? `, ${aside.total} aside` : ''}` : '-';
}

export function formatReplay(
  { report, evidence }: { report: ReplayReport; evidence: Record<string, ReplayEvidence> },
  paint: Paint,
): string {
  const first = report.trials[0]!;
  const lines = [
    hanging(
      '',
      `Simulated channels, sent through ${transportName(first)} and heard by ${printable(first.versions.recogniser!)}.`,
    ),
  ];
  if (report.trials.some((trial) => trial.has_labels)) {
    lines.push(
      hanging('', "Clips with no text are judged on their key terms. WER is against the clean twin's transcript."),
    );
  }
  if (report.trials.some((trial) => trial.text_origin === 'clean_twin' && !trial.has_labels)) {
    lines.push("Where no text was given, the clean twin's transcript stands in for it.");
  }
  for (const tally of report.summary.channels) {
    const trials = report.trials.filter((trial) => trial.channel === tally.channel);
    const cells = trials.map((trial) => [
      shortened(printable(evidence[trial.id]!.label), LONGEST_LABEL),
      paintResult(survivalResult(trial), paint),
      keyTermCell(trial),
      // A twin always agrees with itself.
      ...[trial.wer, trial.text_origin === 'given' ? trial.clean_wer : null, trial.stoi].map(formatScore),
    ]);
    const headings = ['clip', 'result', 'key terms', 'WER', 'clean', 'STOI'].map((heading) => paint('dim', heading));
    const [header, ...rows] = columns([headings, ...cells], '  ');
    lines.push('', ...channelHeading(trials, paint), header!);
    trials.forEach((trial, index) => lines.push(rows[index]!, ...details(trial, evidence[trial.id]!, paint)));
    if (report.summary.channels.length > 1) lines.push(hanging('  ', survivalLine(tally)));
  }
  lines.push('', hanging('', paint('bold', survivalLine(report.summary))), ...closingLines(report, paint));
  return lines.join('\n');
}
