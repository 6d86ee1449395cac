// A recording proxy in front of an agent's language model. Headers, and so keys, pass through and are never kept.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { CallFault } from '../../support/call-fault.js';
import { causeOf } from '../../support/errors.js';
import { request } from '../../support/http.js';
import { parseObject } from '../../support/json-lines-process.js';
import { passSocket, sendJson, serve } from '../../support/loopback-server.js';
import { maskSecrets } from '../../support/secrets.js';
import type { ServingWitness, WitnessedCall } from '../witness.js';
import { looksLikeError, readRequest, type ToolRequest, toolsAskedFor } from './exchanges.js';

const OPENAI = 'https://api.openai.com/v1';
const WATCHED_PATH = /\/(chat\/completions|responses)\/?(\?|$)/;
const OWN_HEADERS =
  /^(host|connection|keep-alive|transfer-encoding|content-length|content-encoding|accept-encoding|expect|upgrade)$/i;

/** One call's dealings with its model. */
class Dealings {
  readonly #asked: (ToolRequest & { atMs: number })[] = [];
  #lastTurn = '';
  requests = 0;
  /** Of the latest request, if the provider failed it. */
  refusal?: CallFault;

  constructor(readonly call: WitnessedCall) {}

  /** A tool is done when its result goes back. */
  noteRequest(body: string): void {
    this.requests++;
    const { results, turn } = readRequest(body);
    for (const tool of [...this.#asked]) {
      const { output } = results.findLast(({ id }) => id === tool.id) ?? {};
      if (output !== undefined)
        this.#end(tool, { output, isError: looksLikeError(output), tookMs: Math.round(performance.now() - tool.atMs) });
    }
    if (turn && JSON.stringify(turn) !== this.#lastTurn) this.call.report({ type: 'heard', text: turn.text });
    if (turn) this.#lastTurn = JSON.stringify(turn);
  }

  noteResponse(body: string): void {
    this.#asked.push(...toolsAskedFor(body).map((tool) => ({ ...tool, atMs: performance.now() })));
  }

  /** Nobody knows whether a tool whose result never went back has run. */
  end(): void {
    for (const tool of [...this.#asked]) this.#end(tool, { isError: true, mayHaveActed: true });
  }

  #end(
    tool: ToolRequest & { atMs: number },
    outcome: { isError: boolean; output?: string; tookMs?: number; mayHaveActed?: true },
  ): void {
    this.#asked.splice(this.#asked.indexOf(tool), 1);
    this.call.report({ type: 'tool', name: tool.name, args: parseObject(tool.arguments), ...outcome });
  }
}

const passed = (headers: Iterable<[string, unknown]>): [string, string][] =>
  [...headers].flatMap(([name, value]) => (OWN_HEADERS.test(name) ? [] : [[name, String(value)]]));

async function forward(
  asked: IncomingMessage,
  response: ServerResponse,
  url: string,
  dealings?: Dealings,
): Promise<void> {
  const gone = new AbortController();
  response.once('close', () => gone.abort());
  const hasBody = !['GET', 'HEAD'].includes(asked.method!);
  const whole = dealings && (await buffer(asked));
  if (whole) dealings.noteRequest(whole.toString());
  const init = {
    method: asked.method,
    headers: passed(Object.entries(asked.headers)),
    body: hasBody ? (whole ?? asked) : undefined,
  };
  const chunks: Uint8Array[] = [];
  try {
    const answer = await request(url, {
      ...init,
      duplex: 'half',
      redirect: 'manual',
      signal: gone.signal,
    } as RequestInit);
    if (dealings)
      dealings.refusal =
        [401, 403, 429].includes(answer.status) || answer.status >= 500
          ? new CallFault(`the model's provider answered ${answer.status}`, 'Check its key and limits.')
          : undefined;
    response.writeHead(answer.status, passed(answer.headers as never).flat()).flushHeaders();
    await pipeline(
      async function* () {
        for await (const chunk of (answer.body ?? []) as AsyncIterable<Uint8Array>) {
          if (dealings) chunks.push(chunk);
          yield chunk;
        }
      },
      response,
      { end: false },
    );
  } catch (error) {
    if (dealings && !gone.signal.aborted)
      dealings.refusal = new CallFault("the model's provider could not be reached", maskSecrets(causeOf(error)));
    if (response.headersSent) response.destroy();
    else sendJson(response, 502, { error: { message: 'The provider could not be reached.' } });
  } finally {
    // An agent may act on a part of a stream, and then drop it.
    dealings?.noteResponse(Buffer.concat(chunks).toString());
    response.end();
  }
}

/** `upstream` is the base URL that the agent would have used. */
export async function openLlmWitness(upstream = OPENAI): Promise<ServingWitness> {
  let dealings: Dealings | undefined;
  const urlOf = ({ url }: IncomingMessage): string =>
    upstream.replace(/\/+$/, '') + url!.replace(/^\/v1(?=[/?]|$)/, '').replace(/^(?![/?]|$)/, '/');
  const server = await serve((asked, response) =>
    forward(
      asked,
      response,
      urlOf(asked),
      asked.method === 'POST' && WATCHED_PATH.test(asked.url!) ? dealings : undefined,
    ),
  );
  server.server.on('upgrade', (asked: IncomingMessage, socket, head) =>
    passSocket(asked, socket, head, new URL(urlOf(asked))),
  );
  return {
    name: 'llm',
    sees: ['tool', 'heard'],
    variables: { OPENAI_BASE_URL: `http://127.0.0.1:${server.port}/v1` },
    watch(call) {
      const own = (dealings = new Dealings(call));
      return {
        end({ hasAgentSpoken }) {
          if (dealings === own) dealings = undefined;
          own.end();
          if (own.refusal) throw own.refusal;
          if (own.requests > 0 || !hasAgentSpoken) return;
          throw new CallFault(
            'the agent spoke, and its model was never asked through the proxy',
            'It went around it. It must take OPENAI_BASE_URL from its environment, and use no realtime model.',
          );
        },
      };
    },
    close: () => server.close(),
  };
}
