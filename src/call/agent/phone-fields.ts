// The fields of an agent's file that reach it as a phone does.
import { z } from 'zod';
import type { AgentAccess } from '../../connectors/kind.js';
import { CARRIER_NAMES, type CarrierName, CARRIERS } from '../../phone/carriers.js';
import { sipProblem } from '../../phone/sip/target.js';
import type { Checked } from '../../support/yaml-file.js';

export interface PhoneDefinition {
  /** A carrier's media WebSocket: its `url`, or the `webhook` that names it. */
  readonly websocket?: {
    readonly url?: string;
    readonly webhook?: string;
    readonly protocol: CarrierName;
    readonly parameters?: Readonly<Record<string, string>>;
  };
  /** Such as `sip:agent@127.0.0.1:5060`. */
  readonly sip?: string;
}

const address = (scheme: RegExp, example: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .trim()
    .refine((text) => scheme.test(text) && URL.canParse(text), `must be an address such as ${example}.`)
    .optional();

export const phoneFields = {
  websocket: z
    .strictObject({
      url: address(/^wss?:/i, 'ws://127.0.0.1:7860/ws').describe("The bot's media socket."),
      webhook: address(/^https?:/i, 'http://127.0.0.1:7860/').describe(
        "In place of url: gets the carrier's request for an incoming call.",
      ),
      protocol: z.enum(CARRIER_NAMES).describe('The carrier that Voicelane plays.'),
      parameters: z.record(z.string(), z.string()).optional().describe("The stream's custom parameters."),
    })
    .optional()
    .describe("A bot behind a carrier's media WebSocket. command may start it."),
  sip: z.string().trim().optional().describe('An address such as sip:agent@127.0.0.1:5060. command may start it.'),
};

export function buildPhoneAccess({
  value: { websocket, sip, command },
  refuse,
}: Checked<PhoneDefinition & { command?: string }>): AgentAccess['runs'] | undefined {
  if (sip !== undefined) {
    const problem = sipProblem(sip);
    if (problem) throw refuse(['sip'], problem);
    return { kind: 'sip', uri: sip, command };
  }
  if (!websocket) return undefined;
  const { url, webhook, protocol, parameters = {} } = websocket;
  if ((url === undefined) === (webhook === undefined)) throw refuse(['websocket'], 'needs one of url and webhook.');
  if (webhook && !CARRIERS[protocol].incoming)
    throw refuse(['websocket', 'webhook'], `is not posted by ${protocol}. Give the socket as url.`);
  return { kind: 'websocket', url: url ?? webhook!, protocol, parameters, command };
}
