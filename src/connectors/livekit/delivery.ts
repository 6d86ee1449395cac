import { durationMs, fromPcm16, quantise, type Span, SPEECH_RATE_HZ } from '../../audio/clip.js';
import { align, type LagHints, WINDOW } from '../../livekit/align.js';
import { bufferDelayMs, type Reading, type Recording } from '../../livekit/relay-messages.js';
import type { RtcRecord } from '../../records/run.js';
import type { Delivery, Outgoing } from '../transport.js';

/** With more of the speech concealed than this, a trial says more about the rig than about the channel. */
export const MAX_SPEECH_CONCEALED_MS = 60;

const SAMPLES_PER_MS = SPEECH_RATE_HZ / 1000;
/** What the path adds to the wait in the jitter buffer: a packet's length, and the codec's delay. */
const PATH_DELAY_MS = 20;
/** The delay is sought up to this far beyond the longest wait in the jitter buffer. */
const SEARCH_MARGIN_MS = 400;
/** How far off a reading's place in the recording may be. The doubt counts against the rig. */
const READING_DOUBT_MS = 30;
/** Less than this cannot be told from the wander of the readings. */
const MAX_DROPPED_MS = 2 * READING_DOUBT_MS;

/** What the jitter buffer did between two readings, and where in the recording it can have done so. */
interface Interval extends Span {
  readonly concealedMs: number;
  readonly stretchedMs: number;
  /** Zero if nothing came out of it. */
  readonly waitMs: number;
}

/** Aligns a recording to what was sent, and decides whether the rig left the speech alone. */
export function judgeRecording({ clip, speech }: Outgoing, { pcm, readings }: Recording): Delivery {
  const intervals = intervalsOf(readings);
  const hints = lagHints(intervals);
  const { samples, lags } = align(clip.samples, fromPcm16(pcm), hints);

  const heard = speech.map((span) => placeInRecording(span, lags));
  const rtc = recordOf(readings, heard, (median(lags) ?? hints.expectedLag) / SAMPLES_PER_MS);

  if (rtc.speech_concealed_ms > MAX_SPEECH_CONCEALED_MS) {
    return { fault: `the rig concealed ${rtc.speech_concealed_ms} ms of the speech`, rtc };
  }
  if (droppedMs(readings) > MAX_DROPPED_MS) return { fault: 'the listener fell behind and dropped audio', rtc };
  const clipEndMs = durationMs(clip) + intervals.at(-1)!.waitMs + PATH_DELAY_MS;
  if ([clipEndMs, ...heard.map(({ endMs }) => endMs)].some((endMs) => endMs * SAMPLES_PER_MS > pcm.length)) {
    return { fault: 'the recording ended before the clip', rtc };
  }
  return { clip: quantise({ samples, sampleRateHz: clip.sampleRateHz }), rtc };
}

/**
 * The record of a receiver whose audio is not aligned, so that the delay is taken from its jitter buffer while it
 * played speech. `speech` is on the readings' clock, as it was `sent` or as it was `heard`.
 */
export function judgeCounters(
  readings: readonly Reading[],
  speech: readonly Span[],
  timed: 'sent' | 'heard',
): RtcRecord | undefined {
  if (readings.length < 2) return undefined;
  const playing = intervalsOf(readings).filter(({ waitMs }) => waitMs > 0);
  const delayOf = (intervals: Interval[]): number =>
    (median(intervals.map(({ waitMs }) => waitMs)) ?? 0) + PATH_DELAY_MS;
  const heard = speech.map(({ startMs, endMs }) => {
    const lagAt = (atMs: number): number =>
      timed === 'heard' ? 0 : delayOf(playing.filter((interval) => interval.endMs > atMs).slice(0, 1));
    return { startMs: startMs + lagAt(startMs), endMs: endMs + lagAt(endMs) };
  });
  const inSpeech = playing.filter((interval) => overlapMs(heard, interval) > 0);
  return recordOf(readings, heard, delayOf(inSpeech.length > 0 ? inSpeech : playing));
}

