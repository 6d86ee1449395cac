import type { OpenAI } from 'openai';
import { causeOf, errorCode, InputError } from './errors.js';
import { request } from './http.js';
import { maskSecrets } from './secrets.js';

const RETRIES = 3;
const MOST_WAIT_MS = 30_000;

export interface OpenAiServer {
  readonly client: OpenAI;
  /** Why a request failed, with no address or key. It follows the server's name. */
  describe(error: unknown): string;
}

/** The official client, for a host or a base URL. It sends only the key of `keyVariable`, and follows no redirect. */
export async function openAiServer(
  what: string,
  spec: string,
  keyVariable: string,
  timeoutMs: number,
): Promise<OpenAiServer> {
  const url = /^https?:/i.test(spec) && URL.canParse(spec) ? new URL(spec) : undefined;
  if (!url) throw new InputError(`${what} is not valid. Write http://HOST:PORT/v1.`);
  if (url.username || url.password)
    throw new InputError(`${what} holds a name or password. Put the key in ${keyVariable}.`);
  const key = (
    process.env[keyVariable] || (url.origin === 'https://api.openai.com' ? process.env.OPENAI_API_KEY : '')
  )?.trim();
  if (key && /[^ -~]/.test(key)) throw new InputError(`${keyVariable} has a stray character. Copy it again.`);
  // The client would add what OPENAI_* variables hold, for any host.
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const { OpenAI, APIError } = await import('openai');
  const client = new OpenAI({
    baseURL: url.origin + (url.pathname.replace(/\/(chat\/completions|audio\/speech)?\/*$/, '') || '/v1'),
    defaultQuery: Object.fromEntries(url.searchParams),
    ...{ apiKey: 'unused', maxRetries: RETRIES, timeout: timeoutMs, logLevel: 'off' },
    async fetch(input, init) {
      const response = await request(input, { ...init, headers, redirect: 'manual' });
      // The client would wait for as long as it is asked to.
      const isLong = 1000 * Number(response.headers.get('retry-after')) > MOST_WAIT_MS;
      return isLong
        ? new Response(response.body, { status: response.status, headers: { 'x-should-retry': 'false' } })
        : response;
    },
  });
  return {
    client,
    describe(error) {
      const status = error instanceof APIError ? (error.status as number | undefined) : undefined;
      if (status === 401 || status === 403) return `answered ${status}. Check ${keyVariable}.`;
      if (status) return `answered ${maskSecrets(causeOf(error), { key }).slice(0, 200)}`;
      let root = error;
      while (root instanceof Error && root.cause) root = root.cause;
      return `gave no answer (${errorCode(root) ?? causeOf(error)}). Check the URL, and that it is running.`;
    },
  };
}
