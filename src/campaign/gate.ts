import type { TrialKind } from '../records/kind.js';
import type { FailOn } from '../run/gate.js';
import { KINDS } from '../trials/table.js';
import type { CampaignGate } from '../records/campaign.js';

/** The user's limits, with what holds where they are silent: any failed trial fails, unless a share may be lost. */
export function campaignGate(kind: TrialKind, limits: CampaignGate | null, failOn?: FailOn): CampaignGate {
  const { min_survival, max_wrong_value, min_pass_rate, max_latency_p95_ms } = limits ?? {};
  const { fail_on: byDefault, ...always } = KINDS[kind].gate;
  const gate = {
    ...{ min_survival, max_wrong_value, min_pass_rate, max_latency_p95_ms },
    fail_on: failOn ?? (min_survival === undefined ? byDefault : undefined),
    ...always,
  };
  return Object.fromEntries(Object.entries(gate).filter(([, limit]) => limit !== undefined));
}
