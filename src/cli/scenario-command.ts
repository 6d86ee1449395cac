import { type Command, Option } from 'commander';
import { SIDES } from '../audio/sides.js';
import type { ScenarioOptions } from '../commands/scenario.js';
import { transportArgs } from '../connectors/table.js';
import { counted, printable } from '../report/text.js';
import { examples, toFile } from './flags.js';
import { print, progress } from './terminal.js';

export function addScenarioCommand(program: Command): void {
  program
    .command('scenario')
    .description('turn a call of a run, or a recording of a real call, into a scenario')
    .argument('<source>', 'a run folder, or a recording')
    .requiredOption('--out <file>', 'the new .yaml file', toFile)
    .option('--trial <id>', 'of a run: the call to freeze')
    .addOption(new Option('--side <side>', "of a stereo recording: the caller's").choices(SIDES))
    .option('--language <code>', 'of a recording (default: en)')
    .option('--recogniser <spec>', 'what drafts its texts (default: parakeet)')
    .option('--model-dir <dir>', 'take models from this folder and download none')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples('scenario run --trial 3fa9 --out frozen.yaml', 'scenario call.wav --side left --out real.yaml'),
    )
    .action(async (source: string, flags: ScenarioOptions & { json?: boolean }) => {
      const [{ scenario }, { commandLine }] = await Promise.all([
        import('../commands/scenario.js'),
        import('../audio/refusals.js'),
      ]);
      const result = await scenario(source, { ...flags, progress });
      const { file, turns, line } = result;
      const same = line
        ? [
            '--rung',
            `${line.rung}`,
            '--seed',
            `${line.seed}`,
            '--channel',
            line.chain || 'clean',
            ...transportArgs(line.transport),
          ]
        : [];
      const next = commandLine(['call', file, '--agent', 'AGENT', ...same]);
      print(
        flags.json,
        result,
        () => `Wrote ${printable(file)}, with ${counted(turns, 'turn')}. To call it:\n  ${printable(next)}`,
      );
    });
}
