import { setTimeout as sleep } from 'node:timers/promises';
import {
  AudioStream,
  DisconnectReason,
  type RemoteParticipant,
  type RemoteTrack,
  type RemoteTrackPublication,
  Room,
  RoomEvent,
  RpcError,
  TrackKind,
} from '@livekit/rtc-node';
import { SPEECH_RATE_HZ } from '../../audio/clip.js';
import { causeOf, RigError } from '../../support/errors.js';
import type { EndpointSetup, FromEndpoint, ToEndpoint } from '../endpoint-messages.js';
import { readCounters } from './counters.js';
import { type Microphone, publishMicrophone } from './microphone.js';
import { joinRoom } from './room.js';
import { readStreams } from './streams.js';
import { machineMs, ReceiveClock, SAMPLES_PER_MS, SendClock, type TimedAudio } from '../timeline.js';

const POLL_MS = 150;
/** A digit's code is its place here. */
const DTMF_DIGITS = '0123456789*#ABCD';
/** The frameworks' track for ambience and typing sounds, which are not the agent's speech. */
const BACKGROUND_TRACK = 'background_audio';
const ON_PURPOSE = [
  DisconnectReason.CLIENT_INITIATED,
  DisconnectReason.ROOM_DELETED,
  DisconnectReason.PARTICIPANT_REMOVED,
];

/** Participants join one at a time, as a crowd of them would stall the calls under way. */
let joining = Promise.resolve();

