import type { ConnectorOptions } from '../connectors/kind.js';
import { type NamedPath, openConnector } from '../connectors/table.js';
import { InputError } from '../support/errors.js';
import { silentProgress } from '../support/progress.js';
import type { Witness } from '../witnesses/witness.js';
import { type AgentSpec, MOST_CALLS_AT_ONCE, RESET_IS_ALONE } from './agent/agent-file.js';
import { Lanes } from './lanes.js';
import { type Needs, needsOf } from './needs.js';
import { openServingWitnesses } from './serving-witnesses.js';
import { putInSandbox, type SandboxFacts } from './sandboxing.js';

/** The agent under test, with all that is needed to call it. */
export interface OpenAgent {
  readonly connector: NamedPath;
  /** The agent's own first, and then the connector's. */
  readonly witnesses: readonly Witness[];
  readonly lanes: Lanes;
  readonly sandbox?: SandboxFacts;
  /** What it was started for. */
  readonly needs: Needs;
  close(): Promise<void>;
}

/** `asked` takes the place of the file's. */
export function concurrencyOf(agent: AgentSpec, asked = agent.concurrency ?? 1): number {
  if (!Number.isInteger(asked) || asked < 1 || asked > MOST_CALLS_AT_ONCE) {
    throw new InputError(`The concurrency must be a whole number from 1 to ${MOST_CALLS_AT_ONCE}, not ${asked}.`);
  }
  if (asked > 1 && agent.reset)
    throw new InputError(`The concurrency is ${asked}, and the agent has a reset. ${RESET_IS_ALONE}`);
  return asked;
}

export async function openAgent(
  spec: AgentSpec,
  transport: string,
  options: ConnectorOptions & { sandbox?: boolean },
  needs = needsOf(spec, []),
): Promise<OpenAgent> {
  const { rung, progress = silentProgress } = options;
  const asked = concurrencyOf(spec, options.concurrency);
  const witnesses: Witness[] = [];
  let connector: NamedPath | undefined;
  let closing: Promise<unknown> | undefined;
  const close = async (): Promise<void> => {
    await (closing ??= Promise.resolve(connector?.close()).finally(() =>
      Promise.all(witnesses.map((witness) => witness.close?.())),
    ));
  };
  try {
    const served = await openServingWitnesses(spec, needs, witnesses);
    const { agent, facts: sandbox } = options.sandbox
      ? await putInSandbox(served, witnesses)
      : { agent: served, facts: undefined };
    const concurrency = witnesses[0] ? 1 : asked;
    if (concurrency < asked)
      progress.notice(`The witness ${witnesses[0]!.name} cannot tell calls apart, so they are placed one at a time.`);
    connector = await openConnector(transport, { ...options, agent, concurrency, hasMocks: needs.hasMocks });
    witnesses.push(...connector.witnesses);
    witnesses.unshift(...((await agent.loadWitnesses?.()) ?? []));
    const { carries, mostCalls = 1 } = connector.facts;
    const needed = rung === 1 ? 'text' : 'sound';
    if (rung && !carries.includes(needed))
      throw new InputError(`The agent's connector carries no ${needed}, which rung ${rung} needs.`);
    if (rung === 1 && !witnesses.some(({ sees }) => sees.includes('said'))) {
      throw new InputError(
        "At rung 1 the caller reads the agent's words, and no witness sees them. Name one that sees 'said'.",
      );
    }
    if (concurrency > mostCalls)
      progress.notice(`The agent's connector takes ${mostCalls} at once, and not ${concurrency}.`);
    return {
      connector,
      witnesses,
      lanes: new Lanes(Math.min(concurrency, mostCalls), progress),
      sandbox,
      needs,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
