// What a run's scenarios need beyond a line. It must be known before the agent starts.
import { InputError } from '../support/errors.js';
import { DEFAULT_BACKEND_VARIABLE } from '../witnesses/backend.js';
import type { AgentSpec } from './agent/agent-file.js';
import { expectedRequests, expectedTools, expectedTransfers } from './expected.js';
import type { Scenario } from './scenario/scenario.js';
import type { OpenPath } from '../connectors/kind.js';
import type { Witness } from '../witnesses/witness.js';

export interface Needs {
  /** In which the agent gets the stand-in back end's address. With none, there is no stand-in. */
  readonly backendVariables: readonly string[];
  readonly backendPort?: number;
  readonly hasMocks: boolean;
}

export function needsOf(agent: AgentSpec, scenarios: readonly Scenario[]): Needs {
  const all = [agent, ...scenarios];
  const variables = all.flatMap(({ backend }) =>
    backend ? (backend.variable ?? agent.backend?.variable ?? DEFAULT_BACKEND_VARIABLE) : [],
  );
  return {
    backendVariables: [...new Set(variables)].sort(),
    backendPort: all.find(({ backend }) => backend?.port)?.backend?.port,
    hasMocks: all.some(({ mocks }) => mocks),
  };
}

/** Refuses, before any call, what could not be seen or stood in for: the real tool would run, or a real phone ring. */
export function requireMet(
  { connector, witnesses }: { connector: OpenPath; witnesses: readonly Witness[] },
  agent: AgentSpec,
  scenarios: readonly Scenario[],
): void {
  const { standsInFor = [] } = connector;
  const sees = witnesses.flatMap((witness) => witness.sees);
  const REACH = 'That takes a module, or a worker that command: starts';
  for (const scenario of scenarios) {
    const { id, mocks, transfers, never } = scenario;
    const refuse = (isUnmet: unknown, why: string): void => {
      if (isUnmet) throw new InputError(`${id}: ${why}`);
    };
    refuse((mocks ?? agent.mocks) && !standsInFor.includes('mocks'), `this agent's tools cannot be mocked. ${REACH}.`);
    refuse(
      transfers && !standsInFor.includes('transfers'),
      `this agent's transfers would be real, and cannot be made to end so. ${REACH} on a local server.`,
    );
    refuse(
      (expectedTransfers(scenario).length > 0 || never.transfers) && !sees.includes('transfer'),
      `this agent's transfers cannot be seen. ${REACH} on a local server, SIP, or a witness that sees 'transfer'.`,
    );
    refuse(
      expectedTools(scenario).length + never.tools.length > 0 && !sees.includes('tool'),
      `no witness sees this agent's tools. Add "witness: pipecat" for a Pipecat bot, "witness: llm" for one with an OpenAI-compatible model, a backend:, or a witness of your own.`,
    );
    refuse(
      (expectedRequests(scenario).length > 0 || never.requests) && !sees.includes('request'),
      "requests are seen by the stand-in back end. Add backend: to the scenario or to the agent's file.",
    );
  }
}
