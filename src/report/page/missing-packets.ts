import type { Span } from '../../audio/clip.js';
import { canLosePackets, isCodec } from '../../analysis/blame/packets.js';
import type { TypedStep } from '../../channel/chain-syntax.js';
import type { ValuesOf } from '../../channel/options.js';
import { lossOptions, prepareNetwork } from '../../channel/packet-loss.js';
import { Random } from '../../support/random.js';

type LossValues = ValuesOf<typeof lossOptions>;

/**
 * The runs of packets that were lost or late at one step of a chain. They are drawn again from the seed, as the
 * channel drew them, but with no codec: coding every trial again would cost more than the rest of the page.
 */
export function missingPackets(steps: readonly TypedStep[], index: number, seed: number, durationMs: number): Span[] {
  const step = steps[index];
  if (!step || !isCodec(step) || !canLosePackets(step)) return [];
  const values = Object.fromEntries(
    Object.entries(lossOptions).map(([name, option]) => [
      name,
      name in step.options ? option.parse(String(step.options[name])) : option.default,
    ]),
  ) as LossValues;
  const packetMs = Number(step.options.packetMs);
  const occurrence = steps.slice(0, index).filter(({ name }) => name === step.name).length;
  const nextFate = prepareNetwork(step.name, values, packetMs).open({
    sampleRateHz: 0,
    random: (label) => new Random(values.seed ?? seed, step.name, occurrence, label),
  });
  const spans: Span[] = [];
  for (let atMs = 0; packetMs > 0 && atMs < durationMs; atMs += packetMs) {
    if (nextFate() === 'arrived') continue;
    const startMs = spans.at(-1)?.endMs === atMs ? spans.pop()!.startMs : atMs;
    spans.push({ startMs, endMs: atMs + packetMs });
  }
  return spans;
}
