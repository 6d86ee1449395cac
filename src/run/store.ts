import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Report, TrialRecord } from '../records/run.js';
import { RigError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import { evidenceNames } from './evidence.js';
import { hygieneProblems } from './hygiene.js';
import {
  appendWhole,
  EVIDENCE_DIR,
  ignorePrivateParts,
  REPORT_FILE,
  TRACES_FILE,
  writeWhole,
  writing,
} from './layout.js';
import { problemInside, refuseLink, requireInside } from './plain-files.js';
import { shareableTrial } from './shareable.js';

const EVIDENCE_NAME = /^([0-9a-f]{64}\.wav|[0-9a-f]{16}\.json)$/;

/** Trials that ran elsewhere, with their files by their names in `evidence/`. */
export interface Parcel<Trial> {
  readonly trials: readonly Trial[];
  readonly files: Readonly<Record<string, Uint8Array>>;
}

/** Texts have been withheld by now, so what is left to find is a field that Voicelane itself named badly. */
export function sharedJson(record: object, indent?: number): string {
  const [found] = hygieneProblems(record);
  if (found) throw new Error(`a shareable record breaks the hygiene rules at ${found.path}: ${found.problem}`);
  return `${JSON.stringify(record, null, indent)}\n`;
}

const holds = (dir: string, name: string): boolean =>
  EVIDENCE_NAME.test(name) && !problemInside(dir, EVIDENCE_DIR, name);

/** The trials whose line and evidence are whole, by id. Any other was cut off, and counts as not done. */
export function wholeTrials<Trial extends TrialRecord>(dir: string): Map<string, Trial> {
  const trials = new Map<string, Trial>();
  const text = existsSync(join(dir, TRACES_FILE)) ? requireInside(dir, TRACES_FILE).toString() : '';
  for (const line of text.split('\n')) {
    try {
      const trial = JSON.parse(line) as Trial;
      const isWhole =
        evidenceNames(trial).every((name) => holds(dir, name)) &&
        sha256Hex(requireInside(dir, EVIDENCE_DIR, `${trial.id}.json`)) === trial.evidence_sha256;
      if (isWhole) trials.set(trial.id, trial);
    } catch {
      continue;
    }
  }
  return trials;
}

/**
 * Writes a run folder, which can be left at any moment: a trial's evidence goes first, and then its whole line or none
 * of it. It takes no trial once `signal` has aborted, as the abort may have spoiled it.
 */
export class RunStore<Trial extends TrialRecord> {
  readonly dir: string;
  readonly #planned: ReadonlySet<string>;
  readonly #trials = new Map<string, Trial>();

  /** `plannedIds` are in the report's order. */
  constructor(
    dir: string,
    plannedIds: readonly string[],
    private readonly signal?: AbortSignal,
  ) {
    this.dir = resolve(dir);
    this.#planned = new Set(plannedIds);
    refuseLink(join(dir, EVIDENCE_DIR));
    ignorePrivateParts(dir);
    writing(dir, () => mkdirSync(join(dir, EVIDENCE_DIR), { mode: 0o700, recursive: true }));
  }

  get total(): number {
    return this.#planned.size;
  }

  get done(): number {
    return this.#trials.size;
  }

  isDue(id: string): boolean {
    return this.#planned.has(id) && !this.#trials.has(id);
  }

  /** Those of the plan, in its order. */
  trials(): Trial[] {
    return [...this.#planned].flatMap((id) => this.#trials.get(id) ?? []);
  }

  /** Takes up the planned trials that are whole and not void, and drops all else with its evidence. */
  resume(stored: Iterable<Trial>): void {
    for (const trial of stored) if (this.isDue(trial.id) && trial.verdict !== 'void') this.#trials.set(trial.id, trial);
    this.#rewriteTraces(this.trials());
    const kept = new Set(this.trials().flatMap(evidenceNames));
    const evidence = join(this.dir, EVIDENCE_DIR);
    for (const name of readdirSync(evidence)) {
      if (EVIDENCE_NAME.test(name.replace(/\.part$/, '')) && !kept.has(name)) rmSync(join(evidence, name));
    }
  }

  /** Audio is named by its hash, so it is written once. */
  readonly keep = (name: string, bytes: Uint8Array): void => {
    if (!(name.endsWith('.wav') && holds(this.dir, name))) writeWhole(join(this.dir, EVIDENCE_DIR, name), bytes);
  };

  /** For a trial whose evidence has been kept. Gives it as it was written, with whatever may not be shared withheld. */
  append(trial: Trial): Trial {
    this.signal?.throwIfAborted();
    const line = sharedJson(shareableTrial(trial));
    appendWhole(join(this.dir, TRACES_FILE), line);
    const written = JSON.parse(line) as Trial;
    this.#trials.set(trial.id, written);
    return written;
  }

  /** Takes those of the trials that are due, and gives their count. */
  receive({ trials, files }: Parcel<Trial>): number {
    const before = this.done;
    for (const trial of trials) {
      if (!this.isDue(trial.id)) continue;
      for (const name of evidenceNames(trial)) {
        const bytes = EVIDENCE_NAME.test(name) ? files[name] : undefined;
        if (bytes) this.keep(name, bytes);
        // The audio of a twin that an earlier trial heard came with that trial.
        else if (!(name.endsWith('.wav') && holds(this.dir, name)))
          throw new RigError(`Trial ${trial.id} came without its evidence. Run the same command to go on.`);
      }
      this.append(trial);
    }
    return this.done - before;
  }

  /** Puts the traces in the report's order, and writes the report. */
  finish(report: Report): void {
    this.#rewriteTraces(report.trials);
    writeWhole(join(this.dir, REPORT_FILE), sharedJson(report, 2));
  }

  #rewriteTraces(trials: readonly TrialRecord[]): void {
    writeWhole(join(this.dir, TRACES_FILE), trials.map((trial) => `${JSON.stringify(trial)}\n`).join(''));
  }
}
