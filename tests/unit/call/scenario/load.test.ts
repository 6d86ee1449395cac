import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadScenarios } from '../../../../src/call/scenario/load.js';
import { scenarioSchema } from '../../../../src/call/scenario/schema.js';
import { agentSchema } from '../../../../src/call/agent/agent-file.js';
import { InputError } from '../../../../src/support/errors.js';
import { editorSchema } from '../../../../src/support/fields.js';
import { packagePath } from '../../../../src/support/paths.js';
import { scratchDir } from '../../../support/scratch.js';

function write(text, name = 'sample.yaml', dir = scratchDir()) {
  writeFileSync(join(dir, 'clip.wav'), '');
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}
const load = (text) => loadScenarios([write(text)])[0];
const turn = (fields) => `turns:\n  - say: Hello\n    ${fields}`;
const manual = [...readFileSync(packagePath('docs/scenarios.md'), 'utf8').matchAll(/```yaml\n(.*?)```/gs)]
  .map(([, text]) => text)
  .filter((text) => /^turns:/m.test(text));

test('defaults are filled in', () => {
  expect(
    load(`id: transfer-fifteen
caller: { voice: ljspeech, phoneNumber: "+15555550100" }
turns:
  - say: Please transfer fifteen dollars.   # or play: clip.wav, with text:
    expect:
      tool: { name: transfer, args: { amount: 15 } }
never:
  - tool: { name: close_account }`),
  ).toStrictEqual({
    id: 'transfer-fifteen',
    caller: {
      voice: 'ljspeech',
      speed: 1,
      phoneNumber: '+15555550100',
      attributes: {},
      patienceMs: 10_000,
      checksReadBack: true,
    },
    turns: [
      {
        action: { kind: 'say', text: 'Please transfer fifteen dollars.', voice: 'ljspeech', speed: 1 },
        expect: { tools: [{ name: 'transfer', args: { amount: 15 }, times: { min: 1, max: 1 } }], replies: [] },
      },
    ],
    answers: [],
    expect: { tools: [], replies: [] },
    never: { tools: [{ name: 'close_account', args: {} }], replies: [] },
  });
});

test('text stays as typed, and names may be in any case', () => {
  const scenario = load(
    `\uFEFFID: 1.10
Caller: { phone_number: +15555550100, Voice: John, checks_read_back: No, SPEED: "1.50", attributes: { sip.trunkID: 007 } }
turns:
  - dtmf: 0192
  - say: No
  - say: 15.50
  - silence_ms: 4e3
    Expect: { Tool: { Name: t, Args: { Account: 0192, id: 12345678901234567890, code: 1e3, name: Null, n: 2, ok: true } } }
answers: { b: One, 15: Two, 2: { DTMF: 1-2# } }
never:
`.replaceAll('\n', '\r\n'),
  );
  expect(scenario).toMatchObject({
    id: '1.10',
    caller: {
      phoneNumber: '+15555550100',
      voice: 'john',
      checksReadBack: false,
      speed: 1.5,
      attributes: { 'sip.trunkID': '007' },
    },
    turns: [{ digits: '0192' }, { text: 'No' }, { text: '15.50' }, { durationMs: 4000 }].map((action) => ({ action })),
    answers: [{ pattern: 'b' }, { pattern: '15' }, { pattern: '2', action: { digits: '12#' } }],
  });
  expect(scenario.turns[3].expect.tools[0].args).toEqual({
    Account: '0192',
    id: '12345678901234567890',
    code: '1e3',
    name: 'Null',
    n: 2,
    ok: true,
  });
});

test('no-break spaces from a web page are spaces', () => {
  const text = turn('expect: { reply: Good day }');
  expect(load(text.replaceAll(' ', '\u00a0').replaceAll('\n', '\r'))).toEqual(load(text));
});

