import { type Command, Option } from 'commander';
import type { CompareRunsOptions } from '../commands/compare.js';
import { addExportFlags, examples, exitWith, jsonFlag } from './flags.js';
import { print } from './terminal.js';

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('tell whether a new run is worse than an old one')
    .argument('<old>', 'a run folder, or its report.json')
    .argument('<new>', 'the same for the run to judge')
    .option('--strict', 'fail on any trial that got worse, even by chance')
    .addOption(
      new Option('--across <what>', 'pair trials that differ in this, as after a change of carrier').choices([
        'channel',
      ]),
    );
  addExportFlags(command)
    .addOption(jsonFlag())
    .addHelpText('after', examples('compare yesterday today', 'compare baseline.json today --strict --markdown -'))
    .action(async (oldPath: string, newPath: string, flags: CompareRunsOptions & { json?: boolean }) => {
      const [{ compareWithLabels }, { formatComparison }] = await Promise.all([
        import('../commands/compare.js'),
        import('../report/terminal-compare.js'),
      ]);
      const { comparison, labelOf } = compareWithLabels(oldPath, newPath, flags);
      print(flags.json, comparison, (paint) => formatComparison(comparison, labelOf, paint));
      exitWith(comparison.outcome);
    });
}
