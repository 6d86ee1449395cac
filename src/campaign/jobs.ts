import type { AgentDefinition } from '../call/agent/agent-file.js';
import type { TypedStep } from '../channel/chain-syntax.js';
import type { Progress } from '../support/progress.js';
import type { Profile, RedteamScript } from '../redteam/suite/suite.js';
import type { Hearing } from '../replay/listening.js';
import type { Source } from '../replay/sources.js';
import type { PlannedSource } from '../run/configuration.js';
import type { Configuration } from '../records/run.js';
import type { Recogniser } from '../speech/recogniser.js';
import type { CampaignTrial } from './records.js';
import type { TrialKind } from '../records/kind.js';

export interface PackedSource extends PlannedSource {
  /** In a replay. Its `path` is only written into the evidence: the audio is the pack's file `sha256`. */
  readonly clip?: Source;
  /** In a red-team campaign. The scenario is the source's `definition`. */
  readonly script?: Omit<RedteamScript, 'scenario'>;
}

export interface PackedChannel {
  readonly name: string;
  /** A file is written `sha256:<hash>`. */
  readonly steps: readonly TypedStep[];
}

/** Plain JSON. It holds the words of the speech, and no key. */
export interface PackContents extends Pick<
  Configuration,
  'rung' | 'transport' | 'has_twins' | 'agent' | 'recogniser' | 'language'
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

/** All that a worker needs, but for its own agent and recogniser, which are checked against the pack's. */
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

export interface JobResult {
  readonly jobId: string;
  readonly trials: readonly CampaignTrial[];
  /** By their names in `evidence/`. */
  readonly files: Readonly<Record<string, Uint8Array>>;
}

export interface JobRunnerOptions {
  /** Needed unless the pack names a bundled one. */
  readonly agent?: string | AgentDefinition;
  /** Needed unless the pack names a bundled one. One that is passed in is left open. */
  readonly recogniser?: string | Recogniser;
  readonly recogniserModel?: string;
  readonly modelDir?: string;
  readonly remote?: boolean;
  readonly progress?: Progress;
}

export interface JobRunner {
  /** How many jobs it can usefully have at once. More than that wait their turn. */
  readonly concurrency: number;
  /** A fault of the rig is a void trial. With `onTrial`, a trial that ends before its job goes there, and not into the result. */
  run(job: CampaignJob, onTrial?: (part: JobResult) => void): Promise<JobResult>;
  close(): Promise<void>;
}

export interface Executor {
  /**
   * Resolves once every job's result has gone to `onResult`, which has stored it when it returns and ignores a trial
   * that it has seen. If `onResult` throws, so does this. A campaign calls it up to twice, with the same pack.
   */
  run(pack: CampaignPack, jobs: readonly CampaignJob[], onResult: (result: JobResult) => void): Promise<void>;
  close(): Promise<void>;
}

/** Opens the pack's channels and transport. An InputError says that the agent, the recogniser or the release is another. */
export async function openJobRunner(pack: CampaignPack, options: JobRunnerOptions = {}): Promise<JobRunner> {
  if (pack.contents.kind === 'replay') return (await import('./replay-runner.js')).openReplayRunner(pack, options);
  return (await import('./call-runner.js')).openCallRunner(pack, options);
}
