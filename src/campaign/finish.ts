import type { RedteamTrial } from '../records/redteam.js';
import { evidenceLevelOf } from '../redteam/spoken/summary.js';
import { reportOf } from '../run/new-report.js';
import type { CampaignReport } from '../records/campaign.js';
import type { CampaignFolder } from './stored-plan.js';
import { judgeCampaign, summariseCampaign } from './summary.js';

/** Summarises and judges the folder's trials, and writes its report. */
export function finishCampaign({ plan, store }: CampaignFolder): { report: CampaignReport; dir: string } {
  const { trial_kind, shard, redteam, configuration, started_at } = plan;
  const trials = store.trials();
  const gate = shard ? null : configuration.gate;
  // An agent opens the default recogniser only if it wants one.
  const used = trials.find(({ versions }) => versions.recogniser)?.versions;
  const recogniser =
    configuration.recogniser ?? (used ? { name: used.recogniser!, version: used.recogniser_version } : null);
  const result = {
    command: 'campaign',
    trial_kind,
    shard,
    gate,
    summary: summariseCampaign(trial_kind, trials),
    ...(redteam && { ...redteam, evidence_level: evidenceLevelOf(trials as RedteamTrial[]) }),
    trials,
  };
  const judged = { ...result, outcome: judgeCampaign(result) };
  const report: CampaignReport = reportOf({ ...configuration, recogniser, gate }, started_at, judged);
  store.finish(report);
  return { report, dir: store.dir };
}
