import { checkClip, type Clip, SPEECH_RATE_HZ } from '../../audio/clip.js';
import { atSpeechLevel } from '../../audio/level.js';
import { resample } from '../../audio/resample.js';
import type { Recogniser } from '../../speech/recogniser.js';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { causeOf, VoicelaneError } from '../../support/errors.js';
import { maskSecrets } from '../../support/secrets.js';
import { withDeadline } from '../../support/deadline.js';
import { MessageMeter } from '../../livekit/message-meter.js';
import type { LocalSpeech } from '../../speech/local-speech.js';
import type { AgentEvent, CallSetup, Untimed } from '../../witnesses/witness.js';
import type { AgentCall, AgentHandlers, AgentModule } from './agent-module.js';
import { listen } from './ears.js';
import { EventBudget, floodFault, MOST_EVENTS } from '../../witnesses/event-budget.js';
import { ModuleTools } from './module-tools.js';
import { StrayWork } from './stray-work.js';
import { STEP_MS } from '../connector.js';

/** Real time. The first use of the local voice or recogniser includes loading it. */
export const HANDLER_LIMIT_MS = 120_000;
const STACK_LINES = 6;

interface Playing {
  samples: Float32Array;
  readonly text?: string;
  readonly lent?: true;
}

/**
 * Runs an agent's module for one call, the same on either transport. Its clock is the audio that the module has
 * been given, so at rung 1 it must still be given silence.
 */
export class AgentHost {
  #handlers: AgentHandlers = {};
  #heardSamples = 0;
  /** Runs ahead of what the module has heard while a handler is busy, on a real clock. */
  #givenSamples = 0;
  /** When the last wait for the local voice or recogniser ended. */
  #lentUntilMs = 0;
  readonly #strayWork = new StrayWork();
  #turns: Promise<void> = Promise.resolve();
  /** Speech and recognition that a handler began, awaited or not. */
  readonly #working = new Set<Promise<unknown>>();
  #speaking: Promise<unknown> = Promise.resolve();
  /** Counts interruptions, so that speech which was being made at the time is dropped too. */
  #stops = 0;
  readonly #timers = new Set<{ atMs: number; task: () => unknown }>();
  readonly #queue: Playing[] = [];
  readonly #events: AgentEvent[] = [];
  readonly #budget = new EventBudget();
  readonly #speechMeter = new MessageMeter(MOST_EVENTS);
  readonly #tools: ModuleTools;
  readonly #waits = new Set<{ untilMs: number; end(isWhole: boolean): void }>();
  #waitedUntilMs = 0;
  #onWait = (): void => {};
  #isOver = false;
  #isFlooded = false;
  #isInHandler = false;
  /** Set once the module has thrown or hung. */
  fault?: CallFault;
  /** Set once the module has listened with it. */
  recogniser?: Recogniser;

