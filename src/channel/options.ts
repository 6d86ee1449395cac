import { InputError } from '../support/errors.js';
import { suggest } from '../support/suggest.js';

export type OptionValue = string | number | boolean;

/** One option of an operator. `T` includes `undefined` where it has no default. */
export interface Option<T extends OptionValue | undefined = OptionValue | undefined> {
  readonly help: string;
  /** What it accepts, worded to follow "must be". */
  readonly range: string;
  readonly default: T;
  /** Every value that it takes, where they are few. */
  readonly choices?: readonly OptionValue[];
  /** A path, which is relative to the channel's file and never appears in a shareable record. */
  readonly isFile?: (value: string) => boolean;
  /** Gives `undefined` for a text outside the range. */
  parse(text: string): T | undefined;
}

export type Options = Readonly<Record<string, Option>>;
export type ValuesOf<O extends Options> = { readonly [Name in keyof O]: O[Name]['default'] };

const toNumber = (text: string): number => (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN);

type Defaulted<T, D> = Option<(T & OptionValue) | (D extends undefined ? undefined : never)>;

export function numberOption<D extends number | undefined = undefined>(
  help: string,
  { min, max, whole = false, default: fallback }: { min: number; max: number; whole?: boolean; default?: D },
): Defaulted<number, D> {
  return {
    help,
    range: `a ${whole ? 'whole ' : ''}number from ${min} to ${max}`,
    default: fallback as number,
    parse(text) {
      const value = toNumber(text);
      return value >= min && value <= max && (!whole || Number.isInteger(value)) ? value : undefined;
    },
  };
}

export function choiceOption<const T extends OptionValue>(help: string, choices: readonly T[], fallback: T): Option<T> {
  return {
    help,
    range: `one of ${choices.join(', ')}`,
    default: fallback,
    choices,
    parse: (text) => choices.find((choice) => choice === toNumber(text) || String(choice) === text.toLowerCase()),
  };
}

export function flagOption(help: string, fallback: boolean): Option<boolean> {
  return choiceOption<boolean>(help, [true, false], fallback);
}

export function fileOption(help: string): Option<string | undefined> {
  return { help, range: 'a path', default: undefined, isFile: () => true, parse: (text) => text || undefined };
}

/** For every operator that draws on chance. */
export const seedOption = numberOption("Fixes this step's random draws, whatever the run's seed and the clip", {
  min: 0,
  max: 2 ** 32 - 1,
  whole: true,
});

/** The name as `names` spells it, whatever its case. */
export function findName(names: readonly string[], typed: string): string | undefined {
  return names.find((name) => name.toLowerCase() === typed.toLowerCase());
}

/** Checks what was typed for one step, and gives it back with proper names and types. Defaults are not added. */
export function parseOptions(
  operator: string,
  options: Options,
  typed: Readonly<Record<string, OptionValue>>,
): Record<string, OptionValue> {
  const names = Object.keys(options);
  const values: Record<string, OptionValue> = {};
  for (const [typedName, typedValue] of Object.entries(typed)) {
    const name = findName(names, typedName);
    if (!name) throw new InputError(`${operator} has no option "${typedName}". ${suggest(typedName, names)}`);
    if (name in values) throw new InputError(`${operator}: ${name} is given twice. Keep one.`);
    const value = options[name]!.parse(String(typedValue).trim());
    if (value === undefined) {
      throw new InputError(`${operator}: ${name} must be ${options[name]!.range}, not ${JSON.stringify(typedValue)}.`);
    }
    values[name] = value;
  }
  return values;
}
