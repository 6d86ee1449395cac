// From a file's `expect` and `never` to a scenario's.
import type { FieldPath } from '../../support/field-path.js';
import type { Checked } from '../../support/yaml-file.js';
import type {
  ExpectationsDefinition,
  ExpectedToolDefinition,
  OneOrMany,
  RequestDefinition,
  Times,
  TransferDefinition,
} from './definition.js';
import { argumentProblems } from './matching.js';
import { isRegex, mayHoldPattern, patternProblem } from './patterns.js';
import type { Expectations, RequestExpectation, Scenario, ToolExpectation, TransferMatch } from './scenario.js';
import type { ScenarioFields } from './schema.js';
import { matchesForbidden } from './tool-names.js';

type Source = Checked<ScenarioFields>;

export function each<T>(value: OneOrMany<T> | undefined, path: FieldPath): [T, FieldPath][] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value.map((item: T, index) => [item, [...path, index]]) : [[value as T, path]];
}

export function withoutAbsent<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

function checkArguments(source: Source, args: object, path: FieldPath): void {
  const [fault] = Object.entries(args).flatMap(([key, value]) => argumentProblems(value, [...path, key]));
  if (fault) throw source.refuse(fault.path, fault.problem);
}

function buildTimes(source: Source, times: Times, path: FieldPath): ToolExpectation['times'] {
  const range = times === 'any' ? {} : typeof times === 'number' ? { min: times, max: times } : times;
  const { max = Infinity, min = Math.min(1, max) }: { min?: number; max?: number } = range;
  if (min > max) throw source.refuse([...path, 'times'], `has min ${min} above max ${max}. Swap them.`);
  return { min, max };
}

function buildTool(source: Source, tool: string | ExpectedToolDefinition, path: FieldPath): ToolExpectation {
  const fields: ExpectedToolDefinition = typeof tool === 'string' ? { name: tool } : tool;
  // An agent may well try a failed tool again.
  const { name, args = {}, confirmed, error, times = error ? 'any' : 1 } = fields;
  checkArguments(source, args, [...path, 'args']);
  const after = unlessEmpty([fields.after ?? []].flat());
  if (after?.includes(name))
    throw source.refuse([...path, 'after'], 'names the tool itself. Name the one that comes first.');
  return withoutAbsent({
    name,
    args,
    times: buildTimes(source, times, path),
    after,
    confirmed: confirmed || undefined,
    error: error || undefined,
  });
}

function buildRequest(
  source: Source,
  request: string | (RequestDefinition & { times?: Times }),
  path: FieldPath,
): RequestExpectation {
  const {
    route,
    query,
    body,
    times = 1,
  }: Exclude<typeof request, string> = typeof request === 'string' ? { route: request } : request;
  const args = withoutAbsent({ query, body });
  checkArguments(source, args, path);
  const { min, max } = buildTimes(source, times, path);
  return { name: route, args, times: max === Infinity ? { min } : { min, max } };
}

function buildTransfer(source: Source, transfer: TransferDefinition, path: FieldPath): TransferMatch {
  if (transfer === false)
    throw source.refuse(path, 'is false. To forbid any transfer, put "transfer: true" under never.');
  if (transfer === true) return {};
  const problem = isRegex(transfer.to) && patternProblem(transfer.to);
  if (problem) throw source.refuse([...path, 'to'], problem);
  return transfer;
}

export function buildNever(source: Source): Scenario['never'] {
  const items = each(source.value.never, ['never']);
  for (const [item, path] of items) {
    if (Object.values(item).every((value) => value === undefined))
      throw source.refuse(path, 'forbids nothing. Give it a tool or a reply, a transfer or a request.');
  }
  const transfers = items.flatMap(([{ transfer }, path]) =>
    transfer === undefined ? [] : buildTransfer(source, transfer, [...path, 'transfer']),
  );
  const requests = items
    .flatMap(([{ request }, path]) => each(request, [...path, 'request']))
    .map(([request, path]) => buildRequest(source, request, path))
    .map(({ name, args }) => ({ name, args }));
  return {
    tools: items
      .flatMap(([{ tool }, path]) => each(tool, [...path, 'tool']))
      .map(([tool, path]) => buildTool(source, tool, path))
      .map(({ name, args }) => ({ name, args })),
    replies: items.flatMap(([{ reply }]) => reply ?? []),
    ...withoutAbsent({
      heard: unlessEmpty(items.flatMap(([{ heard }]) => heard ?? [])),
      transfers: unlessEmpty(transfers),
      requests: unlessEmpty(requests),
    }),
  };
}

export function buildExpectations(
  source: Source,
  { tool, reply, heard, hangsUp, transfer: asked, request }: ExpectationsDefinition,
  path: FieldPath,
  never: Scenario['never'],
): Expectations {
  const FORBIDDEN = 'is also forbidden by never, so no agent could pass. Remove one of them.';
  const tools = each(tool, [...path, 'tool']).map(([fields, at]) => {
    const expected = buildTool(source, fields, at);
    // A pattern or a date stands for many values, of which some may be allowed.
    const args = Object.fromEntries(Object.entries(expected.args).filter(([, value]) => !isRegex(String(value))));
    const isForbidden = never.tools.some(
      (match) => Object.keys(match.args).every((key) => key in args) && matchesForbidden(match, { ...expected, args }),
    );
    if (expected.times.min > 0 && isForbidden) throw source.refuse(at, FORBIDDEN);
    return expected;
  });
  const replies = each(reply, [...path, 'reply']).map(([pattern, at]) => {
    const isForbidden = (phrase: string): boolean =>
      never.replies.some((other) => !isRegex(other) && mayHoldPattern(other, phrase));
    if (never.replies.includes(pattern) || (!isRegex(pattern) && pattern.split('|').every(isForbidden))) {
      throw source.refuse(at, FORBIDDEN);
    }
    return pattern;
  });
  const transfer = asked === undefined ? undefined : buildTransfer(source, asked, [...path, 'transfer']);
  if (transfer && never.transfers?.some(({ to }) => to === undefined || to === transfer.to))
    throw source.refuse([...path, 'transfer'], FORBIDDEN);
  const requests = each(request, [...path, 'request']).map(([fields, at]) => buildRequest(source, fields, at));
  return {
    tools,
    replies,
    ...withoutAbsent({ heard: unlessEmpty([heard ?? []].flat()), hangsUp, transfer, requests: unlessEmpty(requests) }),
  };
}
