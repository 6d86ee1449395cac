import type { SourceRecord } from '../records/run.js';
import { canonicalJson } from '../run/canonical.js';
import { rulesOf } from '../run/rules.js';
import type { CampaignPlan } from '../records/campaign.js';

const MOST_NAMED = 3;

const some = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).join(' and ') +
  (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');

function listChange<T>(what: string, was: readonly T[], now: readonly T[], nameOf: (item: T) => string): string[] {
  if (canonicalJson(was) === canonicalJson(now)) return [];
  const byName = (items: readonly T[]): Map<string, string> =>
    new Map(items.map((item) => [nameOf(item), canonicalJson(item)]));
  const [before, after] = [byName(was), byName(now)];
  const kinds = {
    added: [...after.keys()].filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
    changed: [...after.keys()].filter((name) => before.has(name) && before.get(name) !== after.get(name)),
  };
  const parts = Object.entries(kinds).flatMap(([kind, names]) => (names.length > 0 ? `${some(names)} ${kind}` : []));
  return [`${what}: ${parts.join(', ') || 'in another order'}`];
}

const sourceName = ({ source, copy, voice }: SourceRecord): string =>
  [source.replace(/^(sha256:.{12})\w*/, '$1'), copy && `copy ${copy}`, voice].filter(Boolean).join(' ');

function singleFields(plan: CampaignPlan): Record<string, unknown> {
  const { configuration, voicelane, trial_kind, shard, redteam } = plan;
  const { rung, transport, agent, recogniser, detector, language, gate } = configuration;
  return {
    release: voicelane,
    rules: rulesOf(plan),
    kind: trial_kind,
    ...{ rung, transport, agent, recogniser, detector, language, gate },
    shard: shard && `${shard.index}/${shard.count}`,
    suite: redteam && [redteam.suite, redteam.only, redteam.scenario_set_hash],
  };
}

/** How two plans differ, in words. Empty if they are the same. */
export function planChanges(was: CampaignPlan, now: CampaignPlan): string[] {
  const [before, after] = [singleFields(was), singleFields(now)];
  const shown = (value: unknown): string => canonicalJson(value ?? 'none').replaceAll('"', '');
  return [
    ...listChange('sources', was.configuration.sources, now.configuration.sources, sourceName),
    ...listChange('channels', was.configuration.channels, now.configuration.channels, ({ name }) => name),
    ...listChange('seeds', was.configuration.seeds, now.configuration.seeds, String),
    ...Object.keys(after)
      .filter((field) => shown(before[field]) !== shown(after[field]))
      .map((field) => `${field}: ${shown(after[field])}, not ${shown(before[field])}`),
  ];
}
