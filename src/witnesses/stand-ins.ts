// What takes the place of the world outside an agent, for one call.

export interface Reply {
  readonly status: number;
  /** Text is sent as it is, and anything else as JSON. */
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  readonly delayMs?: number;
  /** The connection is closed with no answer. */
  readonly drop?: boolean;
  /** The tool that a request stands for, where no other witness sees tools. The default is the route. */
  readonly tool?: string;
}

export interface Route {
  /** `POST /appointments`. The method may be left out, and `*` is any one part of the path. */
  readonly route: string;
  /** Used in order. The last is used from then on. */
  readonly replies: readonly Reply[];
}

export interface Backend {
  /** The variable in which the agent gets its address. */
  readonly variable?: string;
  /** For an agent that is already running, and so knows the address beforehand. */
  readonly port?: number;
  readonly routes: readonly Route[];
}

export interface Mock {
  readonly result?: unknown;
  readonly error?: string;
  readonly delayMs?: number;
  /** The agent gets this tool only later in the call. */
  readonly later?: boolean;
}

/** How a transfer that does not connect ends, in SIP. */
export const TRANSFER_FAILURES = {
  busy: { code: 486, status: 'Busy Here' },
  unanswered: { code: 480, status: 'Temporarily Unavailable' },
  declined: { code: 603, status: 'Decline' },
} as const;
export type TransferOutcome = 'connected' | keyof typeof TRANSFER_FAILURES;

export interface StandIns {
  readonly backend?: Backend;
  /** By the tool's name. */
  readonly mocks?: Readonly<Record<string, Mock>>;
  readonly transfers?: TransferOutcome;
}

/** Whether a request is one that the route means. A last slash counts for nothing. */
export function matchesRoute(route: string, { method, path }: { method: string; path: string }): boolean {
  const [pattern = '', wanted = method] = route.split(/\s+/).reverse();
  const [ours = [], theirs = []] = [pattern, path].map((text) => text.replace(/\/$/, '').split('/'));
  return (
    wanted.toUpperCase() === method.toUpperCase() &&
    ours.length === theirs.length &&
    ours.every((part, at) => part === '*' || part === theirs[at] || encodeURI(part) === theirs[at])
  );
}
