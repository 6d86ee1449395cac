import { z } from 'zod';

const MAX_MS = 600_000;
const MAX_TEXT_LENGTH = 2000;

export const text = z.string().trim().min(1).max(MAX_TEXT_LENGTH);
export const milliseconds = z.number().min(0).max(MAX_MS);
export const deadline = z.number().min(1).max(MAX_MS);

export const oneOrMany = <T extends z.ZodType>(item: T, what: string): z.ZodUnion<readonly [T, z.ZodArray<T>]> =>
  z.union([item, z.array(item)], { error: `must be ${what}, or a list of them.` });

export const toolName = text.regex(
  // The second form is a route of the stand-in back end.
  /^[^\s(),|*/][^\s(),|*]*$|^[A-Z]+ \/\S*$/,
  "must be one tool's exact name. List several, and put arguments under args.",
);

export const A_ROUTE = 'must be a method and a path with no query, such as POST /appointments.';
export const route = text.regex(/^([A-Za-z]+ +)?\/[^\s?#]*$/, A_ROUTE);
