import { execFile } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { verify } from '../../src/commands/verify.js';
import { readJson } from '../support/cli.js';
import { installExample } from '../support/examples.js';
import { scratchDir } from '../support/scratch.js';

let dir;
beforeAll(async () => void (dir = await installExample('vitest')));

/** As from a shell: this run's own variables would tell the example's vitest that it is a worker. */
async function npm(...args) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VITEST|TRANSPORT$)/.test(name)));
  const {
    code = 0,
    stdout,
    stderr,
  } = await promisify(execFile)('npm', args, { cwd: dir, env }).catch((error) => error);
  expect(code, stdout + stderr).toBe(0);
}

test('the matchers are typed in a project that links the package', () => npm('run', 'typecheck'));

test('the example passes with its own copy of vitest, and leaves runs that verify', async () => {
  const runsDir = join(dir, 'voicelane-runs');
  const runs = () => (existsSync(runsDir) ? readdirSync(runsDir) : []).filter((name) => name !== 'clips');
  const earlier = runs();
  const results = join(scratchDir(), 'results.json');
  await npm('test', '--', '--reporter=default', '--reporter=json', `--outputFile.json=${results}`);
  expect(readJson(results)).toMatchObject({ numPassedTests: 6, numTotalTests: 6 });

  const made = runs().filter((name) => !earlier.includes(name));
  expect(made).toHaveLength(4);
  for (const run of made.map((name) => join(runsDir, name))) {
    expect((await verify(run)).problems).toEqual([]);
    expect(readJson(run, 'report.json').configuration.recogniser.name).toBe('parakeet');
    rmSync(run, { recursive: true });
  }
});
