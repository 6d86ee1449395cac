import { z } from 'zod';
import type { InputError } from './errors.js';
import { type FieldPath, quote } from './field-path.js';
import { suggest } from './suggest.js';

// Checks what a user typed against a zod schema, and words the first fault.

export const MAX_DEPTH = 32;

interface Context {
  refuse(this: void, path: FieldPath, problem: string): InputError;
  hasSecrets?: boolean;
  /** In a file, `reply:` with nothing after it is a slip that would drop a check. A program's `undefined` is not. */
  isFile?: boolean;
}

export const isFields = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `cutInMs`, `cut_in_ms` and `Cut-In-MS` are one name. */
export const foldName = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');

function checkDepth(value: unknown, path: FieldPath, context: Context): void {
  if (typeof value !== 'object' || value === null) return;
  if (path.length >= MAX_DEPTH) throw context.refuse(path.slice(0, 1), `is nested over ${MAX_DEPTH} deep. Flatten it.`);
  for (const [key, inner] of Object.entries(value)) checkDepth(inner, [...path, key], context);
}

function conformObject(schema: z.ZodObject, value: object, path: FieldPath, context: Context): unknown {
  const names = Object.keys(schema.shape);
  const fields = new Map<string, unknown>();
  for (const [typed, inner] of Object.entries(value)) {
    if (typed === '$schema' && path.length === 0) continue;
    const name = names.find((known) => foldName(known) === foldName(typed));
    if (!name) throw context.refuse([...path, typed], `is not a known field. ${suggest(typed, names)}`);
    if (fields.has(name)) throw context.refuse([...path, typed], 'is given twice. Keep one.');
    if (
      context.isFile &&
      inner === undefined &&
      path.length > 0 &&
      !z.safeParse(schema.shape[name] as z.ZodType, {}).success
    ) {
      throw context.refuse([...path, name], 'is empty. Fill it in, or remove it.');
    }
    fields.set(name, conform(schema.shape[name] as z.ZodType, inner ?? undefined, [...path, name], context));
  }
  return Object.fromEntries(fields);
}

function conformScalar(schema: z.core.$ZodType, value: string | number | boolean): unknown {
  const text = String(value).trim();
  if (schema instanceof z.ZodString) return String(value);
  if (schema instanceof z.ZodNumber) return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : value;
  if (schema instanceof z.ZodBoolean) {
    return /^(true|yes|on)$/i.test(text) ? true : /^(false|no|off)$/i.test(text) ? false : value;
  }
  if (schema instanceof z.ZodEnum) {
    return schema.options.find((choice) => String(choice).toLowerCase() === text.toLowerCase()) ?? value;
  }
  return value;
}

/** Gives fields their proper names, and single values the type that the schema wants. A null field is absent. */
function conform(schema: z.core.$ZodType, value: unknown, path: FieldPath, context: Context): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return conform(schema.unwrap(), value, path, context);
  }
  if (schema instanceof z.ZodPipe) return conform(schema.in, value, path, context);
  if (schema instanceof z.ZodUnion) {
    const readings = schema.options.map((option) => conform(option, value, path, context));
    const fitting = readings.findIndex((reading, index) => z.safeParse(schema.options[index]!, reading).success);
    return fitting >= 0 ? readings[fitting] : (readings.find((reading) => reading !== value) ?? value);
  }
  if (schema instanceof z.ZodObject && isFields(value)) return conformObject(schema, value, path, context);
  if (schema instanceof z.ZodRecord && isFields(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, conform(schema.valueType, inner, [...path, key], context)]),
    );
  }
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item, index) => conform(schema.element, item, [...path, index], context));
  }
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isScalar ? conformScalar(schema, value) : value;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, with a dash before each item',
  object: 'fields, written "name: value"',
  record: 'fields, written "name: value"',
};

/** Worded to follow the field's name. A schema's own message takes its place, and is worded so too. */
function describe(issue: z.core.$ZodRawIssue, hasSecrets = false): string | undefined {
  const { input } = issue;
  const isEmpty = input === undefined || input === null;
  const given = Array.isArray(input) ? 'a list' : isFields(input) ? 'fields' : hasSecrets ? '' : quote(input);
  const mustBe = (what: string): string =>
    isEmpty ? `is missing or empty. It must be ${what}.` : `must be ${what}${given && `, not ${given}`}.`;
  switch (issue.code) {
    case 'invalid_type':
      return (
        mustBe(KINDS[issue.expected] ?? issue.expected) + (issue.expected === 'string' ? ' Put it in quotes.' : '')
      );
    case 'invalid_value':
      return mustBe(`one of ${issue.values.join(', ')}`);
    case 'invalid_union':
      return mustBe('a value of another kind');
    case 'too_small':
      return typeof input === 'number' ? mustBe(`at least ${issue.minimum}`) : 'is empty. Fill it in.';
    case 'too_big':
      if (typeof input === 'number') return mustBe(`at most ${issue.maximum}`);
      return `has more than ${issue.maximum} ${Array.isArray(input) ? 'items' : 'characters'}. Shorten it.`;
    default:
      return undefined;
  }
}

/** Of a union's forms, the fault lies in the one that the user was writing. */
export function innermost(issue: z.core.$ZodIssue): { path: FieldPath; message: string } {
  if (issue.code !== 'invalid_union') return issue;
  const meant = issue.errors
    .map((issues) => issues[0]!)
    .find(({ path, code }) => path.length > 0 || (code !== 'invalid_type' && code !== 'invalid_value'));
  if (!meant) return issue;
  const { path, message } = innermost(meant);
  return { path: [...issue.path, ...path], message };
}

export function checkFields<S extends z.ZodType>(schema: S, value: unknown, context: Context): z.output<S> {
  checkDepth(value, [], context);
  const result = schema.safeParse(conform(schema, value, [], context), {
    error: (issue) => describe(issue, context.hasSecrets),
  });
  if (result.success) return result.data;
  const { path, message } = innermost(result.error.issues[0]!);
  throw context.refuse(path, message);
}

/** The JSON Schema by which an editor checks such a file. An editor reads `dtmf: 4155` as a number, so text may be one. */
export function editorSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    override({ jsonSchema, path }) {
      if (jsonSchema.type !== 'string' || jsonSchema.enum || path.at(-1) === 'propertyNames') return;
      Object.assign(jsonSchema, { type: ['string', 'number', 'boolean'] });
    },
  });
}