/** One participant of a two-way call. It does nothing but move audio and messages, and gives the taker of its orders. */
export function createParticipant(tell: (message: FromEndpoint) => void): (message: ToEndpoint) => void {
  const room = new Room();
  const sendClock = new SendClock();
  let microphone: Microphone | undefined;
  let peer: string | undefined;
  let voice: RemoteTrackPublication | undefined;
  let isListening = false;
  /** The track whose frames are being passed on, from its first. */
  let flowing: RemoteTrack | undefined;
  let hasEnded = false;
  let playing = Promise.resolve();
  let sending = Promise.resolve();
  let filling: NodeJS.Timeout | undefined;

  return (message) => {
    if (message.type === 'join') joining = joining.then(() => (hasEnded ? undefined : join(message))).catch(fail);
    else if (message.type === 'leave') void leave().catch(() => {});
    else if (message.type === 'play') playing = playing.then(() => play(message)).catch(fail);
    else if (message.type === 'probe') void probe();
    else if (message.type === 'listen') {
      isListening = true;
      chooseVoice();
    } else sending = sending.then(() => send(message)).catch(failUnlessEnding);
  };

  async function leave(): Promise<void> {
    hasEnded = true;
    await joining;
    clearInterval(filling);
    await Promise.all([room.disconnect(), playing.then(() => microphone?.close())]);
  }

  function fail(error: unknown): void {
    if (hasEnded) return;
    if (error instanceof RigError) return tell({ type: 'failed', fault: error.message });
    const fault = microphone ? "LiveKit's client failed" : 'the room could not be joined';
    tell({ type: 'failed', fault, detail: causeOf(error) });
  }

  /** A call into a room that is being closed fails just before the room says why. */
  async function failUnlessEnding(error: unknown): Promise<void> {
    await sleep(POLL_MS);
    fail(error);
  }

  function end(reason = DisconnectReason.UNKNOWN_REASON): void {
    if (hasEnded) return;
    hasEnded = true;
    flowing = undefined;
    tell({
      type: 'ended',
      atMs: machineMs(),
      onPurpose: ON_PURPOSE.includes(reason),
      reason: DisconnectReason[reason],
    });
  }

  async function join(setup: EndpointSetup): Promise<void> {
    const lost = (): void => fail(new RigError('the connection to the server was lost'));
    readStreams(
      room,
      setup,
      (message) => tell({ type: 'message', message }),
      (excess) => tell({ type: 'failed', fault: `the agent sent ${excess}`, detail: 'Look for a loop in it' }),
    );
    room
      .on(RoomEvent.ParticipantConnected, meet)
      .on(
        RoomEvent.ParticipantAttributesChanged,
        (_, participant) => participant.identity === peer && meet(participant),
      )
      .on(
        RoomEvent.ParticipantDisconnected,
        ({ identity, disconnectReason }) => identity === peer && end(disconnectReason),
      )
      .on(RoomEvent.TrackPublished, chooseVoice)
      .on(RoomEvent.TrackUnpublished, ({ sid }) => {
        if (sid === voice?.sid) voice = flowing = undefined;
        chooseVoice();
      })
      .on(RoomEvent.TrackSubscribed, (track) => void hear(track, setup.frameMs).catch(failUnlessEnding))
      .on(RoomEvent.LocalTrackSubscribed, () => tell({ type: 'peer-subscribed' }))
      .on(RoomEvent.DtmfReceived, (_, digit) => tell({ type: 'dtmf', digit }))
      .on(RoomEvent.Reconnecting, lost)
      .on(RoomEvent.Disconnected, (reason) => (ON_PURPOSE.includes(reason) ? end(reason) : lost()));
    await joinRoom(setup.url, setup.token, room, false);
    room.remoteParticipants.forEach(meet);
    microphone = await publishMicrophone(room, 'microphone', SPEECH_RATE_HZ);
    fillSilence(setup.frameMs);
    poll().catch(failUnlessEnding);
    tell({ type: 'joined' });
  }

  function meet({ identity, attributes }: Pick<RemoteParticipant, 'identity' | 'attributes'>): void {
    peer ??= identity;
    if (identity === peer) tell({ type: 'peer', atMs: machineMs(), identity, attributes });
    chooseVoice();
  }

  /** Subscribes to one track alone, since the counters do not say which track is which. */
  function chooseVoice(): void {
    if (voice || hasEnded) return;
    const found = [...room.remoteParticipants.values()]
      .flatMap((participant) => [...participant.trackPublications.values()])
      .find(({ kind, name }) => kind === TrackKind.KIND_AUDIO && name !== BACKGROUND_TRACK);
    if (found) tell({ type: 'peer-published' });
    if (found && isListening) (voice = found).setSubscribed(true);
  }

  async function hear(track: RemoteTrack, frameMs: number): Promise<void> {
    const clock = new ReceiveClock();
    const publication = voice;
    for await (const { data } of new AudioStream(track, { sampleRate: SPEECH_RATE_HZ, frameSizeMs: frameMs })) {
      if (hasEnded || voice !== publication) break;
      flowing = track;
      const { atMs, lost } = clock.place(data.length, machineMs());
      if (lost) tell({ type: 'lost', way: 'in', span: lost });
      tell({ type: 'audio', atMs, pcm: data });
    }
    if (flowing === track) flowing = undefined;
  }

  /** Kept a frame behind, so that it cannot cover the first frame of a track. Whoever joins these fills any gap. */
  function fillSilence(frameMs: number): void {
    const pcm = new Int16Array(frameMs * SAMPLES_PER_MS);
    filling = setInterval(() => flowing || tell({ type: 'audio', atMs: machineMs() - 2 * frameMs, pcm }), frameMs);
  }

  async function poll(): Promise<void> {
    while (!hasEnded) {
      if (flowing) {
        const askedAtMs = machineMs();
        const counters = [...(await readCounters(room)).values()].at(-1);
        if (counters) tell({ type: 'reading', reading: { ...counters, atMs: (askedAtMs + machineMs()) / 2 } });
      }
      await sleep(POLL_MS);
    }
  }

  /** Each of LiveKit's clients refuses a method that it does not have, with no code of the agent's. */
  async function probe(): Promise<void> {
    const request = { destinationIdentity: peer ?? '', method: 'voicelane.probe', payload: '' };
    const answer: unknown = await room.localParticipant?.performRpc(request).catch((error: unknown) => error);
    if (answer instanceof RpcError && answer.code === RpcError.ErrorCode.UNSUPPORTED_METHOD)
      tell({ type: 'peer-alive' });
  }

  async function play(audio: TimedAudio): Promise<void> {
    if (hasEnded) return;
    const { pcm, lost } = sendClock.fit(audio, machineMs());
    if (lost) tell({ type: 'lost', way: 'out', span: lost });
    await microphone!.queue(pcm);
  }

  async function send(message: Extract<ToEndpoint, { type: 'text' | 'dtmf' | 'bytes' }>): Promise<void> {
    if (message.type !== 'bytes') await sleep(Math.max(0, message.atMs - machineMs()));
    if (hasEnded) return;
    const self = room.localParticipant!;
    if (message.type === 'dtmf') return self.publishDtmf(DTMF_DIGITS.indexOf(message.digit), message.digit);
    if (message.type === 'text') return void (await self.sendText(message.text, { topic: message.topic }));
    const writer = await self.streamBytes({ topic: message.topic, name: 'voicelane' });
    await writer.write(message.bytes);
    await writer.close();
  }
}
