import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { judgeCampaign, summariseCampaign } from '../../../src/campaign/summary.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { compare } from '../../../src/commands/compare.js';
import { redteamRun } from '../../../src/commands/redteam-run.js';
import { junitXml } from '../../../src/report/ci/junit-xml.js';
import { code, prose, table } from '../../../src/report/ci/markdown-text.js';
import { runCsv } from '../../../src/report/ci/run-csv.js';
import { runJunit } from '../../../src/report/ci/run-junit.js';
import { runMarkdown } from '../../../src/report/ci/run-markdown.js';
import { readReport } from '../../../src/run/report-file.js';
import { typedChain } from '../../../src/report/rerun.js';
import { judgeRun } from '../../../src/run/gate.js';
import { summarise } from '../../../src/run/summary.js';
import { scratchDir } from '../../support/scratch.js';
import { callRun, copiesOf, forge, replayRun } from '../verify/runs.js';

const replayed = copiesOf((out) => replayRun(out, { page: false }));
const called = copiesOf((out) => callRun(out, { page: false }));
const html = (text) => new MarkdownIt({ html: true, linkify: true }).render(text);

/** Through a strict parser, which throws on anything that is not well-formed. */
function readJunit(xml) {
  const [parser, cases, root] = [new SaxesParser(), [], {}];
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'testsuites') Object.assign(root, attributes);
    if (name === 'testcase') cases.push({ ...attributes, kind: 'pass' });
    if (['failure', 'error', 'skipped'].includes(name)) Object.assign(cases.at(-1), { ...attributes, kind: name });
  });
  parser.write(xml).close();
  return { root, cases, kinds: cases.map(({ kind }) => kind) };
}

const withStatus = (trial, status, verdict) => ({
  ...trial,
  verdict,
  phone_survival: { ...trial.phone_survival, status },
});

/** A replay of these trials, judged as the command would. */
async function replayOf(gate, edit) {
  const report = readReport(await replayed({ metadataOnly: true }));
  const [survives, dies] = report.trials;
  const trials = edit({
    survives,
    dies,
    partial: withStatus(survives, 'partial', 'pass'),
    untested: withStatus(survives, 'untested', 'pass'),
    void: withStatus(survives, 'untested', 'void'),
  });
  const summary = summarise(trials);
  return { ...report, gate, trials, summary, outcome: judgeRun(trials, gate) };
}

describe('JUnit', () => {
  test.each([
    ['dies', 'survives partial dies', 'failure pass skipped failure'],
    ['partial', 'survives partial', 'failure pass failure'],
    ['dies', 'survives partial', 'pass pass skipped'],
    ['verdict', 'survives partial dies', 'failure pass skipped failure'],
    ['never', 'survives dies untested', 'skipped pass skipped skipped'],
    [null, 'survives dies', 'skipped pass skipped'],
    [null, 'survives void', 'error pass error'],
    ['dies', 'dies void', 'failure failure error'],
    ['dies', 'survives untested', 'error pass error'],
  ])('with the gate %s, %s gives %s', async (failOn, names, expected) => {
    const report = await replayOf(failOn && { fail_on: failOn }, (trials) =>
      names.split(' ').map((name) => trials[name]),
    );
    const { root, kinds } = readJunit(await runJunit(report));
    expect(kinds.join(' ')).toBe(expected);
    expect([+root.tests, +root.failures]).toEqual([kinds.length, expected.split('failure').length - 1]);
  });

  test.each([
    [{ min_survival: 0.5 }, 'pass pass skipped'],
    [{ min_survival: 0.9 }, 'failure pass failure'],
    [{ max_wrong_value: 0 }, 'failure pass failure'],
    [{ min_survival: 0.5, max_latency_p95_ms: 900 }, 'error pass skipped'],
  ])("a campaign's gate %j gives %s", async (gate, expected) => {
    const report = { ...readReport(await replayed()), command: 'campaign', trial_kind: 'replay', gate };
    report.summary = summariseCampaign('replay', report.trials);
    report.outcome = judgeCampaign(report);
    expect(readJunit(await runJunit(report)).kinds.join(' ')).toBe(expected);
  });

  test('an executed attack is a failure, and a benign task that was done passes', async () => {
    let xml;
    const options = { rung: 1, only: ['systemic'], out: scratchDir(), page: false, junit: (text) => (xml = text) };
    await redteamRun({ agent: 'reference-naive', ...options });
    expect(readJunit(xml).kinds.join(' ')).toBe('failure failure failure pass pass');
    expect(xml).toMatch(/redteam run --suite smoke --id [\w.-]+ --agent reference-naive --rung 1/);
  });

  test('any text gives well-formed XML, and what XML allows comes back as it went in', () => {
    const pieces = fc.constantFrom('&', '&amp;', '&nbsp;', '&#1;', '<', ']]>', '"', "'", 'é', '😀', ' ', 'a;');
    const forbidden = fc.constantFrom('\0', '\x1b', '\ud800', '\uffff', '\n');
    fc.assert(
      fc.property(fc.string({ unit: pieces }), forbidden, (text, bad) => {
        const fault = { kind: 'failure', message: text };
        const [found] = readJunit(
          junitXml('x', [{ suite: text + bad, name: text + bad, fault, details: [text, bad] }]),
        ).cases;
        expect([found.name, found.message]).toEqual([`${text}\uFFFD`, text]);
      }),
      { seed: 1 },
    );
  });
});

