import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunOutput } from '../commands/outputs.js';
import type { RunOptions } from '../commands/shared.js';
import type { Destination } from '../report/ci/destination.js';
import { type Paint, shownPath, WIDTH } from '../report/text.js';
import { FAIL_ON_CHOICES } from '../records/limits.js';
import type { Outcome, Report } from '../records/run.js';
import { TRANSPORT_CHOICES } from '../connectors/table.js';
import { print, progress, say, writeToStdout } from './terminal.js';
import { tellOfUnfinishedRun } from './unfinished-run.js';

export const EXIT_CODES = { passed: 0, unjudged: 0, failed: 1, badInput: 2, inconclusive: 3 } as const;

export function exitWith({ result }: Outcome): void {
  process.exitCode = EXIT_CODES[result];
}

/** Prints a run, with its page on the last line, and sets the exit code. `data` is for `--json`. */
export function showRun(
  { report, dir, page }: RunOutput & { report: Pick<Report, 'outcome'> },
  json: boolean | undefined,
  text: (paint: Paint) => string,
  data: unknown = report,
): void {
  const where = page ? `Report: ${shownPath(page)}` : `Run folder: ${shownPath(dir)}`;
  print(json, data, (paint) => `${text(paint)}\n${where}`);
  if (json) say(where);
  exitWith(report.outcome);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function toNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('Give a number.');
  return Number(text);
}

/** Commander would take the next flag for a file's name. */
export function toFile(text: string): string {
  if (text.startsWith('-')) throw new InvalidArgumentError("Give a file's name.");
  return text;
}

const toDestination = (text: string): Destination => (text === '-' ? writeToStdout : toFile(text));

/** A long one goes on after a backslash, so that it can still be pasted. */
function example(command: string): string {
  const lines = ['  voicelane'];
  for (const part of command.split(/ (?=--)/)) {
    if (`${lines.at(-1)} ${part} \\`.length > WIDTH) lines.push('   ');
    lines[lines.length - 1] += ` ${part}`;
  }
  return lines.join(' \\\n');
}

export const examples = (...commands: string[]): string =>
  `\nExample${commands.length > 1 ? 's' : ''}:\n${commands.map(example).join('\n')}`;

export const seedFlag = (): Option => new Option('--seed <n>', 'random seed (default: 1)').argParser(toNumber);
export const failOnFlag = (): Option =>
  new Option('--fail-on <status>', 'exit 1 on this status or a worse one (default: on any failed trial)').choices(
    FAIL_ON_CHOICES,
  );
export const jsonFlag = (): Option => new Option('--json', 'print the report as JSON, and nothing else');

export function addExportFlags(command: Command): Command {
  return command
    .option('--junit <file>', 'write JUnit XML (- for standard output)', toDestination)
    .option('--markdown <file>', 'write a summary for a pull request (or -)', toDestination);
}

export function addOutputFlags(command: Command): Command {
  return addExportFlags(command)
    .option('--csv <file>', 'write one row for each trial (or -)', toDestination)
    .option('--quote', 'put words, values and file names into the JUnit and the summary')
    .option('--no-evidence', 'leave all audio and words out of the page; the run folder still keeps them');
}

/** What commander gives for the flags of `addRunFlags`. */
export interface RunFlags extends Omit<RunOptions, 'channels'> {
  channel?: string[];
  json?: boolean;
}

export function addRunFlags(command: Command, defaultChannel: string): Command {
  command
    .hook('preAction', tellOfUnfinishedRun)
    .option(
      '--channel <channel>',
      `a preset, a chain or a YAML file; repeatable (default: ${defaultChannel})`,
      repeated,
    )
    .addOption(seedFlag())
    .addOption(new Option('--transport <name>', 'what carries the audio (default: auto)').choices(TRANSPORT_CHOICES))
    .option('--remote', 'allow a LIVEKIT_URL that is not on this machine')
    .option('--out <dir>', 'the run folder (default: a new one in voicelane-runs)')
    .option('--model-dir <dir>', 'take models from this folder and download none');
  return addOutputFlags(command).addOption(jsonFlag());
}

export function runOptions<Flags extends RunFlags>(flags: Flags): Flags & RunOptions {
  return { ...flags, channels: flags.channel, progress };
}

export function addCallerFlags(command: Command): Command {
  return command
    .option('--caller-url <url>', 'an OpenAI-compatible server, whose model pursues a goal')
    .option('--caller-model <name>', 'the model that it is asked for')
    .option('--caller-replies <dir>', "a run whose model's replies are used again")
    .option('--synthesiser <spec>', "a URL, module or command:... for the caller's voice (default: Piper)")
    .option('--synthesiser-model <name>', 'the model that it is asked for');
}
