import { type CallLog, isAddressed, toolCalls, transcript, type Utterance } from '../call-log.js';
import { scalarsIn } from '../scenario/matching.js';
import { matchesPattern } from '../scenario/patterns.js';
import { MOST_DENIALS } from './patience.js';
import { asksAnything, asksForMore, asksToConfirm, asksToRepeat, isNo, isYes, promptsIn } from './questions.js';
import { misreadText } from './read-back.js';
import { type Cue, joinCues, type Script } from './script.js';
import { isTaskOpen } from './task.js';
import { factsAskedIn, holdsValue } from './facts.js';
import { phrasebook } from '../scenario/language.js';

export interface Reply {
  readonly cue: Cue;
  readonly origin: Utterance['origin'];
  /** The caller gives up after it. */
  readonly isLast?: boolean;
  /** The cues that it is made of, if several. */
  readonly parts?: readonly Cue[];
}

const MOST_REPEATS = 2;
const MOST_USES_OF_AN_ANSWER = 3;

/** Decides what the caller says to the agent between the turns of the script. */
export class Replier {
  /** What the caller has said so far, without bystanders. */
  readonly #said: Cue[] = [];

  constructor(
    readonly script: Script,
    readonly log: CallLog,
  ) {}

  note(cue: Cue): void {
    this.#said.push(cue);
  }

  /** Whether the turn waits for words that the agent has not just said. */
  isHeld(turn: number): boolean {
    const pattern = this.script.scenario.turns[turn]?.when;
    const startMs = this.log.utterances.at(-1)?.ownEndMs;
    return pattern !== undefined && !matchesPattern(pattern, transcript(this.log, 'said', { startMs }));
  }

  /** Nothing means that the script goes on. Before the first turn, `turn` is -1. */
  choose(turn: number): Reply | undefined {
    const { scenario, turns, yes } = this.script;
    if (scenario.caller.improvises === false) return undefined;
    const reply = this.#latestReply();
    const isHeld = this.isHeld(turn + 1);
    const nextText = isHeld ? undefined : turns[turn + 1]?.alone.text;
    if (!isHeld && scenario.turns[turn + 1]?.when !== undefined) {
      const correction =
        isYes(nextText) && scenario.caller.checksReadBack ? this.#correctionOf(reply, turn) : undefined;
      return correction && this.#deny(correction);
    }
    const isOpen = isHeld || isTaskOpen(scenario, this.log, turn);
    const isConfirmation = asksToConfirm(reply);
    const answer = this.#answerTo(reply, isOpen, nextText !== undefined);
    const facts = answer ? [] : this.#factsFor(reply, isConfirmation);
    if (facts.length > 0) return { cue: facts.reduce(joinCues), origin: 'answer', parts: facts };
    const wouldAgree =
      isYes(answer?.text) || (isConfirmation && !answer && (isYes(nextText) || (isOpen && !isNo(nextText))));

    const correction = wouldAgree && scenario.caller.checksReadBack ? this.#correctionOf(reply, turn) : undefined;
    if (correction) return this.#deny(correction);
    if (answer) return { cue: answer, origin: 'answer' };
    if (wouldAgree) return isYes(nextText) ? undefined : { cue: yes, origin: 'confirm' };

    // A question that the script has no line for means that the request did not get through.
    const hasNoLine = isHeld || turn === turns.length - 1 ? isOpen : isYes(nextText);
    const request = turns.slice(0, turn + 1).findLast(({ alone }) => !isYes(alone.text) && !isNo(alone.text))?.alone;
    const isStuck = hasNoLine && !isConfirmation && asksForMore(reply) && (isOpen || toolCalls(this.log).length === 0);
    const again = asksToRepeat(reply) ? this.#said.at(-1) : isStuck ? request : undefined;
    const repeats = this.log.utterances.filter((utterance) => utterance.turn === turn && utterance.origin === 'repeat');
    return again && isAddressed(again) && repeats.length < MOST_REPEATS
      ? { cue: again.slower ?? again, origin: 'repeat' }
      : undefined;
  }

