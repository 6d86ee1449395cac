// A hidden listener in a user's room. It keeps LiveKit's client apart from the main process, and passes on one voice.
import {
  AudioStream,
  DisconnectReason,
  type RemoteParticipant,
  type RemoteTrack,
  type RemoteTrackPublication,
  Room,
  RoomEvent,
  TrackKind,
  TrackSource,
} from '@livekit/rtc-node';
import { SPEECH_RATE_HZ } from '../audio/clip.js';
import { causeOf } from '../support/errors.js';
import type { MediaFailure } from './media-process.js';
import { joinRoom } from './media/room.js';

export type ToRecorder = { type: 'join'; url: string; token: string; identity?: string } | { type: 'leave' };

export type FromRecorder =
  | { type: 'chosen'; identity: string }
  | { type: 'ambiguous'; identities: string[] }
  | { type: 'audio'; pcm: Int16Array }
  /** The participant left, or the room was closed. */
  | { type: 'ended' }
  | MediaFailure;

const FRAME_MS = 20;
/** The frameworks' track for ambience and typing sounds. */
const BACKGROUND_TRACK = 'background_audio';
const CLOSED = [DisconnectReason.ROOM_DELETED, DisconnectReason.ROOM_CLOSED, DisconnectReason.PARTICIPANT_REMOVED];

const room = new Room();
let chosen: string | undefined;
let voice: RemoteTrackPublication | undefined;

const tell = (message: FromRecorder): void => void process.send!(message);
const failing = (fault: string) => (error: unknown) => tell({ type: 'failed', fault, detail: causeOf(error) });

process.on('message', (message: ToRecorder) => {
  if (message.type === 'join') join(message).catch(failing('the room could not be joined'));
  else void Promise.allSettled([room.disconnect()]).then(() => process.kill(process.pid, 'SIGKILL'));
});

function voiceOf({ trackPublications }: RemoteParticipant): RemoteTrackPublication | undefined {
  const audio = [...trackPublications.values()].filter(
    ({ kind, name }) => kind === TrackKind.KIND_AUDIO && name !== BACKGROUND_TRACK,
  );
  return audio.find(({ source }) => source === TrackSource.SOURCE_MICROPHONE) ?? audio[0];
}

function choose(identity = chosen): void {
  if (voice) return;
  const speakers = [...room.remoteParticipants.values()].filter(
    (participant) => voiceOf(participant) && (identity === undefined || participant.identity === identity),
  );
  const [speaker] = speakers;
  if (!speaker) return;
  if (speakers.length > 1) return tell({ type: 'ambiguous', identities: speakers.map((one) => one.identity).sort() });
  if (chosen === undefined) tell({ type: 'chosen', identity: (chosen = speaker.identity) });
  (voice = voiceOf(speaker)!).setSubscribed(true);
}

async function hear(track: RemoteTrack): Promise<void> {
  const publication = voice;
  for await (const { data } of new AudioStream(track, { sampleRate: SPEECH_RATE_HZ, frameSizeMs: FRAME_MS })) {
    if (voice !== publication) break;
    tell({ type: 'audio', pcm: data });
  }
}

async function join({ url, token, identity }: Extract<ToRecorder, { type: 'join' }>): Promise<void> {
  const lost = (): void => tell({ type: 'failed', fault: 'the connection to the server was lost' });
  room
    .on(RoomEvent.TrackPublished, () => choose(identity))
    .on(RoomEvent.TrackUnpublished, ({ sid }) => {
      if (sid === voice?.sid) voice = undefined;
      choose(identity);
    })
    .on(RoomEvent.TrackSubscribed, (track) => void hear(track).catch(failing("LiveKit's client failed")))
    .on(RoomEvent.ParticipantDisconnected, (participant) => participant.identity === chosen && tell({ type: 'ended' }))
    .on(RoomEvent.Reconnecting, lost)
    .on(RoomEvent.Disconnected, (reason) => (CLOSED.includes(reason) ? tell({ type: 'ended' }) : lost()));
  await joinRoom(url, token, room, false);
  choose(identity);
}
