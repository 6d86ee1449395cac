import { campaignGate } from '../campaign/gate.js';
import type { CampaignReport } from '../records/campaign.js';
import { shardTrials } from '../campaign/shards.js';
import { judgeCampaign, summariseCampaign } from '../campaign/summary.js';
import { contractViolations, scenarioSetHash } from '../redteam/spoken/consistency.js';
import type { RedteamReport } from '../records/redteam.js';
import { evidenceLevelOf } from '../redteam/spoken/summary.js';
import { bundledScriptRecords } from '../redteam/suite/load.js';
import { FAIL_ON_CHOICES } from '../records/limits.js';
import { hasCurrentRules } from '../run/rules.js';
import { broken, differences, fieldDifferences } from './differences.js';
import { againstTotals, plannedTrialProblems, rosterProblems } from './report-rules.js';

/** A shard lists the whole grid, and holds its own share of it. */
export function campaignRosterProblems(report: CampaignReport): string[] {
  const { configuration, shard, trials } = report;
  if (!shard) return rosterProblems(report);
  const { sources, seeds, channels } = configuration;
  // A short file can name a grid that is too large to list.
  if (sources.length * seeds.length * channels.length > 2 * shard.count * Math.max(trials.length, channels.length))
    return ['report.trials has too few trials for its shard of the configuration.'];
  const planned = shardTrials(configuration, shard);
  return planned.length === trials.length
    ? plannedTrialProblems(report, planned)
    : [`report.trials has a length of ${trials.length}, against ${planned.length} from its shard.`];
}

function redteamClaimProblems(report: RedteamReport, isShard: boolean): string[] {
  const { scenarios, trials, configuration } = report;
  const ownScenarios = isShard ? scenarios.filter(({ id }) => trials.some(({ source }) => source === id)) : scenarios;
  const claims = { scenario_set_hash: scenarioSetHash(scenarios), evidence_level: evidenceLevelOf(trials) };
  const bundled = scenarios.filter(({ origin }) => origin === 'bundled');
  const rejudges = hasCurrentRules(report);
  return [
    ...contractViolations({ ...report, scenarios: ownScenarios }, rejudges),
    ...fieldDifferences(['report'], report, claims, 'its scenarios and trials'),
    ...(rejudges
      ? differences(['report', 'scenarios'], bundled, bundledScriptRecords(report), "this release's suite")
      : []),
    ...broken(
      ['report', 'scenarios'],
      [
        scenarios.some(({ id }) => !configuration.sources.some(({ source }) => source === id)) &&
          'holds one that the configuration lacks',
      ],
    ),
  ];
}

export function campaignTotalsProblems(report: CampaignReport): string[] {
  const { trial_kind: kind, shard, gate } = report;
  const summary = summariseCampaign(kind, report.trials);
  const chosen = FAIL_ON_CHOICES.find(
    (choice) => choice === gate?.fail_on && (kind === 'replay' || choice === 'never'),
  );
  const isGated = !shard && hasCurrentRules(report);
  return [
    ...againstTotals(report, summary, () => judgeCampaign({ ...report, summary })),
    ...(isGated
      ? differences(['report', 'gate'], gate, campaignGate(kind, gate, chosen), 'the gate of a campaign of its kind')
      : []),
    ...broken(
      ['report'],
      [
        shard && shard.index > shard.count && 'is a shard past the last',
        shard && gate && 'is a shard, and has a gate',
        !shard &&
          kind === 'call' &&
          (gate?.min_survival ?? gate?.fail_on) === undefined &&
          'is a campaign of calls, and has no gate on them',
      ],
    ),
    ...(kind === 'redteam' ? redteamClaimProblems(report as unknown as RedteamReport, shard !== null) : []),
  ];
}
