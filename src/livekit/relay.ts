import { SPEECH_RATE_HZ } from '../audio/clip.js';
import type { Child } from '../support/child-process.js';
import type { RigError } from '../support/errors.js';
import { withDeadline } from '../support/deadline.js';
import { MediaError, startMediaProcess } from './media-process.js';
import type { FromRelay, Recording, RelaySetup, ToRelay } from './relay-messages.js';

const JOIN_LIMIT_MS = 40_000;
/** Allowed beyond a clip's own length. The relay notices most faults sooner; this is for a relay that hangs. */
const RECORDING_SLACK_MS = 10_000;

/** The main process's handle on a relay (see relay-main.ts). After one failure, every call fails. */
export class Relay {
  readonly #child: Child;
  readonly #setup: RelaySetup;
  /** Who waits for each track, and for the join. */
  readonly #waiting = new Map<number | 'join', (answer: FromRelay) => void>();
  #failure?: FromRelay;

  constructor(setup: RelaySetup, env: NodeJS.ProcessEnv) {
    this.#setup = setup;
    this.#child = startMediaProcess<FromRelay>('relay-main.js', setup.url, env, (message) => this.#hear(message));
  }

  async join(): Promise<void> {
    await this.#ask('join', { type: 'join', ...this.#setup }, JOIN_LIMIT_MS);
  }

  /** Plays 16 kHz samples on a track that is idle, and gives what the listener received. */
  async send(track: number, pcm: Int16Array): Promise<Recording> {
    const limitMs = (pcm.length / SPEECH_RATE_HZ) * 1000 + RECORDING_SLACK_MS;
    const answer = await this.#ask(track, { type: 'send', track, pcm }, limitMs);
    return (answer as Extract<FromRelay, { type: 'recorded' }>).recording;
  }

  stop(): Promise<void> {
    return this.#child.stop();
  }

  async #ask(key: number | 'join', message: ToRelay, limitMs: number): Promise<FromRelay> {
    const answered = new Promise<FromRelay>((resolve) => {
      if (this.#failure) return resolve(this.#failure);
      this.#waiting.set(key, resolve);
      this.#child.process.send(message);
    });
    await withDeadline(answered, limitMs, "LiveKit's client hung").catch((error: RigError) =>
      this.#hear({ type: 'failed', fault: error.message }),
    );
    const answer = await answered;
    if (answer.type === 'failed') throw new MediaError(answer.fault, answer.detail);
    return answer;
  }

  #hear(message: FromRelay): void {
    if (message.type === 'failed') {
      this.#failure ??= message;
      for (const resolve of this.#waiting.values()) resolve(this.#failure);
    } else this.#waiting.get(message.type === 'joined' ? 'join' : message.track)?.(message);
  }
}
