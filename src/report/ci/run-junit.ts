import { demands, resultOf } from '../../run/gate.js';
import { earlierRulesNote } from '../../run/rules.js';
import type { RunReport, RunTrial } from '../../records/reports.js';
import { rerunCommand } from '../rerun.js';
import { formatConditions } from '../text.js';
import { figuresOf, findingOf, sourceName, type Standing, standings } from './findings.js';
import { headlines, passRates } from './headlines.js';
import { junitXml, outcomeCase, type TestCase } from './junit-xml.js';
import type { StoredRun } from '../../run/stored-run.js';
import { quoteOf } from './quotes.js';

/** Only what made the command exit 1 is a failure, and only what made it exit 3 an error. Nothing else that went wrong passes. */
function faultOf(report: RunReport, trial: RunTrial, standing: Standing): TestCase['fault'] {
  const message = findingOf(trial);
  switch (standing) {
    case 'pass':
      return undefined;
    case 'failure':
      return { kind: 'failure', message };
    case 'void':
      return { kind: report.outcome.result === 'passed' ? 'skipped' : 'error', message };
    case 'untested':
      return { kind: demands(report.gate) && report.outcome.result === 'inconclusive' ? 'error' : 'skipped', message };
    case 'tolerated':
      return { kind: 'skipped', message: `${demands(report.gate) ? 'within the gate' : 'no gate'}; ${message}` };
  }
}

/** A suite for each channel and a case for each trial, named alike in every run so that CI can follow its history. */
export async function runJunit(report: RunReport, quoted?: StoredRun): Promise<string> {
  const standingOf = standings(report);
  const cases = report.trials.map(async (trial): Promise<TestCase> => {
    const fault = faultOf(report, trial, standingOf(trial));
    const quote = fault && quoted && quoteOf(quoted, trial);
    if (quote) fault.message += quote.values;
    const measured = formatConditions([trial.measured], trial.asked);
    const details = [
      fault && findingOf(trial),
      ...(quote?.lines ?? []),
      figuresOf(trial),
      measured && `Measured: ${measured}`,
      `Rung ${trial.rung}, transport ${trial.transport}`,
      `In the run folder: report.html#trial=${trial.id}`,
      fault && `Again: ${await rerunCommand(report, trial, quoted)}`,
    ].filter((line): line is string => Boolean(line));
    return { suite: trial.channel, name: `${sourceName(trial)}, seed ${trial.seed}`, fault, details };
  });
  const figures = [...headlines(report), ...passRates(report)].map(([name, figure]) => `${name}: ${figure}`);
  const outcome = outcomeCase(
    demands(report.gate) ? 'the gate' : 'the run (no gate)',
    { ...report.outcome, result: resultOf(report) },
    [...figures, earlierRulesNote(report)].filter((line) => line !== false),
  );
  const seconds = Math.max(0, Date.parse(report.ended_at) - Date.parse(report.started_at)) / 1000;
  return junitXml(report.command, [outcome, ...(await Promise.all(cases))], seconds);
}
