import { setTimeout as sleep } from 'node:timers/promises';
import { type Clip, concatSamples, msToSamples } from '../../audio/clip.js';
import { errorCode } from '../../support/errors.js';
import type { LoadedStt } from './load.js';
import { SPEECH_EVENT, type SpeechEvent, type SpeechStream } from './stt.js';

const FRAME_MS = 20;
const LEAD_MS = 200;
/** Longer than the pause at which providers and voice detectors end an utterance. */
const TAIL_MS = 1000;
/** How long a stream may say nothing: after its finals, before any, and while it owes one. */
const QUIET_MS = { answered: 2000, unanswered: 5000, owing: 10_000 };
/** A stream that connects again goes on without the audio that it had sent, so a failure must end it. */
const CONNECT_OPTIONS = { maxRetry: 0, retryIntervalMs: 0, timeoutMs: QUIET_MS.unanswered };

/**
 * One clip through one stream. Plugins share no sign that the last word is out: some drop what is on its way once
 * their input ends, some speak only then, and some never end. So the input ends only when the stream has gone quiet.
 */
export class StreamedClip {
  readonly #loaded: LoadedStt;
  readonly #finals: string[] = [];
  /** Utterances that were announced and have no final, and that have no usage. One with no words gets only usage. */
  #without = { final: 0, usage: 0 };
  #isSpeaking = false;
  #isLastAnswered = true;
  #hasInterim = false;
  #hasEvents = false;
  #hasInputEnded = false;
  #hasEnded = false;
  #quietSinceMs = 0;
  #nextFrameMs = 0;
  #failure?: { readonly error: unknown };

  constructor(loaded: LoadedStt) {
    this.#loaded = loaded;
  }

  /** The framework reports a stream's error on the STT, and ends the stream as if all were well. */
  fail(error: unknown): void {
    // The framework's voice detector throws this whenever its input is ended.
    if (this.#hasInputEnded && errorCode(error) === 'ERR_INVALID_STATE') this.#hasEnded = true;
    else this.#failure ??= { error };
  }

  noteUsage(): void {
    this.#answer('usage');
  }

  async hear({ samples, sampleRateHz }: Clip): Promise<string> {
    const silence = (ms: number): Float32Array => new Float32Array(msToSamples(ms, sampleRateHz));
    const stream = this.#loaded.stt.stream({ connOptions: CONNECT_OPTIONS });
    const push = (part: Float32Array): void => stream.pushFrame(this.#loaded.toFrame({ samples: part, sampleRateHz }));
    try {
      void this.#read(stream);
      const padded = concatSamples([silence(LEAD_MS), samples, silence(TAIL_MS)]);
      const frameSamples = msToSamples(FRAME_MS, sampleRateHz);
      this.#nextFrameMs = performance.now();
      // At the pace of speech: a voice detector's commit must fall where it does in a call.
      for (let at = 0; at + frameSamples <= padded.length; at += frameSamples) {
        push(padded.subarray(at, at + frameSamples));
        if (!(await this.#waitFrame())) throw new Error('its stream ended before the clip did');
      }

      stream.flush();
      await this.#untilQuiet(() => this.#isOwing() && push(silence(FRAME_MS)));
      if (this.#hasEnded && this.#finals.length === 0) throw new Error('its stream ended before it answered');
      this.#hasInputEnded = true;
      if (!this.#hasEnded) stream.endInput();
      await this.#untilQuiet();
      return this.#transcript();
    } finally {
      stream.close();
    }
  }

  async #read(stream: SpeechStream): Promise<void> {
    try {
      for await (const event of stream) this.#note(event);
    } catch (error) {
      this.fail(error);
    }
    this.#hasEnded = true;
  }

  #note({ type, alternatives }: SpeechEvent): void {
    const text = alternatives?.[0]?.text.trim() ?? '';
    this.#hasEvents = true;
    if (type === SPEECH_EVENT.start && !this.#isSpeaking) {
      this.#without = { final: this.#without.final + 1, usage: this.#without.usage + 1 };
      this.#isLastAnswered = false;
    }
    if (type === SPEECH_EVENT.start || type === SPEECH_EVENT.end) this.#isSpeaking = type === SPEECH_EVENT.start;
    if (type === SPEECH_EVENT.interim || type === SPEECH_EVENT.preflight) this.#hasInterim = text !== '';
    if (type === SPEECH_EVENT.final) {
      this.#finals.push(text);
      this.#hasInterim = false;
      this.#answer('final');
    }
    // Some providers send empty results for as long as they are connected.
    if (text || type === SPEECH_EVENT.start || type === SPEECH_EVENT.end) this.#quietSinceMs = performance.now();
  }

  #answer(kind: 'final' | 'usage'): void {
    this.#without[kind] = Math.max(0, this.#without[kind] - 1);
    this.#isLastAnswered = true;
  }

  #isOwing(): boolean {
    return this.#hasInterim || Math.min(this.#without.final, this.#without.usage) > 0;
  }

  /** Whether the stream is still open. */
  async #waitFrame(): Promise<boolean> {
    this.#nextFrameMs += FRAME_MS;
    await sleep(Math.max(0, this.#nextFrameMs - performance.now()));
    if (this.#failure) throw this.#failure.error;
    return !this.#hasEnded;
  }

  async #untilQuiet(eachFrame?: () => unknown): Promise<void> {
    this.#quietSinceMs = performance.now();
    while (await this.#waitFrame()) {
      const state = this.#isOwing() ? 'owing' : this.#finals.length > 0 ? 'answered' : 'unanswered';
      if (performance.now() - this.#quietSinceMs > QUIET_MS[state]) return;
      eachFrame?.();
    }
  }

  #transcript(): string {
    if (this.#hasInterim) throw new Error('its stream gave an interim transcript and no final one');
    const { interimResults } = this.#loaded.stt.capabilities;
    // With interim results, one final may cover several utterances. Without, each has an answer or has failed.
    if (interimResults ? !this.#isLastAnswered : this.#isOwing()) {
      throw new Error('its stream announced speech and gave no transcript of it');
    }
    // Not every plugin limits how long it waits to connect.
    if (interimResults && !this.#hasEvents && !this.#hasEnded) throw new Error('its stream neither answered nor ended');
    return this.#finals.filter(Boolean).join(' ');
  }
}
