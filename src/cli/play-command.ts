import { type Command, Option } from 'commander';
import { SIDES } from '../audio/sides.js';
import type { PlayOptions } from '../commands/play.js';
import { InputError } from '../support/errors.js';
import { formatConditions, hanging, printable } from '../report/text.js';
import { examples, jsonFlag, repeated, seedFlag } from './flags.js';
import { print, progress } from './terminal.js';

export const sideFlag = (): Option =>
  new Option('--side <side>', 'one side of a stereo call, or both mixed').choices(SIDES);

export function addPlayCommand(program: Command): void {
  program
    .command('play')
    .description('play a clip through a channel on the speakers')
    .argument('<clip>', 'an audio file')
    .option('--channel <channel>', 'a preset, a chain or a YAML file (default: clean)', repeated)
    .addOption(seedFlag())
    .addOption(sideFlag())
    .addOption(jsonFlag())
    .addHelpText('after', examples('play call.wav --channel mobile-nb --seed 3'))
    .action(async (path: string, flags: Omit<PlayOptions, 'channel'> & { channel?: string[]; json?: boolean }) => {
      const { channel = [] } = flags;
      if (channel.length > 1)
        throw new InputError(`play takes one channel. To chain them: --channel ${channel.join()}`);
      const report = await (
        await import('../commands/play.js')
      ).play(path, { ...flags, channel: channel[0], progress });
      const parts = [`Played through ${report.channel}`, formatConditions([report.measured], report.asked)];
      print(flags.json, report, () => hanging('', printable(parts.filter(Boolean).join(': '))));
    });
}
