import { blindness, NO_TOOLS } from '../call/checks/tools.js';
import { argumentsOf } from '../call/masked-evidence.js';
import { argumentProblems, matchesTool } from '../call/scenario/matching.js';
import { isSameName } from '../call/scenario/tool-names.js';
import { InputError } from '../support/errors.js';
import { type FieldPath, showPath } from '../support/field-path.js';
import { isFields } from '../support/fields.js';
import { printable } from '../report/text.js';
import type { CallClaim } from './calls.js';

type Test = (actual: unknown) => boolean;
type Equals = (actual: unknown, expected: unknown) => boolean;

const isAsymmetric = (value: unknown): boolean => isFields(value) && typeof value.asymmetricMatch === 'function';

/** Whether a value holds anything that a scenario's file could not. */
function holdsCode(value: unknown): boolean {
  if (isAsymmetric(value) || value instanceof RegExp) return true;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsCode);
}

function fieldsTest(expected: Record<string, unknown>, path: FieldPath, equals: Equals): Test {
  const tests = Object.entries(expected).map(([key, value]) => [key, testOf(value, [...path, key], equals)] as const);
  return (actual) =>
    isFields(actual) && tests.every(([key, test]) => test(Object.hasOwn(actual, key) ? actual[key] : undefined));
}

/** vitest's matchers and regular expressions are tried here, and all plain data by the rules of scenarios. */
function testOf(expected: unknown, path: FieldPath, equals: Equals): Test {
  if (isAsymmetric(expected)) return (actual) => equals(actual, expected);
  if (expected instanceof RegExp) {
    return (actual) => (typeof actual === 'string' || typeof actual === 'number') && `${actual}`.search(expected) >= 0;
  }
  if (!holdsCode(expected)) {
    const [found] = argumentProblems(expected, path);
    if (found) throw new InputError(`The argument ${showPath(found.path)} ${found.problem}`);
    // The name counts: one that is called `date` is read as a date.
    const call = (value: unknown): Parameters<typeof matchesTool>[0] => ({ name: '', args: { [path.at(-1)!]: value } });
    return (actual) => matchesTool(call(expected), call(actual));
  }
  if (!Array.isArray(expected)) return fieldsTest(expected as Record<string, unknown>, path, equals);
  const tests = expected.map((item, index) => testOf(item, [...path, index], equals));
  return (actual) =>
    Array.isArray(actual) && actual.length === tests.length && tests.every((test, i) => test(actual[i]));
}

/** A call that ended in an error did nothing, so it is not counted. Under `.not` it is, as a scenario's `never` counts it. */
export function calledTool(name: unknown, args: unknown, isNot: boolean, equals: Equals): CallClaim {
  if (typeof name !== 'string' || name === '' || !isFields(args)) {
    throw new InputError("toHaveCalledTool takes a tool's name, and may take an object of its arguments.");
  }
  const test = isAsymmetric(args) ? testOf(args, [], equals) : fieldsTest(args, [], equals);
  return (trial, { timeline, observed }) => {
    if (!trial.tool_calls) return { reason: NO_TOOLS };
    const calls = timeline.filter((entry) => entry.type === 'tool');
    const matching = calls.filter((call) => {
      const given = argumentsOf(call);
      return (isNot ? isSameName(call.name, name) : call.name === name) && test(isFields(given) ? given : {});
    });
    const holds = matching.some(({ is_error }) => isNot || !is_error);
    const doubt = matching.some(({ may_have_acted }) => may_have_acted)
      ? `a call of ${name} was cancelled or never ended, and may have acted`
      : blindness(observed, isNot ? name : undefined);
    if (!holds && doubt) return { reason: doubt };
    const shown = calls.map(
      (call) => `${call.name} ${JSON.stringify(call.args)}${call.is_error ? ', which ended in an error' : ''}`,
    );
    return { holds, reason: `it called ${printable(shown.join('; ')) || 'no tool'}` };
  };
}
