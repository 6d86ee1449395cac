import { callCommand } from '../analysis/blame/call-command.js';
import { commandLine } from '../audio/refusals.js';
import { recogniserArgs } from '../analysis/blame/run-recogniser.js';
import { isAgentTrial } from '../records/kind.js';
import type { StoredRun, StoredTrial } from '../run/stored-run.js';
import { OPERATORS } from '../channel/catalogue.js';
import { formatChain, parseChain } from '../channel/chain-syntax.js';
import { loadChannel } from '../channel/channel.js';
import type { RedteamReport } from '../records/redteam.js';
import type { RunReport, RunTrial } from '../records/reports.js';
import { readOrigins } from '../run/origins.js';
import { shownPath } from './text.js';

const OPTIONS = OPERATORS.flatMap(({ options }) => Object.entries(options));

/** A report may be someone else's, so no file that it names is read, and no module is run. */
async function chainOf(name: string): Promise<string | undefined> {
  const namesFile = parseChain(name)
    .flatMap(({ options }) => Object.entries(options))
    .some(([typed, value]) =>
      OPTIONS.some(([known, { isFile }]) => known.toLowerCase() === typed.toLowerCase() && isFile?.(String(value))),
    );
  return namesFile ? undefined : (await loadChannel({ steps: [name] })).chain;
}

/** The channel's name, where that is a chain as it was typed: it is shorter than the trial's, and gives the same id. */
export async function typedChain({ channel, chain }: StoredTrial): Promise<string | undefined> {
  return (await chainOf(channel).catch(() => undefined)) === chain ? channel : undefined;
}

/** Nothing where the run lacks a file, or it is a module. */
function chainWithPaths(run: StoredRun, trial: StoredTrial): string | undefined {
  try {
    return formatChain(run.steps(trial));
  } catch {
    return undefined;
  }
}

/** The command that runs a trial again. Without `run` it holds no path, and so is safe to share. */
export async function rerunCommand(report: RunReport, trial: RunTrial, run?: StoredRun): Promise<string> {
  if (!isAgentTrial(trial)) {
    return commandLine([
      'replay',
      ...(run ? ['--from', shownPath(run.dir)] : []),
      '--trial',
      trial.id,
      ...recogniserArgs(trial, {}),
    ]);
  }
  const redteam = 'suite' in report ? (report as RedteamReport) : undefined;
  const chain = (await typedChain(trial)) ?? (run && chainWithPaths(run, trial)) ?? trial.chain;
  return callCommand(trial, { chain, redteam, hidesPaths: true, origins: run && readOrigins(run.dir) });
}
