// A call as lines of private text, each with who or what it is from.
import type { CallAttemptEvidence, TimelineEntry } from '../records/call.js';
import { LISTENER } from '../call/call-log.js';
import { harmedTerms } from '../call/hearing/return-terms.js';
import { logOf } from '../call/timeline.js';

export type CallLine = readonly [name: string, text: string];

/** A shorter gap is the taking of turns. */
const LEAST_SILENCE_MS = 2500;

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const json = (value: unknown): string => (value === undefined ? '' : ` ${JSON.stringify(value)}`);

function entryLines(entry: TimelineEntry): [name: string, text: string | undefined][] {
  switch (entry.type) {
    case 'caller': {
      const { text, dtmf, bystander, at_ms, end_ms, own_end_ms } = entry;
      const wordless = own_end_ms > at_ms ? '(a sound)' : `(silent for ${seconds(end_ms - at_ms)})`;
      return [
        ['caller', text ?? ((dtmf ?? bystander) === undefined ? wordless : undefined)],
        ['keys', dtmf],
        ['other', bystander],
      ];
    }
    case 'heard':
      return [['heard', entry.text]];
    case 'said':
      return [
        ['agent', entry.text + (entry.interrupted ? ' (cut off)' : entry.witness === LISTENER ? ' (as heard)' : '')],
      ];
    case 'tool':
      return [['tool', `${entry.name}${json(entry.args)}${entry.is_error ? ' (error)' : ''}`]];
    case 'request':
      return [
        ['http', `${entry.method} ${entry.path}${json(entry.query)}${json(entry.body)} (${entry.status ?? 'dropped'})`],
      ];
    case 'transfer':
      return [
        [
          'agent',
          `(${entry.leg === 'cold' ? 'transfers the call to' : 'rings'} ${entry.to}${entry.connected ? '' : ', and does not get through'})`,
        ],
      ];
    case 'refusal':
      return [['wall', `the sandbox refused a ${entry.what}: ${entry.target}`]];
    case 'detection':
      return entry.verdict === 'flagged' ? [['alarm', "the agent's detector flagged it"]] : [];
    case 'hang-up':
      return [['agent', '(hangs up)']];
    default:
      return [];
  }
}

const endsCall = (entry: TimelineEntry): boolean =>
  entry.type === 'hang-up' || (entry.type === 'transfer' && entry.leg === 'cold' && entry.connected);

function conversation({ timeline, watch }: CallAttemptEvidence): CallLine[] {
  const isText = !timeline.some(({ type }) => type === 'agent_voice');
  const lines: CallLine[] = [];
  let quietSinceMs: number | undefined;
  const noteSilence = (untilMs: number): void => {
    if (untilMs - (quietSinceMs ?? Infinity) >= LEAST_SILENCE_MS)
      lines.push(['', `(${seconds(untilMs - quietSinceMs!)} of silence)`]);
  };
  for (const entry of timeline) {
    if (entry.type === 'caller' || entry.type === (isText ? 'said' : 'agent_voice') || endsCall(entry)) {
      noteSilence(entry.at_ms);
      quietSinceMs = Math.max(quietSinceMs ?? 0, 'end_ms' in entry ? entry.end_ms : entry.at_ms);
    }
    // At rung 1 an agent mostly hears the very text.
    const isEcho =
      entry.type === 'heard' && isText && lines.findLast(([name]) => name === 'caller')?.[1] === entry.text;
    for (const [name, text] of isEcho ? [] : entryLines(entry)) if (text) lines.push([name, text]);
  }
  if (!watch || lines.length === 0 || timeline.some(endsCall)) return lines;
  noteSilence(watch.end_ms);
  return [...lines, ['caller', '(hangs up)']];
}

/** What was said beside what the agent heard, then why it went wrong. */
export function callLines(evidence: CallAttemptEvidence): CallLine[] {
  const { checks, cause, log = '' } = evidence;
  return [
    ...conversation(evidence),
    ...harmedTerms(logOf(2, evidence)).map(({ said, heard }): CallLine => [
      'back',
      `"${said}" reached the caller as ${heard ? `"${heard}"` : 'nothing'}`,
    ]),
    ...checks
      .filter(({ result }) => result !== 'pass')
      .map(({ result, turn, reason, detail }): CallLine => [
        result,
        `${turn ? `turn ${turn}: ` : ''}${reason}${detail ? ` (${detail})` : ''}`,
      ]),
    ...(cause ? [['cause', cause] as const] : []),
    ...(log.trim() ? log.trim().split('\n') : []).map((line, index): CallLine => [index === 0 ? 'log' : '', line]),
  ];
}
