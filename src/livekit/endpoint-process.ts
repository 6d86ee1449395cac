import type { Child } from '../support/child-process.js';
import type { FromEndpoint, ToEndpoint } from './endpoint-messages.js';
import { startMediaProcess } from './media-process.js';

/** LiveKit's client grows with each room that it joins. */
const MOST_SEATS = 32;

export interface Seat {
  send(message: ToEndpoint): void;
  leave(): Promise<void>;
}

/** A process for one endpoint, or for several, which then cost far less. It ends when the last has left. */
export class EndpointProcess {
  readonly #child: Child;
  readonly #listeners = new Map<number, (message: FromEndpoint) => void>();
  #seats = 0;
  #isSpent = false;

  constructor(
    readonly url: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.#child = startMediaProcess<FromEndpoint & { seat?: number }>('endpoint-main.js', url, env, (message) => {
      const { seat } = message as { seat?: number };
      // No fault may linger into a later call.
      this.#isSpent ||= message.type === 'failed';
      if (seat === undefined) this.#listeners.forEach((hear) => hear(message));
      else this.#listeners.get(seat)?.(message);
    });
  }

  get hasRoom(): boolean {
    return !this.#isSpent && this.#seats < MOST_SEATS;
  }

  seat(hear: (message: FromEndpoint) => void): Seat {
    const seat = this.#seats++;
    const { process } = this.#child;
    const send = (message: ToEndpoint): void =>
      void (process.connected && process.send({ ...message, seat }, () => {}));
    this.#listeners.set(seat, hear);
    return {
      send,
      leave: async () => {
        this.#listeners.delete(seat);
        if (this.#listeners.size > 0) return send({ type: 'leave' });
        this.#isSpent = true;
        await this.#child.stop();
      },
    };
  }
}
