import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyChannel } from '../../../src/channel/apply.js';
import { PRESETS } from '../../../src/channel/catalogue.js';
import { formatChain, parseChain } from '../../../src/channel/chain-syntax.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { InputError } from '../../../src/support/errors.js';
import { scratchDir } from '../../support/scratch.js';
import { difference, firstDifference, fixture, fixturePath, rmsDb } from '../../support/signals.js';

const speech = await fixture();
const chainOf = async (spec) => (await loadChannel(spec)).chain;

test('the presets are those that the manual promises', () => {
  expect(PRESETS.map(({ name }) => name).join(' ')).toBe(
    'clean pstn pstn-eu voip-g729 hd-voice gsm mobile-nb volte webrtc-lossy speakerphone echoing cafe car',
  );
});

test('clean changes nothing', async () => {
  expect(firstDifference((await applyChannel(speech, 'clean')).clip.samples, speech.samples)).toBe(-1);
});

test.each(PRESETS.slice(1))(
  '$name is its listed chain, and its spelled-out chain loads as the same',
  async ({ name, chain }) => {
    expect(await chainOf(name)).toBe(await chainOf(chain));
    expect(await chainOf(await chainOf(name))).toBe(await chainOf(name));
  },
);

test('a preset can be a step, and takes the options of its steps', async () => {
  expect(await chainOf('noise,pstn:lossPercent=3')).toBe(await chainOf('noise,bandpass,g711u:lossPercent=3'));
  expect(await chainOf('mobile-nb:lossTrace=01')).toBe(
    await chainOf('bandpass,amr-nb:bitrateKbps=5.9:lossTrace=01,g711u'),
  );
});

test('letter case and spaces do not matter', async () => {
  expect(await chainOf(' Noise : Kind = PINK : snrdb = 10 , PSTN ')).toBe(
    await chainOf('noise:kind=pink:snrDb=10,pstn'),
  );
});

test("adding a step leaves another step's noise as it was", async () => {
  const [alone, second] = await Promise.all(['noise', 'gain:db=0,noise'].map((chain) => applyChannel(speech, chain)));
  expect(rmsDb(difference(alone.clip.samples, second.clip.samples))).toBe(-Infinity);
});

test("a user's file is named by its hash", async () => {
  const file = join(scratchDir(), 'call from 555-0100, part 1.wav');
  copyFileSync(fixturePath('phone-number'), file);
  for (const spec of [`interference:file="${file}"`, `cafe:FILE="${file}"`, { steps: [{ noise: { file } }] }]) {
    const { name, chain } = await loadChannel(spec);
    expect(name + chain).not.toContain('555-0100');
    expect(name).toMatch(/file=sha256-[0-9a-f]{16}$/i);
  }
});

test.each([
  ['mobil-nb', 'Did you mean "mobile-nb"?'],
  ['noise:snr=10', 'Did you mean "snrDb"?'],
  ['noise:snrDb', 'at ":snrDb"'],
  ['noise,,pstn', 'at ",pstn"'],
  ['', 'at its end'],
  ['noise:snrDb=1:snrDb=2', 'given twice'],
  ['noise:snrDb=1:SNRDB=2', 'given twice'],
  ['noise:file=nowhere.wav', 'does not exist'],
  ['noise:startMs=100', 'needs file'],
  ['nowhere.yaml', 'does not exist'],
  ['pstn:snrDb=3', 'No step of pstn has an option "snrDb"'],
  ['g711u:lossTrace=01:lossPercent=3', 'takes the place of lossPercent'],
  ['bandpass:lowHz=4000', 'must be below highHz'],
  ['noise:__proto__=1', 'has no option'],
])('%s is refused in one line', async (spec, message) => {
  const error = await loadChannel(spec).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain('\n');
});

test('a Windows path needs no quotes', () => {
  expect(parseChain('noise:file=C:\\audio\\tv.wav:snrDb=3')[0].options).toEqual({
    file: 'C:\\audio\\tv.wav',
    snrDb: '3',
  });
});

test('any chain is read back as it was written', () => {
  const word = fc.stringMatching(/^[a-z][a-zA-Z0-9-]{0,8}$/);
  const value = fc.stringMatching(/^[a-z0-9./]([a-z0-9 ,:=./\\-]{0,12}[a-z0-9])?$/);
  const steps = fc.array(fc.record({ name: word, options: fc.dictionary(word, value) }), { minLength: 1 });
  fc.assert(
    fc.property(steps, (typed) => void expect(parseChain(formatChain(typed))).toEqual(typed)),
    { seed: 1 },
  );
});

describe('a channel file', () => {
  const fileOf = (text) => {
    const dir = scratchDir();
    copyFileSync(fixturePath('phone-number'), join(dir, 'tv.wav'));
    writeFileSync(join(dir, 'kitchen.yaml'), text);
    return join(dir, 'kitchen.yaml');
  };

  test.each([
    'steps:\n  - noise: { kind: pink, snrDb: 10 }\n  - bandpass:\n  - g711u: { lossTrace: 0010 }\n',
    '\uFEFF- noise:kind=pink:snrDb=10\r\n\r\n- pstn:\r\n    lossTrace: "0010"\r\n',
    'Steps: noise:kind=pink:snrDb=10,pstn:lossTrace=0010',
  ])('%j is its chain, named after the file', async (text) => {
    const channel = await loadChannel(fileOf(text));
    expect(channel.name).toBe('kitchen');
    expect(channel.chain).toBe(await chainOf('noise:kind=pink:snrDb=10,pstn:lossTrace=0010'));
  });

  test('finds its files beside it', async () => {
    const channel = await loadChannel(fileOf('name: telly\nsteps:\n  - interference: { file: tv.wav, ratioDb: 3 }'));
    expect([channel.name, channel.asked]).toEqual(['telly', { talker_ratio_db: 3 }]);
  });

  test.each([
    ['', 'no list of steps'],
    ['steps: [noise', 'not valid YAML'],
    ['step: [noise]', 'line 1: step is not a known field'],
    ['- noise:\n  snrDb: 3', 'Step 1 must be'],
    ['- noise: { snrDb: loud }', 'kitchen.yaml, line 1: [0].noise.snrDb cannot be used. noise: snrDb must be'],
  ])('%j is refused', async (text, message) => {
    await expect(loadChannel(fileOf(text))).rejects.toThrow(message);
  });
});
