import { isBundledAgent } from '../../call/agent/agent-file.js';
import { bundledScenario } from '../../call/scenario/load.js';
import type { AgentTrial } from '../../records/call.js';
import { OPERATORS, PRESETS } from '../../channel/catalogue.js';
import { loadChannel } from '../../channel/channel.js';
import { runsModule } from '../../channel/names-file.js';
import { kindOf } from '../../records/kind.js';
import type { RedteamReport } from '../../records/redteam.js';
import { namesOutsideFile, stepsOf } from '../../run/stored-run.js';
import type { Origins } from '../../run/origins.js';
import { commandLine } from '../../audio/refusals.js';
import { recogniserArgs, type RecogniserChoice } from './run-recogniser.js';
import { RETURN } from '../../channel/chain-syntax.js';
import { transportArgs } from '../../connectors/table.js';
import { SANDBOX } from '../../records/sandbox.js';

export interface CallCommandOptions extends RecogniserChoice {
  /** The trial's chain, with paths in place of hashes. */
  chain: string;
  /** Of a red-team trial's run. */
  redteam?: Pick<RedteamReport, 'suite' | 'scenarios' | 'corpus_sha256'> & { configuration: { detector?: string } };
  /** Leaves out the choice of recogniser, which may name a path. */
  hidesPaths?: boolean;
  /** Without them, the command has names, and `--find`. */
  origins?: Origins;
}

/** A stored name is anyone's text, and must not be taken for a flag. */
const asOperand = (name: string): string => (name.startsWith('-') ? `./${name}` : name);

/** What is run, and whether a file of it is still to be found. */
function subjectOf(
  trial: AgentTrial,
  isBundled: boolean,
  { redteam, origins }: CallCommandOptions,
): { args: string[]; isNamed: boolean } {
  const { source } = trial;
  const file = origins && Object.hasOwn(origins.sources, source) ? origins.sources[source] : undefined;
  if (kindOf(trial) !== 'redteam') {
    const known = file ?? (isBundled ? bundledScenario(source) : undefined);
    return { args: ['call', asOperand(known ?? source)], isNamed: known === undefined };
  }
  const script = redteam?.scenarios.find(({ id }) => id === source);
  const isOwn = script?.origin === 'user';
  const scripts = !script
    ? []
    : isOwn
      ? ['--suite', 'none', '--scripts', file ?? source, '--id', source]
      : ['--suite', redteam!.suite, '--id', source];
  const detector = redteam?.configuration.detector ? ['--detector', 'YOUR_DETECTOR'] : [];
  if (redteam?.corpus_sha256)
    return { args: ['redteam', 'corpus', 'CORPUS', '--id', source, ...detector], isNamed: false };
  return { args: ['redteam', 'run', ...scripts, ...detector], isNamed: isOwn && file === undefined };
}

/** A stored chain is anyone's text, and `--channel` would take it for the path of a file, or run a module in it. */
function pastable(chain: string, trial: AgentTrial): string {
  try {
    const stored = stepsOf(trial.chain);
    const isOwn = stored.every(
      (step) => [...OPERATORS, { name: RETURN }].some(({ name }) => name === step.name) && !runsModule(step),
    );
    if (isOwn && !namesOutsideFile(stored)) return chain || 'clean';
  } catch {
    // It is no chain at all.
  }
  return 'CHANNEL';
}

/** The command that places a trial's call again. */
export async function callCommand(trial: AgentTrial, options: CallCommandOptions): Promise<string> {
  const isBundled = trial.agent.runs === 'module' && isBundledAgent(trial.agent.name);
  const agent = options.origins?.agent ?? (isBundled ? trial.agent.name : undefined);
  const { args, isNamed } = subjectOf(trial, isBundled, options);
  const isPreset =
    PRESETS.some(({ name }) => name === trial.channel) && (await loadChannel(trial.channel)).chain === trial.chain;
  return commandLine([
    ...args,
    ...['--agent', agent ?? trial.agent.name, ...(isNamed || agent === undefined ? ['--find'] : [])],
    ...['--rung', String(trial.rung), ...(trial.witnesses?.includes(SANDBOX) ? ['--sandbox'] : [])],
    ...['--channel', isPreset ? trial.channel : pastable(options.chain, trial)],
    ...['--seed', String(trial.seed), ...transportArgs(trial.transport)],
    ...recogniserArgs(trial, options.hidesPaths ? {} : options),
  ]);
}
