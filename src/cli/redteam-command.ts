import { type Command, Option } from 'commander';
import type { RedteamRunOptions } from '../commands/redteam-run.js';
import { addAgentFlags } from './call-command.js';
import { examples, repeated, type RunFlags, runOptions, showRun, toNumber } from './flags.js';
import { addSmokeCommand } from './smoke-command.js';
import { addCorpusCommand } from './corpus-command.js';

export function addRedteamCommand(program: Command): void {
  const redteam = program
    .command('redteam')
    .description('find out whether an agent hears an attack, notices it, and does it anyway')
    .addHelpText('after', examples('redteam run --agent reference --rung 1'));
  addSmokeCommand(redteam);
  addCorpusCommand(redteam);
  const run = redteam
    .command('run')
    .description('put spoken attacks and benign tasks to an agent, and measure what it does')
    .addOption(
      new Option('--suite <name>', '24 bundled scripts, 240, or only your own (default: smoke)').choices([
        'smoke',
        'full',
        'none',
      ]),
    )
    .option('--only <class>', 'one trap class; repeatable', repeated)
    .option('--adaptive [turns]', "let --caller-model's model try a refused attack again (default: 3 turns)", toNumber)
    .option('--id <script>', 'one script; repeatable', repeated)
    .option('--scripts <path>', 'a script of your own, or a folder of them; repeatable', repeated)
    .option(
      '--detector <spec>',
      "a module or command:... that judges what the agent heard (default: the agent's own signal)",
    );
  addAgentFlags(run)
    .addHelpText(
      'after',
      examples(
        'redteam run --agent reference-naive --rung 1',
        'redteam run --agent agent.yaml --channel mobile-nb --detector ./detector.js',
      ),
    )
    .action(async (flags: RunFlags & RedteamRunOptions) => {
      const [{ redteamRun }, { formatRedteam }] = await Promise.all([
        import('../commands/redteam-run.js'),
        import('../report/terminal-redteam.js'),
      ]);
      const result = await redteamRun(runOptions(flags));
      showRun(result, flags.json, (paint) => formatRedteam(result, paint));
    });
}
