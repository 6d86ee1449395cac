import { AgentSession } from '@livekit/protocol';
import { expect, test } from 'vitest';
import { CALLER_IDENTITY } from '../../../../src/livekit/endpoint-messages.js';
import { AgentMessages } from '../../../../src/witnesses/livekit/agent-messages.js';

function agent() {
  const events = [];
  const messages = new AgentMessages(2, (event) => events.push(event));
  const read = (topic, atMs, body, fields = {}) =>
    messages.read({ topic, from: 'agent', attributes: {}, openedAtMs: atMs, atMs, body, ...fields });
  const session = (atMs, event) =>
    read('lk.agent.session', atMs, AgentSession.AgentSessionMessage.fromJson({ event }).toBinary());
  return {
    events,
    messages,
    read,
    session,
    state: (atMs, newState) => session(atMs, { agentStateChanged: { newState } }),
    transcript: (openedAtMs, atMs, text, fields = {}) =>
      read('lk.transcription', atMs, text, { openedAtMs, ...fields }),
    said: (atMs, text, interrupted = false) =>
      session(atMs, {
        conversationItemAdded: { item: { message: { role: 'ASSISTANT', content: [{ text }], interrupted } } },
      }),
  };
}

test('a transcript that ends long before its audio waits for the session', () => {
  const { events, messages, state, transcript, said } = agent();
  state(0, 'AS_SPEAKING');
  transcript(0, 1000, 'One moment');
  messages.advance(2900);
  said(3000, 'One moment', true);
  state(3000, 'AS_LISTENING');
  messages.advance(9000);
  expect(events).toEqual([{ type: 'said', text: 'One moment', interrupted: true, atMs: 3000 }]);
});

test('an utterance is reported once, whichever account of it comes first', () => {
  const { events, messages, state, transcript, said } = agent();
  state(0, 'AS_LISTENING');
  said(1000, 'First');
  transcript(0, 1010, 'Firs');
  said(3000, 'Second');
  transcript(3005, 3010, 'Second');
  transcript(4000, 5000, 'Kept out of the history');
  transcript(5000, 5100, 'Third.');
  transcript(5100, 5200, 'Fourth.');
  said(5210, 'Third. Fourth.');
  transcript(6000, 7000, 'Fifth.');
  messages.advance(8000);
  said(9000, 'Fifth. Sixth.');
  messages.flush();
  const texts = ['First', 'Second', 'Kept out of the history', 'Third. Fourth.', 'Fifth.', 'Sixth.'];
  expect(events.map(({ text }) => text)).toEqual(texts);
});

test("without a session, only the final transcripts of the caller's speech count", () => {
  const { events, transcript } = agent();
  for (const [text, isFinal] of [
    ['fif', 'false'],
    ['fifteen', 'true'],
  ]) {
    transcript(0, 5, text, { from: CALLER_IDENTITY, attributes: { 'lk.transcription_final': isFinal } });
  }
  expect(events).toEqual([{ type: 'heard', text: 'fifteen', atMs: 5 }]);
});

test.each([undefined, Uint8Array.of(0xff, 0xff, 0xff)])('a session message that cannot be read is a gap', (body) => {
  const { events, messages, read } = agent();
  read('lk.agent.session', 0, body);
  expect([messages.gapAtMs, events]).toEqual([0, []]);
});
