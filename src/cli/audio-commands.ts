import { type Command, Option } from 'commander';
import type { StageMatch } from '../commands/replay-trial.js';
import type { ReplayOptions, ReplayResult } from '../commands/replay.js';
import { InputError } from '../support/errors.js';
import { formatConditions, hanging, type Paint, printable } from '../report/text.js';
import { fileFlag, maxHearingsFlag, shrinkFlag } from './blame-command.js';
import { formatChannels } from './channels-text.js';
import {
  addRunFlags,
  examples,
  EXIT_CODES,
  failOnFlag,
  jsonFlag,
  repeated,
  type RunFlags,
  runOptions,
  seedFlag,
  showRun,
  toNumber,
} from './flags.js';
import { sideFlag } from './play-command.js';
import { print, progress } from './terminal.js';

// Each action imports its own command, so that none pays for loading the others.

type ReplayFlags = RunFlags & ReplayOptions & { from?: string; trial?: string; file?: string[] };

async function runReplay(paths: string[], flags: ReplayFlags): Promise<ReplayResult & { stages?: StageMatch[] }> {
  const { trial, file } = flags;
  if (trial === undefined) {
    if (flags.from !== undefined || file)
      throw new InputError('--from and --file need --trial, with the id of a trial of a run.');
    return (await import('../commands/replay.js')).replay(paths, runOptions(flags));
  }
  if (paths.length > 0) throw new InputError('--trial takes its recording from the run. Name no other.');
  const from = flags.from ?? (await import('../commands/find.js')).findRun(trial);
  if (flags.from === undefined) progress.notice(`Taking the trial from ${printable(from)}.`);
  return (await import('../commands/replay-trial.js')).replayTrial(from, trial, { ...runOptions(flags), files: file });
}

async function replayAction(paths: string[], flags: ReplayFlags): Promise<void> {
  const [result, { formatReplay }, { formatBlame, formatMatches }] = await Promise.all([
    runReplay(paths, flags),
    import('../report/terminal-replay.js'),
    import('../report/terminal-blame.js'),
  ]);
  const { report, stages, blame } = result;
  const text = (paint: Paint): string =>
    [formatReplay(result, paint), stages && formatMatches(stages, paint), blame && formatBlame(blame, paint)]
      .filter(Boolean)
      .join('\n\n');
  showRun(result, flags.json, text, stages || blame ? { report, stages, blame: blame?.report } : report);
  if (stages?.some(({ matches, must_match }) => must_match && matches === false)) process.exitCode = EXIT_CODES.failed;
}

export function addAudioCommands(program: Command): void {
  const replay = program
    .command('replay')
    .description('send recordings through channels, and say whether the words survived')
    .argument('[path...]', 'audio files, folders of them, manifests, or the lists of a data set')
    .option(
      '--text <text>',
      "what the clip says (default: its manifest row, its .txt file, or the clean twin's transcript)",
    )
    .option('--expect <term>', 'a key term, besides every value, negation and "yes" of a text; repeatable', repeated)
    .addOption(sideFlag())
    .addOption(failOnFlag())
    .option(
      '--recogniser <spec>',
      'parakeet (default), whisper-tiny, whisper-base, whisper-small, a .gguf or ggml file, a URL, a module or command:...',
    )
    .option('--recogniser-model <name>', 'the model that a URL, a module or a command is asked for')
    .option('--language <code>', 'the language spoken, or auto (default: en)')
    .option('--from <dir>', 'with --trial: its run (default: the latest under this folder)')
    .addOption(
      new Option('--trial <id>', 'run one trial of a run again, by its id or the start of it').conflicts([
        'text',
        'expect',
        'side',
        'language',
        'channel',
        'seed',
      ]),
    )
    .addOption(fileFlag())
    .option('--blame', 'name the stage that lost the words of each failed trial')
    .addOption(shrinkFlag())
    .addOption(maxHearingsFlag());
  addRunFlags(replay, 'pstn')
    .addHelpText(
      'after',
      examples(
        'replay call.wav --text "Send fifteen dollars" --channel cafe',
        'replay clips --channel pstn --channel mobile-nb --fail-on dies',
        'replay call.wav --channel cafe --blame --shrink',
        'replay --from nightly --trial 3f2a',
      ),
    )
    .action(replayAction);

  program
    .command('degrade')
    .description('write audio as a channel leaves it')
    .argument('<in>', 'an audio file, or a folder')
    .argument('<out>', 'a WAV file, or a folder')
    .requiredOption('--channel <channel>', 'a preset, a chain or a YAML file', repeated)
    .addOption(seedFlag())
    .addOption(sideFlag())
    .option('--speech-level-dbov <level>', "the speech's active level (default: measured)", toNumber)
    .addOption(jsonFlag())
    .addHelpText(
      'after',
      examples(
        'degrade in.wav out.wav --channel noise:snrDb=10,g711u:lossPercent=3',
        'degrade call.mp3 caller.wav --side left --channel mobile-nb',
      ),
    )
    .action(async (input: string, output: string, flags: { channel: string[]; seed?: number; json?: boolean }) => {
      if (flags.channel.length > 1)
        throw new InputError(`degrade takes one channel. To chain them: --channel ${flags.channel.join(',')}`);
      const { degrade } = await import('../commands/degrade.js');
      const report = await degrade(input, output, { ...flags, channel: flags.channel[0]!, progress });
      const line = ({ output, measured }: (typeof report.files)[number]): string => {
        const conditions = formatConditions([measured], report.asked);
        return `Wrote ${printable(output)}${conditions && `\n${hanging('  ', conditions)}`}`;
      };
      print(flags.json, report, () => report.files.map(line).join('\n'));
    });

  program
    .command('channels')
    .description('list the presets and the operators with their options')
    .addOption(jsonFlag())
    .addHelpText('after', examples('channels --json'))
    .action(async ({ json }: { json?: boolean }) => {
      const list = (await import('../commands/channels.js')).channels();
      print(json, list, (paint) => formatChannels(list, paint));
    });
}
