import type { z } from 'zod';
import { InputError } from '../support/errors.js';
import { showPath } from '../support/field-path.js';
import { innermost } from '../support/fields.js';

/** A function's parameters, by name and in order. */
type Signature = Readonly<Record<string, z.ZodType>>;

/** Never the value itself, which may be a key. */
function kindOf(value: unknown): string {
  if (value === null || value === undefined || (typeof value === 'number' && !isFinite(value))) return String(value);
  return named(Array.isArray(value) ? 'array' : typeof value);
}

const named = (kind: string): string => `${/^[aeiou]/i.test(kind) ? 'an' : 'a'} ${kind}`;

function wanted(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_union') return issue.errors.map(([first]) => first!.message).join(' or ');
  return issue.code === 'invalid_type' ? named(issue.expected) : undefined;
}

function check(owner: string, signature: Signature, args: readonly unknown[]): void {
  for (const [index, [name, schema]] of Object.entries(signature).entries()) {
    const issue = schema.safeParse(args[index], { error: wanted }).error?.issues[0];
    if (!issue) continue;
    const { path, message } = innermost(issue);
    const given = path.reduce((value, step) => (value as Record<PropertyKey, unknown>)[step], args[index]);
    throw new InputError(`${owner}: ${showPath([name, ...path])} must be ${message}, not ${kindOf(given)}.`);
  }
}

/** The function, refusing arguments of the wrong type. It gets them as they were given, and judges their values itself. */
export function checked<F extends (...args: never[]) => unknown>(run: F, signature: Signature): F {
  return new Proxy(run, {
    apply(_, __, args: never[]) {
      check(run.name, signature, args);
      return run(...args);
    },
  });
}

/** As `checked`, but it rejects. */
export function checkedAsync<F extends (...args: never[]) => Promise<unknown>>(run: F, signature: Signature): F {
  return new Proxy(checked(run, signature), { apply: async (inner, _, args: never[]) => inner(...args) });
}
