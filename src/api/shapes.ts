// The types of the arguments that several functions take. What a file could hold is checked by that file's schema.
import { z } from 'zod';

export const number = z.number();
export const flag = z.boolean();
export const callback = z.function();
/** The system cuts a path or a command short at a NUL. */
export const text = z.string().refine((value) => !value.includes('\0'), 'a string with no NUL in it');
export const texts = z.array(text);
export const definition = z.union([text, z.object({})]);
export const definitions = z.union([text, z.object({}), z.array(definition)]);
export const clip = z.object({ samples: z.instanceof(Float32Array), sampleRateHz: number });
export const channel = z.union([text, z.object({ name: text.optional(), steps: z.array(z.unknown()) })]);
export const recogniser = z.union([
  text,
  z.object({ name: text, transcribe: callback, version: text.optional(), close: callback.optional() }),
]);
export const detector = z.union([text, callback]);
const progress = z.object({ notice: callback, begin: callback });
const destination = z.union([text, callback]);

export const long = { progress, signal: z.instanceof(AbortSignal) };
export const models = { ...long, modelDir: text };
export const hearing = { ...models, recogniser, recogniserModel: text };
export const callers = {
  callerUrl: text,
  callerModel: text,
  callerReplies: text,
  synthesiser: z.union([text, callback]),
  synthesiserModel: text,
};
export const exporting = { junit: destination, markdown: destination, csv: destination };
export const outputs = { ...long, ...exporting, quote: flag, evidence: flag, page: flag, out: text };
export const rig = { ...hearing, seed: number, transport: text, remote: flag, out: text };
export const run = { ...rig, ...outputs, channels: z.array(channel) };

/**
 * The options of a function, of which `required` must be given. The compiler asks for every one that `Options` has.
 * Others are let through, so that one object can serve several functions.
 */
export function options<Options>(
  shape: Record<keyof NonNullable<Options>, z.ZodType> & z.ZodRawShape,
  ...required: (keyof Options)[]
): z.ZodType {
  const schema = z.object(shape as z.ZodRawShape).partial();
  if (required.length === 0) return schema.optional();
  return schema.extend(Object.fromEntries(required.map((name) => [name, shape[name]])));
}
