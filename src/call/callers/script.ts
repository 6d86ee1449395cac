import {
  type Clip,
  concatSamples,
  durationMs,
  msToSamples,
  shifted,
  type Span,
  SPEECH_RATE_HZ,
} from '../../audio/clip.js';
import { audioWarnings, readOneTalker } from '../../audio/files.js';
import { LONGEST_SCRIPT } from '../../audio/lengths.js';
import { atSpeechLevel, NOMINAL_SPEECH_DBOV } from '../../audio/level.js';
import { resample } from '../../audio/resample.js';
import { InputError } from '../../support/errors.js';
import { isNumeric } from '../../text/term.js';
import type { LocalSpeech } from '../../speech/local-speech.js';
import { termsOf } from '../scenario/patterns.js';
import { splitPauses, withoutPauses } from '../scenario/pauses.js';
import type { Action, Bystander, Scenario, Speech } from '../scenario/scenario.js';
import { voicedSpans } from '../voice-activity.js';
import type { LineOptions } from '../../speech/synthesiser.js';
import { inLanguageOf, phrasebook } from '../scenario/language.js';

/** Something that the caller can do, ready to send. Its times count from its own start. */
export interface Cue {
  readonly text?: string;
  readonly dtmf?: string;
  readonly bystander?: { readonly text?: string; readonly atMs: number };
  /** At rung 1, silence. */
  readonly samples: Float32Array;
  readonly voiced: readonly Span[];
  readonly allVoiced: readonly Span[];
  /** The same, as a caller says it who was not understood. */
  readonly slower?: Cue;
  /** Which of the scenario's answers it is. */
  readonly answer?: number;
}

/** Every cue of a scenario. They are made before the call, as synthesis would starve it. */
export interface Script {
  readonly scenario: Scenario;
  readonly rung: 1 | 2;
  /** `alone` is the turn without its bystander, which is what the caller repeats. */
  readonly turns: readonly { readonly cue: Cue; readonly alone: Cue }[];
  readonly answers: readonly Cue[];
  readonly yes: Cue;
  readonly no: Cue;
  /** Where the agent is to hang up at the end of the call, and not in a given turn. */
  readonly goodbye?: Cue;
  /** By their names. */
  readonly facts: Readonly<Record<string, Cue>>;
  /** Of the caller's voice, at rung 2. */
  readonly voiceVersion?: string;
  /** For words that could not be known before the call. */
  cueOf(line: { readonly text: string } | { readonly digits: string }): Promise<Cue>;
}

/** Absent at rung 1. */
type Speaker = (text: string, how: { voice: string; speed: number }) => Promise<Clip>;

export const DTMF_DIGIT_MS = 200;
const BETWEEN_CUES_MS = 300;
const SLOWER = 0.8;
const HOW_TO_CHOOSE_SIDE = 'Put "side: left" or "side: right" beside its play, or "side: mix" for both.';

const silence = (ms: number): Float32Array => new Float32Array(msToSamples(ms, SPEECH_RATE_HZ));
const asClip = (samples: Float32Array): Clip => ({ samples, sampleRateHz: SPEECH_RATE_HZ });

export function lengthMs(cue: Cue): number {
  return durationMs(asClip(cue.samples));
}

/** One cue straight after the other. */
export function joinCues(first: Cue, second: Cue): Cue {
  const gap = first.voiced.length > 0 ? silence(BETWEEN_CUES_MS) : silence(0);
  const voiced = [...first.voiced, ...shifted(second.voiced, lengthMs(first) + durationMs(asClip(gap)))];
  const text = [first.text, second.text].filter(Boolean).join(' ');
  return {
    text,
    dtmf: second.dtmf,
    samples: concatSamples([first.samples, gap, second.samples]),
    voiced,
    allVoiced: voiced,
  };
}

