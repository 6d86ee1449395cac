import type { Clip } from '../audio/clip.js';
import { openRecogniser, type RecogniserOptions } from '../speech/open-recogniser.js';
import type { Recogniser } from '../speech/recogniser.js';
import { createSynthesiser, type SpeakOptions, type Synthesiser } from '../speech/synthesiser.js';
import { withDeadline } from '../transport/deadline.js';

/** Less than a caller waits for an agent that is thinking. */
const LONGEST_LOAD_MS = 20_000;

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

  /** It fails while the model is still coming, as that wait would be taken for the agent's silence. */
  async transcribe(clip: Clip): Promise<string> {
    const late = 'The recogniser was still being downloaded or loaded';
    return (await withDeadline(this.openRecogniser(), LONGEST_LOAD_MS, late)).transcribe(clip);
  }

  /** Resolves once a recogniser that was asked for has opened, or failed to. */
  async whenLoaded(): Promise<void> {
    await this.#opening?.catch(() => {});
  }

  /** A recogniser that was passed in is left open. */
  async close(): Promise<void> {
    await this.#synthesiser.close();
    if (typeof this.spec !== 'object') await this.recogniser?.close?.();
  }
}
