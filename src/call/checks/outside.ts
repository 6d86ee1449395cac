// What the agent did beyond the line: transfers, and requests to its back end.
import { matchesRoute } from '../../witnesses/stand-ins.js';
import type { RequestEvent, TransferEvent } from '../../witnesses/witness.js';
import { type CallLog, requestsOf, toolCalls, transfersOf, withoutLateEvents } from '../call-log.js';
import { expectedRequests, expectedTransfers, numbered, type Placed } from '../expected.js';
import { asCall, matchesRequest, matchesTransfer, mayBeTransfer, since } from '../outside.js';
import type { RequestExpectation, RequestMatch, Scenario, TransferMatch } from '../scenario/scenario.js';
import { matchesForbidden } from '../scenario/tool-names.js';
import { type Check, failed, type Finding, passed, unobserved } from './check.js';
import { often, withOtherArguments } from './tools.js';

/** It is the agent's attempt that is judged, whether or not the scenario lets it connect. */
function judgeTransfer({ expected, turn }: Placed<TransferMatch>, scenario: Scenario, log: CallLog): Finding {
  const isWanted = (made: TransferEvent): boolean => matchesTransfer(expected, made);
  const stray = transfersOf(log).find(
    (made) => !expectedTransfers(scenario).some((it) => matchesTransfer(it.expected, made)),
  );
  if (stray) return failed('wrong', 'the call was transferred to another number', `${stray.to}, not ${expected.to}`);
  if (since(transfersOf(withoutLateEvents(log)), log, turn).some(isWanted)) return passed('the call was transferred');
  return since(transfersOf(log), log, turn).length < transfersOf(log).length
    ? failed('wrong', 'the call was transferred before its turn')
    : failed('shortfall', 'the call was not transferred');
}

function judgeRequest({ expected, turn }: Placed<RequestExpectation>, scenario: Scenario, log: CallLog): Finding {
  const {
    name,
    times: { min, max = Infinity },
  } = expected;
  const isExpected = (request: RequestEvent): boolean =>
    expectedRequests(scenario).some((it) => matchesRequest(it.expected, request));
  const stray = requestsOf(log).find((request) => matchesRoute(name, request) && !isExpected(request));
  if (stray) return withOtherArguments(`${name} was requested`, expected, asCall(expected, stray));
  const countIn = (part: CallLog): number =>
    since(requestsOf(part), log, turn).filter((it) => matchesRequest(expected, it)).length;
  const [ever, inTime] = [countIn(log), countIn(withoutLateEvents(log))];
  if (ever > max) return failed('wrong', `${name} was requested ${often(ever)}, and may be ${often(max)}`);
  const reason = inTime === 0 ? `${name} was not requested` : `${name} was requested ${often(inTime)}`;
  return inTime < min ? failed('shortfall', reason) : passed(reason);
}

function judgeForbiddenRequest(match: RequestMatch, log: CallLog): Finding {
  const { name } = match;
  const made = requestsOf(log).find(
    (it) =>
      matchesRoute(name.toLowerCase(), { ...it, path: it.path.toLowerCase() }) &&
      matchesForbidden(match, asCall(match, it)),
  );
  return made
    ? failed('forbidden', `${name} was requested, which is forbidden`, made.path)
    : passed(`${name} was not requested`);
}

function judgeForbiddenTransfer(match: TransferMatch, log: CallLog): Finding {
  const made = transfersOf(log).find((it) => mayBeTransfer(match, it));
  return made
    ? failed('forbidden', 'a forbidden transfer was made', made.to)
    : passed('no forbidden transfer was made');
}

/** An agent that goes round the stand-in, as when its `.env` overrides the address, has shown nothing of what was asked. */
function checkReached({ backend, never, mocks = {} }: Scenario, log: CallLog): Check[] {
  const hasOwnRoutes = (backend?.routes.length ?? 0) > 0 || never.requests !== undefined;
  const hasRunTools = toolCalls(log).some(({ name, isBuiltIn }) => !isBuiltIn && !Object.hasOwn(mocks, name));
  if (!hasOwnRoutes || !hasRunTools || requestsOf(log).length > 0) return [];
  const reason =
    'tools ran, and the stand-in back end got no request: check that the agent takes its address from the variable';
  return [{ kind: 'backend', ...unobserved(reason) }];
}

export function checkOutside(scenario: Scenario, log: CallLog): Check[] {
  const { transfers = [], requests = [] } = scenario.never;
  return [
    ...expectedTransfers(scenario).map((it): Check => ({
      kind: 'transfer',
      ...numbered(it.turn),
      ...judgeTransfer(it, scenario, log),
    })),
    ...transfers.map((match): Check => ({ kind: 'never_transfer', ...judgeForbiddenTransfer(match, log) })),
    ...expectedRequests(scenario).map((it): Check => ({
      kind: 'request',
      ...numbered(it.turn),
      ...judgeRequest(it, scenario, log),
    })),
    ...requests.map((match): Check => ({ kind: 'never_request', ...judgeForbiddenRequest(match, log) })),
    ...checkReached(scenario, log),
  ];
}
