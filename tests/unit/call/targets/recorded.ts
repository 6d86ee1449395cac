// What tests/support/tool-agent sent and logged in real calls, less its metrics and other lines of no use here.
import { readFileSync } from 'node:fs';
import { AgentSession } from '@livekit/protocol';

export const [JS, OLD_PYTHON, PYTHON] = ['js 1.9.0', 'python 1.6.4', 'python 1.8.10'];

/** `edit` changes the recording's text. */
export function recorded(framework, call, edit = (text) => text) {
  const entries = edit(readFileSync(new URL(`recorded/${framework.replace(' ', '-')}.jsonl`, import.meta.url), 'utf8'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((entry) => entry.call === call);
  const messages = entries.flatMap(({ message }) =>
    message ? AgentSession.AgentSessionMessage.fromJson(message).message : [],
  );
  return {
    events: messages.flatMap((message) => (message.case === 'event' ? message.value : [])),
    history: messages.findLast((message) => message.case === 'response')?.value.response.value.items,
    log: entries.flatMap(({ log }) => log ?? []),
  };
}
