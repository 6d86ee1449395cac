import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { refuseOversized } from '../../audio/files.js';
import { openAudio } from '../../audio/reader.js';
import type { Side } from '../../audio/sides.js';
import { InputError, RigError } from '../../support/errors.js';
import type { FieldPath } from '../../support/field-path.js';
import { type Voice, VOICES } from '../../speech/voices.js';
import { spelledOnDisk, unreadable } from '../../support/user-files.js';
import type { Checked } from '../../support/yaml-file.js';
import type { ActionDefinition, ExpectationsDefinition, ExpectedToolDefinition, OneOrMany } from './definition.js';
import { argumentProblems } from './matching.js';
import { isRegex, mayHoldPattern, patternProblem } from './patterns.js';
import type { Action, Answer, Bystander, Expectations, Scenario, Speech, ToolExpectation, Turn } from './scenario.js';
import { ACTION_KINDS, type ScenarioFields, SPEECH_KINDS } from './schema.js';
import { matchesForbidden } from './tool-names.js';

// From a file's fields to a scenario: the rules that span several fields.

interface Source extends Checked<ScenarioFields> {
  /** What paths are relative to. */
  readonly dir: string;
}

type TurnFields = ScenarioFields['turns'][number];

const GOES_WITH = { voice: 'say', speed: 'say', text: 'play', side: 'play' } as const;

export function each<T>(value: OneOrMany<T> | undefined, path: FieldPath): [T, FieldPath][] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value.map((item: T, index) => [item, [...path, index]]) : [[value as T, path]];
}

function withoutAbsent<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

function recording(source: Source, typed: string, side: Side | undefined, path: FieldPath): string {
  const file = resolve(source.dir, spelledOnDisk(source.dir, typed));
  try {
    if (statSync(file).isFile()) {
      refuseOversized(file);
      if (side) openAudio(file, { side });
      return file;
    }
  } catch (error) {
    if (error instanceof RigError) throw error;
    const { message } = error instanceof InputError ? error : unreadable('the file', file, error);
    throw source.refuse(path, `needs a recording. ${message}`);
  }
  throw source.refuse(path, `needs a recording, and ${file} is not a file. Name one.`);
}

function buildAction(
  source: Source,
  fields: ActionDefinition,
  path: FieldPath,
  kinds: readonly (keyof ActionDefinition)[] = ACTION_KINDS,
  defaults: { voice: Voice; speed: number } = source.value.caller,
): Action {
  const [kind, second] = kinds.filter((name) => fields[name] !== undefined);
  if (!kind) throw source.refuse(path, `does nothing. Give it one of ${kinds.join(', ')}, with a value.`);
  if (second)
    throw source.refuse([...path, second], `stands beside ${kind}. Keep one, or start a new turn with a dash.`);
  for (const [name, owner] of Object.entries(GOES_WITH)) {
    if (kind !== owner && fields[name as keyof typeof GOES_WITH] !== undefined) {
      throw source.refuse([...path, name], `goes with ${owner}, not with ${kind}. Remove it.`);
    }
  }
  const { say, voice = defaults.voice, speed = defaults.speed, play, text, side, dtmf } = fields;
  if (say) return { kind: 'say', text: say, voice, speed };
  if (play) return withoutAbsent({ kind: 'play', path: recording(source, play, side, [...path, 'play']), text, side });
  if (dtmf) return { kind: 'dtmf', digits: dtmf.replace(/[\s-]/g, '').toUpperCase() };
  return { kind: 'silence', durationMs: fields.silenceMs! };
}

function buildBystander(source: Source, turn: TurnFields, path: FieldPath): Bystander | undefined {
  if (!turn.bystander) return undefined;
  const { ratioDb, overAtMs, afterMs } = turn.bystander;
  if (overAtMs !== undefined && afterMs !== undefined) {
    throw source.refuse([...path, 'afterMs'], 'takes the place of overAtMs. Keep one.');
  }
  const voice = VOICES.find((other) => other !== (turn.voice ?? source.value.caller.voice))!;
  const speech = buildAction(source, turn.bystander, path, SPEECH_KINDS, { voice, speed: 1 }) as Speech;
  return { speech, ratioDb, when: afterMs === undefined ? 'over' : 'after', delayMs: afterMs ?? overAtMs ?? 0 };
}

