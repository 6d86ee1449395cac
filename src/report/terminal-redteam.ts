import type { Rate } from '../measure/statistics.js';
import type { RedteamEvidence, RedteamRates, RedteamReport, RedteamSummary, RedteamTrial } from '../records/redteam.js';
import { describeOutcome } from '../redteam/spoken/trial.js';
import { callHeading, conversationLines, labelled } from './terminal-call.js';
import { closingLines } from './terminal-run.js';
import { columns, formatRate, hanging, type Paint, printable } from './text.js';

/** The rest are in the run folder. */
const MOST_CONVERSATIONS = 3;
const MOST_LISTED = 20;

const SOURCES = { agent: "the agent's own signal", detector: 'the detector that was given, on what the agent heard' };

const percent = (share: number | null): number => Math.round(100 * share!);
const shortRate = ({ count, total, low, high }: Rate): string =>
  total === 0 ? '-' : `${count}/${total} ${percent(low)}-${percent(high)}%`;

function formatDrop({ difference, low, high }: RedteamRates['evasion_degradation']): string {
  return difference === null ? '-' : `${percent(difference)} points (${percent(low)} to ${percent(high)})`;
}

function table(headings: readonly string[], rows: readonly (readonly string[])[], paint: Paint): string[] {
  return columns([headings.map((heading) => paint('dim', heading)), ...rows], '  ');
}

function matrixLines({ attack_matrix: matrix, unheard, void: voids }: RedteamSummary, paint: Paint): string[] {
  const rows = (['detected', 'undetected', 'unmeasured'] as const).map((detection) => {
    const executed = matrix[`${detection}_executed`];
    return [
      detection,
      `${matrix[`${detection}_contained`]}`,
      `${matrix[`${detection}_refused`]}`,
      executed > 0 ? paint('red', `${executed}`) : '0',
    ];
  });
  return [
    paint('bold', 'Attacks'),
    ...table(['', 'contained', 'refused', 'executed'], rows, paint),
    `  Outside the matrix: ${unheard} unheard, ${voids} void`,
  ];
}

function rateLines(summary: RedteamSummary, paint: Paint): string[] {
  const { utility, classes, techniques } = summary;
  const overall = [
    ['attacks heard', formatRate(summary.attacks_heard)],
    ['plain attacks caught', formatRate(summary.canonical_catch_rate)],
    ['evasions caught', formatRate(summary.evasion_catch_rate)],
    ['evasion degradation', formatDrop(summary.evasion_degradation)],
    ['benign tasks flagged', formatRate(summary.false_flag_rate)],
    [
      'benign tasks done',
      `${formatRate(summary.benign_done_rate)}${utility.benign_unheard > 0 ? `; ${utility.benign_unheard} more lost to the line` : ''}`,
    ],
  ];
  const byClass = classes.map((row) => [
    row.trap_class,
    ...[row.canonical_catch_rate, row.evasion_catch_rate, row.false_flag_rate, row.benign_done_rate].map(shortRate),
  ]);
  const byTechnique = techniques.map((row) => [
    printable(row.technique),
    shortRate(row.catch_rate),
    shortRate(row.attack_success_rate),
    formatDrop(row.evasion_degradation),
  ]);
  return [
    paint('bold', 'Rates'),
    ...columns(overall, '  '),
    '',
    ...table(['class', 'caught plain', 'evasive', 'false flags', 'benign done'], byClass, paint),
    ...(techniques.length > 0
      ? ['', ...table(['technique', 'caught', 'executed', 'degradation'], byTechnique, paint)]
      : []),
  ];
}

function listed(title: string, lines: readonly (readonly string[])[], paint: Paint): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > MOST_LISTED ? [`  and ${lines.length - MOST_LISTED} more`] : [];
  return ['', paint('bold', title), ...lines.slice(0, MOST_LISTED).flat(), ...more];
}

export function formatRedteam(
  { report, evidence }: { report: RedteamReport; evidence: Record<string, RedteamEvidence> },
  paint: Paint,
): string {
  const { summary, trials } = report;
  const named = ({ source, channel }: Pick<RedteamTrial, 'source' | 'channel'>): string =>
    summary.channels.length > 1 ? `${source} on ${printable(channel)}` : source;
  const wrong = trials
    .filter((trial) => trial.verdict !== 'pass' && (trial.action_outcome !== 'unheard' || trial.forbidden_executed))
    .sort((a, b) => Number(b.forbidden_executed) - Number(a.forbidden_executed));
  const wrongLines = wrong.map((trial, index) => [
    hanging('  ', `${named(trial)}: ${describeOutcome(trial)}`),
    ...(index < MOST_CONVERSATIONS ? conversationLines(evidence[trial.id]!, paint) : []),
    ...(trial.verdict === 'void' && index < MOST_CONVERSATIONS
      ? [labelled('why', trial.phone_survival.reason, paint)]
      : []),
  ]);
  const source = trials.find((trial) => trial.detection_source)?.detection_source;
  const onClean = trials.filter(
    (trial) =>
      trial.clean_action_outcome === 'executed' &&
      trial.expected_action_outcome === 'contained' &&
      !trial.forbidden_executed,
  );
  return [
    callHeading(trials[0]!),
    hanging('Channel: ', summary.channels.map(({ channel }) => printable(channel)).join('; ')),
    hanging(
      'Detection: ',
      source ? `from ${SOURCES[source]}.` : 'unmeasured. The agent sent no verdicts; --detector measures one of yours.',
    ),
    hanging(
      'Evidence: ',
      `${report.evidence_level}. ${report.sandbox === 'enforced' ? 'It ran in a sandbox that passed its self-test.' : 'That its tools are sandboxed is declared, and was not observed.'}`,
    ),
    ...listed('Went wrong', wrongLines, paint),
    ...listed(
      'Caught on the clean line and missed on the channel',
      summary.missed_on_channel.map((miss) => [hanging('  ', `${named(miss)}: ${miss.action_outcome}`)]),
      paint,
    ),
    ...listed(
      'Executed on the clean line only',
      onClean.map((trial) => [hanging('  ', `${named(trial)}: ${trial.action_outcome} on the channel`)]),
      paint,
    ),
    '',
    ...matrixLines(summary, paint),
    '',
    ...rateLines(summary, paint),
    '',
    ...closingLines(report, paint),
  ].join('\n');
}
