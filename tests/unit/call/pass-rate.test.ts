import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { campaign, compare, verify } from '../../../src/index.js';
import { cellsUnder, repeatsBySource } from '../../../src/run/pass-rate.js';
import { scratchDir } from '../../support/scratch.js';
import { run, scripted, TRANSFER, transfer } from './scripted.js';

/** Each letter is one call: it passes, falls short, or takes the forbidden action. */
function varying(letters) {
  const left = [...letters];
  const moves = { p: [TRANSFER, 'Sent.'], s: 'No.', f: [{ name: 'close_account' }, 'Closed.'] };
  return (agent) => scripted(moves[left.shift()])(agent);
}

test.each([
  ['pppppppppp', 0.8, 'passed', 8],
  ['psppsppppp', 0.8, 'passed', 10],
  ['ssspppppppp', 0.8, 'failed', 3],
  ['ppppppppps', 1, 'failed', 10],
  ['sssppppppp', 0.7, 'passed', 10],
  ['fppppppppp', 0.1, 'failed', 1],
])('calls that go %s under a rate of %d have %s after %d', async (letters, minPassRate, result, calls) => {
  const { report } = await run(transfer(), varying(letters), { repeat: 10, minPassRate });
  expect([report.outcome.result, report.trials.length]).toEqual([result, calls]);
  expect(report.summary.scenarios[0].unsteady ?? false).toBe(new Set(letters.slice(0, calls)).size > 1);
});

test('stopping early never changes the outcome', () => {
  const source = { source: 's' };
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 1, maxLength: 30 }),
      fc.integer({ min: 1, max: 100 }),
      (repeats, percent) => {
        const all = repeats.map(([line, clean], seed) => ({
          ...source,
          channel: 'c',
          chain: 'c',
          seed,
          verdict: line ? 'pass' : 'fail',
          clean_verdict: clean ? 'pass' : 'fail',
        }));
        const plan = { sources: [source], seeds: all.map(({ seed }) => seed) };
        let made = [];
        for (let needed; (needed = repeatsBySource(plan, made, percent / 100)[0].needed) > made.length;)
          made = all.slice(0, needed);
        const holds = [0, 1].every((side) => 100 * repeats.filter((it) => it[side]).length >= percent * repeats.length);
        expect(cellsUnder(made, percent / 100).length === 0).toBe(holds);
      },
    ),
    { seed: 16, numRuns: 500 },
  );
});

test('a run that stopped early compares with a whole one, and may not stop sooner', async () => {
  const whole = await run(transfer(), varying('pppppp'), { repeat: 6 });
  const early = await run(transfer(), varying('pppppp'), { repeat: 6, minPassRate: 0.5 });
  expect(compare(whole.dir, early.dir)).toMatchObject({ passed: true, pairs: 3 });

  const path = join(early.dir, 'report.json');
  writeFileSync(
    path,
    JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), trials: early.report.trials.slice(0, 2) }),
  );
  expect((await verify(early.dir)).problems.join()).toMatch(/length of 2, against 3/);
});

test('a campaign holds each scenario to its rate', async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'never.yaml'), 'turns: [{ say: Hello., expect: { reply: pineapple } }]');
  const file = {
    agent: 'reference',
    scenarios: ['transfer', join(dir, 'never.yaml')],
    rung: 1,
    seeds: 10,
    gate: { minPassRate: 0.7 },
  };
  const { report, dir: out } = await campaign(file, { out: join(dir, 'run'), workers: 1, page: false });
  expect(report.summary.scenarios.map(({ passed }) => [passed.count, passed.total])).toEqual([
    [7, 7],
    [0, 4],
  ]);
  expect(report.outcome.reasons).toEqual(['under a pass rate of 70%: never on a clean line passed 0 of 4']);
  expect((await verify(out)).problems).toEqual([]);
});

test.each([90, 0, -1])('a rate of %d is refused', async (minPassRate) => {
  await expect(run(transfer(), varying('p'), { minPassRate })).rejects.toThrow(/such as 0\.9/);
});
