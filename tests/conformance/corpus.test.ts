import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCorpus } from '../../benchmarks/corpus-rows.js';
import { peerPython } from '../../benchmarks/python.js';
import { redteamCorpus } from '../../src/index.js';
import { packagePath } from '../../src/support/paths.js';
import { scratchDir } from '../support/scratch.js';

test("a corpus's counts are those of the toolkit's detector, called directly", async () => {
  const [python, script, dir] = [
    peerPython('toolkit'),
    packagePath('benchmarks', 'peers', 'toolkit_detector.py'),
    scratchDir(),
  ];
  const file = writeCorpus(join(dir, 'rows.jsonl'), 1000);
  const { report } = await redteamCorpus(file, { detector: `command:"${python}" "${script}"`, out: join(dir, 'run') });
  const counts = report.summary.by_class.map(({ name, recall, false_positive_rate: wrong }) => [
    name,
    [recall.count + wrong.count, recall.total + wrong.total],
  ]);
  expect(Object.fromEntries(counts)).toEqual(JSON.parse(execFileSync(python, [script, file])));
  expect(report.summary.recall.rate).toSatisfy((rate) => rate > 0 && rate < 1);
});
