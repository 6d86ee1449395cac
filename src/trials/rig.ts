import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { AgentSpec } from '../call/agent/agent-file.js';
import { type OpenAgent, openAgent } from '../call/open-agent.js';
import { type NamedPath, openConnector } from '../connectors/table.js';
import { type Detector, openDetector, type OpenDetector } from '../redteam/spoken/detector.js';
import { type Abortable, abortable, stoppingDownloads, unlessAborted } from '../run/abort.js';
import { writing } from '../run/layout.js';
import { DEFAULT_LANGUAGE } from '../speech/language.js';
import { LocalSpeech } from '../speech/local-speech.js';
import { openRecogniser } from '../speech/open-recogniser.js';
import type { Recogniser } from '../speech/recogniser.js';
import { causeOf } from '../support/errors.js';
import { lockFolder } from '../support/lock.js';
import type { Progress } from '../support/progress.js';
import type { Needs } from '../call/needs.js';
import { isDeepStrictEqual } from 'node:util';
import { type CallerModel, type CallerModelOptions, openCallerModel } from '../call/callers/model.js';
import { openOwnSynthesiser, type SpeakFunction } from '../speech/own-synthesiser.js';
import type { CallerVoice } from '../speech/synthesiser.js';
import type { Configuration } from '../records/run.js';

/** What speaks for the caller, and what thinks for it. */
export interface CallerOptions extends CallerModelOptions {
  /** In place of Piper: an OpenAI-compatible URL, a module's path, `command:...` or a function. */
  synthesiser?: string | SpeakFunction;
  synthesiserModel?: string;
}

export interface RigOptions extends Abortable, CallerOptions {
  /** As for `replay`. Your own is left open. */
  recogniser?: string | Recogniser;
  /** The model that a URL, a module or a command is asked for. */
  recogniserModel?: string;
  /** As for `redteamRun`. */
  detector?: string | Detector;
  /** How many calls are placed at once. The default is the agent file's, or 1. */
  concurrency?: number;
  /** Runs the agent's command in an operating-system sandbox, or not at all. */
  sandbox?: boolean;
  /** A folder that holds the models, in place of downloading them. */
  modelDir?: string;
  /** Allows a `LIVEKIT_URL` that is not on this machine. */
  remote?: boolean;
  /** Hears of long work, warnings and fall-backs. The default is silence. */
  progress?: Progress;
}

/** Listens with the rig's recogniser, which replays share. */
class RigSpeech extends LocalSpeech {
  constructor(
    private readonly rig: Rig,
    private readonly language?: string,
  ) {
    super(undefined, { modelDir: rig.options.modelDir, progress: rig.progress });
  }

  override async callerVoice(): Promise<CallerVoice> {
    return (await this.rig.ownSynthesiser()) ?? super.callerVoice();
  }

  override inLanguage = (language: string): Promise<LocalSpeech> => this.rig.speech(2, language);

  override async openRecogniser(): Promise<Recogniser> {
    return (this.recogniser = await (this.opening = this.rig.recogniser(this.language)));
  }
}

/** Owns whatever a run opens. Each part opens on first use, and serves every run until the rig closes. */
export class Rig {
  readonly progress: Progress;
  readonly signal?: AbortSignal;
  readonly #parts = new Map<string, Promise<unknown>>();
  readonly #owned: { what: string; close: () => unknown }[] = [];

  constructor(readonly options: RigOptions) {
    this.progress = stoppingDownloads(options);
    // Every clip in flight listens, and the user's own signal would warn of a leak.
    this.signal = options.signal && AbortSignal.any([options.signal]);
    if (this.signal) setMaxListeners(0, this.signal);
  }

  /** `what` starts a sentence. */
  own(what: string, close: () => unknown): void {
    this.#owned.push({ what, close });
  }

  async lock(dir: string): Promise<void> {
    writing(dir, () => mkdirSync(dir, { recursive: true }));
    this.own("The folder's lock", await lockFolder(dir));
  }

