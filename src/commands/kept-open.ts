import { LocalSpeech } from '../speech/local-speech.js';
import { DEFAULT_LANGUAGE } from '../speech/language.js';
import { openRecogniser, type RecogniserOptions } from '../speech/open-recogniser.js';
import type { Recogniser } from '../speech/recogniser.js';
import { withCleanUp } from './shared.js';

interface Closable {
  close?(): unknown;
}

/** The slow parts of a rig, each opened on first use and kept from one run to the next. It serves one run at a time. */
export class KeptOpen {
  readonly #parts = new Map<string, Closable>();

  constructor(
    readonly recogniserSpec: string | Recogniser | undefined,
    readonly options: RecogniserOptions,
  ) {}

  async part<Part extends Closable>(key: string, open: () => Part | Promise<Part>): Promise<Part> {
    if (!this.#parts.has(key)) this.#parts.set(key, await open());
    return this.#parts.get(key) as Part;
  }

  /** A run cannot close what this gives. */
  async recogniser(language = DEFAULT_LANGUAGE): Promise<Recogniser> {
    const opened = await this.part(`recogniser ${language}`, async () => {
      const recogniser = await openRecogniser(this.recogniserSpec, { ...this.options, language });
      return typeof this.recogniserSpec === 'object' ? { ...recogniser, close: undefined } : recogniser;
    });
    return { ...opened, close: undefined };
  }

  /** Each rung has its own, so that a call's record names a recogniser only if its agent listened with one. */
  speech(rung: 1 | 2): Promise<LocalSpeech> {
    return this.part(`speech ${rung}`, () => new SharingSpeech(this));
  }

  /** Last opened, first closed. A part that is asked for afterwards opens again. */
  close(): Promise<void> {
    return withCleanUp((later) => {
      for (const part of this.#parts.values()) later(() => part.close?.());
      return Promise.resolve(this.#parts.clear());
    });
  }
}

class SharingSpeech extends LocalSpeech {
  constructor(readonly kept: KeptOpen) {
    super(undefined, kept.options);
  }

  override async openRecogniser(): Promise<Recogniser> {
    return (this.recogniser = await this.kept.recogniser());
  }
}
