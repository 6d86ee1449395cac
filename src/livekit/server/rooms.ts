import { randomUUID } from 'node:crypto';
import {
  AgentDispatch,
  CreateAgentDispatchRequest,
  CreateRoomRequest,
  DeleteAgentDispatchRequest,
  DeleteRoomRequest,
  ListAgentDispatchRequest,
  ListAgentDispatchResponse,
  ListParticipantsRequest,
  ListParticipantsResponse,
  ListRoomsRequest,
  ListRoomsResponse,
  type ParticipantInfo,
} from '@livekit/protocol';
import { AccessToken } from 'livekit-server-sdk';
import { callApi, type ServerAccess } from './api.js';

export type { ServerAccess };

/** A newer server has more fields. */
const LENIENT = { ignoreUnknownFields: true };
/** The server removes a room that we were killed before deleting. */
const EMPTY_ROOM_SECONDS = 60;
/** A room that asks for no agent is given to every worker without a name, so ours ask for one that does not exist. */
const NO_AGENT = 'voicelane-no-agent';

export async function hasRoom(server: ServerAccess, room: string): Promise<boolean> {
  const json = await callApi(
    server,
    'RoomService/ListRooms',
    { roomList: true },
    new ListRoomsRequest({ names: [room] }),
  );
  return ListRoomsResponse.fromJsonString(json, LENIENT).rooms.length > 0;
}

export async function participantsOf(server: ServerAccess, room: string): Promise<ParticipantInfo[]> {
  const message = new ListParticipantsRequest({ room });
  const json = await callApi(server, 'RoomService/ListParticipants', { roomAdmin: true, room }, message);
  return ListParticipantsResponse.fromJsonString(json, LENIENT).participants;
}

/** Resolves if the server answers and accepts the keys. */
export async function checkAccess(server: ServerAccess): Promise<void> {
  await hasRoom(server, 'voicelane');
}

/** Creates a room with a name of its own, and gives the name. */
export async function createRoom(
  server: ServerAccess,
  options: { maxParticipants?: number; metadata?: string } = {},
): Promise<string> {
  const name = `voicelane-${randomUUID()}`;
  const agents = [{ agentName: NO_AGENT }];
  const message = new CreateRoomRequest({ ...options, name, agents, emptyTimeout: EMPTY_ROOM_SECONDS });
  await callApi(server, 'RoomService/CreateRoom', { roomCreate: true }, message);
  return name;
}

export async function deleteRoom(server: ServerAccess, room: string): Promise<void> {
  await callApi(server, 'RoomService/DeleteRoom', { roomCreate: true }, new DeleteRoomRequest({ room }));
}

/** A request for an agent to join a room. The server offers it to the workers once, and never again. */
export interface Dispatch {
  jobId(): Promise<string | undefined>;
  withdraw(): Promise<void>;
}

/** An empty `agentName` asks for a worker without a name. */
export async function dispatchAgent(
  server: ServerAccess,
  room: string,
  agentName: string,
  metadata?: string,
): Promise<Dispatch> {
  const call = (method: string, message: Parameters<typeof callApi>[3]): Promise<string> =>
    callApi(server, `AgentDispatchService/${method}`, { roomAdmin: true, room }, message);
  const created = await call('CreateDispatch', new CreateAgentDispatchRequest({ room, agentName, metadata }));
  const dispatchId = AgentDispatch.fromJsonString(created, LENIENT).id;
  return {
    async jobId() {
      const json = await call('ListDispatch', new ListAgentDispatchRequest({ dispatchId, room }));
      return ListAgentDispatchResponse.fromJsonString(json, LENIENT).agentDispatches[0]?.state?.jobs[0]?.id;
    },
    withdraw: async () => void (await call('DeleteDispatch', new DeleteAgentDispatchRequest({ dispatchId, room }))),
  };
}

/** A token that lets `identity` publish and subscribe in one room. With `sipAttributes`, it is a phone caller's. */
export function joinToken(
  server: ServerAccess,
  room: string,
  identity: string,
  sipAttributes?: Readonly<Record<string, string>>,
): Promise<string> {
  const token = new AccessToken(server.apiKey, server.apiSecret, { identity, ttl: '10m', attributes: sipAttributes });
  token.addGrant({ room, roomJoin: true, canPublish: true, canSubscribe: true });
  if (sipAttributes) {
    token.kind = 'sip';
    token.addGrant({ canManageAgentSession: true });
  }
  return token.toJwt();
}
