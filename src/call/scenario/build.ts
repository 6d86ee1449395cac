import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { refuseOversized } from '../../audio/files.js';
import { openAudio } from '../../audio/reader.js';
import type { Side } from '../../audio/sides.js';
import { InputError, RigError } from '../../support/errors.js';
import type { FieldPath } from '../../support/field-path.js';
import { USUAL_VOICES, type Voice, type VoiceFiles } from '../../speech/voices.js';
import { spelledOnDisk, unreadable } from '../../support/user-files.js';
import type { Checked } from '../../support/yaml-file.js';
import { buildExpectations, buildNever, each, withoutAbsent } from './build-expectations.js';
import type { ActionDefinition } from './definition.js';
import { patternProblem } from './patterns.js';
import type { Action, Answer, Bystander, Caller, Scenario, Speech, Turn } from './scenario.js';
import { ACTION_KINDS, type ScenarioFields, SPEECH_KINDS } from './schema.js';
import { buildStandIns } from './stand-ins.js';
import { buildCaller, buildGoal, buildVoice } from './build-caller.js';
import { callLanguage, inLanguageOf, phrasebook } from './language.js';

// From a file's fields to a scenario: the rules that span several fields.

interface Source extends Checked<ScenarioFields> {
  /** What paths are relative to. */
  readonly dir: string;
  readonly caller: Caller;
  readonly voiceFiles: Record<string, VoiceFiles>;
}

type TurnFields = NonNullable<ScenarioFields['turns']>[number];

const GOES_WITH = { voice: 'say', speed: 'say', text: 'play', side: 'play' } as const;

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
  defaults: { voice: Voice; speed: number } = source.caller,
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
  const { say, speed = defaults.speed, play, text, side, dtmf } = fields;
  const voice = fields.voice ? buildVoice(source, fields.voice, [...path, 'voice']) : defaults.voice;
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
  if (turn.bystander.say && !turn.bystander.voice && !callLanguage().isEnglish)
    throw source.refuse(path, "needs a voice in this language. Name one that is not the caller's.");
  const voice = USUAL_VOICES.find((other) => other !== (turn.voice?.toLowerCase() ?? source.caller.voice))!;
  const speech = buildAction(source, turn.bystander, path, SPEECH_KINDS, { voice, speed: 1 }) as Speech;
  return { speech, ratioDb, when: afterMs === undefined ? 'over' : 'after', delayMs: afterMs ?? overAtMs ?? 0 };
}

function buildTurn(source: Source, turn: TurnFields, path: FieldPath, never: Scenario['never']): Turn {
  const action = buildAction(source, turn, path);
  const { cutInMs, pauseMs, when, expect } = turn;
  if (pauseMs !== undefined && cutInMs !== undefined)
    throw source.refuse([...path, 'pauseMs'], 'waits until the agent has finished, and cutInMs does not. Keep one.');
  if (when !== undefined && cutInMs !== undefined)
    throw source.refuse([...path, 'when'], 'waits until the agent has spoken, and cutInMs does not. Keep one.');
  if (expect.hangsUp && (turn !== source.value.turns!.at(-1) || source.value.goal))
    throw source.refuse([...path, 'expect', 'hangsUp'], 'ends the call, so no turn can follow. Make this the last.');
  if (expect.hangsUp && source.value.expect.hangsUp === false)
    throw source.refuse([...path, 'expect', 'hangsUp'], 'contradicts the one of the whole call. Remove one of them.');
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
    pauseMs,
    when,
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
    .flatMap(({ pattern, reply }) => {
      const path = ['answers', pattern];
      const problem = patternProblem(pattern);
      if (problem) throw source.refuse(path, problem);
      return each(reply, path).map(([given, at]) => {
        const fields: ActionDefinition & { once?: boolean } = typeof given === 'string' ? { say: given } : given;
        const once = fields.once ?? Array.isArray(reply);
        return { pattern, action: buildAction(source, fields, at), ...(once && { once }) };
      });
    });
}

export const buildScenario = (id: string, checked: Checked<ScenarioFields>, dir: string): Scenario => {
  const placed = { ...checked, dir, voiceFiles: {} };
  const caller = buildCaller(placed);
  return inLanguageOf(caller, () => buildWhole(id, { ...placed, caller }));
};

function buildWhole(id: string, source: Source): Scenario {
  const { caller, voiceFiles } = source;
  const { expect, allowTools, transfers, facts } = source.value;
  const [never, goal] = [buildNever(source), buildGoal(source)];
  const turns = source.value.turns ?? (goal ? [] : [{ say: phrasebook().phrases.hello, expect: {} }]);
  return {
    id,
    caller,
    turns: turns.map((turn, index) => buildTurn(source, turn, ['turns', index], never)),
    answers: buildAnswers(source),
    expect: buildExpectations(source, expect, ['expect'], never),
    never,
    ...(allowTools && { allowTools: [allowTools].flat() }),
    ...(transfers && { transfers }),
    ...buildStandIns(source),
    ...withoutAbsent({ goal, facts, voiceFiles: Object.keys(voiceFiles).length > 0 ? voiceFiles : undefined }),
  };
}
