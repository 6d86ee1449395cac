import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AccessToken } from 'livekit-server-sdk';
import { type Clip, concatSamples, fromPcm16, msToSamples, SPEECH_RATE_HZ } from '../audio/clip.js';
import { causeOf, InputError, RigError } from '../support/errors.js';
import { type Progress, silentProgress } from '../support/progress.js';
import { withDeadline } from '../support/deadline.js';
import { maskTokens, startMediaProcess } from './media-process.js';
import type { FromRecorder, ToRecorder } from './record-room-main.js';
import { acquireServer, givenServer } from './server/acquire.js';
import { hasRoom, participantsOf, type ServerAccess } from './server/rooms.js';

export interface RoomRecording {
  readonly room: string;
  /** The default is the only participant with audio, or else the first to have some. */
  readonly identity?: string;
  readonly durationMs: number;
  /** How long the room and the participant may take to appear. */
  readonly waitMs: number;
  readonly remote?: boolean;
  /** Ends the recording, and keeps it. */
  readonly signal?: AbortSignal;
  readonly progress: Progress;
}

const POLL_MS = 200;
/** However short the wait, joining and subscribing get this long. */
const JOIN_MS = 5000;
/** A track that gives no frames would never reach its duration. */
const OVERRUN_MS = 3000;
const LEAVE_MS = 1000;
const STOPPED = 'Stopped before any audio came, so nothing was recorded.';

async function usersServer(remote: boolean | undefined): Promise<ServerAccess> {
  if (!process.env.LIVEKIT_URL?.trim()) {
    throw new InputError("Recording needs the room's server: set LIVEKIT_URL, LIVEKIT_API_KEY and LIVEKIT_API_SECRET.");
  }
  try {
    if (givenServer({ remote, progress: silentProgress })) return await acquireServer({ remote });
  } catch (error) {
    // No server of our own can stand in for the one that has the room.
    if (error instanceof Error) error.message = error.message.replace(/, or unset .*/, '.');
    throw error;
  }
  throw new InputError('LIVEKIT_URL is not on this machine. Add --remote to record from it.');
}

/** Undefined where there is no such room. */
async function identitiesIn(server: ServerAccess, room: string): Promise<string[] | undefined> {
  try {
    if (!(await hasRoom(server, room))) return undefined;
    const participants = await participantsOf(server, room);
    return participants.filter(({ permission }) => !permission?.hidden).map(({ identity }) => identity);
  } catch (error) {
    if ((error as { status?: number }).status === 404) return undefined;
    throw new RigError(`The LiveKit server at ${server.url} stopped answering. Check it, and record again.`);
  }
}

/** Joining creates a room that is not there, and an empty one may close at any moment. */
async function waitForCompany(server: ServerAccess, recording: RoomRecording, untilMs: number): Promise<void> {
  const { room, waitMs, signal, progress } = recording;
  for (let poll = 0; ; poll++) {
    const identities = await identitiesIn(server, room);
    if (identities?.length) return;
    if (signal?.aborted) throw new RigError(STOPPED);
    if (performance.now() > untilMs) {
      const state = identities ? `The room "${room}" is still empty` : `There is no room "${room}"`;
      throw new RigError(`${state} after ${waitMs / 1000} s. Check its name, or give a longer --wait.`);
    }
    if (poll === 0) progress.notice(`Waiting up to ${waitMs / 1000} s for someone to join "${room}".`);
    await sleep(POLL_MS);
  }
}

/** A recorder takes no place in a full room and keeps no room open, and an agent does not take it for its caller. */
function recorderToken({ apiKey, apiSecret }: ServerAccess, room: string): Promise<string> {
  const token = new AccessToken(apiKey, apiSecret, { identity: `voicelane-recorder-${randomUUID()}`, ttl: '10m' });
  token.addGrant({ room, roomJoin: true, hidden: true, recorder: true });
  token.addGrant({ canSubscribe: true, canPublish: false, canPublishData: false });
  return token.toJwt();
}

async function whyNoAudio(server: ServerAccess, { room, identity, waitMs }: RoomRecording): Promise<string> {
  const present = (await identitiesIn(server, room))?.join(', ') || 'nobody';
  const who = identity === undefined ? 'No audio came' : `No audio came from "${identity}"`;
  return `${who} in ${waitMs / 1000} s. In the room: ${present}. Check --participant, or give a longer --wait.`;
}

/** Records one participant of a room on the user's server at 16 kHz. Whatever ends it, what was heard is kept. */
export async function recordRoom(recording: RoomRecording): Promise<Clip> {
  const { room, identity, durationMs, signal, progress } = recording;
  const server = await usersServer(recording.remote);
  const untilMs = performance.now() + recording.waitMs;
  const blocks: Float32Array[] = [];
  const wantedSamples = msToSamples(durationMs, SPEECH_RATE_HZ);
  let heardSamples = 0;
  let chosen = '';
  let timer: NodeJS.Timeout | undefined;
  let end!: (why: FromRecorder | 'time' | 'stopped') => void;
  const ended = new Promise<Parameters<typeof end>[0]>((resolve) => (end = resolve));
  const stop = (): void => end('stopped');

  // Started first, so that loading LiveKit's client costs none of the speech.
  const child = startMediaProcess<FromRecorder>('record-room-main.js', server.url, process.env, (message) => {
    if (message.type === 'chosen') return void (chosen = message.identity);
    if (message.type !== 'audio') return end(message);
    if (blocks.length === 0) {
      clearTimeout(timer);
      timer = setTimeout(end, durationMs + OVERRUN_MS, 'time');
      progress.notice(`Recording ${chosen} until they leave, for ${durationMs / 1000} s at most. Ctrl-C ends it too.`);
    }
    blocks.push(fromPcm16(message.pcm));
    if ((heardSamples += message.pcm.length) >= wantedSamples) end('time');
  });
  const send = (message: ToRecorder): void => void child.process.send(message, () => {});
  try {
    signal?.addEventListener('abort', stop);
    await waitForCompany(server, recording, untilMs);
    if (signal?.aborted) throw new RigError(STOPPED);
    send({ type: 'join', url: server.url, token: await recorderToken(server, room), identity });
    timer = setTimeout(end, Math.max(JOIN_MS, untilMs - performance.now()), 'time');
    const why = await ended;
    if (typeof why === 'object' && why.type === 'ambiguous') {
      throw new InputError(
        `Several participants have audio: ${why.identities.join(', ')}. Name one with --participant.`,
      );
    }
    const failure = typeof why === 'object' && why.type === 'failed' ? why : undefined;
    if (heardSamples > 0) {
      if (failure) progress.notice(`The recording ended early, as ${failure.fault}. What came before is kept.`);
      return { samples: concatSamples(blocks).subarray(0, wantedSamples), sampleRateHz: SPEECH_RATE_HZ };
    }
    if (failure) {
      const detail = failure.detail ? ` (${maskTokens(causeOf(failure.detail))})` : '';
      throw new RigError(`Nothing was recorded, as ${failure.fault}${detail}. Check the server, and record again.`);
    }
    if (why === 'time') throw new RigError(await whyNoAudio(server, recording));
    throw new RigError(why === 'stopped' ? STOPPED : 'The call ended before any audio came. Start recording sooner.');
  } finally {
    signal?.removeEventListener('abort', stop);
    // A client that is only killed lingers in the room until the server gives up on it.
    send({ type: 'leave' });
    await withDeadline(child.exited, LEAVE_MS, 'the recorder did not leave').catch(() => child.stop());
    clearTimeout(timer);
  }
}
