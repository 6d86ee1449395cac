import type {
  AgentTrial,
  CallAttemptEvidence,
  CallEvidence,
  CallReport,
  CallSummary,
  CallTrial,
  Percentiles,
} from '../records/call.js';
import { channelHeading, closingLines, paintResult, survivalLine, transportName } from './terminal-run.js';
import { columns, formatConditions, formatRate, hanging, type Paint, printable, shortened } from './text.js';
import type { UnusedAnswer } from '../analysis/unused-answers.js';
import { callLines } from './call-lines.js';
import { namedStages } from './stages.js';

/** Beyond this many trials, only those that did not pass show their conversation. */
const FEW_TRIALS = 3;
const LONGEST_LINE = 400;

export function labelled(name: string, text: string, paint: Paint): string {
  return hanging(`      ${paint('dim', name.padEnd(7))}`, shortened(printable(text), LONGEST_LINE));
}

export function conversationLines(evidence: CallAttemptEvidence, paint: Paint): string[] {
  return callLines(evidence).map(([name, text]) => labelled(name, text, paint));
}

export function unusedAnswerLines(unused: readonly UnusedAnswer[]): string[] {
  return unused.map(({ source, pattern, place, nearest }) => {
    const near =
      nearest === undefined
        ? 'The agent said nothing.'
        : `The nearest that the agent said: "${shortened(nearest, LONGEST_LINE)}"`;
    return hanging(
      '',
      printable(`${source}: no call used ${place ? `answer ${place}` : 'the answer'} to "${pattern}". ${near}`),
    );
  });
}

function trialLines(
  trial: CallTrial,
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
  const reasons = [trial.why, (isRigFault || isTwinAtFault) && reason].filter((it) => typeof it === 'string');
  const why = reasons.map((it, index) => labelled(index === 0 ? 'why' : '', it, paint));
  if (!showsAll && trial.verdict === 'pass') return [heading, ...why];
  const twinFault =
    isTwinAtFault && trial.clean_verdict === 'void'
      ? conversationLines({ ...evidence.clean!, timeline: [], checks: [] }, paint)
      : [];
  return [heading, ...why, ...conversationLines(evidence, paint), ...twinFault];
}

function repeatLines(
  { source, passed, clean_passed, unsteady, worse_than_clean }: CallSummary['scenarios'][number],
  isOwnTwin: boolean,
): string[] {
  const lines = [hanging('  ', `${printable(source)} passed ${formatRate(passed)}${unsteady ? ': unsteady' : ''}`)];
  if (isOwnTwin) return lines;
  const blame = worse_than_clean
    ? ': the line is to blame'
    : passed.count < passed.total
      ? ': no proof that the line is to blame'
      : '';
  return [...lines, hanging('    ', `on a clean line, ${formatRate(clean_passed)}${blame}`)];
}

export function stageLines(timing: CallSummary['timing']): string[] {
  const stages = namedStages(timing?.stages);
  // With no witness of any stage, the table would only say the latency again.
  if (stages.length <= 2) return [];
  const rows = stages.map(({ name, value }) => [name, `${value.p50_ms} ms`, `${value.p95_ms} ms`, `${value.count}`]);
  return columns([['Where the time went', 'p50', 'p95', 'answers'], ...rows], '  ');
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
    ...stageLines(timing),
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

export function callerLines(trials: readonly Pick<CallTrial, 'caller'>[]): string[] {
  const uses = trials.flatMap(({ caller }) => caller ?? []);
  const total = (name: 'prompt_tokens' | 'completion_tokens'): number => uses.reduce((sum, use) => sum + use[name], 0);
  const models = [...new Set(uses.map(({ model }) => printable(model)))].join(', ');
  return models
    ? [
        hanging(
          '',
          `The caller's model, ${models}, read ${total('prompt_tokens')} tokens and wrote ${total('completion_tokens')}.`,
        ),
      ]
    : [];
}

export function formatCalls(
  {
    report,
    evidence,
    unusedAnswers = [],
  }: { report: CallReport; evidence: Record<string, CallEvidence>; unusedAnswers?: UnusedAnswer[] },
  paint: Paint,
): string {
  const { summary } = report;
  const hasRepeats = report.configuration.seeds.length > 1;
  const lines = [callHeading(report.trials[0]!)];
  for (const { channel } of summary.channels) {
    const trials = report.trials.filter((trial) => trial.channel === channel);
    const isOwnTwin = trials[0]!.rung === 1 || trials[0]!.chain === '';
    lines.push('', ...channelHeading(trials, paint));
    const back = formatConditions(
      trials.flatMap(({ return_measured }) => return_measured ?? []),
      {},
    );
    if (back) lines.push(hanging('  ', paint('dim', `On the way back: ${back}`)));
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
  if (unusedAnswers.length > 0) lines.push('', ...unusedAnswerLines(unusedAnswers));
  const { pass, fail, void: voids } = summary.verdicts;
  const hasBadLine = report.trials.some(({ rung, chain }) => rung === 2 && chain !== '');
  lines.push(
    '',
    ...timingLines(summary.timing),
    ...callerLines(report.trials),
    paint('bold', `Passed: ${pass}, failed: ${fail}, void: ${voids}`),
  );
  if (hasBadLine) lines.push(hanging('', paint('bold', survivalLine(summary))));
  return [...lines, ...closingLines(report, paint)].join('\n');
}
