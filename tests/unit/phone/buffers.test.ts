import { describe, expect, test } from 'vitest';
import { wiringOf } from '../../../src/channel/wire.js';
import { loadChannel } from '../../../src/index.js';
import { Playout } from '../../../src/phone/playout.js';
import { JitterBuffer } from '../../../src/phone/rtp/jitter-buffer.js';

/** The first byte of each 10 ms frame; `.` is silence and `?` a loss. */
const played = (buffer, frames) =>
  Array.from({ length: frames }, () => buffer.next())
    .map((frame) => ({ silent: '.', lost: '?' })[frame] ?? frame[0])
    .join('');

describe('the jitter buffer', () => {
  const packet = (number, timestamp = 160 * number, ssrc = 1) => ({
    ssrc,
    timestamp,
    payload: Buffer.alloc(160, number),
  });

  test('puts packets in order, conceals a gap, and then falls silent', () => {
    const buffer = new JitterBuffer();
    for (const number of [1, 3, 2, 2, 5]) buffer.add(packet(number), 0);
    expect(played(buffer, 24)).toBe('......112233??55??????..');
  });

  test('drops a packet whose time has passed', () => {
    const buffer = new JitterBuffer();
    for (const number of [1, 3, 4]) buffer.add(packet(number), 0);
    expect(played(buffer, 11)).toBe('......11??3');
    buffer.add(packet(2), 110);
    expect(played(buffer, 3)).toBe('344');
  });

  test('goes on over the end of the clock, and after a new source', () => {
    const buffer = new JitterBuffer();
    for (const it of [packet(1, 2 ** 32 - 160), packet(2, 0), packet(3, 99_999, 2)]) buffer.add(it, 0);
    expect(played(buffer, 12)).toBe('......112233');
  });
});

test('the play-out buffer joins pieces of any size, and gives a mark when its audio has been played', () => {
  const marks = [];
  const playout = new Playout(4, (...mark) => marks.push(mark));
  playout.add(Buffer.of(1, 1, 1, 1, 2, 2), 0);
  playout.add(Buffer.of(2, 2), 0);
  playout.mark('first');
  playout.add(Buffer.alloc(40, 3), 0);
  playout.mark('second');
  expect([played(playout, 7), marks.length]).toEqual(['......1', 0]);
  expect([played(playout, 2), marks.length]).toEqual(['23', 1]);
  playout.clear();
  expect([played(playout, 2), marks]).toEqual([
    '..',
    [
      ['first', false],
      ['second', true],
    ],
  ]);
});

test.each([
  ['noise,bandpass,g711a:lossPercent=5,jitter', ['noise', 'bandpass'], 'g711a'],
  ['mobile-nb', ['bandpass', 'amr-nb'], 'g711u'],
  ['g729', ['g729'], undefined],
])('of %s, only %j is simulated before a wire of %s', async (chain, steps, codec) => {
  const { simulated, wire } = wiringOf(await loadChannel(chain), 1, ['g711u', 'g711a', 'g722']);
  expect([simulated.steps.map(({ operator }) => operator), wire.codec]).toEqual([steps, codec]);
});
