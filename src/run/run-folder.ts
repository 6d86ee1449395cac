import { channel } from 'node:diagnostics_channel';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Clip } from '../audio/clip.js';
import { encodeWav } from '../audio/files.js';
import { sha256Hex } from '../hash.js';
import type { Progress } from '../progress.js';
import { keepChannelFiles } from './channel-files.js';
import { plannedTrials, type RunPlan } from './configuration.js';
import { hygieneProblems } from './hygiene.js';
import {
  appendWhole,
  EVIDENCE_DIR,
  REPORT_FILE,
  RUN_STARTED,
  startRunDir,
  TRACES_FILE,
  writeWhole,
  writing,
} from './layout.js';
import { type Report, trialId, type TrialRecord } from './records.js';
import { shareableTrial } from './shareable.js';

/** From something private whose hash is in no shared record. It is the same in every run, so offline runs repeat. */
export function saltOf(secret: Float32Array | string): string {
  return sha256Hex(
    typeof secret === 'string' ? secret : new Uint8Array(secret.buffer, secret.byteOffset, secret.byteLength),
  );
}

/** Texts have been withheld by now, so what is left to find is a field that Voicelane itself named badly. */
export function sharedJson(record: object, indent?: number): string {
  const [found] = hygieneProblems(record);
  if (found) throw new Error(`a shareable record breaks the hygiene rules at ${found.path}: ${found.problem}`);
  return `${JSON.stringify(record, null, indent)}\n`;
}

export const evidenceText = (evidence: object): string => `${JSON.stringify(evidence, null, 2)}\n`;

/** Where one run keeps its records and its evidence. */
export class RunFolder {
  readonly dir: string;
  readonly startedAt = new Date().toISOString();
  readonly #definitions: Map<string, object>;

  readonly #held?: Map<string, Uint8Array>;

  /** Given a map, it writes nothing: the evidence goes there by name, for whoever has the disk. */
  constructor(
    out: string | undefined | Map<string, Uint8Array>,
    progress: Progress,
    readonly plan: RunPlan,
  ) {
    this.#definitions = new Map(plannedTrials(plan).map((trial) => [trialId(trial), trial.definition]));
    if (out instanceof Map) {
      [this.dir, this.#held] = ['', out];
      return;
    }
    this.dir = startRunDir(out, progress);
    channel(RUN_STARTED).publish(this.dir);
    writing(this.dir, () => mkdirSync(join(this.dir, EVIDENCE_DIR), { mode: 0o700 }));
    keepChannelFiles(this.dir, plan.channels);
  }

  /** For a trial that was chosen after the run began, as a margin's probes are. */
  addTrial(id: string, definition: object): void {
    this.#definitions.set(id, definition);
  }

  /** Keeps the clip under the hash of its file, and gives that hash. */
  saveAudio(clip: Clip): string {
    const bytes = encodeWav(clip);
    const sha256 = sha256Hex(bytes);
    if (this.#held) this.#held.set(`${sha256}.wav`, bytes);
    else if (!existsSync(this.audioPath(sha256))) writeWhole(this.audioPath(sha256), bytes);
    return sha256;
  }

  audioPath(sha256: string): string {
    return join(this.dir, EVIDENCE_DIR, `${sha256}.wav`);
  }

  /**
   * Keeps a trial's words, and gives the hash of their file. That hash is shared, so the file also holds a `salt`
   * that only the owner of the speech knows: without one, a PIN could be found by trying every value.
   */
  saveEvidence(id: string, evidence: object, salt: string): string {
    const text = evidenceText({ ...evidence, definition: this.#definitions.get(id), salt });
    if (this.#held) this.#held.set(`${id}.json`, Buffer.from(text));
    else writeWhole(join(this.dir, EVIDENCE_DIR, `${id}.json`), text);
    return sha256Hex(text);
  }

  /** Gives the record as it was written, with whatever may not be shared withheld. */
  appendTrial<Trial extends TrialRecord>(trial: Trial): Trial {
    const shared = shareableTrial(trial);
    appendWhole(join(this.dir, TRACES_FILE), sharedJson(shared));
    return shared;
  }

  saveReport(report: Report): void {
    writeWhole(join(this.dir, REPORT_FILE), sharedJson(report, 2));
  }
}
