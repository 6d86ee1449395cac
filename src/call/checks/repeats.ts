import type { Span } from '../../audio/clip.js';
import { overlapMs } from '../../connectors/livekit/delivery.js';
import { type CallLog, sentencesOf, speechOf, type Utterance } from '../call-log.js';
import { cutsIn } from '../exchanges.js';
import { failed, type Finding, passed } from './check.js';

/** After this much silence, saying it again is a reminder to a caller who has not replied. */
const REMINDER_MS = 3000;
const LONGEST_ANSWER_SENTENCES = 20;
/** "Bye. Bye." in one breath is a way of speaking. */
const FEWEST_WORDS_IN_ONE_BREATH = 3;

interface Sentence {
  readonly words: readonly string[];
  readonly key: string;
  /** Which of the agent's utterances holds it. */
  readonly breath: number;
}

/** When the agent spoke: by its sound or, where the caller hears none, by its own word. */
function speakingSpans(log: CallLog): readonly Span[] {
  if (log.rung === 2) return log.agentVoiced;
  const states = log.events.filter((event) => event.type === 'state');
  return states.flatMap(({ state, atMs }, index) =>
    state === 'speaking' ? { startMs: atMs, endMs: states[index + 1]?.atMs ?? Infinity } : [],
  );
}

/** The agent's reply to an utterance, in stretches that have no long silence in them. */
function stretchesAfter(log: CallLog, utterance: Utterance, untilMs: number): Sentence[][] {
  const speaking = speakingSpans(log);
  const said = speechOf(log)
    .filter(({ atMs }) => atMs >= utterance.startMs && atMs < untilMs)
    .slice(cutsIn(log, utterance) ? 1 : 0)
    // An agent that was cut off may well start again.
    .filter(({ interrupted }) => !interrupted);
  const stretches: Sentence[][] = [];
  for (const [breath, { text, atMs }] of said.entries()) {
    const startMs = said[breath - 1]?.atMs;
    if (startMs === undefined || atMs - startMs - overlapMs(speaking, { startMs, endMs: atMs }) >= REMINDER_MS)
      stretches.push([]);
    for (const sentence of sentencesOf(String(text))) {
      const words = sentence.toLowerCase().match(/[\p{L}\p{N}]+/gu);
      if (words) stretches.at(-1)!.push({ words, key: words.join(' '), breath });
    }
  }
  return stretches;
}

/** The first run of sentences that comes more than `mostTimes` on end. */
function repeatedIn(sentences: readonly Sentence[], mostTimes: number): string | undefined {
  for (let length = 1; length <= LONGEST_ANSWER_SENTENCES; length++) {
    for (let at = length, same = 0; at < sentences.length; at++) {
      same = sentences[at]!.key === sentences[at - length]!.key ? same + 1 : 0;
      if (same < length * mostTimes) continue;
      const words = sentences.slice(at + 1 - length, at + 1).flatMap(({ words }) => words);
      const isOneBreath = sentences[at + 1 - 2 * length]!.breath === sentences[at]!.breath;
      // A code that is read out a sign at a time may have the same one twice.
      const isSpelling = words.every((word) => word.length === 1) && words.length <= length;
      if (!isSpelling && !(isOneBreath && words.length < FEWEST_WORDS_IN_ONE_BREATH)) return words.join(' ');
    }
  }
  return undefined;
}

/** The agent does not give one turn the same answer twice, back to back. */
export function judgeRepeats(log: CallLog): Finding {
  for (const [index, utterance] of log.utterances.entries()) {
    // A bystander, and each key, may get an answer of its own.
    const prompts = (utterance.dtmf?.length ?? 1) + Number(utterance.bystanderText !== undefined);
    for (const stretch of stretchesAfter(log, utterance, log.utterances[index + 1]?.startMs ?? Infinity)) {
      const words = repeatedIn(stretch, prompts);
      if (words)
        return failed('shortfall', `the agent gave the same answer twice to turn ${utterance.turn + 1}`, words);
    }
  }
  return passed('no answer came twice');
}
