import { z } from 'zod';
import type { KeyTermOutcome } from '../measure/outcomes.js';
import type { Attributed } from '../measure/reference.js';
import { figure, text } from './fields.js';
import type { KeyTermCounts } from './run.js';

// The report never quotes speech: a key term is known by its place in the text. The words are in the evidence.

const stageName = z.object({
  kind: z.enum(['source', 'room', 'codec', 'loss', 'transport', 'agent']),
  /** The operator, or `source`, `received` or `agent`. */
  stage: text,
  /** The operator's place in the chain, from 1. */
  step: figure.optional(),
});
export type StageName = z.infer<typeof stageName>;
export type StageKind = StageName['kind'];

export interface StageResult extends StageName {
  wer: number;
  key_terms: Omit<KeyTermCounts, 'set_aside'>;
}

const heardStage = stageName.extend({ wer: figure, key_terms: z.object({ total: figure, kept: figure }), heard: text });
export const storedBlameSchema = z.object({
  /** Of the trial's audio and words: a campaign may try a trial again under the same id. */
  trial_hash: text,
  blamed: stageName.nullable(),
  notes: z.array(text),
  utterances: z.array(z.object({ said: text.nullable(), stages: z.array(heardStage) })),
});
/** What `evidence/<id>.blame.json` holds. It quotes the speech. */
export type StoredBlame = z.infer<typeof storedBlameSchema>;

/** One thing that was wrong at the end of the line. */
export interface Finding {
  /** `words`: every key term arrived, but too many other words did not. */
  fault: Exclude<KeyTermOutcome['outcome'], 'kept'> | 'words';
  /** Its place among the key terms that were said, from 1. */
  key_term?: number;
  first_lost_at: StageName;
  /** Set where a later stage had it right again: the stage after which it stayed wrong. */
  lost_for_good_at?: StageName;
}

/** A replay's clip, or one utterance of a caller. */
export interface UtteranceBlame {
  /** In a call. */
  at_ms?: number;
  stages: StageResult[];
  findings: Finding[];
  /** Key terms that some stage lost and the last one had right, by their places. */
  recovered: number[];
}

export interface Shrunk {
  /** Of the key term that still fails. Absent where the fault is an added term or the word errors. */
  key_term?: number;
  chain: string;
  steps: { before: number; after: number };
  missing_packets: { before: number; after: number };
  /** When each packet that is still missing begins. */
  missing_at_ms: number[];
  hearings: number;
  /** False if the limit on hearings ended the search. */
  is_complete: boolean;
  /** What a replay of the fixture gives as `received`. */
  received_sha256: string;
}

export interface SlideHit {
  outcome: 'wrong_value' | 'changed' | 'lost';
  key_term: number;
  /** In a number, the places of the digits that were changed or lost, from 1. Empty if digits were only added. */
  digits?: number[];
  /** The first and the last start of the burst that had this effect. So had every one tried between them. */
  from_ms: number;
  to_ms: number;
}

export interface Slide {
  codec: string;
  /** As it was used: a whole number of packets. */
  burst_ms: number;
  step_ms: number;
  positions: number;
  /** Key terms that the codec loses with no burst, by their places. They are left out of `hits`. */
  lost_without_burst: number[];
  /** Wrong values first. */
  hits: SlideHit[];
}

export interface TrialBlame {
  id: string;
  source: string;
  channel: string;
  seed: number;
  /** Null where nothing was found wrong, or nothing could be heard. */
  blamed: StageName | null;
  utterances: UtteranceBlame[];
  /** In a call: whether the agent's own transcript had the words. Null where it shows none. */
  agent_heard?: boolean | null;
  shrunk?: Shrunk;
  slide?: Slide;
  /** What could not be done, and what weakens the result. */
  notes: string[];
}

export interface BlameReport {
  format: 'voicelane-blame/1';
  /** How many the run holds. */
  run_trials: number;
  trials: (TrialBlame & { recogniser: string | null })[];
}

type TermWords = Attributed<{ said?: string; heard?: string }>;

/** The private side of a trial's blame. Its lists run beside those of the report. */
export interface BlameEvidence {
  label: string;
  /** With no text, `said` is null, and `clean_heard` is the clean twin's transcript. */
  utterances: { said: string | null; clean_heard?: string; heard: string[]; findings: TermWords[] }[];
  fixture?: { dir: string; command: string; heard: string };
  slide?: TermWords[];
}
