import type { Endpoint } from '../../livekit/endpoint.js';
import { type Dispatch, dispatchAgent } from '../../livekit/server/rooms.js';
import { machineMs } from '../../livekit/timeline.js';
import { CallFault } from '../../support/call-fault.js';
import { AT_CAPACITY } from './causes.js';
import { seconds } from './limits.js';
import type { RoomCall } from './room-call.js';
import type { WorkerProcess } from './worker-process.js';

/**
 * The server shows that a job was taken up to 5 s late, and gives a worker 10 s to answer. To withdraw an offer sooner
 * would end a job that is under way, and bring a second agent into the room.
 */
const OFFER_MS = 11_000;
/** A worker that has still not registered cannot have taken it. */
const EARLY_OFFER_MS = 3000;
const POLL_MS = 200;
const BUSY_CAUSE =
  'it turns jobs away while the processor is over 70% busy: close other programs, or raise its load threshold';

/** Offers the call until a worker takes it. `worker` is one that we started, or the name of one that we did not. */
export async function offerCall(
  call: RoomCall,
  caller: Endpoint,
  worker: WorkerProcess | string,
  metadata?: string,
): Promise<Dispatch> {
  const own = typeof worker === 'string' ? undefined : worker;
  let sinceMs = machineMs();
  for (;;) {
    const dispatch = await dispatchAgent(
      call.server,
      call.room,
      typeof worker === 'string' ? worker : worker.agentName,
      metadata,
    );
    const isTakenWithin = (ms: number): Promise<boolean> =>
      call.waitFor(() => caller.peerAttributes ?? dispatch.jobId(), ms, POLL_MS);
    const isTaken =
      (await isTakenWithin(EARLY_OFFER_MS)) ||
      (!own?.isStarting && (await isTakenWithin(Math.min(OFFER_MS - EARLY_OFFER_MS, call.limits.acceptMs))));
    if (isTaken && own) own.hasWorked = true;
    if (isTaken) return dispatch;
    await dispatch.withdraw();
    if (own?.isStarting && own.isOverdue) throw own.giveUp();
    if (own?.isStarting) sinceMs = machineMs();
    else if (machineMs() - sinceMs > call.limits.acceptMs) throw notTaken(call, own);
  }
}

function notTaken(call: RoomCall, own?: WorkerProcess): CallFault {
  const message = `no worker took the call within ${seconds(call.limits.acceptMs)}`;
  if (!own)
    return new CallFault(message, `Either no worker of that name is registered at LIVEKIT_URL, or ${BUSY_CAUSE}.`);
  if (own.log.linesSince(0).some((line) => AT_CAPACITY.test(line))) {
    return new CallFault(message, `The worker said that it is at full capacity; ${BUSY_CAUSE}.`);
  }
  if (!own.hasWorked) return own.giveUp();
  return new CallFault(message, `Either the worker's request handler rejects the job, or ${BUSY_CAUSE}.`);
}
