import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, errorCode } from './errors.js';
import { request } from './http.js';

export interface Patience {
  /** How long the server may send nothing. The default is 20 s. */
  readonly stallMs?: number;
  /** The wait before a second try, which then doubles. The default is 1 s. */
  readonly retryMs?: number;
}

export interface ByteOptions extends Patience {
  readonly fromByte?: number;
  /** Told the length of the whole file, or 0 if the server does not say. */
  readonly onStart?: (totalBytes: number) => void;
}

/** In a row, with no new byte. */
const MOST_TRIES = 4;
const LONGEST_WAIT_MS = 60_000;

/** The network's fault, or the server's. */
export class DownloadError extends Error {
  constructor(
    message: string,
    /** Absent where another try cannot help. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** Why a request failed. Its own message is only "fetch failed". */
function networkCause(error: unknown): string {
  const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
  return (cause && (causeOf(cause) || cause.code)) || causeOf(error);
}

/** The bytes of a file. Where the connection breaks, another goes on from there. */
export async function* downloadBytes(url: string, options: ByteOptions = {}): AsyncGenerator<Uint8Array> {
  let { fromByte = 0 } = options;
  for (let failures = 1; ; failures++) {
    try {
      for await (const chunk of tryOnce(url, { ...options, fromByte })) {
        [fromByte, failures] = [fromByte + chunk.length, 1];
        yield chunk;
      }
      return;
    } catch (error) {
      const { retryAfterMs } = error as DownloadError;
      if (retryAfterMs === undefined || failures === MOST_TRIES) throw error;
      await sleep(Math.min(LONGEST_WAIT_MS, Math.max(retryAfterMs, (options.retryMs ?? 1000) * 2 ** (failures - 1))));
    }
  }
}

async function* tryOnce(url: string, options: ByteOptions): AsyncGenerator<Uint8Array> {
  const { fromByte = 0, stallMs = 20_000 } = options;
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(), stallMs);
  try {
    // A range counts bytes as they are sent, so they must not be compressed.
    const headers = { 'accept-encoding': 'identity', ...(fromByte > 0 && { range: `bytes=${fromByte}-` }) };
    const response = await request(url, { headers, signal: stall.signal });
    const { status, body } = response;
    if (status === 416 && fromByte > 0) return;
    if (!response.ok || !body) {
      const mayPass = status >= 500 || status === 429 || status === 408;
      const retryAfterMs = 1000 * (Number(response.headers.get('retry-after')) || 0);
      throw new DownloadError(`the server answered ${status}`, mayPass ? retryAfterMs : undefined);
    }
    // A server that knows no ranges starts from the first byte.
    let at = Number(/^bytes (\d+)-/.exec(response.headers.get('content-range') ?? '')?.[1] ?? 0);
    const length = Number(response.headers.get('content-length'));
    options.onStart?.(length && at + length);
    for await (const chunk of body as AsyncIterable<Uint8Array>) {
      if (at + chunk.length > fromByte) yield chunk.subarray(Math.max(0, fromByte - at));
      at += chunk.length;
      timer.refresh();
    }
  } catch (error) {
    if (error instanceof DownloadError) throw error;
    if (stall.signal.aborted) throw new DownloadError(`nothing arrived for ${stallMs / 1000} s`, 0);
    const isLasting = /^ENOTFOUND$|CERT|^UNABLE_TO_/.test(errorCode((error as Error).cause) ?? '');
    throw new DownloadError(networkCause(error), isLasting ? undefined : 0);
  } finally {
    clearTimeout(timer);
    stall.abort();
  }
}
