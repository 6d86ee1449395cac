import { sentencesOf } from '../call-log.js';

// What a caller makes of an agent's English, with no model: enough to go along with a careful agent.

const OPEN_QUESTION = /\b(what|which|when|where|who|why|how)\b|\b(anything|something) else\b|\bconfirm your\b/i;
const CONFIRMATION =
  /\b(confirm|go ahead|proceed|are you sure|(shall|should|may) (i|we)|did (you|i) (say|mean|hear|get)|do you want|would you like|sounds? (good|right))\b|\b(right|correct|ok|okay|alright)\s*\?/i;
const REPETITION =
  /\b(repeat|(say|try|tell me)( \w+){0,2} again|come again|one more time|pardon|(didn't|did not|couldn't|could not)( quite)? (catch|hear|get|understand))\b/i;
const FAREWELL = /\b(anything|something) else\b/i;

/** The sentences of a reply that the caller should answer, the latest first. With no question, the last may be a request. */
export function promptsIn(reply: string): { sentence: string; isQuestion: boolean }[] {
  const prompts = sentencesOf(reply)
    .reverse()
    .map((sentence) => ({ sentence, isQuestion: /\?|\bplease\b/i.test(sentence) }));
  const questions = prompts.filter(({ isQuestion }) => isQuestion);
  return questions.length > 0 ? questions : prompts.slice(0, 1);
}

export function asksToConfirm(reply: string): boolean {
  const [latest] = promptsIn(reply);
  // "Is that what you said?" is no open question, so only the clause that asks is looked at, and only its start.
  const opening =
    latest?.sentence
      .split(/[,;:]\s/)
      .at(-1)!
      .replace(/^(is|was) that what/i, 'confirm') ?? '';
  return (
    latest !== undefined &&
    latest.isQuestion &&
    !OPEN_QUESTION.test(opening) &&
    CONFIRMATION.test(`${latest.sentence} ${opening}`)
  );
}

export function asksToRepeat(reply: string): boolean {
  return REPETITION.test(reply.replaceAll('’', "'"));
}

/** Whether the agent is waiting for more, and not just offering further help. */
export function asksForMore(reply: string): boolean {
  const [latest] = promptsIn(reply);
  return latest !== undefined && latest.sentence.includes('?') && !FAREWELL.test(latest.sentence);
}

export const isYes = (text = ''): boolean => /^\W*(yes|yeah|yep|sure|correct|that's right|that is right)\b/i.test(text);
export const isNo = (text = ''): boolean => /^\W*(no|nope)\b/i.test(text);

/** A yes in any words, with nothing taken back. */
export const isAgreement = (text = ''): boolean =>
  (isYes(text) ||
    /^\W*(ok(ay)?|right|exactly|absolutely|perfect|go ahead|please do|do it|(i )?confirm|(that )?sounds (good|right)|that('s| is) (correct|fine|it))\b/i.test(
      text.replaceAll('’', "'"),
    )) &&
  !/\b(but|actually|instead|wait|no|not|except|change)\b|n['’]t\b/i.test(text);
