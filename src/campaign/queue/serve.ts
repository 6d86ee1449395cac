import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '../../support/deadline.js';
import { CampaignKeys } from './campaign-keys.js';
import type { Connection } from './connection.js';
import { Shift, type ShiftOptions } from './shift.js';

const LOOK_EVERY_MS = 300;
const ANSWER_MS = 5000;

/** Serves the oldest campaign that it does not refuse, then the next, until `signal` aborts. That of `options` also drops the trials in hand. */
export async function serve(connection: Connection, options: ShiftOptions, signal: AbortSignal): Promise<void> {
  const { redis } = connection;
  const workerId = randomUUID();
  const shifts = new Map<string, Shift>();
  let lastProblem: string | undefined;

  /** An outage has its own notice, and the next look will do. */
  const ask = async <T>(command: () => Promise<T>): Promise<T | undefined> => {
    if (redis.status !== 'ready') return undefined;
    return withDeadline(command(), ANSWER_MS, 'no answer').catch((error) => {
      const { message } = connection.explain(error);
      if (redis.status === 'ready' && message !== lastProblem) options.progress.notice((lastProblem = message));
      return undefined;
    });
  };
  const leave = async (shift: Shift, abandons: boolean): Promise<void> => {
    await shift.end({ abandons });
    shifts.delete(shift.keys.id);
    // BullMQ may have written again after the campaign removed its keys.
    await ask(() => shift.keys.sweep());
    if (shift.status.slots > 0) options.progress.notice(`Left campaign ${shift.keys.id}. Trials: ${shift.trialsSent}.`);
  };

  while (!signal.aborted) {
    const open = await ask(() => CampaignKeys.list(redis));
    if (open) {
      for (const shift of shifts.values()) if (!open.some(({ id }) => id === shift.keys.id)) await leave(shift, true);
      const isFree = [...shifts.values()].every(({ status }) => status.refusal !== undefined);
      const next = open.find(({ id }) => !shifts.has(id));
      if (isFree && next) shifts.set(next.id, new Shift(connection, next, options));
      // A campaign that must wait its turn hears from the worker too, and so does not give up.
      for (const keys of open) await ask(() => keys.sendStatus(workerId, shifts.get(keys.id)?.status ?? { slots: 0 }));
    }
    await sleep(LOOK_EVERY_MS, undefined, { signal }).catch(() => {});
  }
  for (const shift of shifts.values()) await leave(shift, options.signal?.aborted ?? false);
}
