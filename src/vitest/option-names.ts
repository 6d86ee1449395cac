import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';
import { suggest } from '../support/suggest.js';

/** vitest checks no types, and a mistyped option would quietly test something else. */
export function checkOptionNames(owner: string, options: unknown, names: string[]): void {
  if (!isFields(options)) throw new InputError(`The options of ${owner} must be an object, with ${names.join(', ')}.`);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) throw new InputError(`${owner} has no option "${unknown}". ${suggest(unknown, names)}`);
}
