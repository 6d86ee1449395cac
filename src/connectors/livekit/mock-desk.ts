// The rig's end of assets/mocks and assets/python/voicelane_mocks.py, which a worker loads from outside, and which gives its framework the mocks.
import { randomBytes } from 'node:crypto';
import { delimiter } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { CallFault } from '../../support/call-fault.js';
import { InputError } from '../../support/errors.js';
import { readBody, sendJson } from '../../support/loopback-server.js';
import { packagePath } from '../../support/paths.js';
import { suggest } from '../../support/suggest.js';
import type { Desk } from './front-door.js';
import type { RoomCall } from './room-call.js';

/** The loader speaks as the framework is imported, which is well before the worker registers. */
const HELLO_MS = 2000;
const POLL_MS = 50;

/** With no `room`, it is a process's first word, and `refusal` says why its framework cannot mock. */
const message = z.object({
  refusal: z.string().nullish(),
  room: z.string().optional(),
  tools: z.array(z.string()).default([]),
});

export class MockDesk {
  readonly #path = `/voicelane-mocks/${randomBytes(16).toString('hex')}`;
  readonly #served = new WeakSet<RoomCall>();
  #hello?: z.infer<typeof message>;

  constructor(private readonly calls: ReadonlySet<RoomCall>) {}

  /** What a new worker's environment gets on top of `env`. */
  variables(port: number, env: NodeJS.ProcessEnv): Record<string, string> {
    this.#hello = undefined;
    return {
      VOICELANE_MOCKS_URL: `http://127.0.0.1:${port}${this.#path}`,
      PYTHONPATH: [packagePath('assets', 'python'), env.PYTHONPATH].filter(Boolean).join(delimiter),
      NODE_OPTIONS:
        `${env.NODE_OPTIONS ?? ''} --import ${pathToFileURL(packagePath('assets', 'mocks', 'preload.js')).href}`.trim(),
    };
  }

  /** Before the worker is offered any call. */
  async requireLoaded(): Promise<void> {
    for (let waitedMs = 0; !this.#hello && waitedMs < HELLO_MS; waitedMs += POLL_MS) await sleep(POLL_MS);
    const why = this.#hello
      ? this.#hello.refusal
      : 'it did not load them. Its command must run Python or Node on this machine, keep PYTHONPATH and NODE_OPTIONS, and import the framework unbundled';
    if (why) throw new InputError(`The worker's tools cannot be mocked, so it was not called: ${why}.`);
  }

  /** Before the caller speaks. */
  requireServed(call: RoomCall): void {
    if (this.#served.has(call) || Object.keys(call.setup.standIns?.mocks ?? {}).length === 0) return;
    throw new CallFault(
      'the mocks could not be put in place',
      'The agent started no AgentSession of the framework that loaded them.',
    );
  }

  readonly desk: Desk = (request, response) =>
    request.url === this.#path
      ? readBody(request).then((body) => sendJson(response, 200, this.#answer(message.parse(JSON.parse(String(body))))))
      : undefined;

  /** With no `mocks` in the answer, the session does not start. */
  #answer(told: z.infer<typeof message>): object {
    if (told.room === undefined) return (this.#hello = this.#hello?.refusal ? this.#hello : told);
    const call = [...this.calls].find(({ room }) => room === told.room);
    const mocks = call?.setup.standIns?.mocks ?? {};
    if (!call || this.#served.has(call)) return call ? { mocks } : {};
    const missing = Object.keys(mocks).find((name) => !mocks[name]!.later && !told.tools.includes(name));
    if (missing === undefined) return this.#served.add(call) && { mocks };
    const fix = `${suggest(missing, told.tools)} If the tool comes only later in the call, give its mock "later: true".`;
    call.fail(
      new CallFault(`the mock of ${missing} could not be put in place`, `The agent starts with no such tool. ${fix}`),
    );
    return {};
  }
}
