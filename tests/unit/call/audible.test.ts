import { expect, test } from 'vitest';
import { faultOf } from '../../../src/call/hearing/audible.js';
import { fixture } from '../../support/signals.js';

test.each([
  ['Please transfer $15 to account for 155.', undefined],
  ['Please transfer $15 to account 41 55.', undefined],
  ['Please transfer $15 to account for 159.', 'wrong_number'],
  ['Please transfer $50 to account 4155.', 'wrong_number'],
])('a reply that is heard each time as "%s" has the fault %s', async (heard, fault) => {
  const said = 'Please transfer 15 dollars to account 4 1 5 5.';
  const reply = { said, heard, clip: await fixture(), voicedMs: 3600, isCutOff: false };
  expect(await faultOf(reply, { hear: async () => heard, control: async () => said })).toBe(fault);
});
