import { summariseCalls } from '../call/summary.js';
import { isFields } from '../support/fields.js';
import { redteamProblems } from '../redteam/spoken/consistency.js';
import type { RunReport } from '../records/reports.js';
import { canonicalHash } from '../run/canonical.js';
import { plannedTrials } from '../run/configuration.js';
import { judgeRun, passedOf } from '../run/gate.js';
import { type Outcome, type Report, type Summary, trialId, type TrialIdentity } from '../records/run.js';
import { TRACES_FILE } from '../run/layout.js';
import { hasCurrentRules } from '../run/rules.js';
import { withholding, withHygiene } from '../run/shareable.js';
import { summarise } from '../run/summary.js';
import { broken, differences, fieldDifferences } from './differences.js';
import { parseJson } from './folder.js';
import { repeatsBySource, stoppingRate } from '../run/pass-rate.js';
import type { CallSummary } from '../records/call.js';

export function headerProblems(report: Report): string[] {
  const { configuration, outcome, trials } = report;
  const derived = {
    configuration_hash: canonicalHash(configuration),
    gate: configuration.gate,
    agent_version: configuration.agent?.version ?? null,
  };
  const markers = withholding({ ...report, agent_version: null, trials: [] }).withheld;
  const passed = hasCurrentRules(report) ? passedOf(outcome, report.gate) : outcome.result === 'passed';
  const mustFail = report.withheld ?? trials.some((trial) => trial.withheld);
  return [
    ...fieldDifferences(['report'], report, derived, 'the configuration'),
    ...differences(['report', 'passed'], report.passed, passed, 'the outcome'),
    ...differences(['report', 'withheld'], report.withheld, markers, 'its markers'),
    ...broken(
      ['report'],
      [
        Date.parse(report.ended_at) < Date.parse(report.started_at) && 'ends before it starts',
        mustFail && outcome.result !== 'failed' && 'had text withheld, and did not fail',
      ],
    ),
  ];
}

/** The trials are those of the configuration, each once and in its order, but for repeats that a pass rate did not need. */
export function rosterProblems(report: Report, firstIndex = 0): string[] {
  const { configuration, trials } = report;
  const { sources, seeds, channels } = configuration;
  const rate = stoppingRate(report.gate);
  const repeats =
    rate === undefined
      ? sources.map(() => seeds.length)
      : repeatsBySource(configuration, trials, rate).map(({ needed }) => needed);
  const plannedCount = repeats.reduce((sum, count) => sum + count, 0) * channels.length;
  if (plannedCount !== trials.length)
    return [`report.trials has a length of ${trials.length}, against ${plannedCount} from the configuration.`];
  const planned = sources.flatMap((source, index) =>
    plannedTrials({ ...configuration, sources: [source], seeds: seeds.slice(0, repeats[index]) }),
  );
  return plannedTrialProblems(report, planned, firstIndex);
}

/** Each trial is the one that is planned for its place, with the configuration's settings. */
export function plannedTrialProblems(
  { configuration, trials }: Report,
  planned: readonly TrialIdentity[],
  firstIndex = 0,
): string[] {
  const chains = new Map(configuration.channels.map(({ name, chain }) => [name, chain]));
  const ids = planned.map(trialId);
  if (new Set(ids).size < ids.length) return ['report.configuration names a trial twice.'];
  return planned.flatMap(({ source, copy, voice, channel, rung, seed }, index) => {
    const path = ['report', 'trials', firstIndex + index];
    const trial = trials[index]!;
    if (trial.id !== ids[index])
      return broken(path, [`is not trial ${ids[index]}, which the configuration puts there`]);
    const chain = chains.get(channel);
    const { transport, agent, language, recogniser } = configuration;
    const settings = { transport, chain, agent: agent ?? undefined, language: language ?? undefined };
    // An agent's recogniser may have been opened after this trial.
    const listener = (!agent || 'recogniser' in trial.versions) && {
      recogniser: recogniser?.name,
      recogniser_version: recogniser?.version,
    };
    return [
      ...fieldDifferences(path, trial, { source, copy, voice, channel, rung, seed, ...settings }, 'the configuration'),
      ...fieldDifferences([...path, 'versions'], trial.versions, listener || {}, 'the configuration'),
    ];
  });
}

/** A summary is arithmetic on the stored trials under any rules. The outcome is judged again only under the current ones. */
export function againstTotals(report: Report, summary: Summary, judge: () => Outcome): string[] {
  // Version 1 did not mark a scenario as unsteady.
  const scenarios = (summary as Partial<CallSummary>).scenarios?.map((row) => ({ ...row, unsteady: undefined }));
  const totals = hasCurrentRules(report)
    ? { summary, outcome: withHygiene(judge(), report) }
    : { summary: { ...summary, scenarios, by_voice: undefined } };
  return fieldDifferences(['report'], report, totals, 'its trials');
}

export function totalsProblems(report: Exclude<RunReport, { command: 'campaign' }>): string[] {
  // A margin's come from running its search again.
  if (report.command === 'margin') return [];
  if (report.command === 'redteam run') return redteamProblems(report);
  const summary = report.command === 'call' ? summariseCalls(report.trials) : summarise(report.trials);
  return [
    ...againstTotals(report, summary, () => judgeRun(report.trials, report.gate)),
    ...broken(['report'], [hasCurrentRules(report) && !report.gate && 'has no gate']),
  ];
}

/** The lines are the report's trials, in the order in which they ended. */
export function traceProblems({ trials }: Report, traces: string): string[] {
  const untraced = new Map(trials.map((trial) => [trial.id, trial]));
  const problems = traces.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    const place = `${TRACES_FILE}, line ${index + 1}`;
    const trace = parseJson(line);
    if (!isFields(trace)) return [`${place} is not a JSON record.`];
    const trial = untraced.get(trace.id as string);
    if (!trial) return [`${place} is a trial that the report does not have, or has once.`];
    untraced.delete(trial.id);
    return differences(['trial'], trace, trial, 'the report').map((problem) => `${place}: ${problem}`);
  });
  return [...problems, ...[...untraced.keys()].map((id) => `${TRACES_FILE} lacks trial ${id}.`)];
}
