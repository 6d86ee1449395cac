import type { Room } from '@livekit/rtc-node';
import { withDeadline } from '../../support/deadline.js';
import { type EndpointSetup, MAX_MESSAGE_BYTES, type RoomMessage } from '../endpoint-messages.js';
import { MessageMeter } from '../message-meter.js';
import { machineMs } from '../timeline.js';

/** A byte stream is written in one go. A text stream lasts as long as the speech that it follows. */
const BYTE_STREAM_LIMIT_MS = 5000;
/** Most streams give no event: interim transcripts, metrics and answers to our own requests. */
export const MOST_STREAMED = { messages: 200_000, bytes: 256 * 2 ** 20 };

/**
 * Hands on each stream of the setup's topics once it has ended: byte streams in the order in which they began.
 * Past a limit, `onFlood` is told which, once, and nothing more is kept.
 */
export function readStreams(
  room: Room,
  setup: EndpointSetup,
  onMessage: (message: RoomMessage) => void,
  onFlood: (excess: string) => void,
): void {
  const meter = new MessageMeter(MOST_STREAMED);
  let isFlooded = false;
  const floods = (excess: string | undefined): boolean => {
    if (excess && !isFlooded) onFlood(excess);
    return (isFlooded ||= excess !== undefined);
  };

  /** Reads to the end whatever it keeps, or LiveKit's client would hold the rest. */
  async function readBounded<Part extends string | Uint8Array>(
    reader: AsyncIterable<Part>,
  ): Promise<Part[] | undefined> {
    let parts: Part[] | undefined = floods(meter.addMessage(machineMs())) ? undefined : [];
    let bytes = 0;
    try {
      for await (const part of reader) {
        const size = Buffer.byteLength(part);
        const isTooLong = (bytes += size) > MAX_MESSAGE_BYTES;
        // A session's long history costs only the view of its tools. A lost transcript would pass for silence.
        if (isTooLong && typeof part === 'string') floods(`a message of over ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`);
        if (floods(meter.addBytes(size)) || isTooLong) parts = undefined;
        parts?.push(part);
      }
      return parts;
    } catch {
      return undefined;
    }
  }

  const handOn = (message: RoomMessage): void => void (isFlooded || onMessage(message));
  for (const topic of setup.textTopics) {
    room.registerTextStreamHandler(topic, (reader, { identity }) => {
      const opened = { topic, from: identity, attributes: reader.info.attributes ?? {}, openedAtMs: machineMs() };
      void readBounded(reader).then((parts) => handOn({ ...opened, atMs: machineMs(), body: parts?.join('') }));
    });
  }
  let last = Promise.resolve();
  for (const topic of setup.byteTopics) {
    room.registerByteStreamHandler(topic, (reader, { identity }) => {
      const opened = { topic, from: identity, attributes: reader.info.attributes ?? {}, openedAtMs: machineMs() };
      const read = withDeadline(readBounded(reader), BYTE_STREAM_LIMIT_MS, 'a stream never ended').catch(
        () => undefined,
      );
      last = last.then(async () => {
        const parts = await read;
        handOn({ ...opened, atMs: machineMs(), body: parts && Buffer.concat(parts) });
      });
    });
  }
}
