import { z } from 'zod';

export const count = z.int().min(0);
export const figure = z.number();
export const text = z.string();
/** Absent where it does not hold. */
export const flag = z.literal(true).optional();
/** Hashes and ids become the names of files, so they hold nothing but hexadecimal digits. */
export const sha256 = text.regex(/^[0-9a-f]{64}$/, 'must be 64 hexadecimal digits');
export const id = text.regex(/^[0-9a-f]{16}$/, 'must be 16 hexadecimal digits');
export const labelledHash = text.regex(/^sha256:[0-9a-f]{64}$/, 'must be "sha256:" and 64 hexadecimal digits');

/** Some fields of a record, for a reader that needs no others and lets them be. */
export function picked<Shape extends z.ZodRawShape, Name extends keyof Shape & string>(
  { shape }: { shape: Shape },
  ...names: Name[]
): z.ZodObject<Pick<Shape, Name>> {
  return z.object(Object.fromEntries(names.map((name) => [name, shape[name]])) as Pick<Shape, Name>);
}