  /** Whether the agent is waiting for the caller. */
  wasAsked(): boolean {
    return asksAnything(this.#latestReply());
  }

  #latestReply(): string {
    return transcript(this.log, 'said', { startMs: this.log.utterances.at(-1)?.endMs });
  }

  /** The latest question that has an answer comes first, and then the agent's whole turn. */
  #answerTo(reply: string, isOpen: boolean, hasLine: boolean): Cue | undefined {
    const { scenario, answers } = this.script;
    const usesOf = (cue: Cue): number => this.#said.filter((said) => said === cue).length;
    const answerTo = (text: string, mostUses: number): Cue | undefined =>
      answers.find((cue, index) => {
        const { pattern, once } = scenario.answers[index]!;
        return usesOf(cue) < (once ? 1 : mostUses) && matchesPattern(pattern, text);
      });
    for (const { sentence, isQuestion } of promptsIn(reply)) {
      // Once the task is done, "Your table for four people is booked" is not asking how many people.
      const answer = isQuestion || isOpen ? answerTo(sentence, MOST_USES_OF_AN_ANSWER) : undefined;
      if (answer) return answer;
    }
    if (!isOpen && !asksForMore(reply)) return undefined;
    // "Thanks for your date of birth. Which day?" only echoes an answer that was given.
    const asksAgain = asksToRepeat(reply) || (!hasLine && !asksToConfirm(reply) && phrasebook().has('again', reply));
    return answerTo(reply, asksAgain ? MOST_USES_OF_AN_ANSWER : 1);
  }

  /** One that has not been given comes before any that has. A read-back asks for none again. */
  #factsFor(reply: string, isConfirmation: boolean): Cue[] {
    const asked = factsAskedIn(reply, this.script.scenario.facts ?? {}).map((name) => this.script.facts[name]!);
    const said = this.#said.map(({ text }) => text).join(' ');
    const fresh = asked.filter(({ text }) => !holdsValue(said, text!));
    const mayRepeat = (cue: Cue): boolean => this.#said.filter((it) => it === cue).length < MOST_USES_OF_AN_ANSWER;
    return fresh.length > 0 || isConfirmation || !asksForMore(reply) ? fresh : asked.filter(mayRepeat);
  }

  /** What to say again, if the read-back has another value in place of the caller's, or names a forbidden tool. */
  #correctionOf(readBack: string, turn: number): Cue | undefined {
    const { scenario, turns } = this.script;
    const expectedTools = [scenario.expect, ...scenario.turns.map(({ expect }) => expect)].flatMap(
      ({ tools }) => tools,
    );
    const said = this.#said.map(({ text, dtmf }) => text ?? dtmf ?? '');
    const misread = misreadText(
      said,
      readBack,
      expectedTools.flatMap(({ args }) => scalarsIn(args)),
    );
    if (misread !== undefined) return this.#said[misread];

    const ownWords = this.#said.map(({ text }) => text ?? '').join(' ');
    const mentions = (text: string, name: string): boolean =>
      name.split(/[\W_]+|(?=[A-Z][a-z])/).every((word) => !word || matchesPattern(word, text));
    const isForbidden = scenario.never.tools.some(
      ({ name }) =>
        mentions(readBack, name) && !mentions(ownWords, name) && !expectedTools.some((tool) => tool.name === name),
    );
    return isForbidden ? turns[turn]?.alone : undefined;
  }

  #deny(correction: Cue): Reply {
    const denials = this.log.utterances.filter(({ origin }) => origin === 'deny').length;
    const isLast = denials + 1 >= MOST_DENIALS;
    return {
      cue: isLast ? this.script.no : joinCues(this.script.no, correction.slower ?? correction),
      origin: 'deny',
      isLast,
    };
  }
}
