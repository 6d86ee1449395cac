import type { Command } from 'commander';
import { columns, printable } from '../report/text.js';
import { examples } from './flags.js';
import { print, progress } from './terminal.js';

export function addVoicesCommand(program: Command): void {
  program
    .command('voices')
    .description('list the synthetic voices that a caller can have')
    .argument('[language]', 'such as de, en-GB or german')
    .option('--model-dir <dir>', 'take the list from this folder')
    .option('--json', 'print the list as JSON, with the names of the speakers')
    .addHelpText('after', examples('voices german'))
    .action(async (language: string | undefined, flags: { json?: boolean; modelDir?: string }) => {
      const list = await (await import('../commands/voices.js')).voices({ ...flags, language, progress });
      const rows = list.map(({ name, language, region, speakers, licence }) => [
        name + (speakers.length > 0 ? ` (${speakers.length} speakers)` : ''),
        `${language}, ${region}`,
        printable(licence ?? 'not known'),
      ]);
      print(flags.json, list, () => columns([['Voice', 'Language', 'Licence of its data'], ...rows]).join('\n'));
    });
}
