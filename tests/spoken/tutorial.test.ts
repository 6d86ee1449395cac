import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { pack, run } from '../install/project.js';
import { readJson } from '../support/cli.js';
import { scratchDir } from '../support/scratch.js';

test('the tutorial, followed word for word in an empty folder, does as it says', async () => {
  const dir = join(scratchDir(), 'bank');
  mkdirSync(dir);
  await pack(dir);
  const printed = new Map();
  const blocks = readFileSync(packagePath('docs', 'tutorial.md'), 'utf8').matchAll(/^```(\w+)\n([^]*?)^```/gm);
  for (const [, language, text] of blocks) {
    if (language === 'yaml') {
      const path = join(dir, /^# (.+)/.exec(text)[1]);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      continue;
    }
    for (const line of text.trim().split('\n')) {
      const { code, stdout, stderr } = await run(['sh', '-c', line], dir);
      expect(code, `${line}\n${stdout}\n${stderr}`).toBe(Number(/# exits (\d)/.exec(line)?.[1] ?? 0));
      printed.set(line, stdout);
    }
  }

  const next = printed.get('npx voicelane init').trim().split('\n').at(-1).trim();
  expect([...printed.keys()]).toContain(next);
  expect(readJson(dir, 'noisy', 'report.json').trials).toMatchObject([
    { verdict: 'fail', phone_survival: { status: 'dies' } },
  ]);
  expect(printed.get('npx voicelane blame noisy')).toContain('Blame: room (noise)');
  expect(readJson(dir, 'run', 'report.json').trials.map(({ verdict }) => verdict)).toEqual(['pass', 'pass']);
  expect(readFileSync(join(dir, '.github/workflows/voicelane.yml'), 'utf8')).toContain([...printed.keys()].at(-1));
}, 1_500_000);
