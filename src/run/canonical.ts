import { sha256Hex } from '../hash.js';

/** Python's order. JavaScript's own compares UTF-16 units, which puts an emoji before U+FFFD. */
const byCodePoint = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

// An object lists whole-number keys first whatever their order, so the text is joined here.
function sortedJson(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(',')}]`;
  const fields = Object.entries(value).sort(([a], [b]) => byCodePoint(a, b));
  return `{${fields.map(([key, inner]) => `${JSON.stringify(key)}:${sortedJson(inner)}`).join(',')}}`;
}

/**
 * The value as a file would hold it, written as by Python's `json.dumps(sort_keys=True, separators=(',', ':'))`.
 * Numbers keep JavaScript's spelling, which has no `1.0` and no `1e-07`.
 */
export function canonicalJson(value: unknown): string {
  return sortedJson(JSON.parse(JSON.stringify(value ?? null))).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function canonicalHash(value: unknown): string {
  return `sha256:${sha256Hex(canonicalJson(value))}`;
}
