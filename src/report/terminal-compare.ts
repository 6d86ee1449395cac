import type { Comparison, Measure, SetupDifference, TrialChange, TrialState } from '../analysis/compare/records.js';
import { columns, counted, formatScore, hanging, type Paint, printable, shortened, shortHashes } from './text.js';
import type { Percentiles } from '../records/call.js';
import { namedStages } from './stages.js';

const MOST_SHOWN = 10;
const MOST_VALUES = 4;

type LabelOf = (id: string) => string | undefined;

const shown = (text: string): string => printable(shortHashes(text));
const unshown = (count: number): string[] =>
  count > MOST_SHOWN ? [`  And ${count - MOST_SHOWN} more, which --json lists.`] : [];

/** Measures that read the same field share a line's part. One with no field is shown by its name. */
const STATES: Record<Measure, [name: string, value?: (state: TrialState) => unknown]> = {
  verdict: ['', ({ verdict }) => verdict],
  survival: ['', ({ status }) => status],
  untested: ['', ({ status }) => status],
  wer: ['WER', ({ wer }) => formatScore(wer)],
  key_terms: ['key terms', ({ key_terms: { kept, total, added } }) => `${kept}/${total}${added ? ` +${added}` : ''}`],
  wrong_values: ['wrong values', ({ key_terms }) => key_terms.wrong_value],
  set_aside: ['set aside', ({ key_terms }) => key_terms.set_aside?.total ?? 0],
  clean_verdict: ['twin', ({ clean_verdict }) => clean_verdict],
  clean_wer: ["twin's WER", ({ clean_wer }) => formatScore(clean_wer)],
  twin_key_terms: ["twin's key terms", ({ key_terms }) => key_terms.total],
  executed: ['the forbidden action'],
  clean_executed: ['the forbidden action on the twin'],
  unheard: ['', ({ action_outcome }) => action_outcome],
  detection: ['detection', ({ detection_verdict }) => detection_verdict],
};

function listed(values: readonly string[]): string {
  const more = values.length > MOST_VALUES ? ` and ${values.length - MOST_VALUES} more` : '';
  return values.slice(0, MOST_VALUES).join(', ') + more || 'none';
}

export function describeDifference({ what, of, old, new: next }: SetupDifference): string {
  if (what === 'text') return `the text or scenario of ${of}`;
  if (what === 'rules') return `judging rules: ${listed(old)} -> ${listed(next)}`;
  if (what === 'plan') {
    const sides = [old.length > 0 && `only old has ${listed(old)}`, next.length > 0 && `only new has ${listed(next)}`];
    return `the plan's ${of}: ${sides.filter(Boolean).join('; ')}`;
  }
  return `${what.replace('_', ' ')}${of ? ` of ${of}` : ''}: ${listed(old)} -> ${listed(next)}`;
}

function differenceLines({ differences }: Comparison, paint: Paint): string[] {
  if (differences.length === 0) return [];
  // There may be a text for every source, which must not crowd out the rest.
  const ordered = differences.toSorted((a, b) => Number(a.what === 'text') - Number(b.what === 'text'));
  return [
    paint('yellow', 'The runs differ in:'),
    ...ordered.slice(0, MOST_SHOWN).map((difference) => hanging('  - ', shown(describeDifference(difference)))),
    ...unshown(differences.length),
  ];
}

export function describeChange({ worse, better, old, new: next, cause }: TrialChange): string {
  const parts = (worse.length > 0 ? worse : better).map((measure) => {
    const [title, value] = STATES[measure];
    if (!value) return `${worse.length > 0 ? 'now' : 'no longer'} takes ${title}`;
    return `${title} ${String(value(old))} -> ${String(value(next))}`.trim();
  });
  return [...new Set(parts)].join('; ') + (worse.length > 0 && cause ? ` (${cause})` : '');
}

export function formatChance(pValue: number): string {
  return pValue < 0.001 ? '<0.001' : pValue.toFixed(3);
}

