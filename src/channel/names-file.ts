import { OPERATORS } from './catalogue.js';
import type { TypedStep } from './chain-syntax.js';
import { findName } from './options.js';

/** Whether an option, as typed, holds a path. Of any operator, as a preset passes its options on. */
export function namesFile(option: string, value: string): boolean {
  return OPERATORS.some(({ options }) => options[findName(Object.keys(options), option.trim()) ?? '']?.isFile?.(value));
}

/** Whether a step, as typed, runs a user's code. No preset does. */
export function runsModule({ name }: TypedStep): boolean {
  return findName(['webAudio'], name.trim()) !== undefined;
}
