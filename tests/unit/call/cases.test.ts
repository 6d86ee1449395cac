import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { readJson, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const SEND = `cases: rows.csv
turns:
  - say: Send {amount} dollars to account {Account No}.
expect:
  tool: { name: transfer, args: { amount: {amount}, account: '{account_no}', note: {note} } }
`;

function written(csv, yaml = SEND) {
  const dir = scratchDir();
  writeFileSync(join(dir, 'send.yaml'), yaml);
  writeFileSync(join(dir, 'rows.csv'), csv);
  return dir;
}
const load = (...files) => loadScenarios([join(written(...files), 'send.yaml')]);
const CLEAN = 'amount,account_no,note\n15,0415,\n50,4155,"rent, May"\n';

test('each row is a scenario, and an empty cell leaves its argument out', () => {
  expect(load(CLEAN).map(({ id, turns, expect }) => [id, turns[0].action.text, expect.tools[0].args])).toEqual([
    ['send.1', 'Send 15 dollars to account 0415.', { amount: '15', account: '0415' }],
    ['send.2', 'Send 50 dollars to account 4155.', { amount: '50', account: '4155', note: 'rent, May' }],
  ]);
});

test.each([
  '\ufeffMy cases;;\r\n\r\nAmount;Account No;NOTE\r\n15;0415;\r\n;;\r\n50; 4155 ;rent, May\r\n',
  '"note"\t"amount"\t"account_no"\textra\n\t15\t0415\tx\nrent, May\t50\t4155\ty\n',
])('%j reads as the clean table does', (csv) => expect(load(csv)).toEqual(load(CLEAN)));

test.each([
  ['amount,note\n15,\n', /no column "Account No"/],
  ['amount,account_no,note\n', /has 0 rows/],
  ['amount,account_no,note\n15,4155,rent, May\n', /line 2: it has 4 cells/],
  ['id,amount,account_no,note\na,1,2,\na,3,4,\n', /"send.a" is taken by rows.csv, line 2/],
  ['amount,account_no,note\n15,4155,\n[pause x],1,\n', /send.yaml, line 3: .*pause.*rows.csv, line 3/],
])('%j is refused with the cause', (csv, message) => expect(() => load(csv)).toThrow(message));

test('a recording lies beside its table, and a cell in a regular expression is text', () => {
  const dir = written('', 'cases: set/rows.csv\nturns: [{ play: {file} }]\nexpect: { reply: "/\\\\p{L} {price}/" }');
  mkdirSync(join(dir, 'set'));
  copyFileSync(fixturePath('yes-confirm'), join(dir, 'set', 'a.wav'));
  writeFileSync(join(dir, 'set', 'rows.csv'), 'file,price\na.wav,$1.50');
  const [{ turns, expect: expected }] = loadScenarios([join(dir, 'send.yaml')]);
  expect([turns[0].action.path, expected.replies]).toEqual([join(dir, 'set', 'a.wav'), ['/\\p{L} \\$1\\.50/']]);
});

test('a table runs as one command, and one row of it is found again by its id', async () => {
  const cwd = written('amount,account_no,note\n15,4155,\n50,4155,\n');
  const sources = async (out, ...args) => {
    expect(
      (await voicelane(['call', ...args, '--agent', 'reference', '--rung', '1', '--out', out], { cwd })).code,
    ).toBe(0);
    return readJson(cwd, out, 'report.json').trials.map(({ source }) => source);
  };
  expect([await sources('all', 'send.yaml'), await sources('one', 'send.2', '--find')]).toEqual([
    ['send.1', 'send.2'],
    ['send.2'],
  ]);
});
