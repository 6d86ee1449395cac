import { NoServerError } from '../livekit/network.js';
import { InputError } from '../support/errors.js';
import { custom } from './custom/kind.js';
import type { PathFacts } from './facts.js';
import type { ConnectorKind, ConnectorOptions, OpenPath } from './kind.js';
import { livekit } from './livekit/kind.js';
import { offline } from './offline/kind.js';
import { sip } from './sip/kind.js';
import { websocket } from './websocket/kind.js';

/** `auto` takes the first that reaches the agent and can be had. */
const CONNECTORS: Readonly<Record<string, ConnectorKind>> = { livekit, offline, websocket, sip, custom };

/** What a record may give as its `transport`. */
export const CONNECTOR_NAMES = Object.keys(CONNECTORS);
/** What `--transport` offers. Any other connector follows from the agent's file. */
export const TRANSPORT_CHOICES = ['auto', 'livekit', 'offline'] as const;
export type TransportChoice = (typeof TRANSPORT_CHOICES)[number];

export type NamedPath = OpenPath & { readonly name: string };

/** A stored run may name a connector of a later release, of which as little is known as of a user's own. */
export const factsOf = (transport: string): PathFacts =>
  (CONNECTOR_NAMES.includes(transport) ? CONNECTORS[transport]! : custom).facts;

/** The connectors that a choice stands for, the preferred one first. It starts nothing. */
export function connectorsFor(
  choice: string,
  { agent, rung }: Pick<ConnectorOptions, 'agent' | 'rung'>,
): [string, ...string[]] {
  if (choice !== 'auto' && !CONNECTOR_NAMES.includes(choice)) {
    throw new InputError(`Unknown transport "${choice}": choose ${TRANSPORT_CHOICES.join(', ')}.`);
  }
  const runs = agent?.runs.kind ?? 'replay';
  const able = CONNECTOR_NAMES.filter((name) => CONNECTORS[name]!.reaches.includes(runs)) as [string, ...string[]];
  if (able.includes(choice)) return [choice];
  if (choice !== 'auto') {
    const what = agent ? `An agent with ${runs}: cannot be called` : 'A replay cannot go';
    const offered = TRANSPORT_CHOICES.find((name) => able.includes(name)) ?? 'auto';
    throw new InputError(`${what} through ${factsOf(choice).description}: use --transport ${offered}.`);
  }
  // Text has nothing to gain from a real clock.
  const waiting = rung === 1 && able.find((name) => !factsOf(name).hasRealClock);
  return waiting ? [waiting] : able;
}

/** Opens a path, which the caller must close. A worker is started by the first call. */
export async function openConnector(choice: string, options: ConnectorOptions = {}): Promise<NamedPath> {
  const [name, next] = connectorsFor(choice, options);
  try {
    return { ...(await CONNECTORS[name]!.open(options)), name };
  } catch (error) {
    if (!next || !(error instanceof NoServerError)) throw error;
    options.progress?.notice(`Using the ${next} transport: no audio goes through LiveKit. ${error.message}`);
    return openConnector(next, options);
  }
}

/** The flag that chooses a trial's transport again. Any other follows from the agent's file. */
export const transportArgs = (transport: string): string[] =>
  TRANSPORT_CHOICES.some((name) => name === transport) ? ['--transport', transport] : [];
