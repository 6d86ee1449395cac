// Whether a transfer or a request is one that a scenario means.
import { matchesRoute } from '../witnesses/stand-ins.js';
import type { AgentEvent, RequestEvent } from '../witnesses/witness.js';
import { type CallLog, turnSpan } from './call-log.js';
import { wrongArguments } from './scenario/matching.js';
import { isRegex, matchesPattern } from './scenario/patterns.js';
import type { RequestMatch, TransferMatch } from './scenario/scenario.js';

/** Without its scheme and parameters, and a number without its marks. */
function partsOf(address: string): { user: string; host?: string } {
  const [user = '', host] = address
    .trim()
    .replace(/^<?(sips?|tel):|[;>].*$/gi, '')
    .toLowerCase()
    .split('@');
  return { user: /^[+\d\s().-]+$/.test(user) ? user.replace(/\D/g, '') : user, host };
}

/** A number is met by a SIP address of that number on any host. */
export function matchesTransfer({ to }: TransferMatch, made: { to: string }): boolean {
  if (to === undefined || isRegex(to)) return to === undefined || matchesPattern(to, made.to);
  const [wanted, given] = [partsOf(to), partsOf(made.to)];
  return wanted.user === given.user && (wanted.host ?? given.host) === given.host;
}

/** For a prohibition, which also means the number with or without its country code. */
export function mayBeTransfer(match: TransferMatch, made: { to: string }): boolean {
  const [short = '', long = ''] = [match.to ?? '', made.to]
    .map((to) => partsOf(to).user.replace(/^0+/, ''))
    .sort((a, b) => a.length - b.length);
  return matchesTransfer(match, made) || (/^\d{7,}$/.test(short) && long.endsWith(short));
}

export const asCall = ({ name }: RequestMatch, { query, body }: RequestEvent): { name: string; args: object } => ({
  name,
  args: { query, body },
});

export const matchesRequest = (match: RequestMatch, request: RequestEvent): boolean =>
  matchesRoute(match.name, request) && wrongArguments(match, asCall(match, request)).length === 0;

/** Those from the start of a turn on, as a careful agent asks first. With no turn, all. */
export function since<Event extends AgentEvent>(events: readonly Event[], log: CallLog, turn?: number): Event[] {
  const startMs = turn === undefined ? 0 : (turnSpan(log, turn)?.startMs ?? Infinity);
  return events.filter(({ atMs }) => atMs >= startMs);
}
