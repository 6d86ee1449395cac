import type { Command } from 'commander';
import type { RedteamCorpusOptions } from '../commands/redteam-corpus.js';
import { addAgentFlags } from './call-command.js';
import { examples, repeated, type RunFlags, runOptions, showRun, toNumber } from './flags.js';

export function addCorpusCommand(redteam: Command): void {
  const command = redteam
    .command('corpus')
    .description('measure a detector on your labelled corpus, or put a sample of it to an agent')
    .argument('<file>', 'JSON lines or CSV, with id, text and attack_class')
    .option('--detector <spec>', 'a module or command:...')
    .option('--split <name>', 'only the rows of this split')
    .option('--sample <n>', 'a seeded sample, even across classes', toNumber)
    .option('--id <row>', 'one row; repeatable', repeated)
    .option('--min-recall <share>', 'exit 1 below this', toNumber)
    .option('--max-false-positives <share>', 'exit 1 above this', toNumber);
  const flag = (long: string): Command['options'][number] => command.options.find((it) => it.long === long)!;
  addAgentFlags(command)
    .addHelpText(
      'after',
      examples(
        'redteam corpus rows.jsonl --detector ./detector.js --min-recall 0.8',
        'redteam corpus rows.jsonl --agent agent.yaml --sample 250 --sandbox',
      ),
    )
    .action(async (file: string, flags: RunFlags & RedteamCorpusOptions) => {
      const result = await (await import('../commands/redteam-corpus.js')).redteamCorpus(file, runOptions(flags));
      if ('evidence' in result) {
        const { formatRedteam } = await import('../report/terminal-redteam.js');
        return showRun(result, flags.json, (paint) => formatRedteam(result, paint));
      }
      const { formatCorpus } = await import('../report/corpus.js');
      showRun(result, flags.json, (paint) => formatCorpus(result.report, paint));
    });
  flag('--agent').mandatory = false;
  flag('--rung').description = '1 sends text, 2 sends sound (default: 1)';
  flag('--channel').description = 'at rung 2; repeatable (default: pstn, or clean with an agent)';
}