/** How much of `span` lies within `spans`. */
export function overlapMs(spans: readonly Span[], { startMs, endMs }: Span): number {
  return spans.reduce(
    (sum, span) => sum + Math.max(0, Math.min(endMs, span.endMs) - Math.max(startMs, span.startMs)),
    0,
  );
}

function recordOf(readings: readonly Reading[], heard: readonly Span[], delayMs: number): RtcRecord {
  const first = readings[0]!;
  const last = readings.at(-1)!;
  const intervals = intervalsOf(readings);
  return {
    packets_received: last.packetsReceived - first.packetsReceived,
    // The total falls when a packet that was given up arrives after all.
    packets_lost: Math.max(0, last.packetsLost - first.packetsLost),
    jitter_ms: Math.round(last.jitterMs),
    delay_ms: Math.round(delayMs),
    concealed_ms: Math.ceil(last.concealedMs - first.concealedMs),
    speech_concealed_ms: Math.ceil(countWithin(heard, intervals, 'concealedMs')),
    speech_stretched_ms: Math.ceil(countWithin(heard, intervals, 'stretchedMs')),
  };
}

/** Played by the jitter buffer but missing from the recording. A client that stalls drops frames and counts none. */
function droppedMs(readings: readonly Reading[]): number {
  const offsetsMs = readings.map(({ atMs, playedMs }) => atMs - playedMs);
  return Math.min(...offsetsMs.slice(0, 2)) - Math.max(...offsetsMs.slice(-2));
}

function median(values: ArrayLike<number>): number | undefined {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/** Where a span of the clip lies in the recording. */
function placeInRecording({ startMs, endMs }: Span, lags: Int32Array): Span {
  const lagMs = (atMs: number): number =>
    (lags[Math.min(lags.length - 1, Math.floor((atMs * SAMPLES_PER_MS) / WINDOW))] ?? 0) / SAMPLES_PER_MS;
  return { startMs: startMs + lagMs(startMs), endMs: endMs + lagMs(endMs) };
}

function intervalsOf(readings: readonly Reading[]): Interval[] {
  // `atMs` wanders with the event loop, but `playedMs` is exact and keeps a fixed distance from the recording.
  const offsetMs = median(readings.map(({ atMs, playedMs }) => atMs - playedMs))!;
  return readings.slice(1).map((to, i) => {
    const from = readings[i]!;
    return {
      startMs: from.playedMs + offsetMs - READING_DOUBT_MS,
      endMs: to.playedMs + offsetMs + READING_DOUBT_MS,
      concealedMs: Math.max(0, to.concealedMs - from.concealedMs),
      stretchedMs: Math.max(0, to.stretchedMs - from.stretchedMs),
      waitMs: bufferDelayMs(from, to) ?? 0,
    };
  });
}

/** The delay follows the wait in the jitter buffer, and moves where the buffer conceals or stretches. */
function lagHints(intervals: readonly Interval[]): LagHints {
  const waitsMs = intervals.map(({ waitMs }) => waitMs);
  const longestDelayMs = waitsMs.reduce((a, b) => Math.max(a, b), 0) + PATH_DELAY_MS;
  const eventful = intervals.filter(({ concealedMs, stretchedMs }) => concealedMs + stretchedMs > 0);
  return {
    expectedLag: ((median(waitsMs) ?? 0) + PATH_DELAY_MS) * SAMPLES_PER_MS,
    maxLag: Math.round((longestDelayMs + SEARCH_MARGIN_MS) * SAMPLES_PER_MS),
    mayMoveAt(sample) {
      const sentMs = sample / SAMPLES_PER_MS;
      return eventful.some(({ startMs, endMs }) => sentMs + longestDelayMs >= startMs && sentMs <= endMs);
    },
  };
}

/** The most of a counter's rise that can have fallen within `spans` of the recording. */
function countWithin(
  spans: readonly Span[],
  intervals: readonly Interval[],
  counter: 'concealedMs' | 'stretchedMs',
): number {
  return intervals.reduce((totalMs, interval) => totalMs + Math.min(overlapMs(spans, interval), interval[counter]), 0);
}
