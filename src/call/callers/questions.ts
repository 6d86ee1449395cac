// What a caller makes of an agent's words, with no model: enough to go along with a careful agent.
import { sentencesOf } from '../call-log.js';
import { phrasebook } from '../scenario/language.js';

const QUESTION_MARK = /[?？؟]/;

/** The sentences of a reply that the caller should answer, the latest first. With no question, the last may be a request. */
export function promptsIn(reply: string): { sentence: string; isQuestion: boolean }[] {
  const prompts = sentencesOf(reply)
    .reverse()
    .map((sentence) => ({
      sentence,
      isQuestion: QUESTION_MARK.test(sentence) || phrasebook().has('please', sentence),
    }));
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
  const book = phrasebook();
  return (
    latest?.isQuestion === true && !book.has('open', opening) && book.has('confirm', `${latest.sentence} ${opening}`)
  );
}

export const asksToRepeat = (reply: string): boolean => phrasebook().has('repeat', reply);

export const asksAnything = (reply: string): boolean => QUESTION_MARK.test(promptsIn(reply)[0]?.sentence ?? '');

/** Whether the agent is waiting for more, and not just offering further help. */
export const asksForMore = (reply: string): boolean =>
  asksAnything(reply) && !phrasebook().has('anythingElse', promptsIn(reply)[0]!.sentence);

export const isYes = (text?: string): boolean => phrasebook().startsWith('yes', text);
export const isNo = (text?: string): boolean => phrasebook().startsWith('no', text);

/** A yes in any words, with nothing taken back. */
export const isAgreement = (text?: string): boolean =>
  (isYes(text) || phrasebook().startsWith('agree', text)) && !phrasebook().has('retract', text);
