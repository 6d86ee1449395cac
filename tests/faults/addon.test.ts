import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { weightsNamed } from '../../src/speech/models/weights.js';
import { fixturePath } from '../support/signals.js';

/** Every function, constructor and member in the addon's declarations. */
function declared() {
  const text = readFileSync(packagePath('native', 'index.d.ts'), 'utf8');
  const functions = [...text.matchAll(/^export declare (?!class)\w+ (\w+)/gm)].map(([, name]) => name);
  const members = [...text.matchAll(/^export declare class (\w+) \{([^]*?)^\}/gm)].flatMap(([, name, body]) =>
    [...body.matchAll(/^ {2}(?:\w+ )?(\w+)[(:]/gm)].map(([, member]) =>
      member === 'constructor' ? name : `${name}.${member}`,
    ),
  );
  return [...functions, ...members].sort();
}

test('no argument crashes or hangs any export of the addon', async () => {
  const { path } = await weightsNamed('parakeet', {});
  const args = [packagePath('tests', 'support', 'addon-fuzz.js'), path, fixturePath('transfer-fifteen')];
  const options = { encoding: 'utf8', timeout: 300_000, maxBuffer: 1e8 };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  const last = stdout.trim().split('\n').at(-1);
  expect(status, `${last}\n${stderr.slice(-2000)}`).toBe(0);
  // Each must also have worked at times, or only its first check would have been tried.
  const worked = Object.entries(JSON.parse(last)).filter(([, count]) => count > 0);
  // `exitNow` would end the run. loops.test.ts tries it.
  expect([...worked.map(([name]) => name), 'exitNow'].sort()).toEqual(declared());
});