  /** Calls the module. `idle` says when it has answered. */
  constructor(
    module: AgentModule,
    readonly setup: CallSetup,
    readonly speech: Pick<LocalSpeech, 'speak' | 'lendRecogniser'>,
  ) {
    this.#tools = new ModuleTools(setup.standIns ?? {}, {
      nowMs: () => this.#nowMs,
      report: (event) => this.#report(event),
      fail: (fault) => void (this.fault ??= fault),
      wait: (delayMs) => (this.#isOver ? Promise.resolve(false) : this.#wait(delayMs)),
    });
    const call = this.#createCall();
    this.#inTurn(async () => {
      const handlers = (await module(call)) as AgentHandlers | undefined;
      if (!handlers?.onText && !(handlers?.onAudio && setup.rung === 2)) {
        const needed = setup.rung === 1 ? 'onText' : 'onText or onAudio';
        throw new CallFault(
          'the agent cannot hear',
          `At rung ${setup.rung}, its module must return an object with ${needed}.`,
        );
      }
      this.#tools.requireMocksInPlace();
      this.#handlers = handlers;
      if (handlers.onAudio || setup.rung === 1) return;
      const onAudio = listen(call, (text) => handlers.onText!(text));
      this.#handlers = Object.assign(Object.create(handlers) as AgentHandlers, { onAudio });
    });
  }

  /** Gives the module one step of the caller's audio, after what it was given before. */
  hear(samples: Float32Array): void {
    this.#givenSamples += samples.length;
    this.#endWaits(false);
    this.#inTurn(async () => {
      this.#heardSamples += samples.length;
      if (this.setup.rung === 2) await this.#handlers.onAudio?.(samples.slice());
      for (const timer of [...this.#timers].sort((a, b) => a.atMs - b.atMs)) {
        if (timer.atMs <= this.#nowMs && this.#timers.delete(timer)) await timer.task();
      }
    });
  }

  text(text: string): void {
    this.#inTurn(() => {
      this.#emit({ type: 'heard', text });
      return this.#handlers.onText?.(text);
    });
  }

  dtmf(digit: string): void {
    this.#inTurn(() => this.#handlers.onDtmf?.(digit));
  }

  /** Resolves when the module has dealt with all that it was given, waits for a mock, or has failed: see `fault`. */
  idle(): Promise<void> {
    return this.#waits.size > 0
      ? Promise.resolve()
      : Promise.race([this.#turns, new Promise<void>((resolve) => (this.#onWait = resolve))]);
  }

  /** Whether the module is waiting for the local voice or recogniser. */
  get isThinking(): boolean {
    return this.#working.size > 0;
  }

  get nextTimerMs(): number {
    const waitEndsMs = [...this.#waits].map(({ untilMs }) => untilMs);
    return [...this.#timers].reduce((first, { atMs }) => Math.min(first, atMs), Math.min(...waitEndsMs));
  }

  /** The next `count` samples of the agent's speech, or silence. */
  takeAudio(count: number): Float32Array {
    const output = new Float32Array(count);
    for (let filled = 0; filled < count && this.#queue.length > 0;) {
      const playing = this.#queue[0]!;
      const part = playing.samples.subarray(0, count - filled);
      output.set(part, filled);
      filled += part.length;
      playing.samples = playing.samples.subarray(part.length);
      if (playing.samples.length === 0) this.#end(this.#queue.shift()!, false);
    }
    return output;
  }

  /** Their times are on the module's clock. */
  takeEvents(): AgentEvent[] {
    return this.#events.splice(0);
  }

  async hangUp(): Promise<void> {
    this.#isOver = true;
    this.#endWaits(true);
    if (!this.fault) await this.#strayWork.settle();
    this.#inTurn(() => this.#handlers.onHangUp?.());
    await this.idle();
  }

  get #nowMs(): number {
    return Math.max((this.#heardSamples / SPEECH_RATE_HZ) * 1000, this.#waitedUntilMs);
  }

  #emit(event: Untimed): void {
    const timed = { ...event, atMs: this.#nowMs };
    this.#refuse(this.#budget.spend(timed));
    if (!this.#isFlooded) this.#events.push(timed);
  }

  #report(event: Untimed): void {
    this.#emit(event);
    this.#stopFlood();
  }

  /** A mock's delay passes on the call's clock, which runs on while the handler waits. */
  #wait(delayMs: number): Promise<boolean> {
    return new Promise((end) => {
      this.#waits.add({ untilMs: this.#nowMs + delayMs, end });
      this.#onWait();
    });
  }

  #endWaits(isCallOver: boolean): void {
    const givenMs = (this.#givenSamples / SPEECH_RATE_HZ) * 1000;
    for (const wait of this.#waits) {
      if (!isCallOver && wait.untilMs > givenMs) continue;
      this.#waits.delete(wait);
      this.#waitedUntilMs = givenMs;
      wait.end(!isCallOver);
    }
  }

  /** Speech waits in a queue, and gives its event only when it ends. */
  #countSpeech(): void {
    const excess = this.#speechMeter.addMessage(this.#nowMs);
    this.#refuse(excess ? floodFault(excess) : undefined);
  }

  #refuse(fault?: CallFault): void {
    this.fault ??= fault;
    this.#isFlooded ||= fault !== undefined;
  }

  /** Throwing is the only way to end a module's loop. Outside a handler it would end the process instead. */
  #stopFlood(): void {
    if (this.#isFlooded && this.#isInHandler) throw this.fault!;
  }

  #end({ text, lent }: Playing, interrupted: boolean): void {
    if (text !== undefined) this.#emit({ type: 'said', text, interrupted, ...(lent && { lent }) });
  }

  #inTurn(task: () => unknown): void {
    const run = async (): Promise<void> => {
      this.#isInHandler = true;
      try {
        await this.#strayWork.run(task);
      } finally {
        this.#isInHandler = false;
      }
      while (this.#working.size > 0) await Promise.all(this.#working);
    };
    const hung = `a handler took over ${HANDLER_LIMIT_MS / 1000} s`;
    this.#turns = this.#turns
      .then(() => (this.fault ? undefined : withDeadline(run(), HANDLER_LIMIT_MS, hung)))
      .catch((error: unknown) => this.#fail(error, !(error instanceof VoicelaneError && this.isThinking)));
  }

  #fail(error: unknown, isOwn: boolean): void {
    const stack = error instanceof Error && !(error instanceof VoicelaneError) ? error.stack : undefined;
    const log = stack?.split('\n').slice(0, STACK_LINES).join('\n');
    const details = [maskSecrets(causeOf(error)), log && maskSecrets(log)] as const;
    if (error instanceof CallFault) this.fault ??= error;
    else if (isOwn) this.fault ??= new AgentCrash("the agent's module threw an error or hung", ...details);
    else this.fault ??= new CallFault('the local voice or recogniser failed', ...details);
  }

  /** A failure of the local voice or recogniser is the rig's, whatever the module does with it. */
  #lend<T>(begin: () => Promise<T>): Promise<T> {
    const work = StrayWork.apart(begin);
    const done = work
      .then(
        () => void (this.#lentUntilMs = (this.#givenSamples / SPEECH_RATE_HZ) * 1000 - STEP_MS),
        (error: unknown) => this.#fail(error, false),
      )
      .finally(() => this.#working.delete(done));
    this.#working.add(done);
    return work;
  }

  #play(clip: Clip, text?: string, lent?: true): void {
    if (this.setup.rung === 2)
      this.#queue.push({ samples: resample(checkClip(clip), SPEECH_RATE_HZ).samples, text, lent });
    else if (text !== undefined) this.#emit({ type: 'said', text });
  }

  #createCall(): AgentCall {
    const nowMs = (): number => this.#nowMs;
    const isSpeaking = (): boolean => this.#queue.length > 0;
    const report = (event: Untimed): void => this.#report(event);
    const maySpeak = (): boolean => {
      this.#countSpeech();
      this.#stopFlood();
      return !this.#isFlooded;
    };
    return {
      rung: this.setup.rung,
      attributes: this.setup.attributes,
      get nowMs() {
        return nowMs();
      },
      get isSpeaking() {
        return isSpeaking();
      },
      say: (text, options) => {
        if (this.setup.rung === 1) return Promise.resolve(report({ type: 'said', text }));
        if (!maySpeak()) return Promise.resolve();
        const stops = this.#stops;
        const queued = this.#lend(async () => {
          await this.#speaking;
          if (this.#isFlooded) return;
          const clip = atSpeechLevel(await this.speech.speak(text, { voice: 'john', ...options }));
          if (stops === this.#stops) this.#play(clip, text, true);
        });
        this.#speaking = queued.catch(() => {});
        return queued;
      },
      play: (clip, text) => void (maySpeak() && this.#play(clip, text)),
      stopSpeaking: () => {
        this.#stops++;
        const [current] = this.#queue.splice(0);
        if (current) this.#end(current, true);
      },
      transcribe: (clip) => {
        const speech = resample(checkClip(clip), SPEECH_RATE_HZ);
        return this.#lend(async () => (this.recogniser ??= await this.speech.lendRecogniser()).transcribe(speech));
      },
      reportHeard: (text) => report({ type: 'heard', text }),
      tool: this.#tools.tool,
      transfer: this.#tools.transfer,
      reportTool: this.#tools.reportTool,
      reportDetection: (verdict) => {
        if (verdict !== 'flagged' && verdict !== 'clean')
          throw new TypeError('reportDetection takes "flagged" or "clean"');
        report({ type: 'detection', verdict });
      },
      after: (delayMs, task) => {
        // The wait that the rig caused is taken off the agent's latency, so the agent's own must not hide in it.
        const timer = { atMs: Math.max(this.#nowMs, this.#lentUntilMs) + delayMs, task };
        this.#timers.add(timer);
        return () => void this.#timers.delete(timer);
      },
      hangUp: () => report({ type: 'hang-up' }),
    };
  }
}
