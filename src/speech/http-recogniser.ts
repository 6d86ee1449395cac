import type { OpenAI } from 'openai';
import type { Clip } from '../audio/clip.js';
import { encodeWav } from '../audio/wav.js';
import { causeOf, errorCode, InputError, RigError } from '../support/errors.js';
import { request } from '../support/http.js';
import { MAX_ANSWER_BYTES, parseObject } from '../support/json-lines-process.js';
import { maskSecrets } from '../support/secrets.js';
import { type ExternalOptions, type Recogniser, textOf } from './recogniser.js';
import { piecesFor } from './uploads.js';

const LABEL = 'The transcription server';
const KEY_VARIABLE = 'VOICELANE_RECOGNISER_API_KEY';
const CHECK_SERVER = 'Check the URL, and that it is running.';
const RETRIES = 3;
const MAX_WAIT_MS = 30_000;

/** The endpoint for a host, a base URL such as `http://localhost:8000/v1`, or the endpoint itself. */
export function transcriptionUrl(spec: string): URL {
  if (!URL.canParse(spec)) throw new InputError("The recogniser's URL is not valid. Write http://HOST:PORT/v1.");
  const url = new URL(spec);
  if (url.username || url.password) {
    throw new InputError(`The recogniser's URL holds a name or password. Put the key in ${KEY_VARIABLE}.`);
  }
  const path = url.pathname.replace(/\/+$/, '') || '/v1';
  url.pathname = path.endsWith('/audio/transcriptions') ? path : `${path}/audio/transcriptions`;
  return url;
}

/** OpenAI's key is in many engineers' shells, and must reach no other host. */
export function apiKeyFor(url: URL): string | undefined {
  const openAiKey = url.origin === 'https://api.openai.com' ? process.env.OPENAI_API_KEY : undefined;
  return (process.env[KEY_VARIABLE] || openAiKey)?.trim() || undefined;
}

/** OpenAI retires `whisper-1`. Servers that copy its API know that name, and not its successor's. */
export function defaultModelFor({ hostname }: URL): string {
  return /(^|\.)api\.openai\.com$/.test(hostname) ? 'gpt-transcribe' : 'whisper-1';
}

/** Any server with OpenAI's `/audio/transcriptions`. */
export function openHttpRecogniser(spec: string, options: ExternalOptions): Recogniser {
  const url = transcriptionUrl(spec);
  const { language, model = defaultModelFor(url), timeoutMs } = options;
  const key = apiKeyFor(url);
  if (key && /[^ -~]/.test(key)) throw new InputError("The recogniser's key has a stray character. Copy it again.");
  const headers = { accept: 'application/json', ...(key && { authorization: `Bearer ${key}` }) };

  async function upload(clip: Clip): Promise<string> {
    const { OpenAI, APIError, toFile } = await import('openai');
    const file = await toFile(encodeWav(clip), 'clip.wav', { type: 'audio/wav' });
    const stop = new AbortController();
    const late = new RigError(`${LABEL} gave no answer in ${timeoutMs / 1000} s. ${CHECK_SERVER}`);
    const timer = setTimeout(() => stop.abort(late), timeoutMs);
    let answer = '';

    // The address and the headers are ours alone: the client would add what OPENAI_* variables hold, for any host.
    async function send(_: unknown, { method, body, signal }: RequestInit = {}): Promise<Response> {
      try {
        // A redirect could carry someone's voice to a host that the user never named.
        const response = await request(url, { method, body, signal, headers, redirect: 'manual' });
        answer = await readBody(response);
        return new Response(answer || null, { status: response.status, headers: waitAskedBy(response.headers) });
      } catch (error) {
        if (error instanceof RigError) stop.abort(error);
        throw error;
      }
    }

    try {
      // Without `Response` on it, the client tries a fetch out with a request of its own.
      const fetch = Object.assign(send, { Response });
      const client = new OpenAI({
        fetch,
        baseURL: url.origin,
        apiKey: 'unused',
        maxRetries: RETRIES,
        timeout: timeoutMs + MAX_WAIT_MS,
        logLevel: 'off',
      });
      await client.audio.transcriptions.create({ file, ...fieldsFor(model, language) }, { signal: stop.signal });
      return textOf(parseObject(answer), LABEL);
    } catch (error) {
      if (error instanceof RigError) throw error;
      stop.signal.throwIfAborted();
      const status = error instanceof APIError ? (error.status as number | undefined) : undefined;
      throw status ? refusal(status, answer, { key, ...Object.fromEntries(url.searchParams) }) : unreachable(error);
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    name: 'openai-compatible',
    // Some servers take a path as the model, and a report names no path.
    version: model.split(/[\\/]/).at(-1),
    concurrency: 4,
    async transcribe(clip) {
      const texts: string[] = [];
      for (const piece of piecesFor(model, clip)) texts.push(await upload(piece));
      return texts.filter(Boolean).join(' ');
    },
  };
}

/** The last client for Node 20 sends `languages`, though its types lack it. */
type Fields = Omit<OpenAI.Audio.TranscriptionCreateParamsNonStreaming<'json'>, 'file'> & { languages?: string[] };

function fieldsFor(model: string, tag: string): Fields {
  const language = tag === 'auto' ? undefined : tag.split(/[-_]/)[0]!.toLowerCase();
  if (!model.includes('gpt-transcribe')) return { model, response_format: 'json', temperature: 0, language };
  return { model, response_format: 'json', languages: language ? [language] : undefined };
}

/** The client would wait for as long as it is asked to. */
function waitAskedBy(headers: Headers): Record<string, string> {
  const after = headers.get('retry-after') ?? '';
  const askedMs = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    1000 * Number.parseFloat(after),
    Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
  return askedMs === undefined ? {} : { 'retry-after-ms': String(Math.min(askedMs, MAX_WAIT_MS)) };
}

function unreachable(error: unknown): RigError {
  let root = error;
  while (root instanceof Error && root.cause) root = root.cause;
  // Only the system's code is quoted where there is one, as its message names the address.
  const cause = errorCode(root) ?? causeOf(root);
  return new RigError(`${LABEL} cannot be reached (${cause}). ${CHECK_SERVER}`, { cause: error });
}

async function readBody({ body }: Response): Promise<string> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += part.length) > MAX_ANSWER_BYTES) {
      throw new RigError(`${LABEL} answered with over ${MAX_ANSWER_BYTES / 2 ** 20} MiB. Check the URL.`);
    }
    parts.push(part);
  }
  return Buffer.concat(parts).toString();
}

/** `sent` is what the server was given that it may quote. */
function refusal(status: number, body: string, sent: NodeJS.ProcessEnv): RigError {
  // Servers quote part of a wrong key in their reason.
  if (status === 401 || status === 403) return new RigError(`${LABEL} answered ${status}. Check ${KEY_VARIABLE}.`);
  const { error, detail } = parseObject(body);
  const reason = (error as { message?: unknown } | undefined)?.message ?? error ?? detail;
  const quoted = typeof reason === 'string' ? ` (${causeOf(maskSecrets(reason, sent)).slice(0, 200)})` : '';
  const fix = status === 429 || status >= 500 ? 'Try again later.' : "Check the URL and the model's name.";
  return new RigError(`${LABEL} answered ${status}${quoted}. ${fix}`);
}
