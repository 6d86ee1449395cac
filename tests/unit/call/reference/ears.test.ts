import { describe, expect, it } from 'vitest';
import { concatSamples, durationMs } from '../../../../src/audio/clip.js';
import { readAudio } from '../../../../src/audio/files.js';
import { listen } from '../../../../src/connectors/module-host/ears.js';
import { createOperator } from '../../../../src/channel/apply.js';
import { packagePath } from '../../../../src/support/paths.js';
import { fixture, silence, tone } from '../../../support/signals.js';

const CHANNELS = ['clean', 'pstn', 'mobile-nb', 'car', 'speakerphone', 'cafe'];
const speech = await fixture();
const hum = await readAudio(packagePath('scenarios', 'sounds', 'mm-hm.wav'));
const lorry = await readAudio(packagePath('scenarios', 'sounds', 'lorry.wav'));

/** The recogniser is a stand-in that always gives `words`: these tests are of what it is asked to hear, and when. */
async function overhear(clips, { channel = 'clean', isSpeaking = false, words = 'Some more words.', ...options } = {}) {
  const seen = { turns: [], reported: [], clipsMs: [], stopped: false };
  const call = {
    get isSpeaking() {
      return isSpeaking && !seen.stopped;
    },
    stopSpeaking: () => (seen.stopped = true),
    reportHeard: (text) => seen.reported.push(text),
    async transcribe(clip) {
      seen.clipsMs.push(durationMs(clip));
      return words;
    },
  };
  const onAudio = listen(call, (text) => seen.turns.push(text), options);
  const line = await createOperator(channel, { sampleRateHz: 16_000 });
  const samples = line.process(concatSamples([silence(2), ...clips, silence(4)].map((clip) => clip.samples)));
  for (let at = 0; at + 320 <= samples.length; at += 320) await onAudio(samples.slice(at, at + 320));
  return seen;
}

describe.each(CHANNELS)('ears on %s', (channel) => {
  it('find one whole turn, and none in the background or in a passing lorry', async () => {
    const { turns, reported, clipsMs } = await overhear([silence(5), speech, silence(3), lorry], { channel });
    expect(turns).toEqual(['Some more words.']);
    expect(reported).toEqual(turns);
    expect(clipsMs[0]).toBeGreaterThan(durationMs(speech) - 400);
  });

  it('stop the agent for speech, but not for a hum or a lorry', async () => {
    expect((await overhear([speech], { channel, isSpeaking: true, words: '' })).stopped).toBe(true);
    const seen = await overhear([hum, silence(2), lorry], { channel, isSpeaking: true, words: 'Mm-hmm.' });
    expect(seen).toMatchObject({ stopped: false, turns: [] });
  });
});

describe('ears', () => {
  it('wait through a pause while the words are unfinished, but not for ever', async () => {
    const paused = [speech, silence(1.2), speech];
    expect((await overhear(paused)).turns).toHaveLength(2);
    expect((await overhear(paused, { isUnfinished: () => true })).turns).toHaveLength(1);
  });

  it('cut a turn that does not end', async () => {
    const { clipsMs } = await overhear([speech, speech, speech], { maxTurnMs: 5000 });
    expect(clipsMs.length).toBeGreaterThan(1);
    expect(Math.max(...clipsMs)).toBeLessThanOrEqual(5000);
  });

  it.each([
    ['Stop.', true],
    ['My balance?', true],
    ['Yeah, okay.', false],
  ])('judge a short "%s" over the agent by its words', async (words, isTurn) => {
    const seen = await overhear([speech], { isSpeaking: true, bargeInMs: Infinity, words });
    expect(seen).toMatchObject({ stopped: isTurn, turns: isTurn ? [words] : [] });
  });

  it('tell speech without words from a tone', async () => {
    let unheard = 0;
    const { turns } = await overhear([tone(440), silence(2), speech], { words: '', onUnheard: () => unheard++ });
    expect([turns, unheard]).toEqual([[], 1]);
  });

  it('hear nothing on a hopeless line', async () => {
    expect((await overhear([speech], { channel: 'noise:snrDb=-15' })).turns).toEqual([]);
  });
});
