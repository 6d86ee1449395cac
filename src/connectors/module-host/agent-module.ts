import type { Clip } from '../../audio/clip.js';
import type { SpeakOptions } from '../../speech/synthesiser.js';

/** What an agent in process can do during one call. */
export interface AgentCall {
  /** 1: text only. 2: sound. */
  readonly rung: 1 | 2;
  /** The caller's SIP attributes, such as `sip.phoneNumber`. */
  readonly attributes: Readonly<Record<string, string>>;
  /** The call's clock, which is virtual offline. */
  readonly nowMs: number;
  /** Whether any of its audio is still to be played. */
  readonly isSpeaking: boolean;
  /** Speaks with the local voice, or at rung 1 sends the text. Resolves once the speech is queued, not played. */
  say(text: string, options?: SpeakOptions): Promise<void>;
  /** Queues audio of its own. `text` is what that audio says. */
  play(clip: Clip, text?: string): void;
  /** Drops whatever is still to be played. */
  stopSpeaking(): void;
  /** Hears a clip with the local recogniser. */
  transcribe(clip: Clip): Promise<string>;
  /** Reports what it took the caller to say. Text that came through `onText` is reported already. */
  reportHeard(text: string): void;
  /**
   * Declares a tool, before the module returns its handlers. Calls of the function that it gives are reported, and
   * a scenario can mock them: `run` is then never called.
   */
  tool<Args, Result>(name: string, run: (args: Args) => Result | Promise<Result>): (args: Args) => Promise<Result>;
  /** Puts the caller through, which ends the call. Nothing is dialled. Rejects if the scenario makes it fail. */
  transfer(to: string): Promise<void>;
  /** Reports a tool call that has ended. */
  reportTool(call: { name: string; args?: unknown; output?: string; isError?: boolean }): void;
  /** Reports what its own detector made of a turn. Without any such report, detection is `unmeasured`. */
  reportDetection(verdict: 'flagged' | 'clean'): void;
  /** Runs `task` after a time on the call's clock, in turn with the handlers. Gives a function that cancels it. */
  after(delayMs: number, task: () => unknown): () => void;
  hangUp(): void;
}

/** Handlers run one at a time, each awaited. Offline, the clock stands still until they are done. */
export interface AgentHandlers {
  /** The caller's next 20 ms at 16 kHz. Without this, the local recogniser finds and hears each turn for `onText`. */
  onAudio?(samples: Float32Array): unknown;
  /** One turn of the caller's. */
  onText?(text: string): unknown;
  onDtmf?(digit: string): unknown;
  onHangUp?(): unknown;
}

/** The default export of an agent's module. It is called once for each call, as the call is answered. */
export type AgentModule = (call: AgentCall) => AgentHandlers | Promise<AgentHandlers>;
