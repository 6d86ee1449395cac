import { dirname, resolve } from 'node:path';
import { InputError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import { suggest } from '../support/suggest.js';
import { readUserFile } from '../support/user-files.js';
import { OPERATORS, PRESETS } from './catalogue.js';
import { formatChain, parseChain, RETURN, splitAtReturn, type TypedStep } from './chain-syntax.js';
import { type ChannelDefinition, readChannelFile, typedSteps } from './channel-file.js';
import { combineConditions, type Conditions } from './conditions.js';
import type { OperatorKind, PreparedStep } from './operator-kind.js';
import { findName, type OptionValue, parseOptions } from './options.js';

/** A preset, a chain in text, the path of a YAML file, what such a file holds, or a channel that is already loaded. */
export type ChannelSpec = string | ChannelDefinition | Channel;

export interface Step extends PreparedStep {
  readonly operator: string;
  /** With every default spelled out, and files named by their hash. */
  readonly text: string;
  /** Takes the place of the stream's seed. */
  readonly seed?: number;
  /** The path of each of its files, by the name that `text` gives it. Private. */
  readonly files: Readonly<Record<string, string>>;
}

/** A checked chain with its files read. It holds no state, so it serves any number of clips. */
export class Channel {
  /** @internal */
  constructor(
    /** Safe to share: a file in it is named by its hash. */
    readonly name: string,
    /** @internal */
    readonly steps: readonly Step[],
    /** @internal The way back of a call, where it is given. */
    readonly back?: readonly Step[],
  ) {}

  /** The operators, with presets and defaults spelled out. Safe to share. */
  get chain(): string {
    const [there, back] = [this.steps, this.back].map((steps) => steps?.map((step) => step.text));
    return [...there!, ...(back && there!.length + back.length > 0 ? [RETURN, ...back] : [])].join(',');
  }

  get asked(): Conditions {
    return combineConditions(this.steps.map((step) => step.asked ?? {}));
  }
}

/** @internal */
export const allSteps = ({ steps, back = [] }: Channel): Step[] => [...steps, ...back];

/** The paths of the sounds, traces and modules that a channel reads. */
export const filesOf = (channel: Channel): string[] => allSteps(channel).flatMap(({ files }) => Object.values(files));

const MAX_STEPS = 64;
const NAMES = [...new Set([...OPERATORS, ...PRESETS].map(({ name }) => name))];

interface CheckedStep {
  kind: OperatorKind;
  given: Record<string, OptionValue>;
}

/** A preset becomes its operators. An option typed on it goes to the first of them that has such an option. */
function expand({ name: typedName, options }: TypedStep): { name: string; steps: CheckedStep[] } {
  const name = findName(NAMES, typedName);
  if (!name) {
    throw new InputError(
      `There is no channel or operator "${typedName}". ${suggest(typedName, NAMES)} "voicelane channels" describes them.`,
    );
  }
  const kind = OPERATORS.find((candidate) => candidate.name === name);
  if (kind) return { name, steps: [{ kind, given: parseOptions(name, kind.options, options) }] };
  const { chain } = PRESETS.find((preset) => preset.name === name)!;
  const steps = chain ? parseChain(chain).flatMap((step) => expand(step).steps) : [];
  for (const [option, value] of Object.entries(options)) {
    const target = steps.find((step) => findName(Object.keys(step.kind.options), option));
    if (!target) {
      const known = [...new Set(steps.flatMap((step) => Object.keys(step.kind.options)))];
      const hint = known.length > 0 ? suggest(option, known) : 'It has no steps.';
      throw new InputError(`No step of ${name} has an option "${option}". ${hint}`);
    }
    const override = parseOptions(target.kind.name, target.kind.options, { [option]: value });
    for (const displaced of target.kind.excludes?.[Object.keys(override)[0]!] ?? []) delete target.given[displaced];
    Object.assign(target.given, override);
  }
  return { name, steps };
}

function mapFiles(
  kinds: readonly OperatorKind[],
  options: TypedStep['options'],
  map: (path: string) => string,
): Record<string, OptionValue> {
  const isFile = (name: string, value: string): boolean =>
    kinds.some((kind) => kind.options[findName(Object.keys(kind.options), name) ?? '']?.isFile?.(value));
  return Object.fromEntries(
    Object.entries(options).map(([name, value]) => [name, isFile(name, String(value)) ? map(String(value)) : value]),
  );
}

/** What stands for a user's file in a chain that is shared. */
export function sharedFileName(path: string): string {
  return `sha256-${sha256Hex(readUserFile("the channel's file", path)).slice(0, 16)}`;
}

async function prepare({ kind, given }: CheckedStep, baseDir: string, hashOf: (path: string) => string): Promise<Step> {
  const values: Record<string, OptionValue> = {};
  const displaced = Object.keys(given).flatMap((name) =>
    (kind.excludes?.[name] ?? []).map((other) => ({ name, other })),
  );
  for (const { name, other } of displaced) {
    if (other in given)
      throw new InputError(`${kind.name}: ${name} takes the place of ${other}. Give only one of them.`);
  }
  for (const [name, option] of Object.entries(kind.options)) {
    const value = given[name] ?? option.default;
    if (value !== undefined) values[name] = value;
  }
  const inForce = Object.entries(values).filter(([name]) => !displaced.some(({ other }) => other === name));
  const files: Record<string, string> = {};
  const named = mapFiles([kind], Object.fromEntries(inForce), (path) => {
    const name = hashOf(path);
    files[name] = resolve(baseDir, path);
    return name;
  });
  const text = formatChain([{ name: kind.name, options: named }]);
  const prepared = await kind.prepare(mapFiles([kind], values, (path) => resolve(baseDir, path)));
  return { ...prepared, operator: kind.name, text, files, seed: values.seed as number | undefined };
}

async function build(name: string | undefined, typed: readonly TypedStep[], baseDir: string): Promise<Channel> {
  if (typed.length > MAX_STEPS) throw new InputError(`A channel has at most ${MAX_STEPS} steps, not ${typed.length}.`);
  const { there, back } = splitAtReturn(typed);
  if (back) {
    if (splitAtReturn(back).back || Object.keys(typed[there.length]!.options).length > 0) {
      throw new InputError(`"${RETURN}" stands once in a chain, with no options, before the steps of the way back.`);
    }
    const [first, second] = [await build(undefined, there, baseDir), await build(undefined, back, baseDir)];
    return new Channel(name ?? [first.name, RETURN, second.name].join(','), first.steps, second.steps);
  }
  const hashOf = (path: string): string => sharedFileName(resolve(baseDir, path));
  const expanded = typed.map(expand);
  const steps: Step[] = [];
  for (const step of expanded.flatMap(({ steps }) => steps)) steps.push(await prepare(step, baseDir, hashOf));
  const shareable = expanded.map(({ name, steps }, index) => ({
    name,
    options: mapFiles(
      steps.map(({ kind }) => kind),
      typed[index]!.options,
      hashOf,
    ),
  }));
  return new Channel(name ?? (formatChain(shareable) || 'clean'), steps);
}

/** Checks a channel and reads the files that it names. Paths are relative to its file, or else to `baseDir`. */
export async function loadChannel(spec: ChannelSpec, { baseDir = '.' }: { baseDir?: string } = {}): Promise<Channel> {
  if (spec instanceof Channel) return spec;
  if (typeof spec !== 'string') return build(spec.name, typedSteps(spec.steps), baseDir);
  if (!/^[^=]*\.ya?ml$/i.test(spec)) return build(undefined, parseChain(spec), baseDir);
  const path = resolve(baseDir, spec);
  const { name, steps } = await readChannelFile(path, (step) => step.name === RETURN || expand(step));
  try {
    return await build(name, typedSteps(steps), dirname(path));
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${spec}: ${error.message}`, { cause: error }) : error;
  }
}
