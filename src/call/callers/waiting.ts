import { spokeIn } from '../call-log.js';
import type { Phone } from './caller.js';
import { LINGER_MS, LONGEST_THOUGHT_MS, LONGEST_WAIT_MS } from './patience.js';

/** The agent has finished when it has been quiet for this long. */
const SETTLE_MS = 1000;
const BUSY_STATES = ['initializing', 'thinking', 'speaking'];

/** Whether the agent says that it has not finished its turn. */
export const isAgentBusy = ({ events }: Phone): boolean =>
  BUSY_STATES.includes(events.findLast((event) => event.type === 'state')?.state ?? '');

/** Waits until `isOver` holds while the agent is not busy, or until the line has been quiet for `patienceMs`. */
export function waitForAgent(call: Phone, patienceMs: number, isOver: () => boolean = () => false): Promise<void> {
  const giveUpMs = call.nowMs + Math.max(LONGEST_WAIT_MS, patienceMs);
  return call.waitUntil(() => {
    if (call.nowMs >= giveUpMs) return true;
    if (isAgentBusy(call)) return call.quietMs >= Math.max(LONGEST_THOUGHT_MS, patienceMs);
    return call.quietMs >= patienceMs || (call.quietMs >= SETTLE_MS && isOver());
  });
}

export const waitForGreeting = (call: Phone): Promise<void> =>
  waitForAgent(call, LINGER_MS, () => spokeIn(call, { startMs: 0, endMs: Infinity }));
