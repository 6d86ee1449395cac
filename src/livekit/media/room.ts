import { type RemoteTrack, Room, RoomEvent } from '@livekit/rtc-node';
import { withDeadline } from '../../support/deadline.js';

export const JOIN_LIMIT_MS = 15_000;

/** Joins a room. Pass a `room` of your own to attach its handlers before anything can happen. */
export async function joinRoom(url: string, token: string, room = new Room(), autoSubscribe = true): Promise<Room> {
  const joined = room.connect(url, token, { autoSubscribe, dynacast: false });
  await withDeadline(joined, JOIN_LIMIT_MS, 'the room could not be joined in time');
  return room;
}

/** The track of this name, once `room` has subscribed to it. Call it before the track is published. */
export function subscribedTrack(room: Room, name: string): Promise<RemoteTrack> {
  const subscribed = new Promise<RemoteTrack>((resolve) => {
    room.on(RoomEvent.TrackSubscribed, function take(track, publication) {
      if (publication.name !== name) return;
      room.off(RoomEvent.TrackSubscribed, take);
      resolve(track);
    });
  });
  return withDeadline(subscribed, JOIN_LIMIT_MS, 'a published track never reached the listener');
}
