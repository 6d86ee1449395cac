import type { Clip } from '../audio/clip.js';
import { openRecogniser, type RecogniserOptions } from './open-recogniser.js';
import type { Recogniser } from './recogniser.js';
import { createSynthesiser, type SpeakOptions, type Synthesiser } from './synthesiser.js';

/** The voice and the recogniser that the caller and in-process agents share. Neither loads until it is used. */
export class LocalSpeech {
  readonly #synthesiser: Synthesiser;
  #opening?: Promise<Recogniser>;
  /** Set once it has been opened. */
  recogniser?: Recogniser;

  constructor(
    readonly spec?: string | Recogniser,
    readonly options: RecogniserOptions = {},
  ) {
    this.#synthesiser = createSynthesiser(options);
  }

  speak(text: string, options?: SpeakOptions): Promise<Clip> {
    return this.#synthesiser.speak(text, options);
  }

  /** Opens the recogniser ahead of a call, in which a download would be taken for the agent's silence. */
  async openRecogniser(): Promise<Recogniser> {
    return (this.recogniser = await (this.#opening ??= openRecogniser(this.spec, this.options)));
  }

  async transcribe(clip: Clip): Promise<string> {
    return (await this.openRecogniser()).transcribe(clip);
  }

  /** A recogniser that was passed in is left open. */
  async close(): Promise<void> {
    await this.#synthesiser.close();
    if (typeof this.spec !== 'object') await this.recogniser?.close?.();
  }
}
