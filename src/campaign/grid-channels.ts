import { RETURN } from '../channel/chain-syntax.js';
import { Channel } from '../channel/channel.js';
import { requireCallable, requireOneWay, withWayBack } from '../channel/way-back.js';
import { requireShareable } from '../run/shareable.js';
import { InputError } from '../support/errors.js';
import { at, type CampaignFile, listOf } from './file.js';
import type { PackedChannel } from './jobs.js';
import { loadSwept, packChannel, type PackFiles } from './pack.js';
import { MOST_CHANNELS, sweep, type SweptChannel } from './sweep.js';

type Loaded = [Channel, PackedChannel];

async function loadPacked(swept: SweptChannel, files: PackFiles): Promise<Loaded> {
  const channel = await loadSwept(swept);
  return [channel, packChannel(swept, channel, files)];
}

/** The channel with each return channel. Only several of those need to be in its name. */
function withWaysBack([there, packed]: Loaded, backs: readonly Loaded[]): Loaded[] {
  if (backs.length === 0) return [[there, packed]];
  return backs.map(([back, { steps }]) => {
    const name = backs.length > 1 ? [there.name, RETURN, back.name].join(',') : there.name;
    return [
      withWayBack(new Channel(name, there.steps, there.back), back),
      { name, steps: [...packed.steps, { name: RETURN, options: {} }, ...steps] },
    ];
  });
}

export async function loadGridChannels(file: CampaignFile, rung: 1 | 2, files: PackFiles): Promise<Loaded[]> {
  const { channels: given, returnChannel, fixtures } = file.value;
  const backs = await at(file, ['returnChannel'], async () =>
    Promise.all((returnChannel ? await sweep(returnChannel, file.dir) : []).map((swept) => loadPacked(swept, files))),
  );
  const entries = listOf(given ?? (fixtures ? 'pstn' : 'clean'));
  const byName = new Map<string, Loaded>();
  for (const [index, entry] of entries.entries()) {
    const path = Array.isArray(given) ? ['channels', index] : ['channels'];
    const next = entries[index + 1];
    const touchesNext = (text: string): boolean =>
      file.offsetOf(['channels', index + 1]) === file.offsetOf(path) + text.length + 1;
    if (typeof entry === 'string' && typeof next === 'string' && (entry + next).includes('=') && touchesNext(entry)) {
      throw file.refuse(path, 'ends at a comma, as it is in brackets. Quote a chain, or put a space between channels.');
    }
    await at(file, path, async () => {
      for (const swept of await sweep(entry, file.dir)) {
        for (const [channel, packed] of withWaysBack(await loadPacked(swept, files), backs)) {
          requireShareable('Its name', channel.name);
          if (fixtures) requireOneWay(channel);
          else requireCallable(channel, rung);
          if ((byName.get(channel.name)?.[0] ?? channel).chain !== channel.chain) {
            throw new InputError(`Two different channels are named "${channel.name}". Give one of them another name.`);
          }
          byName.set(channel.name, [channel, packed]);
          if (byName.size > MOST_CHANNELS) throw new InputError(`A campaign has at most ${MOST_CHANNELS} channels.`);
        }
      }
    });
  }
  return [...byName.values()];
}
