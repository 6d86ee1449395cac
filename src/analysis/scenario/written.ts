// From a checked scenario, as evidence holds it, back to the fields of a file.
import type {
  ExpectationsDefinition,
  RequestDefinition,
  ScenarioDefinition,
  Times,
  TransferDefinition,
} from '../../call/scenario/definition.js';
import type { Expectations, RequestMatch, Scenario, TransferMatch } from '../../call/scenario/scenario.js';
import type { StandIns } from '../../witnesses/stand-ins.js';

const listed = <T>(items: readonly T[] = []): readonly T[] | undefined => (items.length > 0 ? items : undefined);
const transferOf = ({ to }: TransferMatch): TransferDefinition => (to === undefined ? true : { to });
const requestOf = ({ name: route, args }: RequestMatch): RequestDefinition => ({ route, ...args });
const timesOf = ({ min, max }: { min: number; max?: number | null }): Times =>
  min === max ? min : { min, max: max ?? undefined };

export function writtenExpectations<E extends Expectations>(expect: E): ExpectationsDefinition {
  const { tools, replies, transfer, requests, ...same } = expect;
  return {
    tool: listed(tools.map((tool) => ({ ...tool, times: timesOf(tool.times) }))),
    reply: listed(replies),
    transfer: transfer && transferOf(transfer),
    request: listed(requests?.map((request) => ({ ...requestOf(request), times: timesOf(request.times) }))),
    ...same,
  };
}

export function writtenNever({
  tools,
  replies,
  heard = [],
  transfers = [],
  requests = [],
}: Scenario['never']): ScenarioDefinition['never'] {
  return listed([
    ...tools.map((tool) => ({ tool })),
    ...replies.map((reply) => ({ reply })),
    ...heard.map((words) => ({ heard: words })),
    ...transfers.map((it) => ({ transfer: transferOf(it) })),
    ...requests.map((it) => ({ request: requestOf(it) })),
  ]);
}

export function writtenStandIns({
  backend,
  mocks,
  transfers,
}: StandIns): Pick<ScenarioDefinition, 'backend' | 'mocks' | 'transfers'> {
  const routes = backend?.routes.map(
    ({ route, replies }) => [route, replies.map((it) => (it.drop ? { ...it, status: undefined } : it))] as const,
  );
  return { backend: backend && { ...backend, routes: Object.fromEntries(routes!) }, mocks, transfers };
}
