import type { Command } from 'commander';
import type { CallOptions } from '../commands/call.js';
import { addCallerFlags, addRunFlags, examples, type RunFlags, runOptions, showRun, toNumber } from './flags.js';
import { say } from './terminal.js';

export function addAgentFlags(command: Command): Command {
  command
    .requiredOption('--agent <agent>', 'reference, reference-naive or an agent file')
    .option('--find', 'take the names that a report gives, and look for their files under this folder')
    .option('--sandbox', "run the agent's command in a sandbox (Linux), or not at all")
    .option('--rung <1|2>', '1 sends text, 2 sends sound (default: 2)', toNumber)
    .option('--repeat <n>', 'call each scenario, and its clean twin, n times (default: 1)', toNumber)
    .option('--concurrency <n>', "place n calls at once (default: the agent file's, or 1)", toNumber)
    .option(
      '--return-channel <channel>',
      "takes the agent's voice to the caller (default: the channel's band, codec and loss)",
    )
    .option('--recogniser <spec>', 'what hears the agent, and what a module listens with (default: parakeet)');
  return addRunFlags(addCallerFlags(command), 'clean');
}

export function addCallCommand(program: Command): void {
  const command = program
    .command('call')
    .description('call an agent, and say whether it still does the right thing')
    .argument('<scenario...>', 'scenario files, or folders of them');
  addAgentFlags(command)
    .option('--min-pass-rate <share>', 'the share of its repeats that each scenario must pass (default: 1)', toNumber)
    .addHelpText(
      'after',
      examples(
        'call scenarios/transfer.yaml --agent reference --channel cafe',
        'call scenarios/transfer.yaml --agent agent.yaml --rung 1 --channel mishear',
      ),
    )
    .action(async (scenarios: string[], flags: RunFlags & CallOptions) => {
      const [{ call }, { formatCalls, unusedAnswerLines }] = await Promise.all([
        import('../commands/call.js'),
        import('../report/terminal-call.js'),
      ]);
      const result = await call(scenarios, runOptions(flags));
      if (flags.json) for (const line of unusedAnswerLines(result.unusedAnswers)) say(line);
      showRun(result, flags.json, (paint) => formatCalls(result, paint));
    });
}
