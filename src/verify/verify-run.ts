import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONNECTOR_NAMES } from '../connectors/table.js';
import { causeOf } from '../support/errors.js';
import type { FieldPath } from '../support/field-path.js';
import { checkRecord } from '../redteam/smoke/check.js';
import { isCallTrial, isReplayTrial } from '../records/kind.js';
import { claimedSchema, type RunKind, type RunReport } from '../records/reports.js';
import type { Report } from '../records/run.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { hasCurrentRules } from '../run/rules.js';
import { agentProblems, callProblems } from './call-rules.js';
import { campaignRosterProblems, campaignTotalsProblems } from './campaign-rules.js';
import { broken } from './differences.js';
import { notJudgedAgain, storedOutcomeProblems } from './earlier-rules.js';
import { evidenceProblems } from './evidence.js';
import { marginProblems } from './margin-rules.js';
import { replayProblems } from './replay-rules.js';
import { headerProblems, rosterProblems, totalsProblems, traceProblems } from './report-rules.js';
import { trialProblems } from './trial-rules.js';
import type { Verification } from './verification.js';
import { canonicalHash } from '../run/canonical.js';

function planProblems(report: RunReport): string[] {
  if (report.command === 'margin') return marginProblems(report);
  return report.command === 'campaign' ? campaignRosterProblems(report) : rosterProblems(report);
}

/** The schemas take any name, as only the connectors know theirs. */
function transportProblems({ configuration, trials }: Report): string[] {
  const unknown = (path: FieldPath, { transport }: { transport: string }): string[] =>
    broken(
      [...path, 'transport'],
      [!CONNECTOR_NAMES.includes(transport) && `must be one of ${CONNECTOR_NAMES.join(', ')}`],
    );
  return [
    ...unknown(['report', 'configuration'], configuration),
    ...trials.flatMap((trial, index) => unknown(['report', 'trials', index], trial)),
  ];
}

function sampleProblems({ configuration: { sandbox, sources } }: Report): string[] {
  const isOther = sandbox !== undefined && sandbox.sample_sha256 !== canonicalHash(sources);
  return broken(['report', 'configuration', 'sandbox'], [isOther && 'has the hash of another sample']);
}

function innerProblems({ trials, configuration }: RunReport, rejudges: boolean): string[] {
  return trials.flatMap((trial, index) => {
    const path = ['report', 'trials', index];
    return [
      ...trialProblems(path, trial, configuration),
      ...(isReplayTrial(trial) ? replayProblems(path, trial, rejudges) : agentProblems(path, trial)),
      ...(isCallTrial(trial) ? callProblems(path, trial, rejudges) : []),
    ];
  });
}

/** A record of the right shape can still hold what no run writes, such as a chain that is not one. */
function guarded(check: () => string[]): string[] {
  try {
    return check();
  } catch (error) {
    return [`report holds what no run writes: ${causeOf(error)}`];
  }
}

/** Checks a run folder, given what is in its two shareable files. */
export async function verifyRun(
  dir: string,
  kind: RunKind,
  files: { report: Record<string, unknown>; traces?: string },
  metadataOnly: boolean,
): Promise<Pick<Verification, 'problems' | 'evidence_checked' | 'not_judged_again'>> {
  const { trialKind, schema } = claimedSchema(kind, files.report);
  const { record: report, problems: unfit } = checkRecord('report', schema, files.report);
  const misshapen = report ? transportProblems(report) : unfit;
  if (!report || misshapen.length > 0) return { problems: misshapen, evidence_checked: false, not_judged_again: [] };
  const rejudges = hasCurrentRules(report);
  const problems = [
    () => headerProblems(report),
    () => planProblems(report),
    () => sampleProblems(report),
    () => innerProblems(report, rejudges),
    () => (rejudges ? [] : storedOutcomeProblems(report)),
    () => (report.command === 'campaign' ? campaignTotalsProblems(report) : totalsProblems(report)),
    () => (files.traces === undefined ? [] : traceProblems(report, files.traces)),
  ].flatMap(guarded);
  const found = { problems, evidence_checked: false, not_judged_again: rejudges ? [] : notJudgedAgain(trialKind) };
  if (metadataOnly) return found;
  if (!existsSync(join(dir, EVIDENCE_DIR))) {
    const missing = `${EVIDENCE_DIR}/ is missing. To check a shared report without it, add --metadata-only.`;
    return { ...found, problems: [...problems, missing] };
  }
  return {
    ...found,
    problems: [...problems, ...(await evidenceProblems(dir, report))],
    evidence_checked: true,
  };
}
