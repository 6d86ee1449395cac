import type { Room } from '@livekit/rtc-node';
import { withDeadline } from '../../support/deadline.js';

/** A receiver's running totals for one track. */
export interface Counters {
  readonly packetsReceived: number;
  readonly packetsLost: number;
  /** The current estimate, not a total. */
  readonly jitterMs: number;
  /** All that the jitter buffer has played, real or made up: the clock of the other counters. */
  readonly playedMs: number;
  readonly concealedMs: number;
  /** Inserted to slow down plus removed to catch up. */
  readonly stretchedMs: number;
  /** What has left the jitter buffer, in samples, and the sum of those samples' waits in it. */
  readonly emittedSamples: number;
  readonly bufferWaitMs: number;
}

/** The counters run at Opus's rate, whatever the track's. */
const SAMPLES_PER_MS = 48;
const STATS_LIMIT_MS = 5000;

/**
 * The counters of every track that has had a packet, by the id of its stream. Nothing in them names the track: to
 * tell several apart, subscribe to one at a time and see which id is new.
 */
export async function readCounters(room: Room): Promise<Map<string, Counters>> {
  const report = await withDeadline(room.getRtcStats(), STATS_LIMIT_MS, 'the receiver stopped answering');
  const counters = new Map<string, Counters>();
  // With one peer connection for both directions, inbound figures are among the publisher's.
  for (const { stats } of [...report.publisherStats, ...report.subscriberStats]) {
    if (stats.case !== 'inboundRtp') continue;
    const read = countersOf(stats.value);
    if (read && stats.value.rtc?.id) counters.set(stats.value.rtc.id, read);
  }
  return counters;
}

/** Reads one inbound RTP entry, as the client gives it or as JSON. Undefined before its first packet. */
export function countersOf(entry: { readonly inbound?: object; readonly received?: object }): Counters | undefined {
  const fields: Record<string, unknown> = { ...entry.inbound, ...entry.received };
  const read = (name: string): number => Number(fields[name]) || 0;
  if (!entry.inbound || !read('packetsReceived')) return undefined;
  return {
    packetsReceived: read('packetsReceived'),
    packetsLost: read('packetsLost'),
    jitterMs: read('jitter') * 1000,
    playedMs: read('totalSamplesReceived') / SAMPLES_PER_MS,
    concealedMs: read('concealedSamples') / SAMPLES_PER_MS,
    stretchedMs: (read('insertedSamplesForDeceleration') + read('removedSamplesForAcceleration')) / SAMPLES_PER_MS,
    emittedSamples: read('jitterBufferEmittedCount'),
    bufferWaitMs: read('jitterBufferDelay') * 1000,
  };
}
