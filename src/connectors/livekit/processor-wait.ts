// A worker that other programs keep from the processor answers late, or not at all, and nothing in the room says why.
// Linux counts, for each thread, the time that it ran and the time that it was ready to run but had to wait.
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { machineMs } from '../../livekit/timeline.js';

const WINDOW_MS = 1000;
/** A window is starved if one thread waited for this share of it... */
const LEAST_WAITING_SHARE = 0.7;
/** ...and all of them together had less than this. With more, the worker is mostly in its own way. */
const MOST_CORES = 0.4;

interface ThreadTimes {
  readonly ranMs: number;
  readonly waitedMs: number;
}

/** Adds up the time for which a process and its descendants were starved. It stays 0 on other systems than Linux. */
export class ProcessorWait {
  starvedMs = 0;
  #isStopped = false;

  constructor(readonly pid: number) {
    if (process.platform === 'linux') void this.#watch();
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #watch(): Promise<void> {
    let [before, beforeAtMs] = [await threadsUnder(this.pid), machineMs()];
    while (!this.#isStopped) {
      await sleep(WINDOW_MS, undefined, { ref: false });
      const [now, nowAtMs] = [await threadsUnder(this.pid), machineMs()];
      if (isStarved(before, now, nowAtMs - beforeAtMs)) this.starvedMs += nowAtMs - beforeAtMs;
      [before, beforeAtMs] = [now, nowAtMs];
    }
  }
}

function isStarved(before: Times, now: Times, windowMs: number): boolean {
  const rise = (field: keyof ThreadTimes): number[] =>
    [...now.threads].map(([id, times]) => times[field] - (before.threads.get(id)?.[field] ?? 0));
  const longestWaitMs = Math.max(...rise('waitedMs'));
  const ranMs = Math.max(
    rise('ranMs').reduce((sum, ms) => sum + ms, 0),
    now.ranMs - before.ranMs,
  );
  return longestWaitMs >= LEAST_WAITING_SHARE * windowMs && ranMs < MOST_CORES * windowMs;
}

interface Times {
  readonly threads: Map<string, ThreadTimes>;
  /** Coarser than the threads' own, but it keeps the time of threads and children that have ended. */
  ranMs: number;
}

const TICK_MS = 10;
/** Any thread may end while it is being read. */
const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

async function threadsUnder(root: number): Promise<Times> {
  const times: Times = { threads: new Map(), ranMs: 0 };
  const pids = [String(root)];
  for (const pid of pids) {
    const ticks = (await read(`/proc/${pid}/stat`)).split(') ').at(-1)!.split(' ').slice(11, 15);
    times.ranMs += ticks.reduce((sum, count) => sum + Number(count) * TICK_MS, 0);
    for (const id of await readdir(`/proc/${pid}/task`).catch(() => [])) {
      const [ranNs, waitedNs] = (await read(`/proc/${pid}/task/${id}/schedstat`)).split(' ');
      if (waitedNs) times.threads.set(id, { ranMs: Number(ranNs) / 1e6, waitedMs: Number(waitedNs) / 1e6 });
      pids.push(...((await read(`/proc/${pid}/task/${id}/children`)).match(/\d+/g) ?? []));
    }
  }
  return times;
}
