import { factsOf } from '../connectors/table.js';
import type { Report, Tally, TrialRecord } from '../records/run.js';
import { describeSetAside } from '../run/set-aside.js';
import { formatConditions, formatRate, hanging, type Paint, printable } from './text.js';

const STYLES = {
  survives: 'green',
  pass: 'green',
  partial: 'yellow',
  dies: 'red',
  fail: 'red',
  untested: 'yellow',
  void: 'yellow',
} as const;

export function paintResult(result: keyof typeof STYLES, paint: Paint): string {
  return paint(STYLES[result], result);
}

export function survivalResult(trial: TrialRecord): keyof typeof STYLES {
  return trial.verdict === 'void' ? 'void' : trial.phone_survival.status;
}

export function transportName({ transport }: TrialRecord): string {
  return factsOf(transport).description;
}

export function channelHeading(trials: readonly TrialRecord[], paint: Paint): string[] {
  const { channel, asked } = trials[0]!;
  const conditions = formatConditions(
    trials.map((trial) => trial.measured),
    asked,
  );
  return [
    hanging('', paint('bold', printable(channel))),
    ...(conditions ? [hanging('  ', paint('dim', `Measured: ${conditions}`))] : []),
  ];
}

export function survivalLine({ survival, statuses, verdicts }: Tally): string {
  const others = {
    partial: statuses.partial,
    died: statuses.dies,
    untested: statuses.untested - verdicts.void,
    void: verdicts.void,
  };
  const counts = Object.entries(others).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return [`Survived: ${formatRate(survival)}`, ...counts].join(', ');
}

export function closingLines({ outcome, gate, summary }: Report, paint: Paint): string[] {
  const aside =
    summary.set_aside && `Set aside: ${describeSetAside(summary.set_aside)}. Survival is judged on the rest.`;
  const reasons = outcome.reasons.join('; ');
  const lines = {
    passed: [paint('green', 'The gate passed.')],
    unjudged: gate ? ['No pass or failure is claimed, as --fail-on is never.'] : [],
    failed: [hanging('', paint('red', `The gate failed: ${reasons}.`))],
    inconclusive: [hanging('', paint('yellow', `The rig could not tell: ${reasons}.`))],
  };
  return [...(aside ? [hanging('', paint('yellow', aside))] : []), ...lines[outcome.result]];
}
