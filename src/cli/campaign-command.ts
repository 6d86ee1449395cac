import { type Command, Option } from 'commander';
import type { CampaignOptions, CampaignResult } from '../commands/campaign.js';
import type { MergeOptions } from '../commands/merge.js';
import { TRANSPORT_CHOICES } from '../connectors/table.js';
import { addCallerFlags, addOutputFlags, examples, failOnFlag, jsonFlag, showRun, toNumber } from './flags.js';
import { print, progress, say } from './terminal.js';

async function show(result: CampaignResult, json?: boolean): Promise<void> {
  const { formatCampaign } = await import('../report/terminal-campaign.js');
  if (json)
    for (const line of (await import('../report/terminal-call.js')).unusedAnswerLines(result.unusedAnswers)) say(line);
  showRun(result, json, (paint) => formatCampaign(result, paint));
}

export function addCampaignCommands(program: Command): void {
  const run = addCallerFlags(program.command('campaign'))
    .description('run a grid of trials with a gate, or go on with one')
    .argument('<file>', 'a campaign file')
    .option('--out <dir>', 'the run folder (default: one in voicelane-runs named for the plan)')
    .option('--dry-run', 'print the count and an estimate, and start nothing')
    .addOption(failOnFlag())
    .option('--workers <n>', 'processes for offline trials (default: one for each core)', toNumber)
    .option('--concurrency <n>', "place n calls at once (default: the agent file's, or 1)", toNumber)
    .option('--shard <i/n>', 'run one part of the grid, for merge')
    .option('--queue <url>', 'hand the trials to workers through Redis')
    .addOption(new Option('--transport <name>', "in place of the file's").choices(TRANSPORT_CHOICES))
    .option('--recogniser <spec>', "in place of the file's")
    .option('--detector <spec>', "in place of the file's, for a red-team campaign")
    .option('--remote', 'allow a LIVEKIT_URL that is not on this machine')
    .option('--model-dir <dir>', 'take models from this folder and download none');
  addOutputFlags(run)
    .addOption(jsonFlag())
    .addHelpText(
      'after',
      examples(
        'campaign examples/campaign/noise.yaml --out runs/noise',
        'campaign nightly.yaml --shard 2/4 --out shard-2',
      ),
    )
    .action(async (file: string, flags: CampaignOptions & { json?: boolean }) => {
      const { campaign } = await import('../commands/campaign.js');
      const result = await campaign(file, { ...flags, progress });
      if ('report' in result) return show(result, flags.json);
      const { formatEstimate } = await import('../report/terminal-campaign.js');
      print(flags.json, result, () => formatEstimate(result));
    });

  const join = program
    .command('merge')
    .description('join the shards of a campaign, and judge its gate')
    .argument('<dir...>', "every shard's folder")
    .requiredOption('--out <dir>', 'the folder for the whole campaign');
  addOutputFlags(join)
    .addOption(jsonFlag())
    .addHelpText('after', examples('merge shard-1 shard-2 --out whole'))
    .action(async (dirs: string[], flags: MergeOptions & { json?: boolean }) => {
      const { merge } = await import('../commands/merge.js');
      await show(await merge(dirs, { ...flags, progress }), flags.json);
    });
}
