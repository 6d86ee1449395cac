import { expect, test } from 'vitest';
import { Conversation } from '../../../src/call/conversation.js';
import { MessageMeter } from '../../../src/livekit/message-meter.js';

test('a call that never ends is a fault after two hours', async () => {
  const minute = { audio: new Float32Array(60 * 16_000), events: [] };
  const call = new Conversation({ step: async () => minute }, { rung: 1, corrupt: (text) => text });
  await expect(call.waitUntil(() => false)).rejects.toThrow('the call lasted over 2 hours');
  expect(call.nowMs).toBe(121 * 60_000);
});

test('messages may keep coming at the highest rate, up to their total', () => {
  const meter = new MessageMeter({ messages: 2000, bytes: 0 });
  const verdicts = Array.from({ length: 2001 }, (_, index) => meter.addMessage(2 * index));
  expect(verdicts.filter(Boolean)).toEqual(['over 2,000 messages in one call']);
});
