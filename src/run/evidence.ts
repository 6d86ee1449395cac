import type { Clip } from '../audio/clip.js';
import { encodeWav } from '../audio/wav.js';
import { trialId, type TrialIdentity, type TrialRecord } from '../records/run.js';
import { sha256Hex } from '../support/hash.js';
import type { PlannedSource } from './configuration.js';

/** From something private whose hash is in no shared record. It is the same in every run, so offline runs repeat. */
export function saltOf(secret: Float32Array | string): string {
  return sha256Hex(
    typeof secret === 'string' ? secret : new Uint8Array(secret.buffer, secret.byteOffset, secret.byteLength),
  );
}

export const evidenceText = (evidence: object): string => `${JSON.stringify(evidence, null, 2)}\n`;

export const sourceKey = ({ source, copy, voice }: Pick<TrialIdentity, 'source' | 'copy' | 'voice'>): string =>
  JSON.stringify([source, copy, voice]);

/** The files in `evidence/` that a trial's record names. */
export function evidenceNames(trial: TrialRecord): string[] {
  const hashes = [
    ...trial.audio_hashes.map(({ sha256 }) => sha256),
    ...[...trial.attempts, ...trial.clean_attempts].flatMap(({ received_sha256 }) => received_sha256 ?? []),
  ];
  return [...new Set(hashes.map((sha256) => `${sha256}.wav`)), `${trial.id}.json`];
}

/** Makes the files of `evidence/`. `keep` puts them on the disk, or holds them for the process that has it. */
export class EvidenceFolder {
  readonly #definitions: Map<string, object>;

  constructor(
    sources: readonly PlannedSource[],
    private readonly keep: (name: string, bytes: Uint8Array) => unknown,
  ) {
    this.#definitions = new Map(sources.map((source) => [sourceKey(source), source.definition]));
  }

  /** Keeps the clip under the hash of its file, and gives that hash. */
  saveAudio(clip: Clip): string {
    const bytes = encodeWav(clip);
    const sha256 = sha256Hex(bytes);
    this.keep(`${sha256}.wav`, bytes);
    return sha256;
  }

  /**
   * Keeps a trial's words, and gives the hash of their file. That hash is shared, so the file also holds a `salt`
   * that only the owner of the speech knows: without one, a PIN could be found by trying every value.
   */
  saveEvidence(trial: TrialIdentity, evidence: object, salt: string): string {
    const text = evidenceText({ ...evidence, definition: this.#definitions.get(sourceKey(trial)), salt });
    this.keep(`${trialId(trial)}.json`, Buffer.from(text));
    return sha256Hex(text);
  }
}
