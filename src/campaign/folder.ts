import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError, RigError } from '../errors.js';
import { sha256Hex } from '../hash.js';
import type { Progress } from '../progress.js';
import type { ReplayEvidence } from '../replay/records.js';
import {
  EVIDENCE_DIR,
  ignorePrivateParts,
  PLAN_FILE,
  REPORT_FILE,
  startRunDir,
  TRACES_FILE,
  writeWhole,
  writing,
} from '../run/layout.js';
import { problemInside, refuseLink, requireInside } from '../run/plain-files.js';
import { trialId } from '../run/records.js';
import { refuseLaterRules } from '../run/rules.js';
import { sharedJson } from '../run/run-folder.js';
import { shareableTrial } from '../run/shareable.js';
import { readUserText } from '../user-files.js';
import type { CampaignJob, JobResult } from './jobs.js';
import { evidenceNames } from './pack.js';
import type { CampaignPlan, CampaignReport, CampaignTrial } from './records.js';
import { shardTrials } from './shards.js';

const EVIDENCE_NAME = /^([0-9a-f]{64}\.wav|[0-9a-f]{16}\.json)$/;

export type StoredPlan = CampaignPlan & { started_at: string };

const storedPlan = z.object({
  started_at: z.string(),
  rules_version: z.int().min(1).optional(),
  trial_kind: z.enum(['replay', 'call', 'redteam']),
  shard: z.object({ index: z.int().min(1), count: z.int().min(1).max(1000) }).nullable(),
  configuration: z.object({
    sources: z.array(z.object({ source: z.string() })),
    channels: z.array(z.object({ name: z.string() })),
    seeds: z.array(z.number()),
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

/** The trials whose line and evidence are whole, by id. Any other was cut off, and counts as not done. */
export function readTrials(dir: string): Map<string, CampaignTrial> {
  const trials = new Map<string, CampaignTrial>();
  const text = existsSync(join(dir, TRACES_FILE)) ? requireInside(dir, TRACES_FILE).toString() : '';
  for (const line of text.split('\n')) {
    try {
      const trial = JSON.parse(line) as CampaignTrial;
      const isWhole =
        evidenceNames(trial).every((name) => EVIDENCE_NAME.test(name) && !problemInside(dir, EVIDENCE_DIR, name)) &&
        sha256Hex(requireInside(dir, EVIDENCE_DIR, `${trial.id}.json`)) === trial.evidence_sha256;
      if (isWhole) trials.set(trial.id, trial);
    } catch {
      continue;
    }
  }
  return trials;
}

/** A run folder that can be left at any moment and taken up again. Whoever opens it holds its lock. */
export class CampaignFolder {
  readonly dir: string;
  /** Of every trial that it is to hold, in the report's order. */
  readonly #ids: Set<string>;
  readonly #trials = new Map<string, CampaignTrial>();

  private constructor(
    dir: string,
    readonly plan: StoredPlan,
  ) {
    this.dir = resolve(dir);
    this.#ids = new Set(shardTrials(plan.configuration, plan.shard).map(trialId));
    refuseLink(join(dir, EVIDENCE_DIR));
    ignorePrivateParts(dir);
    writing(dir, () => mkdirSync(join(dir, EVIDENCE_DIR), { mode: 0o700, recursive: true }));
  }

  static start(out: string, plan: StoredPlan, progress: Progress): CampaignFolder {
    const dir = startRunDir(out, progress);
    writeWhole(join(dir, PLAN_FILE), sharedJson(plan, 2));
    return new CampaignFolder(dir, plan);
  }

  /** Goes on with the trials of an unfinished campaign of this plan that are not void. */
  static resume(out: string, plan: StoredPlan): CampaignFolder {
    const folder = new CampaignFolder(out, plan);
    writeWhole(join(out, PLAN_FILE), sharedJson(plan, 2));
    for (const [id, trial] of readTrials(out)) {
      if (folder.#ids.has(id) && trial.verdict !== 'void') folder.#trials.set(id, trial);
    }
    folder.#rewriteTraces();
    return folder;
  }

  get total(): number {
    return this.#ids.size;
  }

  get done(): number {
    return this.#trials.size;
  }

  isDue(id: string): boolean {
    return this.#ids.has(id) && !this.#trials.has(id);
  }

  /** In the report's order. */
  trials(): CampaignTrial[] {
    return [...this.#ids].flatMap((id) => this.#trials.get(id) ?? []);
  }

  /** The evidence goes first, so that a trial's line stands for all of it. Gives how many trials were new. */
  store({ trials, files }: Pick<JobResult, 'trials' | 'files'>): number {
    const before = this.done;
    for (const trial of trials) {
      if (!this.isDue(trial.id)) continue;
      for (const name of evidenceNames(trial)) {
        const path = join(this.dir, EVIDENCE_DIR, name);
        if (name.endsWith('.wav') && EVIDENCE_NAME.test(name) && !problemInside(this.dir, EVIDENCE_DIR, name)) continue;
        const bytes = EVIDENCE_NAME.test(name) ? files[name] : undefined;
        if (!bytes) throw new RigError(`Trial ${trial.id} came without its evidence. Run the same command to go on.`);
        writeWhole(path, bytes);
      }
      const line = sharedJson(shareableTrial(trial));
      const traces = join(this.dir, TRACES_FILE);
      writing(traces, () => appendFileSync(traces, line));
      this.#trials.set(trial.id, JSON.parse(line) as CampaignTrial);
    }
    return this.done - before;
  }

  /** What the clean twin of a replayed trial gave. */
  twinOf(trial: CampaignTrial): CampaignJob['twin'] {
    const text = requireInside(this.dir, EVIDENCE_DIR, `${trial.id}.json`).toString();
    const { clean_attempts: words } = JSON.parse(text) as ReplayEvidence;
    return trial.clean_attempts.map(({ reason, rtc, received_sha256 }, index) => ({
      fault: reason,
      rtc,
      receivedSha256: received_sha256,
      ...words[index],
    }));
  }

  /** Leaves each trial once, in the report's order, and no evidence of an attempt that was cut off or replaced. */
  finish(report: CampaignReport): void {
    this.#rewriteTraces();
    const kept = new Set(report.trials.flatMap(evidenceNames));
    const evidence = join(this.dir, EVIDENCE_DIR);
    for (const name of readdirSync(evidence)) {
      if (EVIDENCE_NAME.test(name.replace(/\.part$/, '')) && !kept.has(name)) rmSync(join(evidence, name));
    }
    writeWhole(join(this.dir, REPORT_FILE), sharedJson(report, 2));
  }

  #rewriteTraces(): void {
    const lines = this.trials().map((trial) => `${JSON.stringify(trial)}\n`);
    writeWhole(join(this.dir, TRACES_FILE), lines.join(''));
  }
}
