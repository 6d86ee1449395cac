import type { LocalSpeech } from '../speech/local-speech.js';
import type { Progress } from '../support/progress.js';
import type { Witness } from '../witnesses/witness.js';
import type { Carrier, Connector } from './connector.js';
import type { PathFacts } from './facts.js';
import type { Limits } from './livekit/limits.js';
import type { AgentModule } from './module-host/agent-module.js';
import type { CarrierName } from '../phone/carriers.js';
import type { Sandbox } from '../sandbox/sandbox.js';

/** What an agent's file says of how it is reached. */
export interface AgentAccess {
  readonly runs:
    | { readonly kind: 'command'; readonly command: string }
    | { readonly kind: 'name'; readonly name: string }
    | {
        readonly kind: 'module';
        readonly load: () => Promise<AgentModule>;
        readonly env?: Readonly<Record<string, string>>;
      }
    | {
        readonly kind: 'websocket';
        /** Of the socket, or of the webhook that names it. */
        readonly url: string;
        readonly protocol: CarrierName;
        readonly parameters: Readonly<Record<string, string>>;
        readonly command?: string;
      }
    | { readonly kind: 'sip'; readonly uri: string; readonly command?: string }
    | { readonly kind: 'connector'; readonly load: (env: AgentAccess['env']) => Promise<Connector> };
  /** Where its commands run. */
  readonly dir: string;
  /** `envFile`, then `env` over it. It may hold keys. */
  readonly env: Readonly<Record<string, string>>;
  /** The variables that keep a test safe, which its own `.env` must not displace. */
  readonly pinned?: readonly string[];
  /** Its command runs there. */
  readonly sandbox?: Sandbox;
  /** Where it runs in production. */
  readonly hosted?: 'self' | 'livekit-cloud';
  /** As it is sent. It is private. */
  readonly metadata?: { readonly job?: string; readonly room?: string };
}

export interface ConnectorOptions {
  /** With none, the path is for a replay. */
  readonly agent?: AgentAccess;
  readonly rung?: 1 | 2;
  /** How many calls may be under way at once. */
  readonly concurrency?: number;
  /** Whether any call will mock a tool. */
  readonly hasMocks?: boolean;
  /** What a module borrows. */
  readonly speech?: LocalSpeech;
  /** Allows a server that is not on loopback. */
  readonly remote?: boolean;
  /** Stands in for `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  readonly progress?: Progress;
  /** In place of the usual time limits of a call on LiveKit. */
  readonly limits?: Partial<Limits>;
}

export interface OpenPath extends Connector, Carrier {
  readonly versions: Readonly<Record<string, string>>;
  /** Those that read its lines' taps. */
  readonly witnesses: readonly Witness[];
  /** What it can stand in for, so that the real thing never happens. */
  readonly standsInFor?: readonly ('mocks' | 'transfers')[];
  close(): Promise<void>;
}

/** A row of the table of connectors. It loads nothing until it is opened. */
export interface ConnectorKind {
  readonly facts: PathFacts;
  readonly reaches: readonly (AgentAccess['runs']['kind'] | 'replay')[];
  open(options: ConnectorOptions): Promise<OpenPath>;
}
