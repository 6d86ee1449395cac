import { RigError } from '../support/errors.js';

/** What one trial shows of a claim. */
export interface Showing {
  /** Absent where the trial could not tell. */
  readonly holds?: boolean;
  /** Names the trial, as in "transfer over pstn". */
  readonly subject: string;
  readonly reason: string;
  /** The words, the seed and where to listen. */
  readonly details: () => string[];
}

export interface MatcherResult {
  pass: boolean;
  message: () => string;
}

const MOST_SHOWN = 5;

function describe(showings: readonly Showing[], heading: (showing: Showing) => string): string {
  const shown = showings.slice(0, MOST_SHOWN).map((showing) => [heading(showing), ...showing.details()].join('\n'));
  const more = showings.length - shown.length;
  return [...shown, ...(more > 0 ? [`And ${more} more, which the page shows.`] : [])].join('\n\n');
}

/**
 * Every trial must bear the claim out, or under `.not` its opposite. A failure outranks not knowing, and not knowing
 * is thrown, as vitest would turn a plain failure into a pass under `.not`.
 */
export function conclude(claim: string, showings: readonly Showing[], isNot: boolean): MatcherResult {
  const contrary = showings.filter(({ holds }) => holds === isNot);
  const unknown = showings.filter(({ holds }) => holds === undefined);
  const expected = (subject: string): string => `${subject} ${isNot ? 'not ' : ''}to ${claim}`;
  if (contrary.length === 0 && unknown.length > 0) {
    throw new RigError(
      describe(unknown, ({ subject, reason }) => `Expected ${expected(subject)}, and could not tell: ${reason}`),
    );
  }
  return {
    pass: contrary.length > 0 ? isNot : !isNot,
    message: () => describe(contrary, ({ subject, reason }) => `Expected ${expected(subject)}, but ${reason}`),
  };
}
