import type { Clip } from '../audio/clip.js';
import { withDeadline } from '../support/deadline.js';
import { openRecogniser, type RecogniserOptions } from './open-recogniser.js';
import type { Recogniser } from './recogniser.js';
import { type CallerVoice, Piper, type SpeakOptions } from './synthesiser.js';
import { Listener } from './listener.js';

/** Less than a caller waits for an agent that is thinking. */
const LONGEST_LOAD_MS = 20_000;
const MOST_REMEMBERED = 2000;

/** The voice and the recogniser that the caller and in-process agents share. Neither loads until it is used. */
export class LocalSpeech {
  readonly #synthesiser: Piper;
  protected opening?: Promise<Recogniser>;
  #listener?: Listener;
  /** Set once it has been opened. */
  recogniser?: Recogniser;

  constructor(
    readonly spec?: string | Recogniser,
    readonly options: RecogniserOptions = {},
  ) {
    this.#synthesiser = new Piper(options);
  }

  speak(text: string, options?: SpeakOptions): Promise<Clip> {
    return this.#synthesiser.speak(text, options);
  }

  callerVoice(): Promise<CallerVoice> {
    return Promise.resolve(this.#synthesiser);
  }

  /** What listens in a caller's language. */
  inLanguage: (language: string) => Promise<LocalSpeech> = () => Promise.resolve(this);

  async openRecogniser(): Promise<Recogniser> {
    return (this.recogniser = await (this.opening ??= openRecogniser(this.spec, this.options)));
  }

  /** For use in a call, where a long download would be taken for the agent's silence. */
  lendRecogniser(): Promise<Recogniser> {
    return withDeadline(this.openRecogniser(), LONGEST_LOAD_MS, 'The recogniser was still being downloaded or loaded');
  }

  /** Hears agents. A greeting that every call repeats is heard once. */
  async listener(isInCall = false): Promise<Listener> {
    const recogniser = await (isInCall ? this.lendRecogniser() : this.openRecogniser());
    if (this.#listener?.recogniser !== recogniser || this.#listener.hearings > MOST_REMEMBERED)
      this.#listener = new Listener(recogniser);
    return this.#listener;
  }

  /** Resolves once a recogniser that was asked for has opened, or failed to. */
  async whenLoaded(): Promise<void> {
    await this.opening?.catch(() => {});
  }

  /** A recogniser that was passed in is left open. */
  async close(): Promise<void> {
    await this.#synthesiser.close();
    if (typeof this.spec !== 'object') await this.recogniser?.close?.();
  }
}
