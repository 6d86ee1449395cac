// A stand-in for the HTTP service behind an agent's tools. It cannot tell calls apart, so it serves one at a time.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { MOST_BODY_BYTES, readBody, sendJson, serve } from '../support/loopback-server.js';
import { matchesRoute, type Reply, type Route } from './stand-ins.js';
import type { ServingWitness, WitnessedCall } from './witness.js';
import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';

export const DEFAULT_BACKEND_VARIABLE = 'VOICELANE_BACKEND_URL';

interface Serving {
  readonly routes: readonly Route[];
  readonly uses: Map<Route, number>;
  readonly report?: WitnessedCall['report'];
  /** Each request is also a tool call. */
  readonly isTools?: boolean;
  problem?: string;
}

/** A module is imported once, and may keep the address that it read then. */
let lastPort = 0;

function parseBody(text: string, type = ''): unknown {
  if (type.includes('x-www-form-urlencoded')) return Object.fromEntries(new URLSearchParams(text));
  try {
    return JSON.parse(text);
  } catch {
    return text || undefined;
  }
}

function send(response: ServerResponse, { status, body, headers = {}, drop }: Reply): void {
  if (drop) return void response.destroy();
  const isText = typeof body === 'string' || body === undefined;
  response.setHeader('content-type', isText ? 'text/plain; charset=utf-8' : 'application/json');
  response.writeHead(status, headers).end(isText ? body : JSON.stringify(body));
}

async function answer(request: IncomingMessage, response: ServerResponse, serving: Serving): Promise<void> {
  const { pathname: path, searchParams } = new URL(`http://backend${request.url!.replace(/^\/+/, '/')}`);
  const asked = { method: request.method!, path };
  // A module's client would keep the connection for the next stand-in on this port, and find it dead.
  response.setHeader('connection', 'close');
  const bytes = await readBody(request);
  const route = bytes && serving.routes.find(({ route }) => matchesRoute(route, asked));
  const uses = route ? (serving.uses.get(route) ?? 0) : 0;
  const reply = route && (route.replies[uses] ?? route.replies.at(-1)!);
  const status = reply?.status ?? (bytes ? 404 : 413);
  const query = searchParams.size > 0 ? Object.fromEntries(searchParams) : undefined;
  const body = bytes && parseBody(bytes.toString(), request.headers['content-type']);
  serving.report?.({ type: 'request', ...asked, query, body, status: reply?.drop ? undefined : status });
  if (serving.isTools && route) {
    // A scenario's own reply to a route keeps the name that the agent's file gives it.
    const named = serving.routes
      .filter((it) => matchesRoute(it.route, asked))
      .flatMap(({ replies }) => replies.flatMap(({ tool }) => tool ?? []));
    const name = named[0] ?? `${asked.method} ${route.route.split(/\s+/).at(-1)}`;
    const args = { ...query, ...(isFields(body) ? body : { body }) };
    serving.report?.({
      type: 'tool',
      name,
      args,
      output: JSON.stringify(reply!.body),
      isError: reply!.drop === true || status >= 400,
    });
  }
  if (!reply) {
    const lack = bytes ? 'has no route' : `takes no body of over ${MOST_BODY_BYTES / 2 ** 20} MiB`;
    serving.problem ??= `The stand-in ${lack} for ${asked.method} ${path}. See routes, under backend.`;
    return sendJson(response, status, { error: serving.problem });
  }
  serving.uses.set(route, uses + 1);
  if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
  send(response, reply);
}

export interface BackendOptions {
  /** They answer between calls, as while a worker starts. */
  readonly idleRoutes: readonly Route[];
  readonly variables: readonly string[];
  readonly port?: number;
  /** Whether no other witness sees tools. */
  readonly isOnlyWitness: () => boolean;
}

/** A request that no route answers voids its call. */
export async function openBackend({
  idleRoutes,
  variables,
  port,
  isOnlyWitness,
}: BackendOptions): Promise<ServingWitness> {
  const idle: Serving = { routes: idleRoutes, uses: new Map() };
  let serving = idle;
  const server = await serve((request, response) => answer(request, response, serving), port ?? lastPort);
  if (port !== undefined && server.port !== port) {
    await server.close();
    throw new InputError(`The stand-in back end's port, ${port}, is taken. Stop what listens there, or name another.`);
  }
  lastPort = server.port;
  return {
    name: 'backend',
    get sees() {
      return isOnlyWitness() ? (['request', 'tool'] as const) : (['request'] as const);
    },
    variables: Object.fromEntries(variables.map((name) => [name, `http://127.0.0.1:${server.port}`])),
    watch(call) {
      const routes = call.standIns?.backend?.routes ?? [];
      const own: Serving = (serving = {
        routes,
        uses: new Map(),
        isTools: isOnlyWitness(),
        report: (event) => call.report(event),
      });
      return {
        end() {
          serving = idle;
          if (own.problem) throw new Error(own.problem);
        },
      };
    },
    close: () => server.close(),
  };
}
