// On a connector that sends real packets, the end of a channel is not simulated: it happens to them.
import { InputError } from '../support/errors.js';
import { randomOfStep } from './apply.js';
import { Channel } from './channel.js';
import type { Passage } from './operator-kind.js';

const USUAL_PACKET_MS = 20;

export interface Wire {
  /** With none, the connector and the agent agree on one. */
  readonly codec?: string;
  readonly packetMs: number;
  /** For each packet in turn. */
  next(): Passage;
}

export interface Wiring {
  /** The steps before the wire. */
  readonly simulated: Channel;
  readonly wire?: Wire;
}

/** @internal */
export function requireNoPackets({ steps }: Channel): void {
  if (steps.some(({ needsPackets }) => needsPackets)) {
    throw new InputError(
      "jitter acts on real RTP packets, so it needs an agent with sip:. Elsewhere, use a codec's jitterMs.",
    );
  }
}

/** `codecs` are those that the connector can put on its wire. */
export function wiringOf(channel: Channel, seed: number, codecs?: readonly string[]): Wiring {
  const { name, steps } = channel;
  if (!codecs) return { simulated: channel };
  const last = steps.findLastIndex(({ needsPackets }) => !needsPackets);
  const codec = steps[last]?.onWire && codecs.includes(steps[last].operator) ? steps[last] : undefined;
  const packetMs = codec?.onWire!.packetMs ?? USUAL_PACKET_MS;
  const streams = steps.flatMap((step, index) =>
    step === codec || step.needsPackets ? step.onWire!.open(randomOfStep(channel, index, seed), packetMs) : [],
  );
  const next = (): Passage => {
    const passages = streams.map((stream) => stream());
    return {
      isLost: passages.some(({ isLost }) => isLost),
      delayMs: passages.reduce((sum, { delayMs }) => sum + delayMs, 0),
    };
  };
  return {
    simulated: new Channel(name, steps.slice(0, codec ? last : undefined)),
    wire: { codec: codec?.operator, packetMs, next },
  };
}
