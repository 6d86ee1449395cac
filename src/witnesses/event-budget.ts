import { CallFault } from '../support/call-fault.js';
import { countWords, MAX_TEXT_CHARACTERS, MAX_TEXT_WORDS } from '../support/text-limit.js';
import { MAX_MESSAGE_BYTES } from '../livekit/endpoint-messages.js';
import { MessageMeter } from '../livekit/message-meter.js';
import type { AgentEvent } from './witness.js';

/** Every event is kept in the call's evidence. */
export const MOST_EVENTS = { messages: 20_000, bytes: 8 * 2 ** 20 };
const MAX_ARGUMENT_DEPTH = 64;

export const floodFault = (excess: string): CallFault =>
  new CallFault(`the agent sent ${excess}`, 'Look for a loop in it, or a tool that returns a whole file.');

function isTooDeep(value: unknown, levels = MAX_ARGUMENT_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}

/** What an agent may say, hear and do in one call, whether it is a module or a worker. */
export class EventBudget {
  readonly #meter = new MessageMeter(MOST_EVENTS);
  readonly #transcripts = { said: { words: 0, characters: 0 }, heard: { words: 0, characters: 0 } };

  /** Gives a fault if the event must not be kept. */
  spend(event: AgentEvent): CallFault | undefined {
    const excess = this.#meter.addMessage(event.atMs) ?? this.#excessOf(event);
    return excess ? floodFault(excess) : undefined;
  }

  #excessOf(event: AgentEvent): string | undefined {
    if (isTooDeep(event.type === 'tool' ? event.args : event.type === 'request' && event.body))
      return `a tool's arguments nested over ${MAX_ARGUMENT_DEPTH} deep`;
    const bytes = Buffer.byteLength(JSON.stringify(event));
    if (bytes > MAX_MESSAGE_BYTES) return `a message of over ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`;
    if (event.type === 'said' || event.type === 'heard') {
      const [total, text] = [this.#transcripts[event.type], String(event.text)];
      if ((total.characters += text.length) > MAX_TEXT_CHARACTERS || (total.words += countWords(text)) > MAX_TEXT_WORDS)
        return 'more words than a call can hold';
    }
    return this.#meter.addBytes(bytes);
  }
}