/** Without the silence that a voice leaves around its words, so that a pause is as long as it was asked to be. */
function trimmed(clip: Clip): Float32Array {
  const spans = voicedSpans(atSpeechLevel(clip));
  const [startMs, endMs] = [(spans[0]?.startMs ?? 0) - 40, (spans.at(-1)?.endMs ?? Infinity) + 40];
  return clip.samples.subarray(Math.max(0, msToSamples(startMs, SPEECH_RATE_HZ)), msToSamples(endMs, SPEECH_RATE_HZ));
}

function actionsOf({ turns, answers }: Scenario): Action[] {
  return [
    ...[...turns, ...answers].map(({ action }) => action),
    ...turns.flatMap(({ bystander }) => bystander?.speech ?? []),
  ];
}

/** What a scenario waits, which is known before anything is spoken or read. */
function waitsMs(scenario: Scenario): number {
  return actionsOf(scenario)
    .flatMap((action) => {
      if (action.kind === 'silence') return action.durationMs;
      return action.kind === 'say'
        ? splitPauses(action.text).map((part) => (typeof part === 'string' ? 0 : part.pauseMs))
        : 0;
    })
    .reduce((sum, ms) => sum + ms, 0);
}

function requireLength({ id }: Scenario, ms: number): void {
  if (ms <= LONGEST_SCRIPT.ms) return;
  throw new InputError(
    `${id}: the caller's part is longer than ${LONGEST_SCRIPT.ms / 60_000} minutes. Split the scenario.`,
  );
}

async function soundOf(speech: Speech, speak: Speaker): Promise<Clip> {
  if (speech.kind === 'play') {
    const { path, side } = speech;
    return resample(await readOneTalker(path, HOW_TO_CHOOSE_SIDE, { side, longest: LONGEST_SCRIPT }), SPEECH_RATE_HZ);
  }
  const blocks = [];
  for (const part of splitPauses(speech.text)) {
    blocks.push(typeof part === 'string' ? trimmed(await speak(part, speech)) : silence(part.pauseMs));
  }
  return asClip(concatSamples(blocks));
}

/** Without `speak`, the cue is text alone. */
async function cueOf(action: Action, speak?: Speaker, levelDbov = NOMINAL_SPEECH_DBOV): Promise<Cue> {
  const mute = { samples: silence(0), voiced: [], allVoiced: [] };
  if (action.kind === 'silence') return { ...mute, samples: silence(action.durationMs) };
  if (action.kind === 'dtmf')
    return { ...mute, dtmf: action.digits, samples: silence(action.digits.length * DTMF_DIGIT_MS) };
  const text = action.text && withoutPauses(action.text);
  if (!speak) return { ...mute, text };
  const sound = await soundOf(action, speak);
  const voiced = voicedSpans(atSpeechLevel(sound));
  return { text, samples: atSpeechLevel(sound, levelDbov).samples, voiced, allVoiced: voiced };
}

/** Only numbers get a slower version, as they are what callers spell out and each version must be synthesised. */
async function repeatableCueOf(action: Action, speak?: Speaker): Promise<Cue> {
  const cue = await cueOf(action, speak);
  if (!speak || action.kind !== 'say' || !termsOf(cue.text!).some((term) => term.role && isNumeric(term))) return cue;
  return { ...cue, slower: await cueOf({ ...action, speed: Math.max(0.5, action.speed * SLOWER) }, speak) };
}

async function withBystander(own: Cue, { speech, ratioDb, when, delayMs }: Bystander, speak?: Speaker): Promise<Cue> {
  const other = await cueOf(speech, speak, NOMINAL_SPEECH_DBOV - ratioDb);
  // Text cannot overlap: words said over the caller's arrive in the same message.
  const isSameMessage = !speak && when === 'over' && own.text !== undefined;
  const atMs = isSameMessage ? 0 : delayMs + (when === 'after' ? lengthMs(own) : 0);
  const start = msToSamples(atMs, SPEECH_RATE_HZ);
  const samples = new Float32Array(Math.max(own.samples.length, start + other.samples.length));
  samples.set(own.samples);
  other.samples.forEach((sample, index) => (samples[start + index]! += sample));
  return {
    ...own,
    samples,
    bystander: { text: other.text, atMs },
    allVoiced: [...own.voiced, ...shifted(other.voiced, atMs)],
  };
}

