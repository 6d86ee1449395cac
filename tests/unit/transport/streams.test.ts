import { expect, test } from 'vitest';
import { withAdaptiveStreams } from '../../../src/connectors/livekit/streams.js';
import { keptNotices } from './helpers.js';

const clean = { rtc: { speech_concealed_ms: 0, speech_stretched_ms: 0 } };
const stretched = { rtc: { speech_concealed_ms: 0, speech_stretched_ms: 10 } };
const spoilt = { ...clean, fault: 'the listener fell behind and dropped audio' };
const batch = (count = 0, delivery = clean) => [...Array(count).fill(delivery), ...Array(40 - count).fill(clean)];

/** The streams used for each carry, and for one more after them. */
async function streamsUsed(carries, options) {
  const used = [];
  const { notices, progress } = keptNotices();
  const carry = async (deliveries, { streams }) => used.push(streams) && deliveries;
  const transport = withAdaptiveStreams({ carry }, progress, 8);
  for (const deliveries of carries) await transport.carry(deliveries, options);
  await transport.carry([]);
  return { used, notices };
}

test('falls back when clips go void, and returns to the most, though a quiet machine stretches a few', async () => {
  const { used, notices } = await streamsUsed([batch(5, spoilt), ...Array(3).fill(batch(3, stretched))]);
  expect(used).toEqual([8, 4, 6, 8, 8]);
  expect(notices).toEqual(['The rig disturbed 5 of 40 clips. Now sending 4 at once.']);
});

test('falls as far as one stream while the speech is disturbed', async () => {
  expect((await streamsUsed(Array(4).fill(batch(11, stretched)))).used).toEqual([8, 4, 2, 1, 1]);
});

test('wins nothing back while a clip is void', async () => {
  expect((await streamsUsed([batch(5, spoilt), batch(1, spoilt)])).used).toEqual([8, 4, 4]);
});

test.each([
  ['a small carry', [spoilt, spoilt], undefined, [8, 8]],
  ['a server that died', batch(40, { fault: 'the server did not open a room' }), undefined, [8, 8]],
  ['a second try', batch(40, spoilt), { streams: 2 }, [2, 8]],
])('learns nothing from %s', async (_, deliveries, options, used) => {
  expect(await streamsUsed([deliveries], options)).toEqual({ used, notices: [] });
});
