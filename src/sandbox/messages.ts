// Between the rig and the keeper. Each may come with a socket, which stays in the network where it was made.
import type { Refusal } from './refusals.js';

export interface Start {
  readonly type: 'start';
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  /** Where to listen, so that the rig can lead each connection out. */
  readonly listen: readonly { readonly inside: string; readonly port: number }[];
  /** The server's, for media. */
  readonly udpPort?: number;
}

/** `udp` answers a request for one. `inbound` is a connection for the agent's own port. */
export type ToKeeper =
  Start | { readonly type: 'udp'; readonly id: number } | { readonly type: 'inbound'; readonly port: number };

export type FromKeeper =
  | { readonly type: 'outbound'; readonly route: number }
  | { readonly type: 'udp'; readonly id: number }
  | { readonly type: 'listening'; readonly port: number }
  | ({ readonly type: 'refusal' } & Refusal);
