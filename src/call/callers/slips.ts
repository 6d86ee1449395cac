// The check on a caller's model. A move that slips is never made, so the agent cannot be blamed for it.
import { findPhrase } from '../../text/same.js';
import { follows, showTerms, type Term } from '../../text/term.js';
import { isCapitalised } from '../../text/tokens.js';
import { valuesIn } from '../../text/values.js';
import { type CallLog, sentencesOf } from '../call-log.js';
import { callLanguage, phrasebook } from '../scenario/language.js';
import { termsOf } from '../scenario/patterns.js';
import { factsAskedIn, factsNamedIn, holdsValue } from './facts.js';
import { type Brief, heardSince, type Move } from './moves.js';
import { asksForMore, asksToConfirm, asksToRepeat, isAgreement } from './questions.js';
import { misreadText } from './read-back.js';

export interface Slip {
  /** Safe to share. */
  readonly reason: string;
  readonly detail?: string;
}

const VALUE_KINDS = ['number', 'date', 'time', 'weekday', 'day', 'letters', 'address'];
const LEAST_TELLING_LETTERS = 4;

const saidSoFar = ({ utterances }: CallLog): string[] => utterances.map(({ text, dtmf }) => text ?? dtmf ?? '');

function valuesOf(text: string): { phrase: Term[]; counted: string; isDenied: boolean }[] {
  return phrasebook()
    .around('idiom', text.replace(/\b(no|not)\b/gi, '$1_'))
    .flatMap((part) => {
      const terms = termsOf(part.replace(/\b(no|not)_/gi, '$1'));
      return valuesIn(terms)
        .filter(({ kind }) => VALUE_KINDS.includes(kind))
        .map(({ start, unitAt, end }) => ({
          phrase: terms.slice(start, unitAt),
          counted: showTerms(terms.slice(unitAt, end)),
          isDenied: terms[start - 1]?.role === 'negation' && follows(terms[start]),
        }));
    });
}

/** A capital inside a sentence, a sentence of one or two words, or the word after "my name is". */
function namesOf(text: string): Term[] {
  const book = phrasebook();
  const introduced = book
    .around('introduce', text)
    .slice(1)
    .flatMap((rest) => termsOf(rest).slice(0, 1));
  const capitalised = sentencesOf(text).flatMap((sentence) => {
    const terms = termsOf(book.around('idiom', sentence).join(' '));
    const isBare = terms.length <= 2 && terms.every(({ token }) => isCapitalised(token));
    // German gives every noun a capital.
    const isTelling = ({ token }: Term): boolean =>
      callLanguage().code !== 'de' && !sentence.replace(/^\P{L}+/u, '').startsWith(token.written);
    return terms.filter((term) => isCapitalised(term.token) && (isBare || isTelling(term)));
  });
  return [...introduced, ...capitalised].filter(({ role, text }) => !role && /\p{L}{2}/u.test(text));
}

function invention(move: Move, { text: goal, persona = '', facts = {} }: Brief, log: CallLog): string | undefined {
  const scripted = log.utterances.flatMap(({ origin, text, dtmf }) => (origin === 'goal' ? [] : (text ?? dtmf ?? [])));
  const held = [goal, persona, ...Object.values(facts), ...scripted];
  const heard = heardSince(log);
  if (move.action === 'press') {
    const digits = move.text.replace(/\D/g, '');
    const isOffered = digits.length === 1 && holdsValue(heard, digits);
    return !digits || isOffered || held.some((it) => holdsValue(it, digits) || it.replace(/\D/g, '') === digits)
      ? undefined
      : move.text;
  }
  const holds = (phrase: Term[], texts: string[]): boolean =>
    texts.some((it) => findPhrase(phrase, termsOf(it)).length > 0);
  const isSpelled = (phrase: Term[]): boolean =>
    phrase[0]!.role === 'letters' && holdsValue(held.join('. '), phrase.map(({ text }) => text).join(''));
  const stray = valuesOf(move.text).find(({ phrase, counted, isDenied }) => {
    // "14 people" is not held by "March 14".
    const own = counted ? factsNamedIn(counted, Object.keys(facts)).map((name) => facts[name]!) : [];
    return !holds(phrase, own.length > 0 ? own : held) && !isSpelled(phrase) && !(isDenied && holds(phrase, [heard]));
  });
  const name = namesOf(move.text).find((term) => !holds([term], [...held, ...Object.keys(facts)]));
  return stray ? showTerms(stray.phrase) : name?.token.written;
}

/** `move` is absent where the caller has run out of turns or time. */
function leaving({ text: goal, facts = {} }: Brief, log: CallLog, move?: Move): Slip | undefined {
  const said = saidSoFar(log).join('. ');
  const unsaid = Object.keys(facts).filter((name) => !holdsValue(said, facts[name]!));
  const asked = [-1, ...log.utterances.keys()].flatMap((index) => factsAskedIn(heardSince(log, index), facts));
  const owed = unsaid.find((name) => asked.includes(name));
  if (owed) return { reason: 'the caller left before it had given a fact that was asked for', detail: owed };
  if (asksForMore(heardSince(log)) && (move ?? unsaid.length > 0))
    return { reason: "the caller left the agent's question unanswered" };
  const telling = termsOf(goal).filter(({ text }) => text.length >= LEAST_TELLING_LETTERS);
  const hasAsked = unsaid.length < Object.keys(facts).length || telling.some(({ text }) => holdsValue(said, text));
  return hasAsked ? undefined : { reason: 'the caller left before it had said what it was after' };
}

export const slipAtTheEnd = (brief: Brief, log: CallLog): Slip | undefined => leaving(brief, log);

export function slipIn(move: Move, brief: Brief, log: CallLog, checksReadBack: boolean): Slip | undefined {
  const invented = invention(move, brief, log);
  if (invented) return { reason: "the caller's model made up a number or a name", detail: invented };
  if (move.action === 'hang_up') return leaving(brief, log, move);
  const [heard, facts] = [heardSince(log), brief.facts ?? {}];
  if (
    checksReadBack &&
    isAgreement(move.text) &&
    asksToConfirm(heard) &&
    misreadText(saidSoFar(log), heard, Object.values(facts)) !== undefined
  )
    return { reason: "the caller's model agreed to a wrong read-back" };
  const asked = asksToConfirm(heard) ? [] : factsAskedIn(heard, facts);
  const said = [...saidSoFar(log), move.text].join('. ');
  // The agent would take whatever is said for the answer.
  const isWithheld = asked.length > 0 && !asked.some((name) => holdsValue(said, facts[name]!));
  const isStalling = move.action === 'wait' || asksToRepeat(move.text);
  return isWithheld && !isStalling
    ? { reason: "the caller's model did not give a fact that was asked for", detail: asked[0] }
    : undefined;
}
