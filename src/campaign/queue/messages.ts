// What travels through Redis. Each side checks what it reads.
import { z } from 'zod';
import { RigError } from '../../support/errors.js';
import { sha256Hex } from '../../support/hash.js';
import type { JobResult } from '../jobs.js';
import type { CampaignTrial } from '../../records/campaign.js';

export const MB = 1e6;
export const MOST_PACK_BYTES = 500 * MB;
export const MOST_RESULT_BYTES = 100 * MB;

export const SHA256 = z.string().regex(/^[0-9a-f]{64}$/);

/** Every release must be able to read this much of every other's pack, in order to refuse it. */
export const PACK_HEAD = z.looseObject({ contents: z.looseObject({ voicelane: z.string().max(100) }) });
export const PACK = PACK_HEAD.extend({ id: SHA256, files: z.array(SHA256) });

/** A worker that is getting ready, or busy with another campaign, has no slots. */
export const WORKER_STATUS = z.object({ slots: z.int().min(0), refusal: z.string().optional() });
export type WorkerStatus = z.infer<typeof WORKER_STATUS>;

const RESULT = z.object({
  ticket: z.string(),
  trials: z.array(z.looseObject({ id: z.string().regex(/^[\w-]+$/), evidence_sha256: z.string().nullish() })),
  files: z.record(z.string(), z.string()),
  allTrialIds: z.array(z.string()).optional(),
});

/** Some or all of a job's trials. */
export interface ResultPart extends Omit<JobResult, 'jobId'> {
  /** The job's id in the queue. */
  readonly ticket: string;
  /** In a job's last part, so that the loss of an earlier one shows. */
  readonly allTrialIds?: readonly string[];
}

export function parseJson<T>(shape: z.ZodType<T>, text: string): T | undefined {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function encodeResult({ ticket, trials, files, allTrialIds }: ResultPart): string {
  const bytes = Object.values(files).reduce((sum, file) => sum + file.length, 0);
  if (bytes > MOST_RESULT_BYTES) {
    throw new RigError(
      `A trial has ${Math.ceil(bytes / MB)} MB of evidence, and a queue carries ${MOST_RESULT_BYTES / MB} MB. Use shorter audio, or shards.`,
    );
  }
  const encoded = Object.entries(files).map(([name, file]) => [name, Buffer.from(file).toString('base64')] as const);
  return JSON.stringify({ ticket, trials, files: Object.fromEntries(encoded), allTrialIds });
}

/** A file is either audio named by its hash, or the words of one of the trials with the hash that the trial gives. */
export function decodeResult(text: string): ResultPart {
  const damaged = (problem: string): RigError =>
    new RigError(`A result from the queue ${problem}, and was not kept. Check the workers, and who can reach Redis.`);
  if (!parseJson(RESULT, text)) throw damaged('cannot be read');
  // Parsed again, as zod puts the keys of a trial in another order.
  const part = JSON.parse(text) as z.infer<typeof RESULT>;
  const words = new Map(part.trials.map(({ id, evidence_sha256 }) => [`${id}.json`, evidence_sha256]));
  const files = Object.entries(part.files).map(([name, base64]) => {
    const bytes = Buffer.from(base64, 'base64');
    const sha256 = sha256Hex(bytes);
    if (name !== `${sha256}.wav` && words.get(name) !== sha256) throw damaged('has a file of the wrong name or hash');
    return [name, bytes] as const;
  });
  if ([...words].some(([name, sha256]) => sha256 && !(name in part.files))) throw damaged("lacks a trial's evidence");
  return { ...part, trials: part.trials as unknown as CampaignTrial[], files: Object.fromEntries(files) };
}
