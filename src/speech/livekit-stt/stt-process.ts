import { type Clip, durationMs } from '../../audio/clip.js';
import { type Child, describeExit, lastLogLine, startChild } from '../../support/child-process.js';
import { packagePath } from '../../support/paths.js';
import { inheritedEnv, maskSecrets } from '../../support/secrets.js';
import type { ExternalOptions } from '../recogniser.js';
import type { FromStt, ToStt } from './main.js';

const MAX_QUOTED_CHARS = 300;
/** Loading the framework and a local model may take longer than the user allows a clip. */
const MIN_START_MS = 60_000;

/**
 * One life of the process that holds an STT. It cannot live in ours: once LiveKit's native client has resampled a
 * frame, it keeps Node alive until every room of the process is closed for good. Idle, this does not keep Node alive.
 */
export class SttProcess {
  /** Like every reply, it never rejects, and its error is fit to show. */
  readonly ready: Promise<FromStt>;
  readonly #child: Child;
  readonly #timeoutMs: number;
  readonly #waiting = new Map<number, (reply: FromStt) => void>();
  #lastId = 0;
  #ending?: string;

  constructor(moduleUrl: string, { timeoutMs, ...options }: ExternalOptions) {
    const main = packagePath('dist', 'speech', 'livekit-stt', 'main.js');
    const args = [main, moduleUrl, JSON.stringify(options)];
    const child = startChild(process.execPath, args, { env: inheritedEnv(), ipc: true, graceMs: 1000 });
    this.#child = child;
    this.#timeoutMs = timeoutMs;
    child.process.on('message', (reply: FromStt) => this.#waiting.get(reply.id)?.(reply));
    void child.exited.then((exit) => {
      const lastLine = lastLogLine(child);
      const error =
        (this.#ending ??= `its process ${describeExit(exit)}${lastLine && `, after printing "${lastLine}"`}`);
      for (const [id, settle] of this.#waiting) settle({ id, error });
    });
    for (const handle of this.#handles()) handle?.unref();
    this.ready = this.#reply(0, Math.max(timeoutMs, MIN_START_MS));
  }

  get isEnded(): boolean {
    return this.#ending !== undefined;
  }

  async hear(clip: Clip): Promise<FromStt> {
    const ready = await this.ready;
    if (ready.error !== undefined) return ready;
    const id = ++this.#lastId;
    if (this.isEnded) return { id, error: 'its process has ended' };
    this.#child.process.send({ id, clip } satisfies ToStt, () => {});
    // A stream takes as long as the clip does.
    return this.#reply(id, this.#timeoutMs + durationMs(clip));
  }

  async stop(why = 'it was closed'): Promise<void> {
    this.#ending ??= why;
    for (const handle of this.#handles()) handle?.ref();
    await this.#child.stop();
  }

  async #reply(id: number, limitMs: number): Promise<FromStt> {
    const timer = setTimeout(() => void this.stop(`it gave no answer in ${Math.round(limitMs / 1000)} s`), limitMs);
    const reply = await new Promise<FromStt>((resolve) => this.#waiting.set(id, resolve));
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (reply.error === undefined) return reply;
    if (id === 0) await this.stop();
    return { id, error: maskSecrets(reply.error).slice(0, MAX_QUOTED_CHARS).replace(/\.$/, '') };
  }

  #handles(): (NodeJS.RefCounted | undefined)[] {
    const child = this.#child.process;
    return [child, child.channel, child.stdin, child.stdout, child.stderr] as unknown as NodeJS.RefCounted[];
  }
}
