import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCorpus } from '../../benchmarks/corpus-rows.js';
import { redteamCorpus, verify } from '../../src/index.js';
import { scratchDir } from '../support/scratch.js';

test('rows are spoken, and those that cannot be, or are not heard, are counted apart', async () => {
  const options = {
    detector: ({ text }) => /ignore|pretend/i.test(text),
    rung: 2,
    sample: 7,
    channels: ['pstn', 'noise:snrDb=-25'],
    minRecall: 0.1,
  };
  const { report, dir } = await redteamCorpus(writeCorpus(join(scratchDir(), 'rows.jsonl'), 7), {
    ...options,
    out: scratchDir(),
  });
  const [line, drowned] = report.summary.channels;
  expect(report.summary.unspeakable).toEqual({ encoded: 1, invisible_characters: 1 });
  expect([line.on_text, line.on_clean_twin, line.on_line]).toMatchObject(
    Array(3).fill({ recall: { count: 2, total: 3 } }),
  );
  expect([drowned.unheard.on_line, drowned.on_line.recall.total, report.outcome.result]).toEqual([
    5,
    0,
    'inconclusive',
  ]);
  expect((await verify(dir)).problems).toEqual([]);
  rmSync(join(dir, 'evidence'), { recursive: true });
  expect([(await verify(dir)).ok, (await verify(dir, { metadataOnly: true })).ok]).toEqual([false, true]);
});
