import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PLAN_FILE, REPORT_FILE, startRunDir } from '../run/layout.js';
import { hasCurrentRules, rulesOf } from '../run/rules.js';
import { isModelName, type ModelName } from '../speech/models/names.js';
import { InputError } from '../support/errors.js';
import type { Rig } from '../trials/rig.js';
import { planChanges } from './changes.js';
import type { PackedSource } from './jobs.js';
import type { CampaignPlan, StoredPlan } from '../records/campaign.js';
import { rejudged } from './rejudge.js';
import { type CampaignFolder, openFolder, readPlan, readTrials } from './stored-plan.js';

/** No trial depends on the gate's default or on whether it is enforced. */
function withLimitsOnly(plan: CampaignPlan): CampaignPlan {
  const gate = { ...plan.configuration.gate, fail_on: undefined };
  return { ...plan, configuration: { ...plan.configuration, gate } };
}

/** Starts anew beside a campaign of earlier rules, and takes over those of its trials that can be judged again. */
async function takeOver(
  out: string,
  stored: StoredPlan,
  plan: StoredPlan,
  drafts: ReadonlySet<string>,
  { progress, signal }: Rig,
): Promise<CampaignFolder> {
  const parent = join(out, 'earlier');
  const before = existsSync(parent) ? readdirSync(parent) : [];
  const folder = openFolder(startRunDir(out, progress), plan, signal);
  const earlier = join(
    parent,
    readdirSync(parent).find((name) => !before.includes(name))!,
  );
  const trials = readTrials(earlier, stored);
  // A new release and a new gate change nothing that was heard.
  const configuration = { ...stored.configuration, gate: plan.configuration.gate };
  if (
    planChanges({ ...stored, configuration, voicelane: plan.voicelane, rules_version: plan.rules_version }, plan)
      .length === 0
  ) {
    for (const trial of trials.values()) {
      const judged = !drafts.has(trial.source) && (await rejudged(earlier, trial));
      if (judged) folder.store.receive(judged);
    }
  }
  progress.notice(
    `That campaign began under version ${rulesOf(stored)} of the judging rules. Of its ${trials.size} trials, ` +
      `${folder.store.done} were judged again from their transcripts, and ${trials.size - folder.store.done} will run again.`,
  );
  return folder;
}

const isUnfinished = (out: string): boolean => existsSync(join(out, PLAN_FILE)) && !existsSync(join(out, REPORT_FILE));

/** The built-in model with which an unfinished campaign began, so that a new default does not change its ears. */
export function modelOfUnfinished(out: string): ModelName | undefined {
  if (!isUnfinished(out)) return undefined;
  const stored = readPlan(out);
  // A plan of calls names no recogniser that was not asked for.
  const trials = hasCurrentRules(stored) ? [] : [...readTrials(out, stored).values()];
  const names = [stored.configuration.recogniser?.name, ...trials.map(({ versions }) => versions.recogniser)];
  return [names.find(Boolean)].find(isModelName);
}

/** Goes on with an unfinished campaign. A finished one says nothing of today's agent, so it moves to `earlier/`. */
export async function openCampaign(
  out: string,
  plan: CampaignPlan,
  sources: readonly PackedSource[],
  rig: Rig,
): Promise<CampaignFolder> {
  const fresh = { ...plan, started_at: new Date().toISOString() };
  if (!isUnfinished(out)) return openFolder(startRunDir(out, rig.progress), fresh, rig.signal);
  const stored = readPlan(out);
  if (!hasCurrentRules(stored)) {
    // A draft is checked as a missing text is, and a stored trial does not say that its text was one.
    const drafts = new Set(sources.filter(({ clip }) => clip?.isDraft).map(({ source }) => source));
    return takeOver(out, stored, fresh, drafts, rig);
  }
  const changes = planChanges(withLimitsOnly(stored), withLimitsOnly(plan));
  if (changes.length > 0) {
    throw new InputError(
      `The plan has changed since the campaign in ${out} began (${changes.join('; ')}). Change it back, or choose another --out.`,
    );
  }
  return openFolder(out, { ...plan, started_at: stored.started_at }, rig.signal);
}
