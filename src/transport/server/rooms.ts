import { randomUUID } from 'node:crypto';
import { AccessToken, AgentDispatchClient, RoomAgentDispatch, RoomServiceClient } from 'livekit-server-sdk';

/** Where a LiveKit server is, and its keys. */
export interface ServerAccess {
  readonly url: string;
  readonly apiKey: string;
  readonly apiSecret: string;
}

const REQUEST_TIMEOUT_SECONDS = 4;
/** The server removes a room that we were killed before deleting. */
const EMPTY_ROOM_SECONDS = 60;
/** A room that asks for no agent is given to every worker without a name, so ours ask for one that does not exist. */
const NO_AGENT = 'voicelane-no-agent';

function roomService({ url, apiKey, apiSecret }: ServerAccess): RoomServiceClient {
  return new RoomServiceClient(url, apiKey, apiSecret, { requestTimeout: REQUEST_TIMEOUT_SECONDS });
}

/** Resolves if the server answers and accepts the keys. */
export async function checkAccess(server: ServerAccess): Promise<void> {
  await roomService(server).listRooms(['voicelane']);
}

/** Creates a room with a name of its own, and gives the name. */
export async function createRoom(
  server: ServerAccess,
  options: { maxParticipants?: number; metadata?: string } = {},
): Promise<string> {
  const name = `voicelane-${randomUUID()}`;
  const agents = [new RoomAgentDispatch({ agentName: NO_AGENT })];
  await roomService(server).createRoom({ ...options, name, agents, emptyTimeout: EMPTY_ROOM_SECONDS });
  return name;
}

export async function deleteRoom(server: ServerAccess, room: string): Promise<void> {
  await roomService(server).deleteRoom(room);
}

/** A request for an agent to join a room. The server offers it to the workers once, and never again. */
export interface Dispatch {
  isTaken(): Promise<boolean>;
  withdraw(): Promise<void>;
}

/** An empty `agentName` asks for a worker without a name. */
export async function dispatchAgent(
  server: ServerAccess,
  room: string,
  agentName: string,
  metadata?: string,
): Promise<Dispatch> {
  const { url, apiKey, apiSecret } = server;
  const client = new AgentDispatchClient(url, apiKey, apiSecret, { requestTimeout: REQUEST_TIMEOUT_SECONDS });
  const { id } = await client.createDispatch(room, agentName, { metadata });
  return {
    isTaken: async () => Boolean((await client.getDispatch(id, room))?.state?.jobs.length),
    withdraw: () => client.deleteDispatch(id, room),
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
