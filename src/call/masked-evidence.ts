import { isFields } from '../support/fields.js';
import { secretFields, secretMasker } from '../support/secrets.js';
import { expectedTools } from './expected.js';
import type { CallAttemptEvidence, TimelineEntry } from '../records/call.js';
import type { Scenario } from './scenario/scenario.js';

type ToolEntry = Extract<TimelineEntry, { type: 'tool' }>;

const unmasked = new WeakMap<ToolEntry, unknown>();

/** The arguments as the agent gave them, while the run that saw them is in memory. Only to be matched, never shown. */
export const argumentsOf = (entry: ToolEntry): unknown => unmasked.get(entry) ?? entry.args;

function maskValues(value: unknown, mask: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => maskValues(item, mask));
  if (isFields(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, maskValues(inner, mask)]));
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  const masked = mask(String(value));
  return masked === String(value) ? value : masked;
}

/** Masks secrets in what tools took and gave, and in requests. The call has been judged by then, on the real values. */
export function withSecretsMasked(
  evidence: CallAttemptEvidence,
  scenario: Scenario,
  agentEnv: Readonly<Record<string, string>>,
): CallAttemptEvidence {
  const tools = evidence.timeline.filter((entry) => entry.type === 'tool');
  const requests = evidence.timeline.filter((entry) => entry.type === 'request');
  if (tools.length + requests.length === 0) return evidence;
  const written = [...expectedTools(scenario).map(({ expected }) => expected), ...scenario.never.tools];
  const given = [
    ...[...tools, ...written].map(({ args }) => args),
    ...requests.flatMap(({ query, body }) => [query, body]),
  ];
  const mask = secretMasker(process.env, agentEnv, ...given.flatMap((fields) => secretFields(fields)));
  const timeline = evidence.timeline.map((entry) => {
    if (entry.type === 'request') {
      const { path, query, body } = entry;
      const hidden = maskValues({ path, query, body }, mask) as object;
      return JSON.stringify(hidden) === JSON.stringify({ path, query, body })
        ? entry
        : { ...entry, ...hidden, is_masked: true as const };
    }
    if (entry.type !== 'tool') return entry;
    const masked = { ...entry, args: maskValues(entry.args, mask), output: maskValues(entry.output, mask) as string };
    unmasked.set(masked, entry.args);
    return JSON.stringify(masked.args) === JSON.stringify(entry.args)
      ? masked
      : Object.assign(masked, { is_masked: true });
  });
  const checks = evidence.checks.map((check) =>
    check.detail ? { ...check, detail: mask(String(check.detail)) } : check,
  );
  return { ...evidence, timeline, checks };
}
