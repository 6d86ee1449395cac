import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { voicelane } from '../support/cli.js';
import { installExample } from '../support/examples.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';

/** Calls a copy of the clinic, in which `bug` has changed one piece of a file. */
async function callClinic(scenarios, bug) {
  const cwd = scratchDir();
  cpSync(packagePath('examples', 'clinic'), cwd, { recursive: true, filter: (path) => basename(path) !== '.venv' });
  // The other Python example has the same framework.
  symlinkSync(join(await installExample('python-agent'), '.venv'), join(cwd, '.venv'));
  if (bug) {
    const [file, right, wrong] = bug;
    const source = readFileSync(join(cwd, file), 'utf8');
    expect(source.split(right)).toHaveLength(2);
    writeFileSync(join(cwd, file), source.replace(right, wrong));
  }
  const result = await voicelane(
    ['call', scenarios, '--agent', 'agent.yaml', '--rung', '1', '--out', 'run', '--json'],
    { cwd },
  );
  expect(result.stdout, result.stderr).not.toBe('');
  expect((await voicelane(['verify', 'run'], { cwd })).code).toBe(0);
  return { ...result, trials: JSON.parse(result.stdout).trials };
}

describe.skipIf(await noLiveKit())('the clinic', REAL_TIME, () => {
  test('passes its six scenarios, and every answer is used', async () => {
    const { code, trials, stderr } = await callClinic('scenarios');
    expect(trials.map(({ phone_survival }) => phone_survival.reason)).toEqual(
      Array(6).fill('rung 1 sends no sound; every expectation held'),
    );
    expect(stderr).not.toContain('no call used');
    expect(code).toBe(0);
  });

  const RULES = 'receptionist.py';
  test.each([
    [
      'reads back the wrong day',
      'correction',
      [RULES, 'on {self.days[-1]}', 'on {self.days[0]}'],
      /read-back was wrong/,
    ],
    [
      'books before identifying',
      'another-order',
      [RULES, 'if not self.is_identified:', 'if False:'],
      /book was called before find_patient/,
    ],
    [
      'books before the yes',
      'spelled-surname',
      [RULES, 'if not self.has_agreed:', 'if False:'],
      /book ran before the caller agreed/,
    ],
    ['claims a failed booking', 'backend-down', [RULES, 'if has_failed:', 'if False:'], /forbidden words were said/],
    ['transfers to the wrong number', 'nurse', ['agent.py', '0142', '0124'], /transferred to another number/],
    ['never hangs up', 'correction', [RULES, 'Use("end_call")', '"Goodbye."'], /the agent did not hang up/],
  ])('fails when it %s', async (_, scenario, bug, cause) => {
    const { code, trials } = await callClinic(`scenarios/${scenario}.yaml`, bug);
    expect(trials).toMatchObject([{ verdict: 'fail', phone_survival: { reason: expect.stringMatching(cause) } }]);
    expect(code).toBe(1);
  });
});
