import { InputError } from '../support/errors.js';
import type { OptionValue } from './options.js';

/** An operator or a preset with its options, as typed and not yet checked. */
export interface TypedStep {
  readonly name: string;
  readonly options: Readonly<Record<string, OptionValue>>;
}

// A colon before a slash belongs to the value, as in C:\noise.wav. Quotes let a value hold any colon or comma.
const STEP_NAME = /\s*([^\s,:=]+)\s*/y;
const OPTION = /:\s*([^\s,:=]+)\s*=\s*(?:"([^"]*)"\s*|'([^']*)'\s*|((?:[^,:]|:(?=[\\/]))*))/y;

/** Reads `name:option=value:option=value,name`. */
export function parseChain(text: string): TypedStep[] {
  let position = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  };
  const malformed = (): InputError =>
    new InputError(
      `Cannot read the channel ${JSON.stringify(text)} at ${position < text.length ? JSON.stringify(text.slice(position)) : 'its end'}. ` +
        'Join steps with commas and options with colons, as in noise:snrDb=10,g711u.',
    );
  const steps: TypedStep[] = [];
  do {
    const name = take(STEP_NAME)?.[1];
    if (!name) throw malformed();
    const options = new Map<string, string>();
    for (let match; (match = take(OPTION));) {
      const option = match[1]!;
      if (options.has(option)) throw new InputError(`${name}: ${option} is given twice. Keep one.`);
      options.set(option, match[2] ?? match[3] ?? match[4]!.trim());
    }
    steps.push({ name, options: Object.fromEntries(options) });
  } while (take(/,/y));
  if (position < text.length) throw malformed();
  return steps;
}

export function formatChain(steps: readonly TypedStep[]): string {
  const quoted = (value: OptionValue): string => (/[,:]/.test(String(value)) ? `"${value}"` : String(value));
  const formatStep = ({ name, options }: TypedStep): string =>
    [name, ...Object.entries(options).map(([option, value]) => `${option}=${quoted(value)}`)].join(':');
  return steps.map(formatStep).join(',');
}

/** In a call's chain, the steps after this word carry the agent's voice to the caller. */
export const RETURN = 'return';

/** `back` is absent where the chain names no way back. */
export function splitAtReturn<Step extends { name: string }>(steps: readonly Step[]): { there: Step[]; back?: Step[] } {
  const at = steps.findIndex(({ name }) => name.toLowerCase() === RETURN);
  return at < 0 ? { there: [...steps] } : { there: steps.slice(0, at), back: steps.slice(at + 1) };
}
