import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { causeOf, ContractError, InputError, VoicelaneError } from '../support/errors.js';
import { guardStopSignals } from '../support/loop-guard.js';
import { packageVersion } from '../support/paths.js';
import { WIDTH } from '../report/text.js';
import { maskSecrets } from '../support/secrets.js';
import { addAudioCommands } from './audio-commands.js';
import { addBlameCommand } from './blame-command.js';
import { addCallCommand } from './call-command.js';
import { addCampaignCommands } from './campaign-command.js';
import { addCompareCommand } from './compare-command.js';
import { addDoctorCommand } from './doctor-command.js';
import { addFixtureCommand } from './fixture-command.js';
import { examples, EXIT_CODES } from './flags.js';
import { addMarginCommand } from './margin-command.js';
import { commandTree, helpArgs, suggestMends } from './mistakes.js';
import { addPlayCommand } from './play-command.js';
import { addRedteamCommand } from './redteam-command.js';
import { addReportCommand } from './report-command.js';
import { addServerCommand } from './server-command.js';
import { reserveStdout, say, writeToStdout } from './terminal.js';
import { exitOnStopSignals } from './unfinished-run.js';
import { addVerifyCommand } from './verify-command.js';
import { addWorkerCommand } from './worker-command.js';
import { addScenarioCommand } from './scenario-command.js';
import { addVoicesCommand } from './voices-command.js';
import { addInitCommand } from './init-command.js';

/** Standard output holds one thing: the text for people, the JSON or an export. */
function claimStdout(_: Command, command: Command): void {
  const flags = command.opts();
  const exports = Object.keys(flags).filter((name) => flags[name] === writeToStdout);
  const claims = [...exports.map((name) => `--${name} -`), ...(flags.json ? ['--json'] : [])];
  if (claims.length > 1)
    throw new InputError(`${claims.join(' and ')} each want standard output. Give all but one a file.`);
  reserveStdout(exports.length > 0);
}

export function createProgram(): Command {
  const program = new Command('voicelane')
    .description('Finds out whether words and actions survive a bad phone line.')
    .version(packageVersion())
    .exitOverride()
    .hook('preAction', claimStdout)
    .hook('preAction', (_, command) => void (command.name() === 'campaign' && exitOnStopSignals()))
    .configureHelp({ helpWidth: Math.min(WIDTH, process.stdout.columns || WIDTH), minWidthToWrap: 20 })
    .configureOutput({
      outputError: (message) =>
        say(
          `${message
            .trim()
            .replace(/^error: /, '')
            .replace(/[^.?)]$/, '$&.')} See --help.`,
        ),
    })
    .addHelpText('after', examples('replay call.wav --channel mobile-nb'));
  addInitCommand(program);
  addAudioCommands(program);
  addCallCommand(program);
  addRedteamCommand(program);
  addCampaignCommands(program);
  addMarginCommand(program);
  addCompareCommand(program);
  addBlameCommand(program);
  addReportCommand(program);
  addVerifyCommand(program);
  addFixtureCommand(program);
  addScenarioCommand(program);
  addVoicesCommand(program);
  addPlayCommand(program);
  addWorkerCommand(program);
  addServerCommand(program);
  addDoctorCommand(program);
  commandTree(program).forEach(suggestMends);
  return program;
}

function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.badInput;
  if (process.env.VOICELANE_DEBUG) console.error(maskSecrets(inspect(error)));
  say(
    error instanceof VoicelaneError
      ? error.message
      : `Unexpected fault: ${maskSecrets(causeOf(error))}. Set VOICELANE_DEBUG=1 to see where.`,
  );
  if (error instanceof ContractError) return EXIT_CODES.failed;
  return error instanceof InputError ? EXIT_CODES.badInput : EXIT_CODES.inconclusive;
}

export async function main(args: readonly string[]): Promise<void> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => {});
  // Node's own exit code for a crash is 1, which would read as a failed gate.
  process.on('uncaughtException', (error) => process.exit(reportFailure(error)));
  guardStopSignals();
  try {
    const program = createProgram();
    // Commander's `help` neither goes into subcommands nor suggests a fix for a mistyped name.
    await program.parseAsync(args[0] === 'help' ? helpArgs(program, args.slice(1)) : args, { from: 'user' });
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}
