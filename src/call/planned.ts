import type { Configuration } from '../records/run.js';
import type { PlannedSource } from '../run/configuration.js';
import { requireShareable } from '../run/shareable.js';
import { sha256Hex } from '../support/hash.js';
import { readUserFile } from '../support/user-files.js';
import type { AgentSpec } from './agent/agent-file.js';
import type { Action, Scenario } from './scenario/scenario.js';

export function agentRecord(agent: AgentSpec): NonNullable<Configuration['agent']> {
  return { name: agent.label, runs: agent.runs.kind, tools: agent.tools, version: agent.version };
}

export function requireShareableNames(agent: AgentSpec, scenarios: readonly Scenario[]): void {
  requireShareable("The agent's name, which is that of its file,", agent.label);
  requireShareable("The agent's version", agent.version);
  for (const [index, { id, caller, turns, expect, never }] of scenarios.entries()) {
    requireShareable(`The voice of scenario ${index + 1}`, caller.voice);
    requireShareable(`The id of scenario ${index + 1}`, id);
    for (const { name } of [...turns.flatMap((turn) => turn.expect.tools), ...expect.tools, ...never.tools])
      requireShareable(`The name of a tool in ${id}`, name);
  }
}

/** The scenario with each of its actions changed, a bystander's too. Its fields keep their order, as a salt comes from them. */
export function mapActions(scenario: Scenario, change: <T extends Action>(action: T) => T): Scenario {
  return {
    ...scenario,
    turns: scenario.turns.map((turn) => ({
      ...turn,
      action: change(turn.action),
      bystander: turn.bystander && { ...turn.bystander, speech: change(turn.bystander.speech) },
    })),
    answers: scenario.answers.map((answer) => ({ ...answer, action: change(answer.action) })),
  };
}

export function mapRecordings(scenario: Scenario, change: (path: string) => string): Scenario {
  const voices = Object.entries(scenario.voiceFiles ?? {}).map(
    ([name, { network, settings }]) => [name, { network: change(network), settings: change(settings) }] as const,
  );
  return {
    ...mapActions(scenario, (action) => (action.kind === 'play' ? { ...action, path: change(action.path) } : action)),
    ...(voices.length > 0 && { voiceFiles: Object.fromEntries(voices) }),
  };
}

const nameByHash = (path: string): string => `sha256:${sha256Hex(readUserFile('the recording', path))}`;

/** A recording is named by its hash, so that the scenario is the same on every machine. */
export function plannedSource(scenario: Scenario, rung: 1 | 2, nameOf = nameByHash): PlannedSource {
  const definition = mapRecordings(scenario, nameOf);
  return { source: scenario.id, voice: rung === 2 ? scenario.caller.voice : undefined, definition };
}