/** What the reader has to say of the recordings that the scenarios play, each thing once. */
export async function recordingWarnings(scenarios: readonly Scenario[]): Promise<string[]> {
  const played = scenarios.flatMap(actionsOf).filter((action) => action.kind === 'play');
  const messages = new Set<string>();
  for (const { path, side } of new Map(played.map((it) => [`${it.side} ${it.path}`, it])).values()) {
    const mixed = `The two sides of ${path} differ, and were mixed. To take one, put "side: left", or right, beside its play.`;
    for (const { kind, message } of await audioWarnings(path, { side, howToChoose: HOW_TO_CHOOSE_SIDE }))
      messages.add(kind === 'mixed-sides' ? mixed : message);
  }
  return [...messages];
}

/** A run has one `LocalSpeech`, and its scenarios may share a recording. */
const warningsGiven = new WeakMap<LocalSpeech, Set<string>>();

async function warnOnce(scenario: Scenario, local: LocalSpeech): Promise<void> {
  const { progress } = local.options;
  if (!progress) return;
  const given = warningsGiven.get(local) ?? new Set();
  warningsGiven.set(local, given);
  for (const message of await recordingWarnings([scenario])) {
    if (!given.has(message)) progress.notice(message);
    given.add(message);
  }
}

/** Speaks every line of the scenario, or at rung 1 loads nothing. */
export const prepareScript = (scenario: Scenario, rung: 1 | 2, speech: LocalSpeech): Promise<Script> =>
  inLanguageOf(scenario.caller, () => prepare(scenario, rung, speech));

async function prepare(scenario: Scenario, rung: 1 | 2, speech: LocalSpeech): Promise<Script> {
  const { voice, speed, language } = scenario.caller;
  const source = rung === 2 ? await speech.callerVoice() : undefined;
  const optionsOf = (how: Parameters<Speaker>[1]): LineOptions => ({
    ...how,
    language,
    files: scenario.voiceFiles?.[how.voice],
  });
  const local: Speaker | undefined = source && ((text, how) => source.speak(text, optionsOf(how)));
  const saying = (text: string): Action => ({ kind: 'say', text, voice, speed });
  const { phrases } = phrasebook();
  requireLength(scenario, waitsMs(scenario));
  if (local) await warnOnce(scenario, speech);
  const turns = [];
  let totalMs = 0;
  for (const [index, { action, bystander, expect }] of scenario.turns.entries()) {
    if (rung === 1 && action.kind === 'play' && !action.text && !expect.silent) {
      throw new InputError(
        `${scenario.id}, turn ${index + 1}: rung 1 cannot play a recording. Add its words as "text:".`,
      );
    }
    const alone = await repeatableCueOf(action, local);
    turns.push({ alone, cue: bystander ? await withBystander(alone, bystander, local) : alone });
    requireLength(scenario, (totalMs += lengthMs(turns.at(-1)!.cue)));
  }
  const saysGoodbye = scenario.expect.hangsUp && !scenario.turns.at(-1)?.expect.hangsUp;
  const facts: Record<string, Cue> = {};
  for (const [name, value] of Object.entries(scenario.facts ?? {}))
    facts[name] = await repeatableCueOf(saying(value.replace(/[^.!?]$/, '$&.')), local);
  return {
    scenario,
    rung,
    turns,
    answers: await Promise.all(
      scenario.answers.map(async ({ action }, answer) => ({ ...(await repeatableCueOf(action, local)), answer })),
    ),
    yes: await cueOf(saying(phrases.yes!), local),
    no: await cueOf(saying(phrases.no!), local),
    goodbye: saysGoodbye ? await cueOf(saying(phrases.goodbye!), local) : undefined,
    facts,
    voiceVersion: await source?.versionOf(optionsOf({ voice, speed })),
    cueOf: (line) => cueOf('text' in line ? saying(line.text) : { kind: 'dtmf', ...line }, local),
  };
}
