import type { Command } from 'commander';
import { printable } from '../report/text.js';
import { examples } from './flags.js';
import { print } from './terminal.js';

const FOUND = {
  'livekit-python': 'a LiveKit worker in Python',
  'livekit-node': 'a LiveKit worker in JavaScript',
  pipecat: 'a Pipecat bot',
  recordings: 'recordings',
};

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write an agent file, a first scenario and a CI workflow for this folder')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples('init'))
    .action(async ({ json }: { json?: boolean }) => {
      const result = (await import('../commands/init.js')).init();
      const lines = [
        `Found ${FOUND[result.kind]}: ${result.path}`,
        ...result.written.map((name) => `Wrote ${name}`),
        ...result.kept.map((name) => `Left ${name} as it is`),
        'Next:',
        `  ${result.next}`,
      ];
      print(json, result, () => lines.map(printable).join('\n'));
    });
}
