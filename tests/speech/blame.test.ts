import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blame, replay } from '../../src/index.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';

test("parakeet, opened again from the run's record, blames the loss and not the codec", async () => {
  const secondHalfLost = '0'.repeat(60) + '1'.repeat(300);
  const channels = [`g711u:lossTrace=${secondHalfLost}`];
  const out = join(scratchDir(), 'run');
  await replay(fixturePath('transfer-fifteen'), { channels, transport: 'offline', out });
  const [trial] = (await blame(out)).report.trials;
  expect(trial).toMatchObject({ recogniser: 'parakeet', blamed: { kind: 'loss', stage: 'g711u' } });
  expect(trial.utterances[0].stages.slice(0, 2).map(({ key_terms }) => key_terms.kept)).toEqual([2, 2]);
});
