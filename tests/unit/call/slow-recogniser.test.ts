import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';
import { run, scripted } from './scripted.js';

test('a recogniser that is long in coming voids one attempt, and the next waits for it', async () => {
  const recogniser = join(scratchDir(), 'slow.mjs');
  writeFileSync(recogniser, "await new Promise((done) => setTimeout(done, 22_000)); export default () => 'Yes.';");
  const scenario = { turns: [{ play: fixturePath('yes-confirm') }] };
  const { trial } = await run(
    scenario,
    scripted((agent) => agent.hangUp()),
    { rung: 2, transport: 'offline', recogniser },
  );
  expect([trial.verdict, trial.attempts.map(({ outcome }) => outcome)]).toEqual(['pass', ['void', 'counted']]);
});