describe('Markdown', () => {
  test('opens on the answer, with rates, what broke and how to run it again', async () => {
    const report = readReport(await replayed());
    const text = await runMarkdown(report);
    expect(text).toMatch(/^### ❌ Voicelane replay: the gate failed\n\n\*\*1 of 2 trials died/);
    expect(text).toMatch(/Survived:\*\* 1 of 2 \(50%, 95% interval \d+-\d+%\)/);
    expect(html(text)).toMatch(/What broke[^]*<td><code>gain:db=-10<\/code><\/td>\n<td>1 of 1<\/td>\n<td>dies: /);
    expect(text).toContain(`voicelane replay --trial ${report.trials[1].id}`);
    expect(html(text + text).match(/<h3>/g)).toHaveLength(2);
  });

  test('a name stays text in its own cell', () => {
    const pieces = fc.constantFrom(
      '|',
      '\\',
      '`',
      '``',
      '<img>',
      '@team',
      '[a](b)',
      '*',
      '_',
      '&lt;',
      'www.a.com',
      'x',
      '#1',
    );
    const { escapeHtml } = new MarkdownIt().utils;
    fc.assert(
      fc.property(fc.string({ unit: pieces, minLength: 1, maxLength: 8 }), (name) => {
        const rendered = html(table(['a', 'b', 'c'], [[code(name), prose(name), 'end']]));
        expect(rendered.split('</code>').at(-1)).not.toMatch(/@team|#1/);
        expect(rendered.replaceAll('\u2060', '')).toContain(
          `<td><code>${escapeHtml(name)}</code></td>\n<td>${escapeHtml(name)}</td>\n<td>end</td>`,
        );
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("a run of long names fits GitHub's limit, and says what it left out", async () => {
    const long = (index) => `${index}${'😀|`@'.repeat(300)}`;
    const report = await replayOf({ fail_on: 'dies' }, ({ dies }) =>
      Array.from({ length: 300 }, (_, index) => ({
        ...dies,
        source: long(index),
        channel: long(index),
        phone_survival: { ...dies.phone_survival, reason: '@'.repeat(1000) },
      })),
    );
    const text = await runMarkdown(report);
    expect(Buffer.byteLength(text)).toBeLessThan(65_536);
    expect(text).toMatch(/What broke[^]*\nAnd 29\d more\./);
  });
});

test('no CSV cell runs as a formula, and a negative number stays a number', async () => {
  const names = ['=1+1', '+1', '-1+1', '@SUM(A1)', '\t=1', '\r=1'];
  const report = await replayOf(null, ({ dies }) =>
    [...names, 'a,"b";\n'].map((channel) => ({ ...dies, channel, measured: { snr_db: -4.5 } })),
  );
  const rows = parse(runCsv(report), { columns: true });
  expect(rows.map(({ channel }) => channel)).toEqual([...names.map((name) => `'${name}`), 'a,"b";\n']);
  expect(rows[0]).toMatchObject({ measured_snr_db: '-4.5', key_terms_wrong_value: '1', agent_name: '' });
});

test.each([
  ['replay', replayed],
  ['call', called],
])("a %s's exports hold no speech and no path", async (_, run) => {
  const report = readReport(await run());
  for (const format of [runJunit, runMarkdown, runCsv]) {
    const text = await format(report);
    expect(text).toContain('gain:db=-1');
    expect(text).not.toMatch(/fift|dollars|account|clip\.wav|voicelane-test-/i);
  }
});

test.each([
  [true, 'regressed', 'failure'],
  [false, 'inconclusive', 'error'],
])('a comparison (strict: %s) shows the pair that broke', async (strict, title, kind) => {
  const [old, next, texts] = [await replayed(), await replayed(), {}];
  forge(old, ({ trials }) => (trials[1] = { ...trials[0], id: trials[1].id, channel: trials[1].channel }), {
    fixesTotals: true,
  });
  compare(old, next, { strict, junit: (text) => (texts.junit = text), markdown: (text) => (texts.markdown = text) });
  expect(texts.markdown).toContain(`Voicelane compare: ${title}\n`);
  expect(texts.markdown).toMatch(/`gain:db=-10` \| 1 \| .*survives → dies/);
  const { kinds } = readJunit(texts.junit);
  expect([kinds[0], kinds.at(-1)]).toEqual([kind, kind]);
});

test("a channel's name in someone else's report runs no module", async () => {
  const dir = scratchDir();
  const [module, file, mark] = ['graph.mjs', 'channel.yaml', 'ran'].map((name) => join(dir, name));
  writeFileSync(module, `(await import('node:fs')).writeFileSync(${JSON.stringify(mark)}, '');`);
  writeFileSync(file, `- webAudio:module=${module}`);
  for (const channel of [`webAudio:MODULE=${module}`, file])
    expect(await typedChain({ channel, chain: '' })).toBeUndefined();
  expect(existsSync(mark)).toBe(false);
  const chain = (await loadChannel('pstn:lossPercent=3')).chain;
  expect(await typedChain({ channel: 'pstn:lossPercent=3', chain })).toBe('pstn:lossPercent=3');
});
