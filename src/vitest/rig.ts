import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import pLimit from 'p-limit';
import { checkClip, type Clip } from '../audio/clip.js';
import { encodeWav } from '../audio/wav.js';
import type { AgentDefinition } from '../call/agent/agent-file.js';
import type { ScenarioDefinition } from '../call/scenario/load.js';
import type { ChannelSpec } from '../channel/channel.js';
import type { CallResult } from '../commands/call.js';
import type { ReplayOptions, ReplayResult } from '../commands/replay.js';
import type { RunOptions } from '../commands/shared.js';
import { ignoreForGit } from '../run/git-ignore.js';
import { DEFAULT_PARENT, writeWhole, writing } from '../run/layout.js';
import { InputError, RigError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import type { Progress } from '../support/progress.js';
import type { CallerOptions, Rig as Parts } from '../trials/rig.js';

export interface RigOptions
  extends
    Pick<ReplayOptions, 'transport' | 'remote' | 'modelDir' | 'recogniser' | 'recogniserModel' | 'language' | 'seed'>,
    CallerOptions {
  /** Whom `voicelane.call` calls: `reference`, `reference-naive`, the path of an agent file, or what such a file holds. */
  agent?: string | AgentDefinition;
  /** Each assertion and each call makes a run folder in this one. The default is `voicelane-runs`. */
  out?: string;
  /** The default prints each notice once. */
  progress?: Progress;
}

export interface SurviveOptions extends Pick<ReplayOptions, 'seed' | 'transport' | 'side'> {
  /** What the clip says, in place of its manifest's row or the text file beside it. */
  text?: string;
  /** The default is the manifest's, or else every number, negation and "yes". */
  keyTerms?: readonly string[];
  /** Lets a clip survive on its other key terms, where the clean twin loses some. The default is that this cannot tell. */
  allowSetAside?: boolean;
}

export interface RigCallOptions extends Pick<RunOptions, 'seed' | 'transport'> {
  /** The default is `clean`. */
  channel?: ChannelSpec;
  /** Takes the agent's voice to the caller. The default is the channel's line half. */
  returnChannel?: ChannelSpec;
  /** 1 sends text, and 2 (the default) sound. */
  rung?: 1 | 2;
}

/** What the rig's calls were placed with, for the command that places one again. */
export const callOrigins = new WeakMap<
  CallResult,
  { scenario: string | ScenarioDefinition; channel: ChannelSpec; options: RigOptions }
>();

function printingProgress(): Progress {
  const printed = new Set<string>();
  const notice = (message: string): void => {
    if (!printed.has(message)) console.warn(`voicelane: ${message}`);
    printed.add(message);
  };
  return {
    notice,
    begin(label, _, unit) {
      if (unit === 'bytes') notice(label);
      return { advance() {}, end() {} };
    },
  };
}

const pathOf = <Other>(input: URL | Other): string | Other => (input instanceof URL ? fileURLToPath(input) : input);

/** Runs a test file's replays and calls on parts that open once. */
export class TestRig {
  /** Recognition starves audio that is in flight, and an agent takes one call at a time. */
  readonly #inTurn = pLimit(1);
  readonly #progress: Progress;
  readonly #parent: string;
  #rig?: Parts;
  #isClosed = false;

  constructor(readonly options: RigOptions = {}) {
    this.#progress = options.progress ?? printingProgress();
    this.#parent = resolve(options.out ?? DEFAULT_PARENT);
  }

  replay(clip: string | URL | Clip, channel: ChannelSpec, options: SurviveOptions): Promise<ReplayResult> {
    return this.#run(options, async (rig, shared) => {
      const { replayOn } = await import('../commands/replay.js');
      const { language } = this.options;
      const source = pathOf(clip);
      return replayOn(rig, typeof source === 'string' ? source : this.#save(source), {
        ...shared,
        channels: [channel],
        text: options.text,
        expect: options.keyTerms,
        side: options.side,
        language,
      });
    });
  }

  call(input: string | URL | ScenarioDefinition, options: RigCallOptions): Promise<CallResult> {
    return this.#run(options, async (rig, shared) => {
      const { agent } = this.options;
      if (!agent) throw new InputError("There is no agent to call. Name one: createTest({ agent: 'agent.yaml' }).");
      const { callOn } = await import('../commands/call.js');
      const { channel = 'clean', returnChannel, rung } = options;
      const scenario = pathOf(input);
      const result = await callOn(rig, scenario, { ...shared, agent, channels: [channel], returnChannel, rung });
      if (returnChannel === undefined) callOrigins.set(result, { scenario, channel, options: this.options });
      return result;
    });
  }

  /** Lets the run in hand end, and drops those that wait. Any later run opens and closes its own parts. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.#inTurn(() => this.#rig?.close());
  }

  #run<Result>(
    { seed = this.options.seed, transport = this.options.transport }: Pick<RunOptions, 'seed' | 'transport'>,
    work: (rig: Parts, shared: RunOptions) => Promise<Result>,
  ): Promise<Result> {
    const wasClosed = this.#isClosed;
    return this.#inTurn(async () => {
      if (this.#isClosed && !wasClosed) throw new RigError('The test file ended before this run could start.');
      const progress = this.#progress;
      const { Rig } = await import('../trials/rig.js');
      const rig = (this.#rig ??= new Rig({ ...this.options, progress }));
      const time = new Date().toISOString().slice(0, 19).replaceAll(':', '');
      const out = join(this.#parent, `${time}-${randomBytes(4).toString('hex')}`);
      try {
        return await work(rig, { seed, transport, progress, out });
      } finally {
        if (wasClosed) await rig.close();
      }
    });
  }

  /** A run's evidence names the file that it came from, so a clip in memory is given one. */
  #save(clip: Clip): string {
    const bytes = encodeWav(checkClip(clip));
    const dir = join(this.#parent, 'clips');
    const path = join(dir, `clip-${sha256Hex(bytes).slice(0, 8)}-${randomBytes(2).toString('hex')}.wav`);
    writing(dir, () => mkdirSync(dir, { recursive: true, mode: 0o700 }));
    ignoreForGit(dir, ['clip-*.wav']);
    writeWhole(path, bytes);
    return path;
  }
}
