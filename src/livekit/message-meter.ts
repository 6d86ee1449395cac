/** A framework sends some tens a second, with interim transcripts. */
export const MAX_MESSAGES_PER_SECOND = 500;

/** Counts what the other side of one call sends. */
export class MessageMeter {
  #secondStartMs = -Infinity;
  #inSecond = 0;
  #messages = 0;
  #bytes = 0;

  constructor(readonly most: { readonly messages: number; readonly bytes: number }) {}

  /** Each gives the limit that has been passed, worded to follow "sent". */
  addMessage(atMs: number): string | undefined {
    if (atMs - this.#secondStartMs >= 1000) [this.#secondStartMs, this.#inSecond] = [atMs, 0];
    if (++this.#inSecond > MAX_MESSAGES_PER_SECOND) return `over ${MAX_MESSAGES_PER_SECOND} messages in a second`;
    if (++this.#messages <= this.most.messages) return undefined;
    return `over ${this.most.messages.toLocaleString('en')} messages in one call`;
  }

  addBytes(bytes: number): string | undefined {
    return (this.#bytes += bytes) > this.most.bytes ? `over ${this.most.bytes / 2 ** 20} MiB in one call` : undefined;
  }
}