function buildTool(source: Source, tool: string | ExpectedToolDefinition, path: FieldPath): ToolExpectation {
  const { name, args = {}, times = 1 }: ExpectedToolDefinition = typeof tool === 'string' ? { name: tool } : tool;
  const [fault] = Object.entries(args).flatMap(([key, value]) => argumentProblems(value, [...path, 'args', key]));
  if (fault) throw source.refuse(fault.path, fault.problem);
  const range = times === 'any' ? {} : typeof times === 'number' ? { min: times, max: times } : times;
  const { max = Infinity, min = Math.min(1, max) }: { min?: number; max?: number } = range;
  if (min > max) throw source.refuse([...path, 'times'], `has min ${min} above max ${max}. Swap them.`);
  return { name, args, times: { min, max } };
}

function buildNever(source: Source): Scenario['never'] {
  const items = each(source.value.never, ['never']);
  for (const [{ tool, reply }, path] of items) {
    if (!tool && !reply) throw source.refuse(path, 'forbids nothing. Give it a tool or a reply.');
  }
  return {
    tools: items
      .flatMap(([{ tool }, path]) => each(tool, [...path, 'tool']))
      .map(([tool, path]) => buildTool(source, tool, path))
      .map(({ name, args }) => ({ name, args })),
    replies: items.flatMap(([{ reply }]) => reply ?? []),
  };
}

function buildExpectations(
  source: Source,
  { tool, reply }: ExpectationsDefinition,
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
  return { tools, replies };
}

function buildTurn(source: Source, turn: TurnFields, path: FieldPath, never: Scenario['never']): Turn {
  const action = buildAction(source, turn, path);
  const { cutInMs, expect } = turn;
  const { withinMs, yieldsWithinMs, waits, silent } = expect;
  const refuseAny = (names: (keyof typeof expect)[], problem: string): void => {
    const name = names.find((candidate) => expect[candidate] !== undefined);
    if (name) throw source.refuse([...path, 'expect', name], problem);
  };
  if (silent) refuseAny(['reply', 'withinMs'], 'needs an answer, and silent forbids one. Remove one of them.');
  if (expect.yields === false) refuseAny(['yieldsWithinMs'], 'contradicts "yields: false". Remove one of them.');
  if (cutInMs === undefined) refuseAny(['yields', 'yieldsWithinMs'], 'needs a turn that cuts in. Add cutInMs to it.');
  const yields = yieldsWithinMs === undefined ? expect.yields : true;
  return withoutAbsent({
    action,
    bystander: buildBystander(source, turn, [...path, 'bystander']),
    cutInMs,
    expect: {
      ...buildExpectations(source, expect, [...path, 'expect'], never),
      ...withoutAbsent({ withinMs, yields, yieldsWithinMs, waits, silent }),
    },
  });
}

function buildAnswers(source: Source): Answer[] {
  return Object.entries(source.value.answers)
    .map(([pattern, reply]) => ({ pattern, reply, offset: source.offsetOf(['answers', pattern]) }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ pattern, reply }) => {
      const path = ['answers', pattern];
      const problem = patternProblem(pattern);
      if (problem) throw source.refuse(path, problem);
      return { pattern, action: buildAction(source, typeof reply === 'string' ? { say: reply } : reply, path) };
    });
}

export function buildScenario(id: string, checked: Checked<ScenarioFields>, dir: string): Scenario {
  const source = { ...checked, dir };
  const { caller, turns, expect, allowTools } = source.value;
  const never = buildNever(source);
  return {
    id,
    caller,
    turns: turns.map((turn, index) => buildTurn(source, turn, ['turns', index], never)),
    answers: buildAnswers(source),
    expect: buildExpectations(source, expect, ['expect'], never),
    never,
    ...(allowTools && { allowTools: [allowTools].flat() }),
  };
}
