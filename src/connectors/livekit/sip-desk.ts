// Stands in for the two methods of LiveKit's SIP service that ring a phone. Nothing is dialled.
import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import {
  CreateSIPParticipantRequest,
  SIPParticipantInfo,
  SIPTransferReason,
  SIPTransferStatus,
  TransferSIPParticipantRequest,
  TransferSIPParticipantResponse,
} from '@livekit/protocol';
import { TokenVerifier } from 'livekit-server-sdk';
import { CALLER_IDENTITY } from '../../livekit/endpoint-messages.js';
import type { ServerAccess } from '../../livekit/server/api.js';
import { machineMs } from '../../livekit/timeline.js';
import { CallFault } from '../../support/call-fault.js';
import { readBody, sendJson } from '../../support/loopback-server.js';
import { TRANSFER_FAILURES } from '../../witnesses/stand-ins.js';
import type { TransferEvent } from '../../witnesses/witness.js';
import type { Desk } from './front-door.js';
import type { RoomCall } from './room-call.js';

const METHOD = /\/twirp\/livekit\.SIP\/(Transfer|Create)SIPParticipant$/i;
const HTTP_STATUS = {
  invalid_argument: 400,
  unauthenticated: 401,
  permission_denied: 403,
  not_found: 404,
  deadline_exceeded: 408,
  resource_exhausted: 429,
};
const CODES = { busy: 'resource_exhausted', unanswered: 'deadline_exceeded', declined: 'permission_denied' } as const;

class TwirpError extends Error {
  constructor(
    readonly code: keyof typeof HTTP_STATUS,
    message: string,
    readonly meta?: Record<string, string>,
  ) {
    super(message);
  }
}

const newId = (prefix: string): string => `${prefix}_${randomBytes(6).toString('hex')}`;

/** Notes the attempt, and gives the error with which the scenario makes it fail. */
function ring(call: RoomCall, to: string, leg: TransferEvent['leg']): TwirpError | undefined {
  if (!to.trim()) throw new TwirpError('invalid_argument', 'there is no number to call');
  const outcome = call.setup.standIns?.transfers ?? 'connected';
  call.emit({ type: 'transfer', to, leg, connected: outcome === 'connected', atMs: machineMs() });
  if (outcome === 'connected') return undefined;
  const { code, status } = TRANSFER_FAILURES[outcome];
  return new TwirpError(CODES[outcome], `sip status: ${code}: ${status}`, {
    sip_status_code: String(code),
    sip_status: status,
  });
}

function transfer(
  { roomName, participantIdentity, transferTo }: TransferSIPParticipantRequest,
  calls: RoomCall[],
): TransferSIPParticipantResponse {
  const call = calls.find(({ room }) => room === roomName);
  if (!call || participantIdentity !== CALLER_IDENTITY)
    throw new TwirpError('not_found', 'the room has no such SIP participant');
  const failure = ring(call, transferTo, 'cold');
  if (failure) throw failure;
  return new TransferSIPParticipantResponse({
    transferId: newId('STR'),
    status: SIPTransferStatus.STS_TRANSFER_SUCCESSFUL,
    reason: SIPTransferReason.STR_COMPLETED,
  });
}

async function addLeg(asked: CreateSIPParticipantRequest, calls: RoomCall[]): Promise<SIPParticipantInfo> {
  const { roomName, sipCallTo } = asked;
  // A warm transfer rings the other party into a room of its own, which the frameworks name after the call's.
  const call = calls.length === 1 ? calls[0] : calls.find(({ room }) => roomName.includes(room));
  if (!call) {
    for (const each of calls)
      each.fail(new CallFault('a phone was rung into a room that belongs to no one call', 'Place one call at a time.'));
    throw new TwirpError('not_found', 'the room is of no call');
  }
  const failure = ring(call, sipCallTo, 'outbound');
  if (failure && asked.waitUntilAnswered) throw failure;
  const [participantIdentity, sipCallId] = [asked.participantIdentity || `sip_${sipCallTo}`, newId('SCL')];
  const attributes = {
    ...asked.participantAttributes,
    'sip.callID': sipCallId,
    'sip.callStatus': 'active',
    'sip.phoneNumber': sipCallTo,
  };
  if (!failure) await call.addSilentLeg(roomName, participantIdentity, attributes);
  return new SIPParticipantInfo({ participantId: newId('PA'), participantIdentity, roomName, sipCallId });
}

async function requireGrant({ headers }: IncomingMessage, { apiKey, apiSecret }: ServerAccess): Promise<void> {
  const token = headers.authorization?.replace(/^Bearer /i, '') ?? '';
  const grants = await new TokenVerifier(apiKey, apiSecret).verify(token).catch(() => undefined);
  if (!grants?.sip?.call) throw new TwirpError('unauthenticated', 'permissions denied');
}

export function sipDesk(server: () => ServerAccess, calls: ReadonlySet<RoomCall>): Desk {
  const answer: (isTransfer: boolean, ...args: Parameters<Desk>) => Promise<void> = async (
    isTransfer,
    request,
    response,
  ) => {
    const isJson = request.headers['content-type']?.includes('json');
    try {
      const body = (await readBody(request)) ?? Buffer.of();
      await requireGrant(request, server());
      const asked = isTransfer ? new TransferSIPParticipantRequest() : new CreateSIPParticipantRequest();
      if (isJson) asked.fromJsonString(body.toString(), { ignoreUnknownFields: true });
      else asked.fromBinary(body);
      const reply =
        asked instanceof TransferSIPParticipantRequest ? transfer(asked, [...calls]) : await addLeg(asked, [...calls]);
      response.writeHead(200, { 'content-type': `application/${isJson ? 'json' : 'protobuf'}` });
      response.end(isJson ? reply.toJsonString() : reply.toBinary());
    } catch (error) {
      if (!(error instanceof TwirpError)) throw error;
      sendJson(response, HTTP_STATUS[error.code], { code: error.code, msg: error.message, meta: error.meta });
    }
  };
  return (request, response) => {
    const [, verb] = METHOD.exec(decodeURIComponent(request.url!.split('?')[0]!)) ?? [];
    return verb ? answer(verb.toLowerCase() === 'transfer', request, response) : undefined;
  };
}
