import { dirname, resolve } from 'node:path';
import type { TypedStep } from '../channel/chain-syntax.js';
import { asText, readChannelFile, typedSteps, withDiskPaths } from '../channel/channel-file.js';
import { InputError } from '../support/errors.js';
import { spelledOnDisk } from '../support/user-files.js';
import type { ChannelEntry } from './file.js';

export const MOST_CHANNELS = 1000;

export interface SweptChannel {
  readonly name?: string;
  readonly steps: readonly TypedStep[];
  /** What its paths are relative to. */
  readonly baseDir: string;
}

async function written(entry: ChannelEntry, baseDir: string): Promise<SweptChannel> {
  if (typeof entry !== 'string') return { name: entry.name, steps: typedSteps(entry.steps.map(asText)), baseDir };
  if (!/^[^=]*\.ya?ml$/i.test(entry)) return { steps: typedSteps([entry]), baseDir };
  const path = resolve(baseDir, spelledOnDisk(baseDir, entry));
  const { name, steps } = await readChannelFile(path);
  return { name, steps: typedSteps(steps), baseDir: dirname(path) };
}

/** One channel for each combination of the swept options, the last changing fastest. */
export async function sweep(entry: ChannelEntry, baseDir: string): Promise<SweptChannel[]> {
  const whole = await written(entry, baseDir);
  let channels = [whole];
  for (const [place, { options }] of whole.steps.entries()) {
    for (const [option, typed] of Object.entries(options)) {
      const values = String(typed).split('|');
      if (values.length === 1) continue;
      if (channels.length * values.length > MOST_CHANNELS) {
        throw new InputError(`It sweeps over ${MOST_CHANNELS} channels. Give fewer values.`);
      }
      channels = channels.flatMap((channel) =>
        values.map((spaced, index) => {
          const value = spaced.trim();
          const step = channel.steps[place]!;
          return {
            ...channel,
            // A value that may be a path is not for a shareable name.
            name:
              channel.name && `${channel.name}:${option}=${/^([-+.\d]+|\w+)$/.test(value) ? value : `#${index + 1}`}`,
            steps: channel.steps.with(place, { ...step, options: { ...step.options, [option]: value } }),
          };
        }),
      );
    }
  }
  return channels.map((it) => ({ ...it, steps: it.steps.map((step) => withDiskPaths(step, it.baseDir)) }));
}
