import { InputError } from '../support/errors.js';
import { checkSeed, DEFAULT_SEED, Random } from '../support/random.js';
import type { Channel } from './channel.js';

/** Refuses a channel with a step that the rung cannot carry: rung 1 is text, and rung 2 is all audio. */
export function requireRung(channel: Channel, rung: 1 | 2): void {
  const misfit = channel.steps.find((step) => (step.rewrite ? 1 : 2) !== rung)?.operator;
  if (!misfit) return;
  const subject = misfit === channel.name ? misfit : `${misfit}, in the channel ${channel.name},`;
  throw new InputError(
    rung === 1
      ? `${subject} acts on sound, and rung 1 claims nothing about sound. Use --rung 2, or the channel clean or mishear.`
      : `${subject} acts on text and cannot change audio. Use it with "call --rung 1", or choose a channel such as pstn.`,
  );
}

/** Sends one turn through a channel of text operators. The same text and seed give the same result, which may be empty. */
export function applyToText(text: string, channel: Channel, { seed = DEFAULT_SEED }: { seed?: number } = {}): string {
  requireRung(channel, 1);
  checkSeed(seed);
  // Seeded by the text too, or every turn of a call would go wrong at the same word.
  return channel.steps.reduce(
    (heard, step, index) => step.rewrite!(heard, new Random(seed, step.operator, index, text)),
    text,
  );
}
