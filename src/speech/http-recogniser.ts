import { setTimeout as sleep } from 'node:timers/promises';
import { encodeWav } from '../audio/files.js';
import { networkCause } from '../download-bytes.js';
import { causeOf, InputError, RigError } from '../errors.js';
import { MAX_ANSWER_BYTES, parseObject } from '../json-lines-process.js';
import { maskSecrets } from '../secrets.js';
import { type ExternalOptions, type Recogniser, textOf } from './recogniser.js';

const LABEL = 'The transcription server';
const KEY_VARIABLE = 'VOICELANE_RECOGNISER_API_KEY';
const ATTEMPTS = 4;
const FIRST_WAIT_MS = 500;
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

/** Any server with OpenAI's `/audio/transcriptions`. */
export function openHttpRecogniser(spec: string, options: ExternalOptions): Recogniser {
  const { language, model = 'whisper-1', timeoutMs } = options;
  const url = transcriptionUrl(spec);
  const key = apiKeyFor(url);
  if (key && /[^ -~]/.test(key)) throw new InputError("The recogniser's key has a stray character. Copy it again.");
  const headers: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};

  async function post(form: FormData): Promise<{ response: Response; body: string }> {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      // A redirect could carry someone's voice to a host that the user never named.
      const response = await fetch(url, { method: 'POST', body: form, headers, signal, redirect: 'manual' });
      return { response, body: await readBody(response) };
    } catch (error) {
      if (error instanceof RigError) throw error;
      // Only the system's code is quoted where there is one, as its message names the address.
      const cause = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? networkCause(error);
      const problem = signal.aborted ? `gave no answer in ${timeoutMs / 1000} s` : `cannot be reached (${cause})`;
      throw new RigError(`${LABEL} ${problem}. Check the URL, and that it is running.`, { cause: error });
    }
  }

  return {
    name: 'openai-compatible',
    // Some servers take a path as the model, and a report names no path.
    version: model.split(/[\\/]/).at(-1),
    concurrency: 4,
    async transcribe(clip) {
      const form = new FormData();
      form.set('file', new Blob([new Uint8Array(encodeWav(clip))], { type: 'audio/wav' }), 'clip.wav');
      form.set('model', model);
      form.set('response_format', 'json');
      form.set('temperature', '0');
      if (language !== 'auto') form.set('language', language.split(/[-_]/)[0]!.toLowerCase());

      for (let attempt = 1; ; attempt++) {
        const { response, body } = await post(form);
        if (response.ok) return textOf(parseObject(body), LABEL);
        const mayPass = response.status === 429 || response.status >= 500;
        if (!mayPass || attempt === ATTEMPTS)
          throw refusal(response.status, body, { key, ...Object.fromEntries(url.searchParams) });
        const askedMs = 1000 * Number.parseFloat(response.headers.get('retry-after') ?? '');
        await sleep(Math.min(MAX_WAIT_MS, askedMs >= 0 ? askedMs : FIRST_WAIT_MS * 2 ** (attempt - 1)));
      }
    },
  };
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
  const mend = status === 429 || status >= 500 ? 'Try again later.' : "Check the URL and the model's name.";
  return new RigError(`${LABEL} answered ${status}${quoted}. ${mend}`);
}
