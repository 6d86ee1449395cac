// A module may leave a timer or a request running that no handler awaits, and act when it ends. A virtual clock would
// run past that, so the end of the call waits for it in real time.
import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';

/** Real time. */
export const STRAY_WORK_LIMIT_MS = 30_000;
const POLL_MS = 20;

/** Node has no public way to ask a timer when it is due, or whether it has run. */
type Timer = NodeJS.Timeout & { _idleTimeout: number; _repeat: number | null; _destroyed: boolean };

const current = new AsyncLocalStorage<StrayWork>();
const endedRequests = new WeakSet<object>();
let isWatching = false;

function watch(): void {
  isWatching = true;
  createHook({
    init: (_id, type, _trigger, timer) => void (type === 'Timeout' && current.getStore()?.timers.add(timer as Timer)),
  }).enable();
  const requestOf = (message: unknown): object => (message as { request: object }).request;
  subscribe('undici:request:create', (message) => current.getStore()?.requests.add(requestOf(message)));
  for (const end of ['trailers', 'error'])
    subscribe(`undici:request:${end}`, (message) => endedRequests.add(requestOf(message)));
}

/** The `setTimeout` timers and `fetch` requests that one call's handlers began. */
export class StrayWork {
  readonly timers = new Set<Timer>();
  readonly requests = new Set<object>();

  run<T>(handler: () => T): T {
    if (!isWatching) watch();
    this.#forgetEnded();
    return current.run(this, handler);
  }

  /** For work of the rig's own that a handler asks for. */
  static apart<T>(work: () => T): T {
    return current.exit(work);
  }

  async settle(): Promise<void> {
    const limitAtMs = performance.now() + STRAY_WORK_LIMIT_MS;
    // What a request leads to may begin a moment after its end.
    for (let wasBusy = false; performance.now() < limitAtMs;) {
      this.#forgetEnded();
      const isBusy = this.timers.size + this.requests.size > 0;
      if (!isBusy && !wasBusy) return;
      wasBusy = isBusy;
      await sleep(POLL_MS);
    }
  }

  /** An interval never ends, and a long timer is most likely a guard that nobody cleared. */
  #forgetEnded(): void {
    for (const timer of this.timers) {
      if (timer._destroyed || timer._repeat || !timer.hasRef() || timer._idleTimeout >= STRAY_WORK_LIMIT_MS)
        this.timers.delete(timer);
    }
    for (const request of this.requests) if (endedRequests.has(request)) this.requests.delete(request);
  }
}
