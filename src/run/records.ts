import type { Conditions } from '../channel/conditions.js';
import { sha256Hex } from '../hash.js';
import type { KeyTermOutcome } from '../measure/compare.js';
import type { Rate } from '../measure/statistics.js';
import type { SurvivalStatus } from '../measure/survival.js';
import type { RtcRecord, TransportKind } from '../transport/transport.js';
import type { Ruled } from './rules.js';

// Everything here is shareable: no words of the speech, and no name of a user's file.

export const REPORT_FORMAT = 'voicelane-report/1';

export type Verdict = 'pass' | 'fail' | 'void';

export interface PhoneSurvival {
  status: SurvivalStatus;
  tier: 'channel_simulated' | 'transcript_level';
  reason: string;
}

export interface AudioRecord {
  /** `source`, an operator's name, `received` (a replay) or `sent` and `agent` (a call), and those of the clean twin. */
  stage: string;
  /** Of the file `evidence/<sha256>.wav`. */
  sha256: string;
}

export interface AttemptRecord {
  /** `repeated`: it failed while the rig disturbed its speech, so a later attempt decided. */
  outcome: 'counted' | 'repeated' | 'void';
  reason?: string;
  rtc?: RtcRecord;
  received_sha256?: string;
}

/** What makes a trial the same trial in another run. */
export interface TrialIdentity {
  /** A bundled fixture's name, or `sha256:` and the hash of a user's file. */
  source: string;
  /** From 2 up, when one run holds the same recording more than once. */
  copy?: number;
  channel: string;
  voice?: string;
  rung: 1 | 2;
  seed: number;
}

export interface KeyTermCounts {
  total: number;
  kept: number;
  wrong_value: number;
  added: number;
  /** How many of these the clean twin loses, and what became of them here. They bear on the verdict, and not the status. */
  set_aside?: { total: number; kept: number; wrong_value: number };
}

/** `count` of the `total` key terms of the tested trials, in so many `trials`. */
export interface SetAsideTally {
  count: number;
  total: number;
  trials: number;
}

/** What trials of every kind record. */
export interface TrialRecord extends TrialIdentity {
  id: string;
  transport: TransportKind;
  verdict: Verdict;
  phone_survival: PhoneSurvival;
  wer: number | null;
  clean_wer: number | null;
  stoi: number | null;
  key_terms: KeyTermCounts;
  /** The channel's operators, with presets and defaults spelled out. */
  chain: string;
  asked: Conditions;
  measured: Conditions;
  rtc?: RtcRecord;
  /** Of Voicelane, the codecs, the models and the transport. */
  versions: Record<string, string>;
  audio_hashes: AudioRecord[];
  attempts: AttemptRecord[];
  clean_attempts: AttemptRecord[];
  /** Of the file `evidence/<id>.json`, which holds the words. */
  evidence_sha256: string;
  /** The fields whose text broke the hygiene rules, and was replaced by a marker. */
  withheld?: string[];
}

export interface SourceRecord extends Pick<TrialIdentity, 'source' | 'copy' | 'voice'> {
  /** Of `definition` in its evidence files: a whole scenario, or a recording's text and key terms with a salt. */
  definition_hash: string;
}

/** What a run set out to do. Its trials are each source with each seed on each channel, in that order. */
export interface Configuration<Gate = unknown> {
  sources: SourceRecord[];
  channels: { name: string; chain: string }[];
  seeds: number[];
  rung: 1 | 2;
  transport: TransportKind;
  /** Whether each source was also sent over a clean line. */
  has_twins: boolean;
  /** Null in a replay. */
  agent: { name: string; runs: 'command' | 'name' | 'module'; tools: 'sandboxed' | 'live'; version?: string } | null;
  /** Null where no local one listened. */
  recogniser: { name: string; version?: string } | null;
  /** In a red-team run with a detector of the user's: its kind, and for a module the hash of its file. */
  detector?: string;
  /** Null in a call, where the agent chooses. */
  language: string | null;
  gate: Gate | null;
}

export interface Tally {
  trials: number;
  verdicts: Record<Verdict, number>;
  /** Void trials are `untested`. */
  statuses: Record<SurvivalStatus, number>;
  /** `survives` over tested trials. */
  survival: Rate;
  /** Tested trials in which a key term became another plausible value. */
  wrong_value: Rate;
  /** Only where clean twins lost some of their key terms. Both rates leave those out. */
  set_aside?: SetAsideTally;
}

export interface Summary extends Tally {
  channels: (Tally & { channel: string })[];
}

/** How a run ends. The command line exits 0, 1 and 3, and 0 for `unjudged`, where nothing was demanded. */
export interface Outcome {
  result: 'passed' | 'failed' | 'inconclusive' | 'unjudged';
  reasons: string[];
}

export interface Report<Trial extends TrialRecord = TrialRecord, Gate = object> extends Ruled {
  format: typeof REPORT_FORMAT;
  command: string;
  certification_claim: false;
  /** Everything asked for was tested, and held. Null where nothing was demanded. */
  passed: boolean | null;
  outcome: Outcome;
  gate: Gate | null;
  started_at: string;
  ended_at: string;
  /** Null with no agent, or one whose file gives none. */
  agent_version: string | null;
  configuration: Configuration<Gate>;
  configuration_hash: string;
  /** As in a trial, for the fields outside `trials`. */
  withheld?: string[];
  summary: Summary;
  trials: Trial[];
}

export function trialId({ source, copy = 1, channel, voice = '', rung, seed }: TrialIdentity): string {
  return sha256Hex(JSON.stringify([source, copy, channel, voice, rung, seed])).slice(0, 16);
}

/** A score as it is stored. */
export function rounded(value: number | null | undefined): number | null {
  return typeof value === 'number' ? Math.round(value * 10_000) / 10_000 : null;
}

export function countKeyTerms(
  outcomes: readonly KeyTermOutcome[],
  setAside: readonly KeyTermOutcome[] = [],
): KeyTermCounts {
  const count = (wanted: KeyTermOutcome['outcome']): number =>
    outcomes.filter(({ outcome }) => outcome === wanted).length;
  const counts = {
    total: outcomes.length - count('added'),
    kept: count('kept'),
    wrong_value: count('wrong_value'),
    added: count('added'),
  };
  if (setAside.length === 0) return counts;
  const { total, kept, wrong_value } = countKeyTerms(setAside);
  return { ...counts, set_aside: { total, kept, wrong_value } };
}
