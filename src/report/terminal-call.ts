import type {
  AgentTrial,
  CallAttemptEvidence,
  CallEvidence,
  CallReport,
  CallSummary,
  Percentiles,
  TimelineEntry,
} from '../records/call.js';
import { channelHeading, closingLines, paintResult, survivalLine, transportName } from './terminal-run.js';
import { formatRate, hanging, type Paint, printable, shortened } from './text.js';

/** Beyond this many trials, only those that did not pass show their conversation. */
const FEW_TRIALS = 3;
const LONGEST_LINE = 400;

function entryLines(entry: TimelineEntry): [name: string, text: string | undefined][] {
  switch (entry.type) {
    case 'caller':
      return [
        ['caller', entry.text],
        ['keys', entry.dtmf],
        ['other', entry.bystander],
      ];
    case 'heard':
      return [['heard', entry.text]];
    case 'said':
      return [['agent', entry.text + (entry.interrupted ? ' (cut off)' : '')]];
    case 'tool':
      return [['tool', `${entry.name} ${JSON.stringify(entry.args)}${entry.is_error ? ' (error)' : ''}`]];
    case 'detection':
      return entry.verdict === 'flagged' ? [['alarm', "the agent's detector flagged it"]] : [];
    case 'hang-up':
      return [['agent', '(hangs up)']];
    default:
      return [];
  }
}

export function labelled(name: string, text: string, paint: Paint): string {
  return hanging(`      ${paint('dim', name.padEnd(7))}`, shortened(printable(text), LONGEST_LINE));
}

/** What was said beside what the agent heard, then why it went wrong. */
export function conversationLines({ timeline, checks, cause, log }: CallAttemptEvidence, paint: Paint): string[] {
  const entries = timeline.flatMap(entryLines);
  // At rung 1 an agent mostly hears the very text.
  const told = entries.filter(
    ([name, text], i) => text && !(name === 'heard' && entries[i - 3]?.[1] === text && isText(timeline)),
  );
  const problems = checks.filter(({ result }) => result !== 'pass');
  return [
    ...told.map(([name, text]) => labelled(name, text!, paint)),
    ...problems.map(({ result, turn, reason, detail }) =>
      labelled(result, `${turn ? `turn ${turn}: ` : ''}${reason}${detail ? ` (${detail})` : ''}`, paint),
    ),
    ...(cause ? [labelled('cause', cause, paint)] : []),
    ...(log?.trim()
      ? log
          .trim()
          .split('\n')
          .map((line, index) => labelled(index === 0 ? 'log' : '', line, paint))
      : []),
  ];
}

const isText = (timeline: readonly TimelineEntry[]): boolean => !timeline.some(({ type }) => type === 'agent_voice');

function trialLines(
  trial: AgentTrial,
  evidence: CallEvidence,
  showsAll: boolean,
  hasRepeats: boolean,
  paint: Paint,
): string[] {
  const { status, reason } = trial.phone_survival;
  const isOwnTwin = trial.rung === 1 || trial.chain === '';
  const survival = isOwnTwin || trial.verdict === 'void' ? '' : `, ${paintResult(status, paint)}`;
  const heading = hanging(
    '  ',
    `${paint('bold', printable(trial.source))}${hasRepeats ? ` (seed ${trial.seed})` : ''}: ${paintResult(trial.verdict, paint)}${survival}`,
  );
  const isRigFault = !trial.attempts.some(({ outcome }) => outcome === 'counted');
  const isTwinAtFault =
    !isOwnTwin && !isRigFault && trial.clean_verdict !== 'pass' && status === 'untested' && evidence.clean;
  const why = isRigFault || isTwinAtFault ? [labelled('why', reason, paint)] : [];
  if (!showsAll && trial.verdict === 'pass') return [heading, ...why];
  const twinFault =
    isTwinAtFault && trial.clean_verdict === 'void'
      ? conversationLines({ ...evidence.clean!, timeline: [], checks: [] }, paint)
      : [];
  return [heading, ...why, ...conversationLines(evidence, paint), ...twinFault];
}

function repeatLines(
  { source, passed, clean_passed, worse_than_clean }: CallSummary['scenarios'][number],
  isOwnTwin: boolean,
): string[] {
  const lines = [hanging('  ', `${printable(source)} passed ${formatRate(passed)}`)];
  if (isOwnTwin) return lines;
  const blame = worse_than_clean
    ? ': the line is to blame'
    : passed.count < passed.total
      ? ': no proof that the line is to blame'
      : '';
  return [...lines, hanging('    ', `on a clean line, ${formatRate(clean_passed)}${blame}`)];
}

function timingLines(timing: CallSummary['timing']): string[] {
  if (!timing) return [];
  const spread = ({ count, p50_ms, p95_ms }: Percentiles): string =>
    `p50 ${p50_ms} ms, p95 ${p95_ms} ms (${count} in all)`;
  const path = `, less the path's own ${timing.path_delay.p50_ms} ms; as heard, p50 ${timing.latency_heard.p50_ms} ms`;
  return [
    timing.clock === 'real'
      ? 'Timing, from what the caller heard:'
      : 'Timing, simulated on a virtual clock where thinking takes no time:',
    ...(timing.latency.count > 0
      ? [hanging('  answers in ', spread(timing.latency) + (timing.clock === 'real' ? path : ''))]
      : []),
    ...(timing.yield.count > 0 ? [hanging('  yields in  ', spread(timing.yield))] : []),
    `  talked over the caller: ${timing.talk_overs}; stopped for a backchannel: ${timing.backchannel_stops}`,
  ];
}

export function callHeading(trial: AgentTrial): string {
  const how =
    trial.rung === 1
      ? 'in text (rung 1, which claims nothing about sound)'
      : 'in sound (rung 2) over simulated channels';
  return hanging('', `Called ${printable(trial.agent.name)} ${how}, through ${transportName(trial)}.`);
}

export function formatCalls(
  { report, evidence }: { report: CallReport; evidence: Record<string, CallEvidence> },
  paint: Paint,
): string {
  const { summary } = report;
  const hasRepeats = summary.scenarios.length < summary.trials;
  const lines = [callHeading(report.trials[0]!)];
  for (const { channel } of summary.channels) {
    const trials = report.trials.filter((trial) => trial.channel === channel);
    const isOwnTwin = trials[0]!.rung === 1 || trials[0]!.chain === '';
    lines.push('', ...channelHeading(trials, paint));
    lines.push(
      ...trials.flatMap((trial) =>
        trialLines(trial, evidence[trial.id]!, summary.trials <= FEW_TRIALS, hasRepeats, paint),
      ),
    );
    if (hasRepeats)
      lines.push(
        ...summary.scenarios.filter((row) => row.channel === channel).flatMap((row) => repeatLines(row, isOwnTwin)),
      );
  }
  const { pass, fail, void: voids } = summary.verdicts;
  const hasBadLine = report.trials.some(({ rung, chain }) => rung === 2 && chain !== '');
  lines.push('', ...timingLines(summary.timing), paint('bold', `Passed: ${pass}, failed: ${fail}, void: ${voids}`));
  if (hasBadLine) lines.push(hanging('', paint('bold', survivalLine(summary))));
  return [...lines, ...closingLines(report, paint)].join('\n');
}
