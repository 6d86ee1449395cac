import type { Clip } from '../../audio/clip.js';
import { applyWithTap } from '../../channel/apply.js';
import { LINE_OPERATORS } from '../../channel/catalogue.js';
import type { TypedStep } from '../../channel/chain-syntax.js';
import { channelOf } from '../../run/stored-run.js';

const LOSS_OPTIONS = ['lossPercent', 'burstMs', 'lossTrace', 'jitterMs', 'jitterBufferMs', 'seed'];

export const isCodec = ({ name }: TypedStep): boolean => LINE_OPERATORS.some((kind) => kind.name === name);

export function canLosePackets({ options }: TypedStep): boolean {
  return Number(options.lossPercent) > 0 || Number(options.jitterMs) > 0 || 'lossTrace' in options;
}

export function withoutLoss({ name, options }: TypedStep): TypedStep {
  return { name, options: Object.fromEntries(Object.entries(options).filter(([key]) => !LOSS_OPTIONS.includes(key))) };
}

/** A trace repeats, so `length` must cover every packet, those that push the clip's end out too. */
export function withTrace(step: TypedStep, missing: readonly number[], length: number): TypedStep {
  const { name, options } = withoutLoss(step);
  if (missing.length === 0) return { name, options };
  const flags = new Uint8Array(length);
  for (const packet of missing) flags[packet] = 1;
  return { name, options: { ...options, lossTrace: flags.join('') } };
}

export interface Packets {
  count: number;
  /** Lost or late, numbered from 0. */
  readonly missing: number[];
}

/** What happens to the packets of each step. */
export async function packetsOf(clip: Clip, steps: readonly TypedStep[], seed?: number): Promise<Packets[]> {
  const packets = steps.map((): Packets => ({ count: 0, missing: [] }));
  await applyWithTap(clip, await channelOf(steps), {
    seed,
    onPacket(index, fate) {
      const step = packets[index]!;
      if (fate !== 'arrived') step.missing.push(step.count);
      step.count++;
      return fate;
    },
  });
  return packets;
}

/** The audio after `steps` had every packet of the last one arrived. Its encoder still expects the asked loss. */
export async function withLastLossless(clip: Clip, steps: readonly TypedStep[], seed?: number): Promise<Clip> {
  const applied = await applyWithTap(clip, await channelOf(steps), {
    seed,
    onPacket: (index, fate) => (index === steps.length - 1 ? 'arrived' : fate),
  });
  return applied.clip;
}
