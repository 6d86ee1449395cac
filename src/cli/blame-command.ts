import { type Command, Option } from 'commander';
import type { BlameOptions } from '../commands/blame.js';
import { examples, jsonFlag, repeated, toNumber } from './flags.js';
import { print, progress } from './terminal.js';

export const fileFlag = (): Option =>
  new Option(
    '--file <path>',
    "your copy of a channel's module, or a file that the evidence lacks; repeatable",
  ).argParser(repeated);
export const shrinkFlag = (): Option =>
  new Option('--shrink', 'cut the channel down while it still fails, and save it as a fixture');
export const maxHearingsFlag = (): Option =>
  new Option('--max-hearings <n>', 'the most clips that one search tries (default: 200)').argParser(toNumber);

export function addBlameCommand(program: Command): void {
  program
    .command('blame')
    .description('name the stage that lost the words of a failed trial')
    .argument('<dir>', 'a run folder with its evidence')
    .option('--trial <id>', "a trial's id, or the start of it; repeatable (default: every failed trial)", repeated)
    .addOption(shrinkFlag())
    .option('--slide', 'slide a burst of loss across the speech, to find the digits that it changes')
    .option('--burst-ms <ms>', 'the length of that burst (default: 60)', toNumber)
    .addOption(maxHearingsFlag())
    .option('--out <dir>', 'where fixtures go (default: shrunk, in the run folder)')
    .option('--recogniser <spec>', "what listens (default: the run's)")
    .option('--recogniser-model <name>', 'the model that a URL, a module or a command is asked for')
    .option('--model-dir <dir>', 'take models from this folder and download none')
    .addOption(fileFlag())
    .addOption(jsonFlag())
    .addHelpText(
      'after',
      examples('blame nightly', 'blame nightly --trial 3f2a --shrink', 'blame nightly --trial 3f2a --slide'),
    )
    .action(async (dir: string, flags: BlameOptions & { trial?: string[]; file?: string[]; json?: boolean }) => {
      const [{ blame }, { formatBlame }] = await Promise.all([
        import('../commands/blame.js'),
        import('../report/terminal-blame.js'),
      ]);
      const result = await blame(dir, { ...flags, trials: flags.trial, files: flags.file, progress });
      print(flags.json, result.report, (paint) => formatBlame(result, paint));
    });
}
