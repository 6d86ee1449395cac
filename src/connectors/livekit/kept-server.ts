import pLimit from 'p-limit';
import { type AcquiredServer, type AcquireOptions, reviveServer } from '../../livekit/server/acquire.js';

/** The server of a run. One of our own is started again, once, however many calls find it dead. */
export class KeptServer {
  readonly #inTurn = pLimit(1);

  constructor(
    public now: AcquiredServer,
    readonly options: AcquireOptions,
  ) {}

  alive(): Promise<AcquiredServer> {
    return this.#inTurn(async () => (this.now = await reviveServer(this.now, this.options)));
  }
}
