import { expect, test, vi } from 'vitest';
import { applyChannel, createOperator } from '../../../src/channel/apply.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { applyToText, requireRung } from '../../../src/channel/text.js';
import { channels } from '../../../src/commands/channels.js';

vi.mock('../../../src/support/native.js', () => ({
  native() {
    throw new Error('A text channel loaded the addon.');
  },
}));

const NONE = { numbers: 0, homophones: 0, drop: 0, endings: 0, cut: 0 };
const only = (percents) =>
  loadChannel(['mishear', ...Object.entries({ ...NONE, ...percents }).map(([k, v]) => `${k}Percent=${v}`)].join(':'));

test.each([
  ['numbers', 'Fifteen dollars, not thirty.', 'Fifty dollars, not thirteen.'],
  ['numbers', 'Send $19.99 or 90 or 15,000 on the 13th', 'Send $90.99 or 19 or 50,000 on the 30th'],
  ['numbers', 'Account 4155, A15, 555-15, fifty-five [pause 15 s] at 3:17', undefined],
  ['homophones', 'Right, four weeks. No!', 'Write, for weeks. Know!'],
  ['endings', 'I can’t find the dollars I booked', 'I can find the dollar I book'],
  ['endings', 'Yes, this address was closed this morning', undefined],
  ['drop', 'Yes, $15.', ''],
  ['cut', 'Account four.', 'Account'],
  ['cut', 'Yes.', undefined],
])('at 100%%, %s makes of "%s"', async (fault, said, heard) => {
  expect(applyToText(said, await only({ [fault]: 100 }))).toBe(heard ?? said);
  expect(applyToText(said, await only({}))).toBe(said);
});

test('a percentage is the share of words that go wrong, and the seed chooses which', async () => {
  const said = 'fifteen '.repeat(2000);
  const channel = await only({ numbers: 20 });
  const heard = applyToText(said, channel, { seed: 7 });
  expect(heard.match(/fifty/g).length / 2000).toBeCloseTo(0.2, 1);
  expect(applyToText(said, channel, { seed: 7 })).toBe(heard);
  expect(applyToText(said, channel, { seed: 8 })).not.toBe(heard);
});

test('a rung refuses the operators of the other, and clean suits both', async () => {
  const [clean, cafe, mishear, mixed] = await Promise.all(
    ['clean', 'pstn', 'mishear', 'mishear,gain'].map((spec) => loadChannel(spec)),
  );
  expect(applyToText('As  typed', clean)).toBe('As  typed');
  requireRung(clean, 2);
  for (const channel of [cafe, mixed])
    expect(() => applyToText('Hi', channel)).toThrow(/rung 1 claims nothing about sound/);
  const clip = { samples: new Float32Array(160), sampleRateHz: 8000 };
  await expect(applyChannel(clip, mishear)).rejects.toThrow(/mishear acts on text/);
  await expect(createOperator(mixed, { sampleRateHz: 8000 })).rejects.toThrow(/acts on text/);
  expect(channels().operators.filter(({ stage }) => stage === 'text')).toMatchObject([{ name: 'mishear' }]);
});
