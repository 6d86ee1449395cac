import { describe, expect, it } from 'vitest';
import { concatSamples, quantise, toPcm16 } from '../../../src/audio/clip.js';
import { judgeRecording } from '../../../src/connectors/livekit/delivery.js';
import { clipOf, whiteNoise } from './helpers.js';

const clip = quantise(clipOf(whiteNoise(48_000, 0.1)));
const outgoing = { clip, speech: [{ startMs: 1000, endMs: 2000 }] };

/** The clip 50 ms late, with readings every 150 ms from a track that had already played and concealed. */
function recording({ atMs: eventMs = 0, concealedMs = 0, stretchedMs = 0, droppedMs = 0 } = {}) {
  const readings = Array.from({ length: 24 }, (_, i) => {
    const atMs = i * 150 - 100;
    const happened = Number(atMs >= eventMs);
    return {
      atMs: atMs - happened * droppedMs,
      playedMs: 5000 + atMs,
      packetsReceived: 250 + i * 7,
      packetsLost: 2,
      jitterMs: 1,
      concealedMs: 500 + happened * concealedMs,
      stretchedMs: 90 + happened * stretchedMs,
      emittedSamples: i * 7200,
      bufferWaitMs: i * 7200 * 30,
    };
  });
  return { pcm: toPcm16(concatSamples([new Float32Array(800), clip.samples, new Float32Array(3000)])), readings };
}

describe('judgeRecording', () => {
  it("gives the aligned clip, and this clip's share of the counters", () => {
    expect(judgeRecording(outgoing, recording())).toEqual({
      clip,
      rtc: {
        packets_received: 161,
        packets_lost: 0,
        jitter_ms: 1,
        delay_ms: 50,
        concealed_ms: 0,
        speech_concealed_ms: 0,
        speech_stretched_ms: 0,
      },
    });
  });

  it.each([
    [60, undefined],
    [61, 'the rig concealed 61 ms of the speech'],
  ])('judges %i ms of concealed speech', (concealedMs, fault) => {
    const delivery = judgeRecording(outgoing, recording({ atMs: 1500, concealedMs }));
    expect([delivery.fault, delivery.rtc.speech_concealed_ms]).toEqual([fault, concealedMs]);
  });

  it.each([500, 2600])('does not blame the rig for what it did at %i ms, outside the speech', (atMs) => {
    const { fault, rtc } = judgeRecording(outgoing, recording({ atMs, concealedMs: 140, stretchedMs: 20 }));
    expect(fault).toBeUndefined();
    expect(rtc).toMatchObject({ concealed_ms: 140, speech_concealed_ms: 0, speech_stretched_ms: 0 });
  });

  it('blames the rig when an event may have touched the end of the speech', () => {
    const { rtc } = judgeRecording(outgoing, recording({ atMs: 2100, concealedMs: 20, stretchedMs: 12 }));
    expect(rtc).toMatchObject({ speech_concealed_ms: 20, speech_stretched_ms: 12 });
  });

  it('is a fault if the listener dropped frames', () => {
    expect(judgeRecording(outgoing, recording({ atMs: 500, droppedMs: 200 })).fault).toMatch(/dropped audio/);
  });

  it('is a fault if the recording is short', () => {
    const { pcm, readings } = recording();
    expect(judgeRecording(outgoing, { pcm: pcm.slice(0, 48_400), readings }).fault).toMatch(/ended before the clip/);
  });
});