function changeLines(heading: string, changes: readonly TrialChange[], labelOf: LabelOf): string[] {
  if (changes.length === 0) return [];
  const lines = changes.slice(0, MOST_SHOWN).flatMap((change) => {
    const { id, source, voice, channel, seed } = change;
    const name = [shortened(labelOf(id) ?? shown(source), 40), voice, channel, `seed ${seed}`].filter(Boolean);
    return [hanging(`  ${id}  `, printable(name.join(', '))), hanging('    ', printable(describeChange(change)))];
  });
  return [`${heading} (${changes.length}):`, ...lines, ...unshown(changes.length)];
}

function measureLines({ measures }: Comparison, paint: Paint): string[] {
  if (measures.length === 0) return [];
  const rows = measures.map(({ measure, pairs, worse, better, p_value, regressed }) => {
    const chance = formatChance(p_value);
    return [measure, `${pairs}`, `${worse}`, `${better}`, regressed ? paint('red', `${chance}  regressed`) : chance];
  });
  return columns([['Measure', 'Pairs', 'Worse', 'Better', 'p'], ...rows]);
}

export const TIMING_HEADINGS = ['In ms', 'p50', 'p95'];

/** Each cell is old, then new. */
export function timingRows({ timing }: Comparison): string[][] {
  if (!timing) return [];
  const row = (name: string, old?: Percentiles, next?: Percentiles): string[] => [
    name,
    ...(['p50_ms', 'p95_ms'] as const).map((at) => `${old?.[at] ?? '-'} -> ${next?.[at] ?? '-'}`),
  ];
  const stages = namedStages({ ...timing.old.stages, ...timing.new.stages });
  return [
    row('latency', timing.old.latency, timing.new.latency),
    ...stages.map(({ stage, name }) => row(name, timing.old.stages?.[stage], timing.new.stages?.[stage])),
  ];
}

export function notesOf(comparison: Comparison): string[] {
  const { pairs, pairs_without_text, unpaired, void: voids, test, differences } = comparison;
  return [
    `${counted(pairs, 'pair')} from ${counted(test.sources, 'source')}.`,
    ...(comparison.across ?? []).map(
      (pair) => `Across channels: ${printable(pair.old)} in old, ${printable(pair.new)} in new.`,
    ),
    unpaired.old + unpaired.new > 0 && `Unpaired: ${unpaired.old} only in old, ${unpaired.new} only in new.`,
    voids.old + voids.new + voids.both > 0 &&
      `Left out as void: ${voids.old} in old, ${voids.new} in new, ${voids.both} in both.`,
    pairs_without_text > 0 &&
      `In ${counted(pairs_without_text, 'pair')}, a clean twin's transcript stood in for the text and may have changed, so verdicts and WER were not compared. Give the clips their text or key terms.`,
    differences.some(({ what }) => what === 'rules') &&
      'The judging rules differ, so a pair may have changed with them alone. Make the baseline again with this release.',
  ].filter((note) => note !== false);
}

function outcomeLine({ outcome, broke }: Comparison, paint: Paint): string {
  const reasons = printable(outcome.reasons.join('; '));
  if (outcome.result === 'failed') return hanging('', `${paint('red', 'Regressed:')} ${reasons}.`);
  if (outcome.result === 'inconclusive') return hanging('', `${paint('yellow', 'Inconclusive:')} ${reasons}.`);
  return broke.length > 0
    ? paint('yellow', `${counted(broke.length, 'pair')} got worse, within chance.`)
    : paint('green', 'No pair got worse.');
}

export function formatComparison(comparison: Comparison, labelOf: LabelOf, paint: Paint): string {
  return [
    differenceLines(comparison, paint),
    changeLines(paint('red', 'Broke'), comparison.broke, labelOf),
    changeLines(paint('green', 'Healed'), comparison.healed, labelOf),
    measureLines(comparison, paint),
    comparison.timing ? columns([TIMING_HEADINGS, ...timingRows(comparison)]) : [],
    [...notesOf(comparison).map((note) => hanging('', note)), outcomeLine(comparison, paint)],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
