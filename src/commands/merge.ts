import { existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { planChanges } from '../campaign/changes.js';
import { campaignGate } from '../campaign/gate.js';
import type { CampaignTrial, StoredPlan } from '../records/campaign.js';
import { rejudged, withEvidence } from '../campaign/rejudge.js';
import { shardTrials } from '../campaign/shards.js';
import { openFolder, readPlan, readTrials } from '../campaign/stored-plan.js';
import { trialId } from '../records/run.js';
import type { Abortable } from '../run/abort.js';
import { EVIDENCE_DIR, startRunDir, writeWhole, writing } from '../run/layout.js';
import { requireInside } from '../run/plain-files.js';
import { hasCurrentRules, RULES_VERSION, rulesOf } from '../run/rules.js';
import { InputError } from '../support/errors.js';
import { type Rig, withRig } from '../trials/rig.js';
import { type CampaignResult, campaignResult } from './campaign.js';
import { checkOutputs, type OutputOptions } from './outputs.js';
import { keepOrigins, readOrigins } from '../run/origins.js';

export interface MergeOptions extends OutputOptions, Abortable {
  /** The folder for the whole campaign. */
  out: string;
}

function runAgain({ dir, plan }: { dir: string; plan: StoredPlan }): InputError {
  return new InputError(
    `${dir} was judged by version ${rulesOf(plan)} of the rules, and a merged report needs version ${RULES_VERSION} throughout. ` +
      'Run each such shard again with its same command, which keeps the old one in earlier/, and then merge.',
  );
}

/** The plan of the whole, by the current rules. */
function wholePlan(plan: StoredPlan): StoredPlan {
  if (hasCurrentRules(plan)) return { ...plan, shard: null };
  const configuration = { ...plan.configuration, gate: campaignGate(plan.trial_kind, plan.configuration.gate) };
  return { ...plan, rules_version: RULES_VERSION, configuration, shard: null };
}

function requireOneOfEach(shards: readonly { dir: string; plan: StoredPlan }[]): void {
  const first = shards[0]!;
  const owners = new Map<number, string>();
  for (const { dir, plan } of shards) {
    if (!plan.shard) throw new InputError(`${dir} holds a whole campaign. Name the folders of --shard runs.`);
    const { index, count } = plan.shard;
    if (rulesOf(plan) !== rulesOf(first.plan)) throw runAgain(shards.find((shard) => !hasCurrentRules(shard.plan))!);
    const changes = planChanges({ ...first.plan, shard: null }, { ...plan, shard: null });
    if (count !== first.plan.shard!.count) changes.push(`shards: ${count}, not ${first.plan.shard!.count}`);
    if (changes.length > 0) {
      throw new InputError(`${dir} has another plan than ${first.dir} (${changes.join('; ')}). Merge one campaign.`);
    }
    if (owners.has(index)) {
      throw new InputError(`${owners.get(index)} and ${dir} both hold shard ${index}/${count}. Name one of them.`);
    }
    owners.set(index, dir);
  }
  const { count } = first.plan.shard!;
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !owners.has(index));
  if (missing.length > 0) {
    throw new InputError(`Of ${count} shards, these are missing: ${missing.join(', ')}. Name every shard's folder.`);
  }
}

function finishedTrials(dir: string, plan: StoredPlan): CampaignTrial[] {
  const stored = readTrials(dir, plan);
  const ids = shardTrials(plan.configuration, plan.shard).map(trialId);
  const trials = ids.flatMap((id) => stored.get(id) ?? []);
  if (trials.length === ids.length) return trials;
  throw new InputError(
    `${dir} holds ${trials.length} of its ${ids.length} trials with their evidence. Run that shard again to finish it.`,
  );
}

async function mergeOn(rig: Rig, dirs: readonly string[], options: MergeOptions): Promise<CampaignResult> {
  const { out } = options;
  const { progress, signal } = rig;
  checkOutputs(options);
  if (dirs.length === 0) throw new InputError("There is nothing to merge. Name every shard's folder.");
  const shards = dirs.map((dir) => ({ dir, plan: readPlan(dir) }));
  requireOneOfEach(shards);
  const parts = shards.map(({ dir, plan }) => ({ dir, plan, trials: finishedTrials(dir, plan) }));
  const isEarlier = !hasCurrentRules(parts[0]!.plan);
  // Nothing is written unless every trial can be judged again. A campaign's evidence is too large to hold meanwhile.
  for (const part of isEarlier ? parts : []) {
    for (const trial of part.trials) {
      signal?.throwIfAborted();
      if (!(await rejudged(part.dir, trial))) throw runAgain(part);
    }
  }
  writing(out, () => mkdirSync(out, { recursive: true }));
  if (dirs.some((dir) => realpathSync(dir) === realpathSync(out))) {
    throw new InputError(`${out} is one of the shards. Choose another --out.`);
  }
  await rig.lock(out);
  const started_at = shards.map(({ plan }) => plan.started_at).sort()[0]!;
  const folder = openFolder(startRunDir(out, progress), { ...wholePlan(shards[0]!.plan), started_at }, signal);
  const evidence = join(shards[0]!.dir, EVIDENCE_DIR);
  const channelFiles = existsSync(evidence) ? readdirSync(evidence).filter((name) => name.startsWith('sha256-')) : [];
  for (const name of channelFiles)
    writeWhole(join(folder.store.dir, EVIDENCE_DIR, name), requireInside(shards[0]!.dir, EVIDENCE_DIR, name));
  keepOrigins(folder.store.dir, readOrigins(shards[0]!.dir));
  for (const { dir, trials } of parts) {
    for (const trial of trials) {
      // Copying never waits, and an abort is heard only between turns of the event loop.
      await nextTurn();
      folder.store.receive(isEarlier ? (await rejudged(dir, trial))! : withEvidence(dir, trial));
    }
  }
  if (isEarlier)
    progress.notice('The shards are of earlier rules, so their trials were judged again from their transcripts.');
  return campaignResult(folder, options);
}

/** Joins the folders of every shard of a campaign into the one that an unsharded run gives, and judges its gate. */
export async function merge(dirs: readonly string[], options: MergeOptions): Promise<CampaignResult> {
  return withRig(options, (rig) => mergeOn(rig, dirs, options));
}
