import type { Ruled } from '../records/run.js';
import { InputError } from '../support/errors.js';

/** Goes up whenever the same audio, words and events could get another figure, verdict or outcome. */
export const RULES_VERSION = 2;

export const rulesOf = ({ rules_version }: Ruled): number => rules_version ?? 1;
export const hasCurrentRules = (record: Ruled): boolean => rulesOf(record) === RULES_VERSION;

/** Why this release cannot read a record, if its rules are later than ours. `what` starts the sentence. */
export function laterRulesProblem(
  what: string,
  { rules_version: version }: { rules_version?: unknown },
): string | undefined {
  if (typeof version !== 'number' || version <= RULES_VERSION) return undefined;
  return `${what} is of version ${version} of the judging rules, and this release knows up to ${RULES_VERSION}. Upgrade Voicelane.`;
}

export function refuseLaterRules(what: string, record: { rules_version?: unknown }): void {
  const problem = laterRulesProblem(what, record);
  if (problem) throw new InputError(problem);
}

/** For whoever shows a stored run. */
export function earlierRulesNote(record: Ruled): string | false {
  return (
    !hasCurrentRules(record) &&
    `Judged by version ${rulesOf(record)} of the rules. Version ${RULES_VERSION}, the current one, may judge it otherwise.`
  );
}
