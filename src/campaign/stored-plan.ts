import { join } from 'node:path';
import { z } from 'zod';
import { picked } from '../records/fields.js';
import { trialId } from '../records/run.js';
import { PLAN_FILE, writeWhole } from '../run/layout.js';
import { refuseLaterRules } from '../run/rules.js';
import { RunStore, sharedJson, wholeTrials } from '../run/store.js';
import { InputError } from '../support/errors.js';
import { readUserText } from '../support/user-files.js';
import { KINDS } from '../trials/table.js';
import { type CampaignPlan, type CampaignTrial, planSchema, type StoredPlan } from '../records/campaign.js';
import { shardTrials } from './shards.js';

/** What lists its trials. A plan that differs in the rest is told apart from the one at hand, and is not damaged. */
const { sources, channels, seeds } = planSchema.shape.configuration.shape;
const storedPlan = picked(planSchema, 'started_at', 'rules_version', 'trial_kind', 'shard').extend({
  configuration: z.object({
    sources: picked(sources.element, 'source').array(),
    channels: picked(channels.element, 'name').array(),
    seeds,
  }),
});

export function readPlan(dir: string): StoredPlan {
  const path = join(dir, PLAN_FILE);
  const text = readUserText("the campaign's plan", path);
  let plan: StoredPlan;
  try {
    plan = JSON.parse(text) as StoredPlan;
    storedPlan.parse(plan);
  } catch {
    throw new InputError(`${path} is not a plan that a campaign wrote. Choose another folder.`);
  }
  refuseLaterRules(`The campaign in ${dir}`, plan);
  return plan;
}

/** The trials of a campaign's folder that are whole, by id. A field that a later release added does no harm. */
export function readTrials(dir: string, { trial_kind: kind }: CampaignPlan): Map<string, CampaignTrial> {
  const isSound = ([, trial]: [string, CampaignTrial]): boolean =>
    KINDS[kind].schema.safeParse(trial).error?.issues.every(({ code }) => code === 'unrecognized_keys') ?? true;
  return new Map([...wholeTrials<CampaignTrial>(dir)].filter(isSound));
}

/** A campaign's folder. Whoever opens it holds its lock. */
export interface CampaignFolder {
  readonly plan: StoredPlan;
  readonly store: RunStore<CampaignTrial>;
}

/** Goes on with whatever trials of the plan are in `dir`. */
export function openFolder(dir: string, plan: StoredPlan, signal?: AbortSignal): CampaignFolder {
  const store = new RunStore<CampaignTrial>(dir, shardTrials(plan.configuration, plan.shard).map(trialId), signal);
  writeWhole(join(dir, PLAN_FILE), sharedJson(plan, 2));
  store.resume(readTrials(dir, plan).values());
  return { plan, store };
}
