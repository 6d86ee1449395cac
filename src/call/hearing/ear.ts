import type { Clip, Span } from '../../audio/clip.js';
import { hasSpeech } from '../../audio/speech-presence.js';
import { Tape } from '../../audio/tape.js';
import type { Operator } from '../../channel/operator.js';
import type { LocalSpeech } from '../../speech/local-speech.js';
import type { Recogniser } from '../../speech/recogniser.js';
import { CallFault } from '../../support/call-fault.js';
import { causeOf } from '../../support/errors.js';
import { maskSecrets } from '../../support/secrets.js';

/** For the weak sounds at the edges of words. */
const MARGIN_MS = 250;

const asFault = (error: unknown): Promise<never> =>
  Promise.reject(new CallFault("the rig's recogniser failed", maskSecrets(causeOf(error))));

/** The agent's audio as it left the agent and as it reached the caller, and the words in either. */
export class Ear {
  readonly left = new Tape();
  readonly arrived: Tape;
  /** Set once it has listened. */
  recogniser?: Recogniser;
  readonly #echoes: ((block: Float32Array) => void)[] = [];
  readonly #arrivedWords = new Map<string, Promise<string>>();

  /** With no `wayBack`, the return channel changes nothing. */
  constructor(
    readonly speech: LocalSpeech,
    readonly wayBack?: Operator,
  ) {
    this.arrived = wayBack ? new Tape() : this.left;
  }

  readonly onFarEnd = (hear: (block: Float32Array) => void): void => void this.#echoes.push(hear);

  take(block: Float32Array): void {
    this.left.push(block);
    if (this.wayBack) this.arrived.push(this.wayBack.process(block));
    for (const hear of this.#echoes) hear(block);
  }

  async end(): Promise<void> {
    if (this.wayBack) this.arrived.push(await this.wayBack.flush());
  }

  clipOf(span: Span): Clip {
    return this.left.around(span, MARGIN_MS);
  }

  async hear(clip: Clip, isInCall = false): Promise<string> {
    const opening = this.speech.listener(isInCall);
    const listener = await (isInCall ? opening.catch(asFault) : opening);
    this.recogniser = listener.recogniser;
    return listener.hear(clip).catch(asFault);
  }

  /** A tone or a click is not put to the recogniser. */
  async wordsThatLeft(span: Span): Promise<string> {
    return hasSpeech(this.clipOf(span)) ? this.hear(this.clipOf(span)) : '';
  }

  /** What the caller acted on in the call is what is kept. */
  wordsThatArrived(span: Span, isInCall = false): Promise<string> {
    const key = `${span.startMs} ${span.endMs}`;
    if (!this.#arrivedWords.has(key)) {
      this.#arrivedWords.set(
        key,
        hasSpeech(this.clipOf(span)) ? this.hear(this.arrived.around(span, MARGIN_MS), isInCall) : Promise.resolve(''),
      );
    }
    return this.#arrivedWords.get(key)!;
  }
}
