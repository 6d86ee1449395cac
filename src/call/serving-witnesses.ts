// The witnesses that an agent is sent to by its variables.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readEnvFile } from '../support/env-file.js';
import { InputError } from '../support/errors.js';
import { openBackend } from '../witnesses/backend.js';
import { openLlmWitness } from '../witnesses/llm/proxy.js';
import { openPipecatWitness } from '../witnesses/pipecat.js';
import type { ServingWitness, Witness } from '../witnesses/witness.js';
import type { AgentSpec } from './agent/agent-file.js';
import type { Needs } from './needs.js';

/** What the agent would have had, by its file, its own `.env` or our environment. */
function variableOf({ env, dir }: AgentSpec, name: string): string | undefined {
  const dotEnv = join(dir, '.env');
  return env[name] || (existsSync(dotEnv) ? readEnvFile(dotEnv)[name] : undefined) || process.env[name] || undefined;
}

const isRunning = ({ runs }: AgentSpec): boolean =>
  runs.kind === 'name' || ((runs.kind === 'websocket' || runs.kind === 'sip') && !runs.command);

/** Adds each to `all` as it opens, and gives the agent with their addresses. `all` may gain other witnesses later. */
export async function openServingWitnesses(
  agent: AgentSpec,
  { backendVariables, backendPort }: Needs,
  all: Witness[],
): Promise<AgentSpec> {
  const added: Record<string, string> = {};
  const keep = (witness: ServingWitness): void => void (all.push(witness), Object.assign(added, witness.variables));
  if (agent.watchedBy?.includes('pipecat')) keep(await openPipecatWitness(variableOf(agent, 'PIPECAT_SETUP_FILES')));
  if (agent.watchedBy?.includes('llm')) keep(await openLlmWitness(variableOf(agent, 'OPENAI_BASE_URL')));
  if (backendVariables.length > 0) {
    if (isRunning(agent) && backendPort === undefined) {
      throw new InputError(
        "An agent that is already running cannot be given the stand-in back end's address. Start it with command:, or give backend a port.",
      );
    }
    const isOnlyWitness = (): boolean => all.every((other) => other === backend || !other.sees.includes('tool'));
    const backend: ServingWitness = await openBackend({
      idleRoutes: agent.backend?.routes ?? [],
      variables: backendVariables,
      port: backendPort,
      isOnlyWitness,
    });
    keep(backend);
  }
  const runs = agent.runs.kind === 'module' ? { ...agent.runs, env: { ...agent.runs.env, ...added } } : agent.runs;
  return { ...agent, runs, env: { ...agent.env, ...added }, pinned: Object.keys(added) };
}
