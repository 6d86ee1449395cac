import { expect, test } from 'vitest';
import { judgeCounters } from '../../../../src/connectors/livekit/delivery.js';
import { ReceiveClock, SendClock, Timeline } from '../../../../src/livekit/timeline.js';

const audio = (atMs, ms) => ({ atMs, pcm: new Int16Array(ms * 16).fill(16_384) });

test('a timeline fills gaps with silence, and cuts what comes before its time', () => {
  const timeline = new Timeline(1000);
  for (const atMs of [990, 1030, 1040]) timeline.add(audio(atMs, 20));
  const eachTenMs = timeline.take().filter((_, i) => i % 160 === 0);
  expect([...eachTenMs]).toEqual([0.5, 0, 0, 0.5, 0.5, 0.5]);
});

test('a sender pads early audio, and drops late audio rather than let its clock slip', () => {
  const clock = new SendClock();
  expect(clock.fit(audio(100, 20), 0).pcm).toHaveLength(120 * 16);
  expect(clock.fit(audio(120, 20), 50)).toEqual({ pcm: audio(0, 20).pcm });
  expect(clock.fit(audio(140, 20), 165)).toEqual({ pcm: new Int16Array(), lost: { startMs: 140, endMs: 160 } });
  expect(clock.fit(audio(160, 20), 165)).toEqual({ pcm: audio(0, 15).pcm, lost: { startMs: 160, endMs: 165 } });
});

test('a receiver keeps its clock through a stall, and finds it again after dropped frames', () => {
  const clock = new ReceiveClock();
  const played = Array.from({ length: 200 }, (_, i) => i * 20).filter((atMs) => atMs < 2000 || atMs >= 2100);
  const arrivalMs = (atMs) => (atMs === 0 ? 35 : atMs >= 500 && atMs < 1300 ? 1320 : atMs + 20);
  const placed = played.map((atMs) => ({ trueMs: atMs, ...clock.place(320, arrivalMs(atMs)) }));
  const settled = placed.filter(({ trueMs }) => (trueMs > 0 && trueMs < 2000) || trueMs > 2700);
  expect(settled.filter(({ trueMs, atMs }) => atMs !== trueMs)).toEqual([]);
  expect(placed.flatMap(({ lost }) => lost ?? [])).toEqual([{ startMs: 2020, endMs: 2120 }]);
});

test('concealment counts only where the speech was when it was heard', () => {
  const readings = Array.from({ length: 30 }, (_, i) => ({
    ...{ atMs: i * 100, playedMs: i * 100, packetsReceived: i * 5, packetsLost: 0, jitterMs: 0, stretchedMs: 0 },
    ...{ emittedSamples: i * 4800, bufferWaitMs: i * 4800 * 280, concealedMs: i > 12 ? 80 : 0 },
  }));
  const speech = [{ startMs: 500, endMs: 1100 }];
  expect(judgeCounters(readings, speech, 'sent')).toMatchObject({ delay_ms: 300, speech_concealed_ms: 80 });
  expect(judgeCounters(readings, speech, 'heard')).toMatchObject({ concealed_ms: 80, speech_concealed_ms: 0 });
});
