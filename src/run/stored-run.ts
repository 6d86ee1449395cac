import { existsSync, readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import type { Clip } from '../audio/clip.js';
import { readAudio } from '../audio/files.js';
import type { AgentTrial, StoredCallEvidence } from '../records/call.js';
import { parseChain, splitAtReturn, type TypedStep } from '../channel/chain-syntax.js';
import { type Channel, loadChannel, sharedFileName } from '../channel/channel.js';
import { namesFile, runsModule } from '../channel/names-file.js';
import { InputError } from '../support/errors.js';
import { picked } from '../records/fields.js';
import { trialSchema } from '../records/run.js';
import type { ReplayTrial, StoredReplayEvidence } from '../records/replay.js';
import { EVIDENCE_DIR, TRACES_FILE } from './layout.js';
import { problemInside, requireInside } from './plain-files.js';
import { sha256Hex } from '../support/hash.js';

export type StoredTrial = ReplayTrial | AgentTrial;

/** What names a file or is parsed further. `verify` checks the rest. */
const TRACE = picked(trialSchema, 'id', 'chain', 'versions', 'evidence_sha256').extend({
  audio_hashes: picked(trialSchema.shape.audio_hashes.element, 'sha256').array(),
});

export const isFileName = (value: unknown): value is string => /^sha256-[0-9a-f]{16}$/.test(String(value));
export const stepsOf = (chain: string): TypedStep[] => (chain ? parseChain(chain) : []);

/** Without a call's way back. */
export const stepsThere = (chain: string): TypedStep[] => splitAtReturn(stepsOf(chain)).there;

/** A run stores each file by its hash. A path would have us read a file, or run a module, of this machine. */
export function namesOutsideFile(steps: readonly TypedStep[]): boolean {
  return steps
    .flatMap(({ options }) => Object.entries(options))
    .some(([option, value]) => namesFile(option, String(value)) && !isFileName(value));
}

export function channelOf(steps: readonly TypedStep[], name?: string): Promise<Channel> {
  return loadChannel({ name, steps: steps.map((step) => ({ [step.name]: step.options })) });
}

function readTrials(dir: string): StoredTrial[] {
  const path = join(dir, TRACES_FILE);
  if (!existsSync(path)) throw new InputError(`${dir} holds no ${TRACES_FILE}. Name the folder of a run.`);
  // What follows the last line end was cut off as it was written.
  const lines = requireInside(dir, TRACES_FILE).toString().split('\n').slice(0, -1);
  const trials = lines.map((line, index) => {
    try {
      const trial = JSON.parse(line) as StoredTrial;
      TRACE.parse(trial);
      return trial;
    } catch {
      throw new InputError(`${path}, line ${index + 1} is not a trial of a replay or a call. Name such a run.`);
    }
  });
  // A void trial that was tried again has a later line.
  return [...new Map(trials.map((trial) => [trial.id, trial])).values()];
}

/** Reads a run folder, finished or not, and never writes to it. */
export class StoredRun {
  readonly trials: StoredTrial[];
  readonly #givenFiles: Map<string, string>;

  /** `files` are files of the channels, which are told apart by their hashes. `trials` are the traces' by default. */
  constructor(
    readonly dir: string,
    files: readonly string[] = [],
    trials: StoredTrial[] = readTrials(dir),
  ) {
    this.trials = trials;
    this.#givenFiles = new Map(files.map((path) => [sharedFileName(path), path]));
  }

  find(idPrefix: string): StoredTrial {
    const prefix = idPrefix.trim().toLowerCase();
    const found = this.trials.filter(({ id }) => prefix !== '' && id.startsWith(prefix));
    if (found.length === 1) return found[0]!;
    throw new InputError(
      found.length === 0
        ? `No trial in ${this.dir} has an id that starts with "${idPrefix}". The ids are in ${TRACES_FILE}.`
        : `${found.length} trials have an id that starts with "${idPrefix}", such as ${found[0]!.id} and ${found[1]!.id}. Give more of it.`,
    );
  }

  evidence(trial: ReplayTrial): StoredReplayEvidence;
  evidence(trial: AgentTrial): StoredCallEvidence;
  evidence({ id, evidence_sha256 }: StoredTrial): unknown {
    const evidence: unknown = JSON.parse(this.#checked(`${id}.json`, evidence_sha256).bytes.toString());
    return evidence;
  }

  audioPath(sha256: string): string {
    return this.#checked(`${sha256}.wav`, sha256).path;
  }

  audio(sha256: string): Promise<Clip> {
    return readAudio(this.audioPath(sha256));
  }

  /** The first `count` steps of the trial's chain, with paths in place of hashes. */
  steps({ chain }: StoredTrial, count = Infinity): TypedStep[] {
    const steps = stepsOf(chain);
    if (namesOutsideFile(steps)) {
      throw new InputError(`A trial in ${this.dir} names a file outside the run. Use an untouched copy.`);
    }
    return steps.slice(0, count).map((step) => ({
      name: step.name,
      options: Object.fromEntries(
        Object.entries(step.options).map(([option, value]) => [
          option,
          isFileName(value) ? (this.#givenFiles.get(value) ?? this.#keptFile(step, value)) : value,
        ]),
      ),
    }));
  }

  #keptFile(step: TypedStep, name: string): string {
    const hash = `whose SHA-256 starts with ${name.slice(-16)}`;
    if (runsModule(step)) {
      throw new InputError(
        `webAudio needs the module ${hash}, and code that a run folder holds is never run. Name your own copy with --file.`,
      );
    }
    const dir = join(this.dir, EVIDENCE_DIR);
    // The name may be printed in a chain, where other signs could add a step.
    const isKept = (entry: string): boolean => parse(entry).name === name && /^[\w.-]+$/.test(entry);
    const kept = existsSync(dir) ? readdirSync(dir).find(isKept) : undefined;
    const path = kept && !problemInside(this.dir, EVIDENCE_DIR, kept) && join(dir, kept);
    if (path && sharedFileName(path) === name) return path;
    throw new InputError(`${step.name} needs the file ${hash}, and ${this.dir} does not hold it. Name it with --file.`);
  }

  #checked(name: string, sha256: string): { path: string; bytes: Buffer } {
    const path = join(this.dir, EVIDENCE_DIR, name);
    if (!existsSync(path)) throw new InputError(`${path} is missing. Use the run folder that has its evidence.`);
    const bytes = requireInside(this.dir, EVIDENCE_DIR, name);
    if (sha256Hex(bytes) === sha256) return { path, bytes };
    throw new InputError(`${path} has been changed: its hash is not the one in the trial. Restore it.`);
  }
}
