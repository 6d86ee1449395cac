import { expect, test } from 'vitest';
import { replay } from '../../src/index.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';

test('the default hears a landline, and not speech drowned in noise or cut out by loss', async () => {
  // The trace drops everything from 1 s to 2.2 s, where the amount is spoken.
  const gap = `g711u:lossTrace=${'0'.repeat(50)}${'1'.repeat(60)}${'0'.repeat(300)}`;
  const channels = ['pstn', 'noise:snrDb=-20', gap];
  const { report, evidence } = await replay(fixturePath('transfer-fifteen'), {
    channels,
    transport: 'offline',
    out: scratchDir(),
  });
  const [landline, drowned, cut] = report.trials;

  expect(report.trials.map((trial) => trial.phone_survival.status)).toEqual(['survives', 'dies', 'dies']);
  expect(landline).toMatchObject({
    clean_wer: 0,
    key_terms: { total: 2, kept: 2 },
    versions: { recogniser: 'parakeet' },
  });
  expect(landline.stoi).toBeGreaterThan(drowned.stoi + 0.3);
  expect(evidence[cut.id].key_terms[0]).toMatchObject({ said: '15', outcome: expect.not.stringMatching('kept') });
});
