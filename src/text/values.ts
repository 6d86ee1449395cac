import { follows, type Role, type Term } from './term.js';

/** Something that a text states, and that one misheard word can turn into another thing. Its indices are of terms. */
export interface Value {
  readonly kind: Role;
  readonly start: number;
  /** Where its unit begins, or the words that it counts. */
  readonly unitAt: number;
  readonly end: number;
}

/** The values of a text, in order. */
export function valuesIn(terms: readonly Term[]): Value[] {
  const values: Value[] = [];
  for (let start = 0; start < terms.length; start++) {
    const kind = terms[start]!.role;
    if (!kind || kind === 'counted') continue;
    const goesOn = (term: Term | undefined): boolean =>
      term?.role === kind &&
      (kind === 'letters' || kind === 'address' || (/^(date|day|unit)$/.test(kind) && follows(term)));
    let unitAt = start + 1;
    while (goesOn(terms[unitAt])) unitAt++;
    let end = unitAt;
    if (kind === 'number' || kind === 'time') while (/^(unit|counted)$/.test(terms[end]?.role ?? '')) end++;
    values.push({ kind, start, unitAt, end });
    start = end - 1;
  }
  return values;
}
