import { existsSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { InputError } from '../support/errors.js';
import { spelledOnDisk } from '../support/user-files.js';
import { parseChain, type TypedStep } from './chain-syntax.js';
import type { OptionValue } from './options.js';

/** A chain in text, such as `pstn` or `noise:snrDb=10`, or one name with its options: `{ noise: { snrDb: 10 } }`. */
export type StepSpec = string | Readonly<Record<string, Readonly<Record<string, OptionValue>>>>;

/** What a channel file holds. */
export interface ChannelDefinition {
  readonly name?: string;
  readonly steps: readonly StepSpec[];
}

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function stepOf(step: unknown, index: number): TypedStep[] {
  if (typeof step === 'string') return parseChain(step);
  const entries = isMap(step) ? Object.entries(step) : [];
  const [name, given] = entries[0] ?? [];
  const options = given || {};
  if (
    !name ||
    entries.length > 1 ||
    !isMap(options) ||
    Object.values(options).some((value) => typeof value === 'object')
  ) {
    throw new InputError(
      `Step ${index + 1} must be a name, or one name with its options, as in "noise: { snrDb: 10 }".`,
    );
  }
  return [{ name, options: options as TypedStep['options'] }];
}

export const typedSteps = (steps: readonly unknown[]): TypedStep[] => steps.flatMap(stepOf);

/** The step with each option that names a file in `dir` spelled as the disk has it. */
export function withDiskPaths({ name, options }: TypedStep, dir: string): TypedStep {
  const onDisk = (value: string): string => {
    const path = spelledOnDisk(dir, value);
    return path !== value && existsSync(resolve(dir, path)) ? path : value;
  };
  return { name, options: Object.fromEntries(Object.entries(options).map(([key, it]) => [key, onDisk(String(it))])) };
}

/** Every value as text for its option to read. A list of values, which a campaign sweeps, is the same as `a|b`. */
export function asText(value: unknown): unknown {
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asText(inner)]));
  if (Array.isArray(value)) return value.some((item) => typeof item === 'object') ? value : value.join('|');
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : (value ?? '');
}

function checkEachOption(
  { name, options }: TypedStep,
  check: (step: TypedStep) => unknown,
  onOption: (option: string) => void,
): void {
  check({ name, options: {} });
  for (const [option, value] of Object.entries(options)) {
    onOption(option);
    check({ name, options: { [option]: value } });
  }
}

/** Reads `name:` and `steps:`, or a bare list of steps. The file's own name stands in for a missing `name:`. */
export async function readChannelFile(
  path: string,
  check?: (step: TypedStep) => unknown,
): Promise<Required<ChannelDefinition>> {
  const [{ readYamlFile }, { z }] = await Promise.all([import('../support/yaml-file.js'), import('zod')]);
  const { value, refuse } = readYamlFile('the channel file', path, z.unknown());
  const fields = new Map<string, unknown>(isMap(value) ? [] : [['steps', value]]);
  for (const [key, given] of isMap(value) ? Object.entries(value) : []) {
    const field = key.toLowerCase();
    if (field !== 'name' && field !== 'steps')
      throw refuse([key], 'is not a known field. A channel has name and steps.');
    if (fields.has(field)) throw refuse([key], 'is given twice. Keep one.');
    fields.set(field, given);
  }
  const [name, listed] = [asText(fields.get('name')), fields.get('steps')];
  if (typeof name !== 'string') throw refuse(['name'], 'must be text. Put it in quotes.');
  if (!listed || isMap(listed)) throw refuse([], 'has no list of steps. Add "steps:" and lines such as "- pstn".');
  const steps = [listed].flat().flatMap((step, index) => {
    let place: string[] = [];
    try {
      const typed = stepOf(Array.isArray(step) ? step : asText(step), index);
      if (check) typed.forEach((it) => checkEachOption(it, check, (option) => (place = [it.name, option])));
      return typed;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw refuse(
        [...(isMap(value) ? ['steps'] : []), index, ...(isMap(step) ? place : [])],
        `cannot be used. ${error.message}`,
      );
    }
  });
  return {
    name: name || basename(path, extname(path)).normalize(),
    steps: steps.map((step) => ({ [step.name]: withDiskPaths(step, dirname(path)).options })),
  };
}
