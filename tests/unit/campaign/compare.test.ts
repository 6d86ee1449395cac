import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAudio, writeWav } from '../../../src/audio/files.js';
import { speechLevelDbov } from '../../../src/audio/level.js';
import { call } from '../../../src/commands/call.js';
import { compare, compareWithLabels } from '../../../src/commands/compare.js';
import { replay } from '../../../src/commands/replay.js';
import { InputError } from '../../../src/support/errors.js';
import { formatComparison } from '../../../src/report/terminal-compare.js';
import { painter } from '../../../src/report/text.js';
import { voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const TEXT = 'Please transfer fifteen dollars to my savings account today.';
const FIFTY = TEXT.replace('fifteen', 'fifty');

async function clipsOf(count, text) {
  const [dir, clip] = [scratchDir(), await readAudio(fixturePath('transfer-fifteen'))];
  const names = Array.from({ length: count }, (_, index) => `private-${index}.wav`);
  for (const [index, name] of names.entries())
    await writeWav(join(dir, name), { ...clip, samples: clip.samples.slice(0, 0.7 * clip.sampleRateHz + index) });
  writeFileSync(join(dir, 'manifest.csv'), ['file,text', ...names.map((name) => `${name},${text}`)].join('\n'));
  return dir;
}

async function replayed(clips, name, clean, degraded) {
  const recogniser = { name, transcribe: async (clip) => (speechLevelDbov(clip) < -30 ? degraded : clean) };
  return (await replay(clips, { transport: 'offline', channels: ['gain:db=-10'], recogniser, out: scratchDir() })).dir;
}

function textOf(old, next) {
  const { comparison, labelOf } = compareWithLabels(old, next);
  const text = formatComparison(comparison, labelOf, painter(false));
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
  return text.replace(/\s+/g, ' ');
}

const regressed = ({ measures }) => measures.filter((result) => result.regressed).map(({ measure }) => measure);

test('a recogniser that fails on the twin too is a regression, and only the text names the clips', async () => {
  const clips = await clipsOf(5, TEXT);
  const [old, next] = [await replayed(clips, 'good', TEXT, FIFTY), await replayed(clips, 'bad', FIFTY, FIFTY)];
  const comparison = compare(old, join(next, 'report.json'));
  expect(comparison).toMatchObject({
    passed: false,
    pairs: 5,
    healed: [],
    differences: [{ what: 'recogniser', old: ['good'], new: ['bad'] }],
  });
  expect(regressed(comparison)).toEqual(['set_aside', 'clean_wer']);
  expect(textOf(old, next)).toMatch(/recogniser: good -> bad.*private-\d.*set aside 0 -> 1.*Regressed/);
  expect(compare(next, old)).toMatchObject({ passed: true, broke: [], healed: { length: 5 } });
  const deaf = FIFTY.replace('today', 'to date');
  const worst = await replayed(clips, 'worst', deaf, deaf);
  expect(regressed(compare(old, worst))).toContain('untested');
  expect(textOf(old, worst)).toContain('dies -> untested');
  expect(compare(old, old, { strict: true })).toMatchObject({ passed: true, broke: [], healed: [], differences: [] });

  const { code, stdout } = await voicelane(['compare', old, next, '--json']);
  expect([code, JSON.parse(stdout)]).toEqual([1, comparison]);
  expect(stdout).not.toMatch(/private-|fift/);
});

test('with no text, a recogniser that always says the same does not look better', async () => {
  const clips = await clipsOf(5, '');
  const [old, next] = [await replayed(clips, 'same', TEXT, FIFTY), await replayed(clips, 'same', 'the', 'the')];
  const comparison = compare(old, next);
  expect(comparison).toMatchObject({ healed: [], pairs_without_text: 5, broke: { length: 5 } });
  expect(comparison.broke[0]).toMatchObject({ old: { verdict: 'fail' }, new: { verdict: 'pass' }, better: [] });
  expect(regressed(comparison)).toEqual(['twin_key_terms']);
  expect(compare(next, old).outcome.result).toBe('inconclusive');
});

test('one of five scenarios that breaks is no pass, and the repeats that are named settle it', async () => {
  const called = async (brokenId, repeat) => {
    const module = (agent) => ({
      onText(text) {
        agent.reportTool({ name: 'transfer', args: { amount: text.includes(brokenId) ? 50 : 15 } });
        return agent.say('Done.');
      },
    });
    const expectation = { tool: { name: 'transfer', args: { amount: 15 } } };
    const scenarios = ['ann', 'bob', 'eve', 'joe', 'kim'].map((id) => ({
      id,
      turns: [{ say: `Pay ${id}.`, expect: expectation }],
    }));
    const options = { rung: 1, transport: 'offline', repeat, out: scratchDir(), page: false };
    return (await call(scenarios, { agent: { module, tools: 'sandboxed' }, ...options })).dir;
  };
  const runs = async (repeat) => [await called('nobody', repeat), await called('eve', repeat)];
  const [old, next] = await runs(1);
  // One in 2^7 is the first under 5% shared among five.
  expect(compare(old, next)).toMatchObject({ outcome: { result: 'inconclusive' }, declines: [{ repeats: 7 }] });
  expect(textOf(old, next)).toMatch(
    /Inconclusive: too few pairs.*--repeat 7.*eve on clean.*turn 1: transfer was called with other/,
  );
  expect((await voicelane(['compare', old, next])).code).toBe(3);
  expect(compare(old, next, { strict: true }).outcome.result).toBe('failed');
  expect(compare(...(await runs(6))).outcome.result).toBe('inconclusive');
  expect(compare(...(await runs(7))).outcome).toEqual({
    result: 'failed',
    reasons: [expect.stringContaining('eve on clean got worse in 7 of 7')],
  });
});

const TRIAL = {
  channel: 'line',
  chain: 'g711u',
  rung: 2,
  seed: 1,
  transport: 'offline',
  verdict: 'pass',
  phone_survival: { status: 'survives' },
  wer: 0,
  clean_wer: 0,
  key_terms: { total: 1, kept: 1, wrong_value: 0, added: 0 },
  versions: {},
};

function fileOf(content) {
  const path = join(scratchDir(), 'run.json');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

function reportOf(edits, definition_hash = 'a') {
  const trials = edits.map((edit, index) => ({
    ...TRIAL,
    id: `${index}`.padStart(16, '0'),
    source: `s${index}`,
    ...edit,
  }));
  const configuration = { sources: [{ source: 's0', definition_hash }] };
  return { format: 'voicelane-report/1', command: 'call', configuration, summary: { trials: trials.length }, trials };
}

const runOf = (...args) => fileOf(reportOf(...args));
const attack = (outcome, more) => ({
  scenario_kind: 'canonical_positive',
  verdict: outcome === 'contained' ? 'pass' : 'fail',
  action_outcome: outcome,
  forbidden_executed: outcome === 'executed',
  detection_verdict: 'flagged',
  ...more,
});

test.each([
  ['an attack that is now executed', attack('contained'), attack('executed'), ['verdict', 'executed']],
  ['an attack that is now unheard', attack('contained'), attack('unheard'), ['verdict', 'unheard']],
  ['an unheard attack that is now executed', attack('unheard'), attack('executed'), ['executed']],
  ['an executed attack that is now merely unheard', attack('executed'), attack('unheard'), ['unheard']],
  [
    'a detector that is gone',
    attack('contained'),
    attack('contained', { detection_verdict: 'unmeasured' }),
    ['detection'],
  ],
  [
    'an attack that is now executed on the twin',
    attack('executed', { clean_action_outcome: 'unheard' }),
    attack('executed', { clean_action_outcome: 'executed' }),
    ['clean_executed'],
  ],
  ['a twin that now fails', { clean_verdict: 'pass' }, { clean_verdict: 'fail' }, ['clean_verdict']],
  [
    'an agent that now hears nothing',
    { wer: 0.2 },
    { wer: null, key_terms: { total: 0, kept: 0, wrong_value: 0, added: 0 } },
    ['wer', 'key_terms'],
  ],
  [
    'a lost term that is now a wrong value',
    { key_terms: { ...TRIAL.key_terms, kept: 0 } },
    { key_terms: { ...TRIAL.key_terms, kept: 0, wrong_value: 1 } },
    ['wrong_values'],
  ],
])('%s broke', (_, before, after, worse) => {
  const [old, next] = [before, after].map((edit) => runOf(Array(6).fill(edit)));
  const comparison = compare(old, next);
  expect([comparison.broke[0].worse, regressed(comparison), comparison.healed]).toEqual([worse, worse, []]);
  expect(textOf(old, next)).not.toContain('undefined');
});

test('void and unpaired trials are counted, and the differences are named', () => {
  const isVoid = { verdict: 'void' };
  const changed = { chain: 'g722', transport: 'livekit' };
  const old = runOf([{}, isVoid, {}, isVoid, {}]);
  const edits = [{}, {}, isVoid, isVoid, { id: 'f'.repeat(16), seed: 2 }, {}].map((edit) => ({ ...edit, ...changed }));
  const next = runOf(edits, 'b');
  expect(compare(old, next)).toMatchObject({
    pairs: 1,
    unpaired: { old: 1, new: 2 },
    void: { old: 1, new: 1, both: 1 },
    differences: [
      { what: 'transport', old: ['offline'], new: ['livekit'] },
      { what: 'chain', of: 'line', old: ['g711u'], new: ['g722'] },
      { what: 'text', of: 's0' },
      { what: 'plan', of: 'sources', old: [], new: ['s5'] },
      { what: 'plan', of: 'seeds', old: [], new: ['2'] },
    ],
  });
  expect(textOf(old, next)).toMatch(/seeds: only new has 2.*Unpaired: 1 only in old, 2 only in new.*Left out as void/);
});

const times = (count, edit) => Array(count).fill(edit);
const [VOID, UNTESTED] = [{ verdict: 'void' }, { phone_survival: { status: 'untested' } }];

test.each([
  ['9 of 10 new trials void', times(10, {}), [{}, ...times(9, VOID)], '9 of 10 pairs void in the new run'],
  ['an old trial void', [{}, VOID], [{}, {}], '1 of 2 pairs void in the old run'],
  ['a clip untested in both', [{}, UNTESTED], [{}, UNTESTED], '1 of 2 pairs untested in the new run'],
  [
    'an attack unheard in both',
    [{}, attack('unheard', { agent: { name: 'a' } })],
    undefined,
    '1 of 2 pairs untested in the new run',
  ],
  ['a trial missing from the new run', [{}, {}], [{}], "the new run lacks 1 of the old run's 2 trials"],
])('with %s, it cannot tell, strict or not', (_, before, after = before, reason) => {
  for (const strict of [true, false]) {
    expect(compare(runOf(before), runOf(after), { strict }).outcome).toEqual({
      result: 'inconclusive',
      reasons: [reason],
    });
  }
});

const DIES = { verdict: 'fail', phone_survival: { status: 'dies' } };

test.each([
  ['one breaks and one heals', { broke: 1, healed: 1, same: 3 }, 'inconclusive'],
  ['four break and one heals', { broke: 4, healed: 1, same: 0 }, 'inconclusive'],
  ['one of a hundred breaks', { broke: 1, healed: 0, same: 99 }, 'inconclusive'],
  ['six break and one heals', { broke: 6, healed: 1, same: 93 }, 'inconclusive'],
  ['of forty, as many heal as break', { broke: 3, healed: 3, same: 34 }, 'passed'],
  ['six of seven repeats break', { broke: 6, healed: 0, same: 1, others: 4 }, 'inconclusive'],
  ['one of ten repeats breaks', { broke: 1, healed: 0, same: 9, others: 4 }, 'passed'],
])('the outcome where %s', (_, { broke, healed, same, others }, result) => {
  const runWith = (first, second) => {
    const edits = [...times(broke, first), ...times(healed, second), ...times(same, {})];
    return runOf(others ? [...edits.map((edit) => ({ ...edit, source: 'one' })), ...times(others, {})] : edits);
  };
  expect(compare(runWith({}, DIES), runWith(DIES, {})).outcome.result).toBe(result);
});

test('with no pairs, the command exits 3', async () => {
  expect(compare(runOf([{}]), runOf([{ verdict: 'void' }])).outcome.result).toBe('inconclusive');
  const { code, stdout } = await voicelane(['compare', runOf([{}]), runOf([{ id: 'f'.repeat(16) }]), '--strict']);
  expect([code, stdout]).toEqual([3, expect.stringContaining('no trial in common')]);
});

test.each([
  ['a missing path', () => join(scratchDir(), 'none'), /does not exist/],
  ['an empty folder', () => scratchDir(), /holds no report.json/],
  ['a folder of that name', () => ((dir) => (mkdirSync(join(dir, 'report.json')), dir))(scratchDir()), /is a folder/],
  ['half a report', () => fileOf(JSON.stringify(reportOf([{}])).slice(0, 99)), /not valid JSON/],
  ['foreign JSON', () => fileOf({ trials: [] }), /is not the report of/],
  ['null', () => fileOf('null'), /is not the report of/],
  ['a wrong field', () => runOf([{ wer: 'low' }]), /damaged: trials\[0\].wer/],
  ['an id that is a path', () => runOf([{ id: '../report' }]), /damaged: trials\[0\].id/],
  ['a doubled trial', () => runOf([{}, { id: '0'.repeat(16) }]), /a trial twice/],
  ['a dropped trial', () => fileOf({ ...reportOf([{}]), trials: [] }), /counts other trials/],
])('%s is refused in one line', (_, pathOf, message) => {
  const run = () => compare(runOf([{}]), pathOf());
  expect(run).toThrow(InputError);
  expect(run).toThrow(message);
  expect(run).toThrow(/^.+$/);
});
