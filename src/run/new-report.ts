import { type Configuration, type Report, REPORT_FORMAT } from '../records/run.js';
import { canonicalHash } from './canonical.js';
import { passedOf } from './gate.js';
import { RULES_VERSION } from './rules.js';
import { shareableTrial, withholding, withHygiene } from './shareable.js';

/** What a command knows of its run. */
export type RunResult = Pick<Report, 'command' | 'outcome' | 'gate' | 'summary' | 'trials'>;
export type ReportOf<Result extends RunResult> = Report<Result['trials'][number], NonNullable<Result['gate']>> &
  Omit<Result, 'command' | 'outcome' | 'gate' | 'trials'>;

/** Further fields are kept, and whatever may not be shared is withheld, which fails the outcome. */
export function reportOf<Result extends RunResult>(
  planned: Configuration,
  startedAt: string,
  result: Result,
): ReportOf<Result> {
  const { command, outcome: judged, gate, trials: recorded, ...rest } = result;
  const { configuration, ...fields } = withholding({
    configuration: planned,
    ...rest,
  });
  const trials = recorded.map(shareableTrial);
  const outcome = withHygiene(judged, { trials, withheld: fields.withheld });
  return {
    format: REPORT_FORMAT,
    rules_version: RULES_VERSION,
    command,
    certification_claim: false,
    passed: passedOf(outcome, gate),
    outcome,
    gate,
    started_at: startedAt,
    ended_at: new Date().toISOString(),
    agent_version: configuration.agent?.version ?? null,
    configuration,
    configuration_hash: canonicalHash(configuration),
    ...fields,
    trials,
  } as unknown as ReportOf<Result>;
}
