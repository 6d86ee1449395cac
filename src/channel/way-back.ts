// The return channel, which takes the agent's voice to the caller.
import { InputError } from '../support/errors.js';
import { LINE_OPERATORS } from './catalogue.js';
import { Channel } from './channel.js';
import { requireRung } from './text.js';

const LINE_HALF = ['bandpass', 'resample', ...LINE_OPERATORS.map(({ name }) => name)];

/**
 * The one that was given, or else the channel's band limits and codecs: a phone line is bad both ways. A codec from
 * `wiredFrom` on is really on the wire, and is there again only to lose packets.
 @internal */
export function wayBackOf({ steps, back }: Channel, wiredFrom = Infinity): Channel {
  const line = steps
    .filter(({ operator, asked }, index) => LINE_HALF.includes(operator) && (index < wiredFrom || asked?.loss_percent))
    // A fixed seed must not lose the same packets in both directions.
    .map((step) => ({ ...step, seed: step.seed === undefined ? undefined : ~step.seed >>> 0 }));
  return new Channel('the way back', back ?? line);
}

/** It keeps its name, and so its trials keep their ids. */
export function withWayBack(channel: Channel, back: Channel): Channel {
  if (channel.back ?? back.back) throw new InputError('The return channel is given twice. Keep one.');
  return new Channel(channel.name, channel.steps, back.steps);
}

/** @internal */
export function requireStreaming({ steps }: Channel): void {
  const step = steps.find(({ needsWholeClip }) => needsWholeClip);
  if (step)
    throw new InputError(
      `${step.operator} needs a whole clip, and a call is live. Degrade a recording with it, and play that.`,
    );
}

export function requireCallable(channel: Channel, rung: 1 | 2): void {
  if (rung === 1 && channel.back)
    throw new InputError('A return channel carries sound, and rung 1 sends text. Leave it out.');
  const back = wayBackOf(channel);
  for (const way of [channel, back]) {
    requireRung(way, rung);
    requireStreaming(way);
  }
  const misfit = back.steps.find(({ needsCall, needsPackets }) => needsCall ?? needsPackets);
  if (misfit) throw new InputError(`${misfit.operator} belongs in the channel, and not in the return channel.`);
}

/** For a recording or a stream, which has no other side. */
export function requireOneWay(channel: Channel): void {
  requireRung(channel, 2);
  const misfit = channel.back
    ? 'A return channel'
    : channel.steps.find(({ needsCall, needsPackets }) => needsCall ?? needsPackets)?.operator;
  if (misfit)
    throw new InputError(
      `${misfit} needs an agent at the other end, so it is for calls only. Use it with "call", or choose another channel.`,
    );
}
