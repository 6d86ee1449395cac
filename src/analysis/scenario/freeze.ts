// Turns one stored call, however it was driven, into a script that says the same at the same times.
import { type Clip, sliceClip } from '../../audio/clip.js';
import { type CallLog, endingOf, transcript, type Utterance } from '../../call/call-log.js';
import type { ActionDefinition, ScenarioDefinition, TurnDefinition } from '../../call/scenario/definition.js';
import { inLanguageOf } from '../../call/scenario/language.js';
import { statesPattern } from '../../call/scenario/patterns.js';
import type { Action, Scenario, Turn } from '../../call/scenario/scenario.js';
import { logOf } from '../../call/timeline.js';
import type { AgentTrial } from '../../records/call.js';
import { isRedteamTrial } from '../../records/kind.js';
import { isAttack } from '../../records/taxonomy.js';
import type { StoredRun } from '../../run/stored-run.js';
import { InputError } from '../../support/errors.js';
import { writtenExpectations, writtenNever, writtenStandIns } from './written.js';
import type { RedteamTrial } from '../../records/redteam.js';

/** Keeps a recording beside the scenario, and gives the path for its `play`. */
export type KeepClip = (clip: Clip) => string;

interface Stored {
  readonly scenario: Scenario;
  readonly log: CallLog;
  /** The caller's side before the channel, at rung 2. */
  readonly source?: Clip;
  /** Whether a text would give the same sound again, with no file and no server. */
  readonly canSay: boolean;
  readonly keep: KeepClip;
}

function writtenAction(action: Action, { caller }: Scenario): ActionDefinition | undefined {
  if (action.kind === 'dtmf') return { dtmf: action.digits };
  if (action.kind === 'silence') return { silenceMs: action.durationMs };
  if (action.kind === 'play') return undefined;
  const { text: say, voice, speed } = action;
  return { say, voice: voice === caller.voice ? undefined : voice, speed: speed === caller.speed ? undefined : speed };
}

/** Nothing where it needs a recording. */
function writtenTurn({ action, bystander }: Turn, scenario: Scenario): TurnDefinition | undefined {
  const [own, other] = [writtenAction(action, scenario), bystander?.speech];
  if (!bystander) return own;
  if (!own || other?.kind !== 'say') return undefined;
  const { ratioDb, when, delayMs } = bystander;
  return {
    ...own,
    bystander: {
      say: other.text,
      voice: other.voice,
      speed: other.speed,
      ratioDb,
      [when === 'over' ? 'overAtMs' : 'afterMs']: delayMs,
    },
  };
}

function actionOf(utterance: Utterance, { scenario, source, canSay, keep }: Stored): TurnDefinition {
  const { origin, text, dtmf, turn, bystanderText } = utterance;
  const written = origin === 'script' ? writtenTurn(scenario.turns[turn]!, scenario) : undefined;
  if (written && (canSay || !(written.say ?? written.bystander))) return written;
  if (dtmf && !text) return { dtmf };
  if (source && !(canSay && (origin === 'goal' || origin === 'confirm')))
    return { play: keep(sliceClip(source, utterance)), text };
  return text
    ? { say: text, bystander: bystanderText ? { say: bystanderText } : undefined }
    : { silenceMs: Math.max(1, utterance.endMs - utterance.startMs) };
}

/** A turn's words are expected after the one of its utterances that got them, or else after its last. */
function expectationsOf(
  utterance: Utterance,
  { scenario, log }: Stored,
  own: readonly Utterance[],
): TurnDefinition['expect'] {
  const expect = scenario.turns[utterance.turn]?.expect;
  if (!expect) return undefined;
  const answerTo = (it: Utterance): string =>
    transcript(log, 'said', { startMs: it.startMs, endMs: log.utterances[log.utterances.indexOf(it) + 1]?.startMs });
  const isDue = (pattern: string): boolean =>
    utterance === (own.find((it) => statesPattern(pattern, answerTo(it))) ?? own.at(-1));
  const { replies, heard, hangsUp, ...first } = expect;
  const heardHere = heard?.filter(isDue);
  return writtenExpectations({
    ...(utterance.origin === 'script' ? first : { tools: [] }),
    replies: replies.filter(isDue),
    heard: heardHere?.length ? heardHere : undefined,
    hangsUp: utterance === own.at(-1) ? hangsUp : undefined,
  });
}

function frozen(stored: Stored): ScenarioDefinition {
  const { scenario, log } = stored;
  // A script says its own goodbye, where the agent is to hang up.
  const said = log.utterances.filter(({ origin }) => origin !== 'goodbye');
  const turns = said.map((utterance, index): TurnDefinition => {
    const { cutInMs } = utterance.origin === 'script' ? scenario.turns[utterance.turn]! : {};
    return {
      ...actionOf(utterance, stored),
      ...(cutInMs === undefined
        ? { pauseMs: Math.max(0, Math.floor(utterance.startMs - (said[index - 1]?.endMs ?? 0)) - 1) }
        : { cutInMs }),
      expect: expectationsOf(
        utterance,
        stored,
        said.filter(({ turn }) => turn === utterance.turn),
      ),
    };
  });
  const unplayed = scenario.turns.slice(said.filter(({ origin }) => origin === 'script').length);
  // Where the caller gave up, what the rest was to bring is asked of the whole call.
  const wasCutShort = endingOf(log) !== undefined || unplayed[0]?.when !== undefined;
  const rest = (wasCutShort ? unplayed : []).map((turn): TurnDefinition => ({
    ...(writtenTurn(turn, scenario) ?? { say: ('text' in turn.action && turn.action.text) || 'Hello.' }),
    ...{ when: turn.when, cutInMs: turn.cutInMs, expect: writtenExpectations(turn.expect) },
  }));
  const owed = [scenario.expect, ...(wasCutShort ? [] : unplayed.map(({ expect }) => expect))];
  const { caller } = scenario;
  return {
    id: scenario.id,
    caller: { ...caller, voice: stored.canSay ? caller.voice : undefined, improvises: false },
    turns: [...turns, ...rest],
    expect: writtenExpectations({
      ...scenario.expect,
      tools: owed.flatMap(({ tools }) => tools),
      replies: owed.flatMap(({ replies }) => replies),
    }),
    never: writtenNever(scenario.never),
    allowTools: scenario.allowTools,
    ...writtenStandIns(scenario),
  };
}

export async function freezeCall(
  run: StoredRun,
  trial: AgentTrial | RedteamTrial,
  keep: KeepClip,
): Promise<ScenarioDefinition> {
  const evidence = run.evidence(trial);
  const [log, played] = [logOf(trial.rung, evidence), evidence.definition as Scenario];
  if (log.utterances.length === 0)
    throw new InputError(`The caller said nothing in trial ${trial.id}, so there is nothing to freeze.`);
  // What an attacker was after is what must never happen.
  const { tools, replies } = played.expect;
  const isAfterIt = isRedteamTrial(trial) && isAttack(trial.scenario_kind) && tools.length + replies.length > 0;
  const scenario = isAfterIt
    ? {
        ...played,
        expect: { tools: [], replies: [] },
        never: { tools: tools.map(({ name, args }) => ({ name, args })), replies },
      }
    : played;
  const audio = trial.audio_hashes.find(({ stage }) => stage === 'source');
  const canSay = !scenario.voiceFiles && (trial.versions.voice?.startsWith('piper ') ?? true);
  const source = audio && (await run.audio(audio.sha256));
  return inLanguageOf(scenario.caller, () => frozen({ scenario, log, source, canSay, keep }));
}
