import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type Child, describeExit, keepsNodeAlive, lastLogLine, startChild } from './child-process.js';
import { causeOf, RigError } from './errors.js';
import { inheritedEnv, maskSecrets } from './secrets.js';

export interface JsonLinesOptions {
  /** A line for the shell. */
  readonly command: string;
  /** Starts each message, such as "The recogniser's command". The command itself may hold a key, so none quotes it. */
  readonly label: string;
  /** How long one reply may take, with the child's start for the first. */
  readonly timeoutMs: number;
  readonly cwd?: string;
}

export type JsonObject = Record<string, unknown>;

/** How long a child has to end by itself once its input closes. */
const GRACE_MS = 1000;
const MAX_QUOTED_CHARS = 300;
/** Of a program's line or a server's body: room for the times and scores of every word of a long clip. */
export const MAX_ANSWER_BYTES = 16 * 2 ** 20;

/**
 * A long-lived child that answers each line of JSON with a line of the same `id`, one request at a time.
 * It starts on the first request, and again after a crash or a time-out. Idle, it does not keep Node alive.
 */
export class JsonLinesProcess {
  readonly #options: JsonLinesOptions;
  readonly #inTurn = pLimit(1);
  #child?: Child;
  #waiting?: { readonly id: number; resolve(outcome: JsonObject | string): void };
  #lastId = 0;
  #isClosed = false;

  constructor(options: JsonLinesOptions) {
    this.#options = options;
  }

  /** Rejects with a RigError if the reply has an `error`, or none comes. */
  request(fields: JsonObject): Promise<JsonObject> {
    return this.#inTurn(async () => {
      const { label } = this.#options;
      if (this.#isClosed) throw new RigError(`${label} is closed. Open it again.`);
      const child = (this.#child ??= this.#start());
      const outcome = await this.#exchange(child, fields);
      if (typeof outcome === 'string') {
        const lastLine = maskSecrets(lastLogLine(child)).split('\r').at(-1)!.slice(0, MAX_QUOTED_CHARS);
        await stop(child);
        throw new RigError(
          `${label} ${outcome}${lastLine && `, after printing "${lastLine}"`}. ` +
            'Check that it answers each line of input with a flushed line of JSON that has the same id.',
        );
      }
      if (!outcome.error) return outcome;
      const cause = typeof outcome.error === 'string' ? outcome.error : JSON.stringify(outcome.error);
      throw new RigError(`${label} answered with an error: ${causeOf(maskSecrets(cause)).slice(0, MAX_QUOTED_CHARS)}`);
    });
  }

  /** Ends the child and everything that it started. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const child = this.#child;
    if (!child) return;
    child.process.stdin.end();
    keepsNodeAlive(child, true);
    await Promise.race([child.exited, sleep(GRACE_MS, undefined, { ref: false })]);
    await stop(child);
  }

  #start(): Child {
    const { command, cwd } = this.#options;
    // Python would otherwise hold replies back in its buffer.
    const env = { PYTHONUNBUFFERED: '1', ...inheritedEnv() };
    const child = startChild(command, [], { shell: true, readsStdout: true, cwd, env });
    readLines(child.process.stdout, (line) => {
      if (line === undefined) return this.#waiting?.resolve(`printed a line of over ${MAX_ANSWER_BYTES / 2 ** 20} MiB`);
      const reply = parseObject(line);
      if (String(reply.id) === String(this.#waiting?.id)) this.#waiting?.resolve(reply);
    });
    void child.exited.then((exit) => {
      this.#child = undefined;
      this.#waiting?.resolve(describeExit(exit));
    });
    keepsNodeAlive(child, false);
    return child;
  }

  /** The reply, or words for why none came. */
  async #exchange(child: Child, fields: JsonObject): Promise<JsonObject | string> {
    const { timeoutMs } = this.#options;
    const id = ++this.#lastId;
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve) => {
        this.#waiting = { id, resolve };
        timer = setTimeout(resolve, timeoutMs, `gave no answer in ${timeoutMs / 1000} s`);
        child.process.stdin.write(`${JSON.stringify({ id, ...fields })}\n`);
      });
    } finally {
      clearTimeout(timer);
      this.#waiting = undefined;
    }
  }
}

/** Gives `undefined` each time that a line outgrows the limit, and holds none of it. */
function readLines(stream: Readable, onLine: (line?: string) => void): void {
  let [line, bytes] = ['', 0];
  stream.setEncoding('utf8').on('data', (text: string) => {
    for (const [index, part] of text.split(/[\r\n]/).entries()) {
      if (index > 0) onLine(line);
      [line, bytes] = index > 0 ? [part, Buffer.byteLength(part)] : [line + part, bytes + Buffer.byteLength(part)];
      if (bytes <= MAX_ANSWER_BYTES) continue;
      [line, bytes] = ['', 0];
      onLine();
    }
  });
}

/** Whatever is not JSON, such as a library's banner, comes back empty. */
export function parseObject(text: string): JsonObject {
  try {
    return Object(JSON.parse(text.trim())) as JsonObject;
  } catch {
    return {};
  }
}

async function stop(child: Child): Promise<void> {
  keepsNodeAlive(child, true);
  await child.stop();
}
