import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addFixtures, readAudio, replay, writeWav } from '../../src/index.js';
import { scratchDir } from '../support/scratch.js';
import { fixture } from '../support/signals.js';

/** Three-note chords of reeds, which swell and change their timbre as syllables do. */
function music(seconds) {
  const roots = [196, 261.6, 220, 293.7];
  const samples = Float32Array.from({ length: seconds * 16_000 }, (_, i) => {
    const [beat, time] = [i / 6400, i / 16_000];
    let sum = 0;
    for (const ratio of [1, 1.26, 1.5]) {
      const hz = roots[Math.floor(beat) % roots.length] * ratio;
      for (let n = 1; n <= 8; n++) sum += Math.sin(2 * Math.PI * n * hz * time) / n ** (0.5 + 2 * (beat % 1));
    }
    return 0.03 * sum * Math.sin(Math.PI * (beat % 1));
  });
  return { samples, sampleRateHz: 16_000 };
}

test.each(['parakeet', 'whisper-tiny'])(
  'with no text, %s passes a real "Thank you." and a sentence, and music is untested',
  async (recogniser) => {
    const dir = scratchDir();
    const { clips } = await addFixtures(join(dir, 'spoken'), { speak: 'Thank you.' });
    const paths = ['thanks', 'sentence', 'music'].map((name) => join(dir, `${name}.wav`));
    await writeWav(paths[0], await readAudio(join(dir, 'spoken', clips[0].file)));
    await writeWav(paths[1], await fixture('yes-confirm'));
    await writeWav(paths[2], music(5));
    const { report } = await replay(paths, {
      recogniser,
      channels: ['clean'],
      transport: 'offline',
      out: join(dir, 'run'),
      page: false,
    });
    expect(report.trials.map(({ phone_survival }) => phone_survival.status)).toEqual([
      'survives',
      'survives',
      'untested',
    ]);
  },
);
