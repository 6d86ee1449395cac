import type { AgentDefinition } from '../call/agent/agent-file.js';
import type { TypedStep } from '../channel/chain-syntax.js';
import type { TrialKind } from '../records/kind.js';
import type { Configuration } from '../records/run.js';
import type { Profile } from '../redteam/suite/suite.js';
import type { Hearing } from '../replay/listening.js';
import type { Parcel } from '../run/store.js';
import type { TrialSource } from '../trials/kind.js';
import type { RigOptions } from '../trials/rig.js';
import type { CampaignTrial } from '../records/campaign.js';

/** A clip's `path` is only written into the evidence: its audio is the pack's file `sha256`. A scenario is the `definition`. */
export type PackedSource = Omit<TrialSource, 'audioPath' | 'scenario' | 'spoken'>;

export interface PackedChannel {
  readonly name: string;
  /** A file is written `sha256:<hash>`. */
  readonly steps: readonly TypedStep[];
}

/** Plain JSON. It holds the words of the speech, and no key. */
export interface PackContents extends Pick<
  Configuration,
  'rung' | 'transport' | 'has_twins' | 'agent' | 'recogniser' | 'detector' | 'language' | 'caller_model' | 'synthesiser'
> {
  /** The release with its rules, as `packRelease` gives it. */
  readonly voicelane: string;
  readonly rules_version: number;
  readonly kind: TrialKind;
  readonly sources: readonly PackedSource[];
  readonly channels: readonly PackedChannel[];
  readonly profile?: Profile;
  /** The agent and the recogniser, where they are bundled ones. A worker is told of any other by its own options. */
  readonly bundled: { readonly agent?: string; readonly recogniser?: string };
}

/** All that a worker needs, but for its own agent, recogniser and detector, which are checked against the pack's. */
export interface CampaignPack {
  /** The hash of `contents`, in hexadecimal. */
  readonly id: string;
  readonly contents: PackContents;
  /** Where each file is on this machine, by its SHA-256. An executor sends the bytes, and gives a worker its own paths. */
  readonly files: Readonly<Record<string, string>>;
}

/** Plain JSON: one trial of a replay, or the calls that share a clean twin. */
export interface CampaignJob {
  /** Hexadecimal, and the same for the same trials. A later run may ask for it again, if they were void. */
  readonly id: string;
  /** Places in the pack's lists. */
  readonly source: number;
  readonly channels: readonly number[];
  readonly seed: number;
  /** What a replay's clean twin gave, once that is known. */
  readonly twin?: readonly Omit<Hearing, 'received'>[];
}

export interface JobResult extends Parcel<CampaignTrial> {
  readonly jobId: string;
}

export interface JobRunnerOptions extends Omit<RigOptions, 'sandbox'> {
  /** Needed unless the pack names a bundled one. */
  readonly agent?: string | AgentDefinition;
}

export interface JobRunner {
  /** How many jobs it can usefully have at once. More than that wait their turn. */
  readonly concurrency: number;
  /** Gives each trial as it ends. A fault of the rig is a void trial. */
  run(job: CampaignJob, onTrial: (result: JobResult) => void): Promise<void>;
}

export interface Executor {
  /**
   * Resolves once every job's result has gone to `onResult`, which has stored it when it returns and ignores a trial
   * that it has seen. If `onResult` throws, so does this. A campaign may call it again, with the same pack.
   */
  run(pack: CampaignPack, jobs: readonly CampaignJob[], onResult: (result: JobResult) => void): Promise<void>;
}
