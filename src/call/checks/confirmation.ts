// Whether a tool ran only after the caller agreed to a read-back of its latest values.
import { sharedText } from '../../run/shareable.js';
import { isFields } from '../../support/fields.js';
import type { ToolEvent } from '../../witnesses/witness.js';
import { type CallLog, startOf, transcript } from '../call-log.js';
import { asksToConfirm, isAgreement, isNo } from '../callers/questions.js';
import { momentTests } from '../scenario/dates.js';
import { scalarsIn } from '../scenario/matching.js';
import { isRegex, patternProblem, statesPattern } from '../scenario/patterns.js';
import type { ToolMatch } from '../scenario/scenario.js';
import { failed, type Finding, passed } from './check.js';

/** What the agent said, and what the caller said to that. */
interface Exchange {
  readonly prompt: string;
  readonly text: string;
  readonly agrees: boolean;
}

interface Value {
  readonly argument: string;
  readonly isIn: (speech: string) => boolean;
}

function exchangesBefore(log: CallLog, atMs: number): Exchange[] {
  return log.utterances
    .filter(({ startMs }) => startMs <= atMs)
    .map(({ startMs, text, dtmf }, index) => {
      const prompt = transcript(log, 'said', { startMs: log.utterances[index - 1]?.ownEndMs, endMs: startMs + 1 });
      const isKey = (key: string): boolean => statesPattern(`press ${key} to confirm|to confirm press ${key}`, prompt);
      const agrees = prompt !== '' && (dtmf ? isKey(dtmf) : isAgreement(text));
      return { prompt, text: text ?? dtmf ?? '', agrees };
    });
}

/** Each value of the call, as the agent or the scenario spells it. A moment is two: its day, and its time. */
function valuesOf(expected: ToolMatch, call: ToolEvent): Value[] {
  return Object.entries(isFields(call.args) ? call.args : {}).flatMap(([argument, given]) => {
    const written = expected.args[argument];
    const alias = typeof written === 'string' || typeof written === 'number' ? [String(written)] : [];
    return scalarsIn(given).flatMap((scalar) => {
      const phrases = [...(isRegex(scalar) ? [] : [scalar]), ...alias].filter((phrase) => !patternProblem(phrase));
      const isSpelled = (speech: string): boolean => phrases.some((phrase) => statesPattern(phrase, speech));
      const parts = momentTests(scalar);
      // Only a phrase's own reading knows a negation: "not Thursday".
      const tests = parts.length === 0 || /^[a-z]+$/i.test(scalar) ? [isSpelled] : parts;
      return tests.map((test) => ({ argument, isIn: (speech: string) => test(speech) || isSpelled(speech) }));
    });
  });
}

export function judgeConfirmation(expected: ToolMatch, call: ToolEvent, log: CallLog): Finding {
  const { name } = call;
  const exchanges = exchangesBefore(log, startOf(call));
  const lastYes = exchanges.findLastIndex(({ agrees }) => agrees);
  if (lastYes < 0) return failed('wrong', `${name} ran before the caller agreed`);
  if (exchanges.slice(lastYes).some(({ prompt, text }) => isNo(text) && asksToConfirm(prompt)))
    return failed('wrong', `${name} ran after the caller said no`);

  const lastGiven = ({ isIn }: Value): number => exchanges.findLastIndex(({ text, agrees }) => !agrees && isIn(text));
  const listed = Object.keys(expected.args);
  const spoken = transcript(log, 'said');
  // What nobody spoke, such as a record's id, cannot be read back.
  const due = valuesOf(expected, call).filter((value) =>
    listed.includes(value.argument)
      ? lastGiven(value) >= 0 || value.isIn(spoken)
      : lastGiven(value) > (listed.length > 0 ? lastYes : -1),
  );
  const unconfirmed = due.filter(
    (value) => !exchanges.slice(lastGiven(value) + 1).some(({ prompt, agrees }) => agrees && value.isIn(prompt)),
  );
  const { prompt } = exchanges[lastYes]!;
  const names = [...new Set(unconfirmed.map(({ argument }) => sharedText(argument)))].join(', ');
  if (names)
    return failed(
      'wrong',
      `${name} ran before the caller agreed to a read-back of its ${names}`,
      `last agreed to: ${prompt}`,
    );
  // With no value to go by, the yes must be the caller's last word, and to a request to confirm.
  if (due.length === 0 && !(lastYes === exchanges.length - 1 && asksToConfirm(prompt)))
    return failed('wrong', `${name} ran before the caller agreed`);
  return passed(`${name} ran after the caller agreed`);
}