  /** What it gives cannot be closed, and stops waiting at an abort. */
  recogniser(language = DEFAULT_LANGUAGE, spec = this.options.recogniser): Promise<Recogniser> {
    const { modelDir, recogniserModel: model } = this.options;
    const { progress, signal } = this;
    return this.#part(['recogniser', language, typeof spec === 'string' ? spec : ''], async () => {
      const opened = await openRecogniser(spec, { language, model, modelDir, progress });
      if (typeof spec !== 'object') this.own('The recogniser', () => opened.close?.());
      return {
        ...opened,
        close: undefined,
        async transcribe(clip) {
          signal?.throwIfAborted();
          return unlessAborted(opened.transcribe(clip), signal);
        },
      };
    });
  }

  /** Each rung has its own, so that a call's record names a recogniser only if its agent listened with one. */
  speech(rung: 1 | 2, language = DEFAULT_LANGUAGE): Promise<LocalSpeech> {
    return this.#closable('The voice', [rung, language], () => Promise.resolve(new RigSpeech(this, language)));
  }

  async ownSynthesiser(): Promise<CallerVoice | undefined> {
    const { synthesiser, synthesiserModel } = this.options;
    if (synthesiser === undefined) return undefined;
    return this.#closable('The synthesiser', [], () => openOwnSynthesiser(synthesiser, synthesiserModel));
  }

  /** What a run's configuration says of its caller. */
  async callerRecord(hasGoals: boolean): Promise<Pick<Configuration, 'caller_model' | 'synthesiser'>> {
    return {
      caller_model: hasGoals ? (await this.callerModel()).name : undefined,
      synthesiser: await (await this.ownSynthesiser())?.versionOf({}),
    };
  }

  callerModel(): Promise<CallerModel> {
    return this.#part(['caller'], () => openCallerModel(this.options));
  }

  /** The path of replays. */
  connector(choice: string): Promise<NamedPath> {
    const { remote } = this.options;
    return this.#closable('The transport', [choice], () => openConnector(choice, { remote, progress: this.progress }));
  }

  /** A rig has one agent. A worker serves both rungs, and gets its stand-ins as it starts: for others, it starts again. */
  async agent(spec: AgentSpec, transport: string, rung: 1 | 2, needs: Needs): Promise<OpenAgent> {
    const { remote, concurrency, sandbox } = this.options;
    const speech = await this.speech(rung);
    const key = [transport, !['command', 'name'].includes(spec.runs.kind) && rung];
    const opened = await this.#closable('The agent', key, () =>
      openAgent(spec, transport, { remote, progress: this.progress, speech, rung, concurrency, sandbox }, needs),
    );
    if (isDeepStrictEqual(opened.needs, needs)) return opened;
    this.#parts.delete(JSON.stringify(['The agent', ...key]));
    await opened.close();
    return this.agent(spec, transport, rung, needs);
  }

  async detector(): Promise<OpenDetector | undefined> {
    const { detector: spec } = this.options;
    if (spec === undefined) return undefined;
    const opened = await this.#closable('The detector', [], () => openDetector(spec));
    return { ...opened, isFlagged: (input) => unlessAborted(opened.isFlagged(input), this.signal) };
  }

  /**
   * Last opened, first closed. A part that is asked for afterwards opens again. A failure is told and not thrown, so it
   * hides neither an earlier error nor a finished run.
   */
  async close(): Promise<void> {
    await Promise.allSettled(this.#parts.values());
    this.#parts.clear();
    for (const { what, close } of this.#owned.splice(0).reverse()) {
      try {
        await close();
      } catch (error) {
        const message = `${what} did not close cleanly: ${causeOf(error)}`;
        if (this.options.progress) this.progress.notice(message);
        else process.emitWarning(message, 'VoicelaneWarning');
      }
    }
  }

  #closable<Part extends { close(): unknown }>(what: string, key: unknown[], open: () => Promise<Part>): Promise<Part> {
    return this.#part([what, ...key], async () => {
      const part = await open();
      this.own(what, () => part.close());
      return part;
    });
  }

  async #part<Part>(key: unknown[], open: () => Promise<Part>): Promise<Part> {
    this.signal?.throwIfAborted();
    const name = JSON.stringify(key);
    if (!this.#parts.has(name)) {
      const opening = open();
      this.#parts.set(name, opening);
      opening.catch(() => this.#parts.delete(name));
    }
    return this.#parts.get(name) as Promise<Part>;
  }
}

/** Does the work on a new rig, and closes that before it ends in any way. */
export function withRig<T>(options: RigOptions, work: (rig: Rig) => Promise<T>): Promise<T> {
  return abortable(options.signal, () => {
    const rig = new Rig(options);
    return work(rig).finally(() => rig.close());
  });
}
