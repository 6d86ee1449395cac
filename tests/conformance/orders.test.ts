import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { pythonListener } from '../../benchmarks/python.js';
import { replay } from '../../src/index.js';
import { keyTermsMissingFrom } from '../../src/measure/compare.js';
import { weightsNamed } from '../../src/speech/models/weights.js';
import { referencePath } from '../support/reference.js';
import { scratchDir } from '../support/scratch.js';

test("real people's orders are heard as well as by the runtime's own package, and hardly any is untested", async () => {
  const orders = parse(readFileSync(referencePath('orders', 'manifest.csv')), { columns: true });
  const countWhole = (texts) =>
    orders.filter(({ key_terms: slots }, i) => keyTermsMissingFrom(texts[i], slots.split('|')).length === 0).length;
  const peer = pythonListener('runtime', (await weightsNamed('parakeet', {})).path);
  onTestFinished(peer.close);
  async function hearByPeer() {
    const texts = [];
    for (const { file } of orders) texts.push((await peer.hear(referencePath('orders', file))).heard);
    return texts;
  }

  const options = { channels: ['mobile-nb'], transport: 'offline', page: false, out: scratchDir() };
  const [{ report, evidence }, theirs] = await Promise.all([replay(referencePath('orders'), options), hearByPeer()]);
  const ours = report.trials.map(({ id }) => evidence[id].clean_heard);
  const untested = report.trials.filter(({ phone_survival: { status } }) => status === 'untested').length;
  console.log(`Every slot in ${countWhole(ours)} clean clips, against ${countWhole(theirs)}; ${untested} untested`);

  expect(ours).toHaveLength(60);
  expect(countWhole(theirs)).toBeGreaterThan(30);
  expect(countWhole(ours)).toBeGreaterThanOrEqual(countWhole(theirs));
  expect(untested).toBeLessThanOrEqual(0.05 * orders.length);
}, 1_200_000);
