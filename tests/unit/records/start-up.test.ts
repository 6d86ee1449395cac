import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const HOOK = `export function resolve(name, context, next) {
  if (name === 'zod') throw new Error('zod was loaded');
  return next(name, context);
}`;

function withoutZod(args) {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'hook.mjs'), HOOK);
  writeFileSync(join(cwd, 'register.mjs'), "(await import('node:module')).register('./hook.mjs', import.meta.url);");
  return voicelane(args, { cwd, env: { NODE_OPTIONS: '--import ./register.mjs' } });
}

test.each([
  ['--help', []],
  ['channels', []],
  ['degrade', [fixturePath('transfer-fifteen'), 'out.wav', '--channel', 'pstn']],
])('%s does not wait for the schemas to load', async (command, args) => {
  expect(await withoutZod([command, ...args])).toMatchObject({ code: 0 });
});

test('verify does load them', async () => {
  expect((await withoutZod(['verify', '.'])).stderr).toContain('zod was loaded');
});
