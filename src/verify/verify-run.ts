import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentTrial, CallTrial } from '../call/records.js';
import type { MarginReport } from '../analysis/margin/records.js';
import type { CampaignReport } from '../campaign/records.js';
import { causeOf } from '../support/errors.js';
import { checkJson } from '../redteam/smoke/check.js';
import type { ReplayTrial } from '../replay/records.js';
import type { Report } from '../records/run.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { hasCurrentRules } from '../run/rules.js';
import { agentProblems, callProblems } from './call-rules.js';
import { campaignRosterProblems, campaignTotalsProblems } from './campaign-rules.js';
import { notJudgedAgain, storedOutcomeProblems } from './earlier-rules.js';
import { evidenceProblems } from './evidence.js';
import { marginProblems } from './margin-rules.js';
import { replayProblems } from './replay-rules.js';
import { headerProblems, rosterProblems, totalsProblems, traceProblems } from './report-rules.js';
import { REPORT_SHAPES, type RunKind } from './shapes.js';
import { trialProblems } from './trial-rules.js';
import type { Verification } from './verification.js';

type Rules = Partial<Record<RunKind, (report: Report) => string[]>>;

/** For runs that are not a plain grid. A margin's totals come from running its search again. */
const ROSTERS: Rules = {
  margin: (report) => marginProblems(report as MarginReport),
  campaign: (report) => campaignRosterProblems(report as CampaignReport),
};
const TOTALS: Rules = { margin: () => [], campaign: (report) => campaignTotalsProblems(report as CampaignReport) };

/** The command whose trials a run holds. */
function trialKindOf(kind: RunKind, report: Report): RunKind {
  if (kind === 'margin') return report.configuration.agent ? 'call' : 'replay';
  if (kind !== 'campaign') return kind;
  const { trial_kind } = report as CampaignReport;
  return trial_kind === 'redteam' ? 'redteam run' : trial_kind;
}

function innerProblems(kind: RunKind, { trials, configuration }: Report, rejudges: boolean): string[] {
  return trials.flatMap((trial, index) => {
    const path = ['report', 'trials', index];
    return [
      ...trialProblems(path, trial, configuration),
      ...(kind === 'replay'
        ? replayProblems(path, trial as ReplayTrial, rejudges)
        : agentProblems(path, trial as AgentTrial)),
      ...(kind === 'call' ? callProblems(path, trial as CallTrial, rejudges) : []),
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

/** Checks a run folder, given the text of its two shareable files. */
export async function verifyRun(
  dir: string,
  kind: RunKind,
  files: { report: string; traces?: string },
  metadataOnly: boolean,
): Promise<Pick<Verification, 'problems' | 'evidence_checked' | 'not_judged_again'>> {
  const { record: report, problems: misshapen } = checkJson('report', REPORT_SHAPES[kind], files.report);
  if (!report) return { problems: misshapen, evidence_checked: false, not_judged_again: [] };
  const trialKind = trialKindOf(kind, report);
  const rejudges = hasCurrentRules(report);
  const problems = [
    () => headerProblems(report),
    () => (ROSTERS[kind] ?? rosterProblems)(report),
    () => innerProblems(trialKind, report, rejudges),
    () => (rejudges ? [] : storedOutcomeProblems(report)),
    () => (TOTALS[kind] ?? ((whole) => totalsProblems(kind, whole)))(report),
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
    problems: [...problems, ...(await evidenceProblems(dir, trialKind, report))],
    evidence_checked: true,
  };
}
