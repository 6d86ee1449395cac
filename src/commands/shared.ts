import { type Channel, type ChannelSpec, loadChannel } from '../channel/channel.js';
import type { TransportChoice } from '../connectors/table.js';
import { requireShareable } from '../run/shareable.js';
import { InputError } from '../support/errors.js';
import { suggest } from '../support/suggest.js';
import type { RigOptions } from '../trials/rig.js';
import type { OutputOptions } from './outputs.js';

/** The options of every command that runs trials. */
export interface RunOptions extends OutputOptions, Pick<RigOptions, 'modelDir' | 'remote' | 'signal'> {
  channels?: readonly ChannelSpec[];
  /** The default is 1. */
  seed?: number;
  /** The default is `auto`: LiveKit wherever a server can be had. */
  transport?: TransportChoice;
  /** The run folder. The default is a new one in `voicelane-runs/`. */
  out?: string;
}

/** Each channel once. Trials are told apart by their channel's name, so two chains cannot share one. */
export async function loadChannels(specs: readonly ChannelSpec[]): Promise<Channel[]> {
  const byName = new Map<string, Channel>();
  for (const spec of specs) {
    const channel = await loadChannel(spec);
    requireShareable(`The name of channel ${specs.indexOf(spec) + 1}`, channel.name);
    if ((byName.get(channel.name) ?? channel).chain !== channel.chain) {
      throw new InputError(`Two different channels are named "${channel.name}". Give one of them another name.`);
    }
    byName.set(channel.name, channel);
  }
  return [...byName.values()];
}

export function checkChoice<T extends string | number>(option: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  const fix = typeof choices[0] === 'string' ? suggest(String(value), choices.map(String)) : '';
  const hint = fix.endsWith('?') ? ` ${fix}` : '';
  throw new InputError(`${option} must be one of ${choices.join(', ')}, not ${JSON.stringify(value)}.${hint}`);
}
