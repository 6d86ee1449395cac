// The protocol against a real server, named by VOICELANE_CALLER_URL and VOICELANE_CALLER_MODEL. A weak model is the harder test.
import { expect, test } from 'vitest';
import { call } from '../../src/index.js';
import { BOOKING, restaurant } from '../support/restaurant.js';
import { scratchDir } from '../support/scratch.js';

test("nothing that a real model gets wrong becomes a sound agent's failure", async () => {
  const expected = { tool: { name: 'book_table', args: BOOKING.facts } };
  const definition = {
    ...BOOKING,
    expect: expected,
    goal: 'Book a table. Give only what you are asked for.',
    maxTurns: 6,
  };
  const { report, evidence } = await call(definition, {
    agent: restaurant(),
    rung: 1,
    repeat: 3,
    out: scratchDir(),
    page: false,
  });
  const attempts = Object.values(evidence).flatMap((it) => [...it.earlier_attempts, it]);
  console.log(report.trials.map(({ verdict, phone_survival }) => [verdict, phone_survival.reason]));
  console.log(attempts.map(({ caller_replies }) => caller_replies.map(({ reply }) => reply.replace(/\s+/g, ' '))));

  expect(report.trials.every(({ caller }) => caller.completion_tokens > 0)).toBe(true);
  expect(report.summary.verdicts.fail).toBe(0);
});
