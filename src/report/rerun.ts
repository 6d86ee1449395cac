import { callCommand } from '../analysis/blame/call-command.js';
import { commandLine } from '../audio/refusals.js';
import { recogniserArgs } from '../analysis/blame/run-recogniser.js';
import { isAgentTrial } from '../records/kind.js';
import type { StoredTrial } from '../run/stored-run.js';
import { OPERATORS } from '../channel/catalogue.js';
import { parseChain } from '../channel/chain-syntax.js';
import { loadChannel } from '../channel/channel.js';
import type { RedteamReport } from '../records/redteam.js';
import type { RunReport, RunTrial } from '../records/reports.js';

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

/** The command that runs a trial again. It has capitals in place of paths, and so is safe to share. */
export async function shareableRerun(report: RunReport, trial: RunTrial): Promise<string> {
  if (!isAgentTrial(trial))
    return commandLine(['replay', '--from', 'RUN_DIR', '--trial', trial.id, ...recogniserArgs(trial, {})]);
  const redteam = 'suite' in report ? (report as RedteamReport) : undefined;
  return callCommand(trial, { chain: (await typedChain(trial)) ?? trial.chain, redteam, hidesPaths: true });
}
