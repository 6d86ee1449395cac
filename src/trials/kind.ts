import type { z } from 'zod';
import type { AgentSpec } from '../call/agent/agent-file.js';
import type { Script } from '../call/callers/script.js';
import type { CallTrial } from '../records/call.js';
import type { Scenario } from '../call/scenario/scenario.js';
import type { Channel } from '../channel/channel.js';
import type { TransportChoice } from '../connectors/table.js';
import type { Rate } from '../measure/statistics.js';
import type { Configuration, Gate, Summary } from '../records/run.js';
import type { RedteamTrial, ScriptRecord } from '../records/redteam.js';
import type { Profile, RedteamScript } from '../redteam/suite/suite.js';
import type { Hearing } from '../replay/listening.js';
import type { ReplayTrial } from '../records/replay.js';
import type { Source } from '../replay/sources.js';
import type { PlannedSource } from '../run/configuration.js';
import type { EvidenceFolder } from '../run/evidence.js';
import type { Reasons } from '../run/gate.js';
import type { Recogniser } from '../speech/recogniser.js';
import { type Progress, silentProgress } from '../support/progress.js';
import type { Rig } from './rig.js';
import type { SandboxFacts } from '../call/sandboxing.js';

export type AnyTrial = ReplayTrial | CallTrial | RedteamTrial;

export interface TrialSource extends PlannedSource {
  /** In a replay. */
  readonly clip?: Source;
  /** Where the clip's audio is, if not at the path that its evidence gives. */
  readonly audioPath?: string;
  /** In a call or an attack. */
  readonly scenario?: Scenario;
  /** The scenario, if it has been spoken already. */
  readonly spoken?: Script;
  /** In an attack. */
  readonly script?: Omit<RedteamScript, 'scenario'>;
}

/** What is put to the test. */
export interface Subject extends Pick<Configuration, 'rung' | 'has_twins' | 'language'> {
  readonly sources: readonly TrialSource[];
  readonly transport: TransportChoice;
  readonly agent?: AgentSpec;
  readonly profile?: Profile;
}

/** Some of a subject's trials: each of these sources with each seed on each channel. */
export interface Block {
  readonly sources: readonly TrialSource[];
  readonly seeds: readonly number[];
  readonly channels: readonly Channel[];
  /** What the clean twin of its one source gave, where that is shared and known. */
  readonly twin?: readonly Hearing[];
}

export interface Finished<Trial> {
  readonly trial: Trial;
  readonly evidence: object;
}

/** A subject that is ready for its trials. The rig owns what it uses. */
export interface Bench<Trial> {
  /** What `auto` came to. */
  readonly transport: string;
  /** How many blocks it can usefully have at once. */
  readonly concurrency: number;
  /** Those blocks should come in one run, and runs must not overlap. */
  readonly wantsBatches: boolean;
  readonly sandbox?: SandboxFacts;
  /** The one that has listened, if any. */
  recogniser(): Recogniser | undefined;
  /** A fault of the rig is a void trial. Each trial's evidence is in `folder` by the time that it is told of. */
  run(
    blocks: readonly Block[],
    to: { folder: EvidenceFolder; progress: Progress },
    onTrial: (finished: Finished<Trial>) => void,
  ): Promise<void>;
}

/** All that differs from one kind of trial to another. */
export interface TrialKind<Trial extends AnyTrial = AnyTrial, Sum extends Summary = Summary> {
  /** The command that runs only this kind. */
  readonly command: string;
  /** What one attempt sends. */
  readonly unit: 'clip' | 'call';
  readonly schema: z.ZodType;
  /** What a run demands where the user is silent. */
  readonly gate: Gate;
  /** One clean twin serves all of a source's seeds. Otherwise each seed has its own. */
  readonly sharesTwin: boolean;
  open(subject: Subject, rig: Rig): Promise<Bench<Trial>>;
  summarise(trials: readonly Trial[]): Sum;
  /** What it adds to the gate's own findings. */
  reasons?(trials: readonly Trial[], scripts: ScriptRecord[]): Reasons;
  /** Whether those reasons count this trial against the run. */
  fails?(trial: Trial): boolean;
  /** Why its checks did not pass, where it has any. */
  doubts?(trial: Trial): string[];
  /** How a trial that is not void ended, in phrases that are safe to share. */
  describe(trial: Trial): string[];
  /** The rates that a reader wants first, beside survival. */
  headlines(summary: Sum, trials: readonly Trial[]): [name: string, rate: Rate][];
}

/** For runs within a longer task, which has the one bar. */
export const withoutBars = (progress: Progress): Progress => ({
  ...silentProgress,
  notice: (message) => progress.notice(message),
});