test('bystanders, recordings, counts and anchors', () => {
  const file = write(`turns:
  - &first { say: Hi, voice: john, bystander: { say: Psst } }
  - <<: *first
    bystander: { play: clip.wav, text: Psst, afterMs: 300 }
    cutInMs: 0
    expect:
      yieldsWithinMs: 500
      tool: [a, { name: b, times: any }, { name: c, times: { max: 2 } }, { name: d, times: 0 }]`);
  const [first, second] = loadScenarios([file])[0].turns;
  expect(first.bystander).toEqual({
    speech: { kind: 'say', text: 'Psst', voice: 'ljspeech', speed: 1 },
    ratioDb: 6,
    when: 'over',
    delayMs: 0,
  });
  expect(second).toMatchObject({
    action: first.action,
    cutInMs: 0,
    bystander: { speech: { path: join(file, '../clip.wav'), text: 'Psst' }, when: 'after', delayMs: 300 },
    expect: { yields: true },
  });
  expect(second.expect.tools.map(({ times }) => `${times.min}-${times.max}`)).toEqual([
    '1-1',
    '1-Infinity',
    '1-2',
    '0-0',
  ]);
});

const bomb = Array.from({ length: 9 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`).join('\n');

test.each(
  [
    ['', 'line 1: the scenario is missing or empty'],
    ['id: x\nturns: []', 'line 2: turns is empty'],
    ['id: x', 'turns is missing'],
    [turn('expct: {}'), 'line 3: turns[0].expct is not a known field. Did you mean "expect"?'],
    [
      turn('expect:\n      tool:\n        - name: a\n          arg: {}'),
      'line 6: turns[0].expect.tool[0].arg is not a known field. Did you mean "args"?',
    ],
    [turn('expect:\n      tool: { name: a, times: -1 }'), 'line 4: turns[0].expect.tool.times must be at least 0'],
    [turn('expect: { tool: { name: a, times: twice } }'), 'times must be a whole number, any, or { min, max }'],
    [turn('expect: { tool: { name: a, times: { min: 3, max: 2 } } }'), 'min 3 above max 2'],
    [turn('expect: { tool: { args: {} } }'), 'tool.name is missing'],
    [turn('cut_in_ms: 2s'), 'line 3: turns[0].cutInMs must be a number, not "2s"'],
    [turn('voice: bob.onnx'), 'voice needs a Piper voice and its settings'],
    [turn('say: Again'), 'line 3: say is given twice'],
    [turn('Say: Again'), 'line 3: turns[0].Say is given twice'],
    [turn('dtmf: 1'), 'line 3: turns[0].dtmf stands beside say'],
    [turn('\nnever: { tool: close_* }'), "one tool's exact name"],
    [turn('text: Hi'), 'text goes with play'],
    [turn('expect: { silent: true, reply: Hi }'), 'reply needs an answer'],
    [turn('expect: { silent: true, withinMs: 5 }'), 'withinMs needs an answer'],
    [turn('expect: { yields: false }'), 'Add cutInMs'],
    [turn('expect: { reply: [a, "/(/"] }'), 'reply[1] is not a valid regular expression'],
    [turn('expect: { reply: "a||b" }'), 'a phrase with no words'],
    [turn('expect: { reply: "sent .* dollars" }'), 'looks like a regular expression'],
    [turn('expect: { reply: }'), 'reply is empty'],
    [turn('expect: { tool: a }\nnever: { tool: a }'), 'line 3: turns[0].expect.tool is also forbidden'],
    [
      turn('expect: { tool: { name: a, args: { on: { date: 03/04 } } } }'),
      'args.on.date could have the day or the month first',
    ],
    [turn('expect: { tool: { name: a, args: { on: { date: February 30 } } } }'), 'is not a date'],
    [turn('expect: { tool: { name: a, args: { on: { date: next Friday } } } }'), 'different days'],
    [turn('expect: { tool: { name: a, args: { on: { time: "25:00" } } } }'), 'is not a time'],
    [turn('expect: { tool: { name: a, args: { amount: 1,500 } } }'), 'line 3: between braces, a comma ends a value'],
    [turn('bystander: { say: Hi, overAtMs: 0, afterMs: 1 }'), 'takes the place of overAtMs'],
    ['turns:\n  - cutInMs: 5', 'line 2: turns[0] does nothing'],
    ['turns:\n  - play: gone.wav', 'gone.wav: it does not exist'],
    ['turns:\n  - say: One [pause 800] two', 'a pause that cannot be read'],
    ['turns:\n  - say: "[pause]"', 'has no words'],
    ['turns:\n  - say: [pause] Hi', 'line 2: this is not valid YAML'],
    ['turns:\n  - say: Order #5 please', 'line 2: YAML takes this #'],
    ['turns:\n  - dtmf: 4155 #', 'YAML takes this #'],
    ['turns:\n  - dtmf: *12', 'a * starts an alias'],
    ['turns:\n  - dtmf: 12x', 'keys of a phone'],
    ['turns:\n\t- say: Hi', 'line 2: this is not valid YAML: it is indented with a tab'],
    [`id: a b\n${turn('')}`, 'id must be up to 100 letters'],
    [`a0: &a0 x\n${bomb}`, 'aliases repeat'],
    ['turns: &a [*a]', 'nested over 32 deep'],
    [`turns: ${'['.repeat(100)}${']'.repeat(100)}`, 'nested over 32 deep'],
    ['#'.repeat(300_000), 'over 256 KB'],
  ].map(([text, message]) => ({ text, message })),
)('refuses with $message', ({ text, message }) => {
  expect(() => load(text)).toThrow(InputError);
  expect(() => load(text)).toThrow(message);
  expect(() => load(text)).toThrow(/^.*sample\.yaml.*$/);
});

test('folders, objects and ids', () => {
  const dir = scratchDir();
  const first = write(turn(''), 'a.yml', dir);
  write(turn(''), 'b.YAML', dir);
  write('not a scenario', '._a.yml', dir);
  const turns = [{ say: 'Hi' }];
  expect(loadScenarios([dir, first, { turns }]).map(({ id }) => id)).toEqual(['a', 'b', 'scenario-3']);
  expect(() => loadScenarios([dir, { id: 'a', turns }])).toThrow(`In scenario 3: id "a" is taken by ${first}`);
  expect(() => loadScenarios([write(turn(''), 'my call.yaml')])).toThrow("the file's name cannot be one");
  expect(() => loadScenarios([scratchDir()])).toThrow('holds no .yaml');
  expect(() => loadScenarios([join(dir, 'transfer.yaml')])).toThrow('does not exist');
});

test('a bundled scenario is found by its name', () => {
  expect(loadScenarios(['transfer'])).toEqual(loadScenarios([packagePath('scenarios/transfer.yaml')]));
  expect(() => loadScenarios(['scenarios/transfr.yaml'])).toThrow('Did you mean "transfer"?');
});

describe('the schemas for editors', () => {
  const published = (name) => JSON.parse(readFileSync(packagePath('schemas', `${name}.schema.json`), 'utf8'));
  const validator = (name) => new Ajv({ allowUnionTypes: true }).compile(published(name));

  test('are those that scripts/make-schemas.js writes', () => {
    expect(published('scenario')).toEqual(editorSchema(scenarioSchema));
    expect(published('agent')).toEqual(editorSchema(agentSchema));
  });

  test("accept the manual's scenarios, as the loader does, and reject bad ones", () => {
    const isValid = validator('scenario');
    expect(manual.length).toBeGreaterThan(1);
    for (const text of [...manual, 'turns: [dtmf: 4155]']) {
      expect(isValid(parse(text)), text).toBe(true);
      expect(load(text).turns).not.toEqual([]);
    }
    const bad = [
      'turns: []',
      'turns: [{}]',
      turn('dtmf: "1"'),
      turn('speed: 9'),
      turn('expct: {}'),
      turn('expect: { tool: {} }'),
    ];
    expect(bad.filter((text) => isValid(parse(text)))).toEqual([]);
  });

  test('accept an agent with one way to run and a word on its tools', () => {
    const isValid = validator('agent');
    expect(isValid({ command: 'python agent.py start', tools: 'live', env: { PORT: 80 } })).toBe(true);
    const bad = [
      { name: 'a' },
      { tools: 'live' },
      { name: 'a', module: 'b', tools: 'live' },
      { name: 'a', tools: 'x' },
    ];
    expect(bad.filter((agent) => isValid(agent))).toEqual([]);
  });
});
