import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'node:path';
import type { AgentTrial } from '../../records/call.js';
import { OPERATORS, PRESETS } from '../../channel/catalogue.js';
import { loadChannel } from '../../channel/channel.js';
import { runsModule } from '../../channel/names-file.js';
import { kindOf } from '../../records/kind.js';
import type { RedteamReport } from '../../records/redteam.js';
import { namesOutsideFile, stepsOf } from '../../run/stored-run.js';
import { packagePath } from '../../support/paths.js';
import { commandLine } from '../../audio/refusals.js';
import { recogniserArgs, type RecogniserChoice } from './run-recogniser.js';

export interface CallCommandOptions extends RecogniserChoice {
  /** The trial's chain, with paths in place of hashes. */
  chain: string;
  /** Of a red-team trial's run. */
  redteam?: Pick<RedteamReport, 'suite' | 'scenarios'> & { configuration: { detector?: string } };
  /** Leaves out the choice of recogniser, which may name a path. */
  hidesPaths?: boolean;
}

let bundledNames: Map<string, string> | undefined;

/** The name that `call` knows a bundled scenario by, which need not be its id. */
function bundledScenario(id: string): string | undefined {
  bundledNames ??= new Map(
    readdirSync(packagePath('scenarios'))
      .filter((file) => file.endsWith('.yaml'))
      .map((file) => {
        const { name } = parse(file);
        return [/^id: (\S+)/m.exec(readFileSync(packagePath('scenarios', file), 'utf8'))?.[1] ?? name, name];
      }),
  );
  return bundledNames.get(id);
}

function redteamArgs({ source }: AgentTrial, { redteam }: CallCommandOptions): string[] {
  const script = redteam?.scenarios.find(({ id }) => id === source);
  if (!redteam || !script) return [];
  return [
    ...(script.origin === 'user'
      ? ['--suite', 'none', '--scripts', 'SCRIPT_FILE']
      : ['--suite', redteam.suite, '--only', script.trap_class]),
    ...(redteam.configuration.detector ? ['--detector', 'YOUR_DETECTOR'] : []),
  ];
}

/** A stored chain is anyone's text, and `--channel` would take it for the path of a file, or run a module in it. */
function pastable(chain: string, trial: AgentTrial): string {
  try {
    const stored = stepsOf(trial.chain);
    const isOwn = stored.every((step) => OPERATORS.some(({ name }) => name === step.name) && !runsModule(step));
    if (isOwn && !namesOutsideFile(stored)) return chain || 'clean';
  } catch {
    // It is no chain at all.
  }
  return 'CHANNEL';
}

/** A run does not record where its scenario and its agent are, so those that are not bundled stand as capitals. */
export async function callCommand(trial: AgentTrial, options: CallCommandOptions): Promise<string> {
  const isBundled = trial.agent.runs === 'module' && /^reference(-naive)?$/.test(trial.agent.name);
  const isPreset =
    PRESETS.some(({ name }) => name === trial.channel) && (await loadChannel(trial.channel)).chain === trial.chain;
  return commandLine([
    ...(kindOf(trial) === 'redteam'
      ? ['redteam', 'run', ...redteamArgs(trial, options)]
      : ['call', (isBundled && bundledScenario(trial.source)) || 'SCENARIO_FILE']),
    ...['--agent', isBundled ? trial.agent.name : 'AGENT_FILE', '--rung', String(trial.rung)],
    ...['--channel', isPreset ? trial.channel : pastable(options.chain, trial)],
    ...['--seed', String(trial.seed), '--transport', trial.transport],
    ...recogniserArgs(trial, options.hidesPaths ? {} : options),
  ]);
}
