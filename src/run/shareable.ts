import { InputError } from '../support/errors.js';
import { type FieldPath, showPath } from '../support/field-path.js';
import { isFields } from '../support/fields.js';
import { hygieneProblems } from './hygiene.js';
import type { Outcome, Report, TrialRecord } from '../records/run.js';

/** Stands in a shared record for text that breaks the hygiene rules. */
export const WITHHELD = '[withheld]';
export const LONGEST_OUTSIDE_TEXT = 200;

const problemOf = (text: string): string | undefined => hygieneProblems({ text })[0]?.problem;

/** Refuses a name of the user's that a report could not hold. The message leaves it out, as it may be a key. */
export function requireShareable(what: string, text: string | undefined): void {
  const problem = text && problemOf(text);
  if (problem) throw new InputError(`${what} ${problem}, which a shareable report may not. Change it.`);
}

/** A name or version from an agent or a recogniser, which may be of any type and length. Hygiene sees all of it. */
export function bounded(value: unknown): string {
  const text = String(value);
  if (text.length <= LONGEST_OUTSIDE_TEXT || problemOf(text)) return text;
  return `${text.slice(0, LONGEST_OUTSIDE_TEXT - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** What a shared record holds in place of a name or version from outside. */
export function sharedText(value: unknown): string {
  const text = bounded(value);
  return problemOf(text) ? WITHHELD : text;
}

/** Replaces each text that breaks the rules, and lists where in `withheld`. Doing it again changes nothing. */
export function withholding<T extends object>(record: T): T & { withheld?: string[] } {
  const withheld: string[] = [];
  const visit = (value: unknown, path: FieldPath): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (isFields(value)) {
      const fields = Object.entries(value).filter(([, item]) => item !== undefined);
      return Object.fromEntries(fields.map(([key, item]) => [key, visit(item, [...path, key])]));
    }
    if (typeof value !== 'string' || (value !== WITHHELD && !problemOf(value))) return value;
    withheld.push(showPath(path));
    return WITHHELD;
  };
  return {
    ...(visit({ ...record, withheld: undefined }, []) as T),
    ...(withheld.length > 0 && { withheld: withheld.sort() }),
  };
}

export function shareableTrial<T extends TrialRecord & { tool_calls?: { name: string; is_error: boolean }[] }>(
  trial: T,
): T {
  return withholding({
    ...trial,
    versions: Object.fromEntries(Object.entries(trial.versions).map(([name, version]) => [name, bounded(version)])),
    tool_calls: trial.tool_calls?.map((call) => ({
      ...call,
      name: bounded(call.name),
      is_error: Boolean(call.is_error),
    })),
  });
}

/** A run of any command fails if something had to be withheld: an agent that leaks a key must not pass unnoticed. */
export function withHygiene(outcome: Outcome, { trials, withheld }: Pick<Report, 'trials' | 'withheld'>): Outcome {
  const count = trials.filter((trial) => trial.withheld).length;
  if (count === 0 && !withheld) return outcome;
  const where = count > 0 ? `${count} of ${trials.length} trials` : 'the report';
  return { result: 'failed', reasons: [`text that may not be shared was withheld from ${where}`, ...outcome.reasons] };
}
