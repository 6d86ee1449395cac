// The relay: a process that holds a caller and a listener in one room, and does nothing but move audio.
// Apart from the main process, LiveKit's client cannot log to its output, keep it alive, grow its memory or be
// starved by its event loop. The relay ends by being killed.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Room, RoomEvent } from '@livekit/rtc-node';
import { SPEECH_RATE_HZ } from '../audio/clip.js';
import { causeOf, RigError } from '../support/errors.js';
import { withDeadline } from '../support/deadline.js';
import { readCounters } from './media/counters.js';
import { type Microphone, publishMicrophone } from './media/microphone.js';
import { Recorder } from './media/recorder.js';
import { joinRoom, subscribedTrack } from './media/room.js';
import {
  bufferDelayMs,
  type FromRelay,
  type Reading,
  type Recording,
  type RelaySetup,
  type ToRelay,
} from './relay-messages.js';

interface Track {
  readonly streamId: string;
  readonly microphone: Microphone;
  readonly recorder: Recorder;
  /** Since the last clip began, with `atMs` counted from the start of the recorder. */
  readings: Reading[];
  lastPacketAtMs: number;
}

const POLL_MS = 150;
/** Silence sent before the first clip, while the jitter buffer finds its depth. */
const LEAD_IN_MS = { least: 1500, most: 3000 };
/** The jitter buffers have settled when none has concealed or stretched anything for this long. */
const SETTLED_MS = 750;
/** Recorded past the clip and the wait in the jitter buffer, for the rest of the path. */
const TAIL_MS = 150;
const NO_PACKETS_LIMIT_MS = 3000;
const NO_AUDIO = 'no audio came from the server';
const NEW_STREAM_POLL_MS = 30;
const SAMPLES_PER_MS = SPEECH_RATE_HZ / 1000;

const polls = new EventEmitter().setMaxListeners(0);
const tracks: Track[] = [];

process.on('message', (message: ToRelay) => {
  (message.type === 'join' ? join(message) : send(message.track, message.pcm)).catch(fail);
});

function tell(message: FromRelay): void {
  process.send!(message);
}

function fail(error: unknown): void {
  if (error instanceof RigError) tell({ type: 'failed', fault: error.message });
  else {
    const fault = tracks.length ? "LiveKit's client failed" : 'the room could not be joined';
    tell({ type: 'failed', fault, detail: causeOf(error) });
  }
}

async function join({ url, callerToken, listenerToken, tracks: count }: RelaySetup): Promise<void> {
  const [caller, listener] = await Promise.all([joinRoom(url, callerToken), joinRoom(url, listenerToken)]);
  const lost = (): void => fail(new RigError('the connection to the server was lost'));
  for (const room of [caller, listener]) {
    room.setMaxListeners(0).on(RoomEvent.Reconnecting, lost).on(RoomEvent.Disconnected, lost);
  }
  while (tracks.length < count) tracks.push(await openTrack(caller, listener, `caller-${tracks.length}`));
  poll(listener).catch(fail);
  while (tracks.some((track) => !track.readings.at(-1)?.emittedSamples)) await once(polls, 'read');
  await leadIn();
  tell({ type: 'joined' });
}

/** Opening tracks delays packets, which deepens the buffers. They cut that depth out again, best from silence. */
async function leadIn(): Promise<void> {
  const alteredMs = (): number =>
    tracks.map(({ readings }) => readings.at(-1)!).reduce((sum, it) => sum + it.concealedMs + it.stretchedMs, 0);
  const startMs = performance.now();
  let untilMs = startMs + LEAD_IN_MS.least;
  while (performance.now() < Math.min(untilMs, startMs + LEAD_IN_MS.most)) {
    const beforeMs = alteredMs();
    await once(polls, 'read');
    if (alteredMs() > beforeMs) untilMs = Math.max(untilMs, performance.now() + SETTLED_MS);
  }
}

async function openTrack(caller: Room, listener: Room, name: string): Promise<Track> {
  const [remote, microphone] = await Promise.all([
    subscribedTrack(listener, name),
    publishMicrophone(caller, name, SPEECH_RATE_HZ),
  ]);
  const recorder = new Recorder(remote, SPEECH_RATE_HZ);
  const streamId = await withDeadline(newStreamId(listener), NO_PACKETS_LIMIT_MS, NO_AUDIO);
  return { streamId, microphone, recorder, readings: [], lastPacketAtMs: performance.now() };
}

async function newStreamId(listener: Room): Promise<string> {
  for (;;) {
    await sleep(NEW_STREAM_POLL_MS);
    const ids = [...(await readCounters(listener)).keys()];
    const id = ids.find((id) => tracks.every((track) => track.streamId !== id));
    if (id) return id;
  }
}

async function poll(listener: Room): Promise<never> {
  for (;;) {
    const byStream = await readCounters(listener);
    for (const track of tracks) {
      const counters = byStream.get(track.streamId);
      if (counters) {
        const before = track.readings.at(-1)?.packetsReceived ?? 0;
        if (counters.packetsReceived > before) track.lastPacketAtMs = performance.now();
        track.readings.push({ ...counters, atMs: track.recorder.position / SAMPLES_PER_MS });
      }
      if (performance.now() - track.lastPacketAtMs > NO_PACKETS_LIMIT_MS) {
        throw new RigError(NO_AUDIO);
      }
    }
    polls.emit('read');
    await sleep(POLL_MS);
  }
}

async function send(index: number, pcm: Int16Array): Promise<void> {
  const track = tracks[index]!;
  const start = track.recorder.position;
  const startMs = start / SAMPLES_PER_MS;
  track.readings = track.readings.slice(-1);
  await track.microphone.play(pcm);
  const endMs = startMs + pcm.length / SAMPLES_PER_MS;
  do await once(polls, 'read');
  while (!hasPlayed(track, endMs));

  const recording: Recording = {
    pcm: track.recorder.takeFrom(start),
    readings: track.readings.map((reading) => ({ ...reading, atMs: reading.atMs - startMs })),
  };
  tell({ type: 'recorded', track: index, recording });
}

/** Whether what was sent at `sentMs` has come out of the jitter buffer. While nothing comes out, it has not. */
function hasPlayed({ readings, recorder }: Track, sentMs: number): boolean {
  const waitMs = bufferDelayMs(readings.at(-2)!, readings.at(-1)!);
  return waitMs !== undefined && recorder.length / SAMPLES_PER_MS >= sentMs + waitMs + TAIL_MS;
}
