import type { Command } from 'commander';
import type { MarginOptions } from '../commands/margin.js';
import { InputError } from '../support/errors.js';
import { addCallerFlags, addRunFlags, examples, repeated, type RunFlags, showRun, toNumber } from './flags.js';
import { sideFlag } from './play-command.js';
import { progress } from './terminal.js';

export function addMarginCommand(program: Command): void {
  const command = addCallerFlags(program.command('margin'))
    .description('find the noise, loss or bit rate at which survival gives way')
    .argument('<path...>', 'audio files or folders; with --agent, scenarios')
    .option('--from <value>', "the easy end of the range (default: the option's usual one)", toNumber)
    .option('--to <value>', 'the hard end', toNumber)
    .option('--rate <share>', 'the survival whose crossing is sought (default: 0.5)', toNumber)
    .option('--trials <n>', 'how many probes to make (default: 64)', toNumber)
    .option('--min-margin <value>', 'exit 1 unless the whole interval is this value or harder', toNumber)
    .option('--agent <agent>', 'reference, reference-naive or an agent file')
    .option('--return-channel <chain>', 'with --agent: the way back, in which the ? may stand')
    .option('--text <text>', 'what the one clip says')
    .option('--expect <term>', 'a key term; repeatable', repeated)
    .addOption(sideFlag())
    .option('--recogniser <spec>', 'as for replay (default: parakeet)')
    .option('--recogniser-model <name>', 'the model that a URL, a module or a command is asked for')
    .option('--language <code>', 'the language spoken, or auto (default: en)');
  addRunFlags(command, '')
    .addHelpText(
      'after',
      examples(
        "margin clips --channel 'noise:snrDb=?,pstn' --from 30 --to -10",
        "margin scenarios --agent reference --channel 'volte:lossPercent=?'",
      ),
    )
    .action(async (paths: string[], flags: RunFlags & Omit<MarginOptions, 'channel'>) => {
      const [channel, ...others] = flags.channel ?? (flags.returnChannel ? ['clean'] : []);
      if (!channel)
        throw new InputError("A margin needs --channel, with one option marked ?, such as 'noise:snrDb=?,pstn'.");
      if (others.length > 0) throw new InputError('A margin is of one channel. Give --channel once.');
      const [{ margin }, { formatMargin }] = await Promise.all([
        import('../commands/margin.js'),
        import('../report/terminal-margin.js'),
      ]);
      const result = await margin(paths, { ...flags, channel, progress });
      showRun(result, flags.json, (paint) => formatMargin(result, paint));
    });
  const channelFlag = command.options.find(({ long }) => long === '--channel')!;
  channelFlag.description = 'a quoted chain with one option marked ?';
}
