import {
  AudioFrame,
  AudioSource,
  LocalAudioTrack,
  type Room,
  TrackPublishOptions,
  TrackSource,
} from '@livekit/rtc-node';
import { msToSamples } from '../../audio/clip.js';
import { withDeadline } from '../../support/deadline.js';
import { JOIN_LIMIT_MS } from './room.js';

/** A published microphone track. It sends silence while it has nothing to play. */
export interface Microphone {
  /** Resolves when the last sample is queued, up to a second before it is sent. One call at a time. */
  play(pcm: Int16Array): Promise<void>;
  /** Adds a piece of a longer stream to the queue as it is, without padding. One call at a time. */
  queue(pcm: Int16Array): Promise<void>;
  close(): Promise<void>;
}

/** A native timer drains the queue, so a pause of the event loop shorter than this leaves no gap. */
const QUEUE_MS = 1000;
const FRAME_MS = 500;
/** The timer takes this much at a time, and holds back a shorter rest. */
const TICK_MS = 10;
const CAPTURE_LIMIT_MS = 5000;

export async function publishMicrophone(room: Room, name: string, sampleRateHz: number): Promise<Microphone> {
  const source = new AudioSource(sampleRateHz, 1, QUEUE_MS);
  // Without DTX packets flow in silence too, so that a gap always means a fault.
  const options = new TrackPublishOptions({ source: TrackSource.SOURCE_MICROPHONE, dtx: false });
  const track = LocalAudioTrack.createAudioTrack(name, source);
  const published = room.localParticipant!.publishTrack(track, options);
  await withDeadline(published, JOIN_LIMIT_MS, 'a track could not be published in time');

  const frameLength = msToSamples(FRAME_MS, sampleRateHz);
  const tickLength = msToSamples(TICK_MS, sampleRateHz);
  const queue = async (pcm: Int16Array): Promise<void> => {
    // A copy, because AudioFrame ignores the offset of a view.
    const queued = source.captureFrame(new AudioFrame(pcm.slice(), sampleRateHz, 1, pcm.length));
    await withDeadline(queued, CAPTURE_LIMIT_MS, 'the sender stopped taking audio');
  };
  return {
    queue,
    close: () => track.close(true),
    async play(pcm) {
      for (let start = 0; start < pcm.length; start += frameLength) {
        const part = pcm.subarray(start, start + frameLength);
        const frame = new Int16Array(Math.ceil(part.length / tickLength) * tickLength);
        frame.set(part);
        await queue(frame);
      }
    },
  };
}
