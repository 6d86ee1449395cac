// What the page's writer hands to its script. Types only, as both sides import this file.
import type { Span } from '../../audio/clip.js';
import type { CallAttemptEvidence, CallSummary, CallTrial } from '../../records/call.js';
import type { StoredBlame } from '../../records/blame.js';
import type { MarginSummary, SearchRecord } from '../../records/margin.js';
import type { Shard } from '../../records/campaign.js';
import type { PathFacts } from '../../connectors/facts.js';
import type { Rate } from '../../measure/statistics.js';
import type { SmokeReport } from '../../redteam/smoke/contract.js';
import type { RedteamSummary, RedteamTrial } from '../../records/redteam.js';
import type { ReplayEvidence, ReplayTrial } from '../../records/replay.js';
import type { ReferenceName } from '../../replay/reference-name.js';
import type { Configuration, Report, Summary, TrialRecord } from '../../records/run.js';

export type AnyTrial = TrialRecord & Partial<ReplayTrial & CallTrial & RedteamTrial>;
export type ShownRecord = Omit<
  AnyTrial,
  'versions' | 'audio_hashes' | 'attempts' | 'clean_attempts' | 'evidence_sha256'
>;

export interface Stage {
  name: string;
  sha256: string;
  /** Zero where the file is missing or was changed. */
  durationMs: number;
  /** The packets that this stage's codec had to do without. */
  missing?: Span[];
}

export type Words = Pick<ReplayEvidence, 'said' | 'heard' | 'clean_heard' | 'words' | 'key_terms'> & {
  reference: ReferenceName;
};

/** The private side of a trial. */
export interface TrialEvidence {
  stages: Stage[];
  words?: Words;
  call?: CallAttemptEvidence;
  cleanCall?: CallAttemptEvidence;
  /** The agent's key terms that the return channel lost or changed. */
  returnedTerms?: Words['key_terms'];
  blame?: StoredBlame;
  /** For each utterance and stage of the blame: the words that the stage before had lost. */
  broughtBack?: string[][];
  /** Of a call: each utterance beside what the agent made of it. */
  turns?: { label: string; words: Words }[];
}

export interface PageTrial extends ShownRecord {
  /** Its place in `RunData.sources`. */
  row: number;
  /** Why each attempt that did not count was set aside. */
  setAside?: string[];
  /** `linked`: the page was full. Absent where the page has no evidence at all. */
  evidence?: TrialEvidence | 'linked' | 'missing';
  /** The command that calls the agent again. */
  callCommand?: string;
}

/** Channels that differ in one number alone. */
export interface Curve {
  option: string;
  /** The channel, with "?" for that number. */
  title: string;
  points: { value: number; survival: Rate }[];
}

export interface RunData extends Pick<
  Report,
  'command' | 'outcome' | 'started_at' | 'ended_at' | 'configuration_hash'
> {
  kind: 'run';
  /** For a run of earlier rules. */
  rulesNote?: string;
  gate: Record<string, string | number> | null;
  configuration: Omit<Configuration, 'sources'> & { search?: SearchRecord };
  summary: Summary & Partial<Pick<CallSummary, 'timing'> & RedteamSummary & MarginSummary>;
  evidence_level?: string;
  shard?: Shard | null;
  versions: Record<string, string>;
  /** What each source is called. */
  sources: string[];
  path: PathFacts;
  curves: Curve[];
  trials: PageTrial[];
  /** Whether the page holds words and audio, was asked not to, or found none. */
  evidence: 'included' | 'left_out' | 'absent';
  /** The run folder, relative to the page. */
  folderUrl?: string;
  /** The flags that make a command listen as the run did. */
  recogniserArgs: string[];
}

export interface SmokeData {
  kind: 'smoke';
  report: SmokeReport;
}

export type PageData = RunData | SmokeData;

/** At 16 kHz. `pcm16` is the evidence's own samples, and `opus` is as the addon's `compressAudio` gives it. */
export interface EmbeddedAudio {
  coding: 'pcm16' | 'opus';
  base64: string;
  skipSamples: number;
}
