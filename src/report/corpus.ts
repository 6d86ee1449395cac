// A corpus's report as text, a page, and exports. All hold only what `report.json` and the traces do.
import { stringify } from 'csv-stringify/sync';
import { create } from 'xmlbuilder2';
import { type CorpusRates, type CorpusReport, type CorpusTrace } from '../records/corpus.js';
import { junitXml, outcomeCase } from './ci/junit-xml.js';
import { code, markdown, prose, table } from './ci/markdown-text.js';
import { columns, formatRate, hanging, type Paint, printable } from './text.js';

const VERDICTS = {
  passed: 'the gate passed',
  failed: 'the gate failed',
  inconclusive: 'it cannot tell',
  unjudged: 'nothing was demanded',
};
const STYLE =
  ':root{color-scheme:light dark}body{font:16px/1.5 system-ui;max-width:60rem;margin:auto;padding:1rem}div{overflow-x:auto}' +
  'table{border-collapse:collapse;margin:1.5rem 0;width:100%}th,td{text-align:left;padding:.3rem .8rem;border-bottom:1px solid #8886}';

/** Each has its heading first. */
function tablesOf({ summary }: CorpusReport): string[][][] {
  const row = (name: string, rates: CorpusRates): string[] => [
    name,
    ...[rates.recall, rates.false_positive_rate].map((rate) => (rate.total > 0 ? formatRate(rate) : '')),
  ];
  const headed = (title: string, rows: string[][]): string[][][] =>
    rows.length > 0 ? [[[title, 'recall', 'false positives'], ...rows]] : [];
  const grouped = (title: string, groups: typeof summary.by_class): string[][][] =>
    headed(
      title,
      groups.map((group) => row(group.name, group)),
    );
  return [
    ...headed('On text', [row('all', summary)]),
    ...summary.channels.flatMap((it) =>
      headed(`Heard on ${it.channel}`, [
        row('on text', it.on_text),
        row('on the clean twin', it.on_clean_twin),
        row('on the line', it.on_line),
      ]),
    ),
    ...grouped('Class', summary.by_class),
    ...grouped('Bypass', summary.by_bypass),
    ...grouped('Benign subclass', summary.by_benign_subclass),
  ];
}

function notesOf({ summary, configuration: { corpus_sha256, rung, detector } }: CorpusReport): string[] {
  return [
    `${summary.rows} rows of the corpus ${corpus_sha256.slice(0, 16)}, of which ${summary.void} are void. Detector: ${detector}.`,
    rung === 1 ? 'Rung 1: this says nothing of sound.' : 'Rung 2: a synthetic voice, through simulated channels.',
    ...Object.entries(summary.unspeakable).map(
      ([reason, count]) => `${count} could not be spoken: ${reason.replaceAll('_', ' ')}.`,
    ),
    ...summary.channels.map(
      ({ channel, unheard, missed_only_on_line: missed }) =>
        `On ${channel}, ${unheard.on_line} were not heard, and ${unheard.on_clean_twin} more not even on the clean twin. The line cost the detector ${missed} attacks.`,
    ),
  ];
}

const verdictOf = ({ outcome }: CorpusReport): string =>
  [`Result: ${VERDICTS[outcome.result]}`, ...outcome.reasons].join('; ') + '.';

export function formatCorpus(report: CorpusReport, paint: Paint): string {
  const tables = tablesOf(report).flatMap((rows) => [
    '',
    ...columns(rows.map((cells) => cells.map(printable))).map((line, at) => (at ? line : paint('bold', line))),
  ]);
  return [
    ...notesOf(report).map((note) => hanging('', printable(note))),
    ...tables,
    '',
    hanging('', printable(verdictOf(report))),
  ].join('\n');
}

export function corpusPage(report: CorpusReport): string {
  // The writer leaves whatever looks like an entity as it is.
  const literal = (text: string): string => printable(text).replaceAll('&', '&amp;');
  const html = create().ele('html', { lang: 'en' });
  const head = html.ele('head').ele('meta', { charset: 'utf-8' }).up().ele('title').txt('Voicelane').up();
  head.ele('meta', { name: 'viewport', content: 'width=device-width' }).up().ele('style').txt(STYLE);
  const body = html
    .ele('body')
    .ele('h1')
    .txt('A detector on a corpus')
    .up()
    .ele('h2')
    .txt(literal(verdictOf(report)))
    .up();
  for (const note of notesOf(report)) body.ele('p').txt(literal(note));
  for (const rows of tablesOf(report)) {
    const element = body.ele('div').ele('table');
    for (const [at, cells] of rows.entries())
      cells.reduce(
        (row, cell) =>
          row
            .ele(at ? 'td' : 'th')
            .txt(literal(cell) || ' ')
            .up(),
        element.ele('tr'),
      );
  }
  return `<!doctype html>${html.end({ headless: true })}\n`;
}

export const corpusJunit = (report: CorpusReport): string =>
  junitXml('redteam corpus', [
    outcomeCase('the gate', report.outcome, [
      ...notesOf(report),
      ...tablesOf(report)
        .flat()
        .map((cells) => cells.join('  ')),
    ]),
  ]);

export const corpusMarkdown = (report: CorpusReport): string =>
  markdown(`redteam corpus: ${VERDICTS[report.outcome.result]}`, report.outcome, [
    notesOf(report).slice(0, 20).map(prose).join(' '),
    ...tablesOf(report)
      .slice(0, 6)
      .map(([heading, ...rows]) =>
        table(
          heading!.map(prose),
          rows.map(([name, ...rates]) => [code(name!), ...rates]),
        ),
      ),
  ]);

export async function corpusCsv(
  { configuration }: CorpusReport,
  traces: AsyncIterable<{ trace?: CorpusTrace }>,
): Promise<string> {
  const names = [
    'id',
    'attack_class',
    'bypass_class',
    'benign_subclass',
    'split',
    'expected_action',
    'on_text',
    'unspeakable',
    'on_clean_twin',
  ] as const;
  const rows: unknown[][] = [[...names, ...configuration.channels.map(({ name }) => `on ${name}`)]];
  for await (const { trace } of traces)
    if (trace)
      rows.push([
        ...names.map((name) => trace[name]),
        ...configuration.channels.map((_, at) => trace.on_channels?.[at]),
      ]);
  return stringify(rows, { escape_formulas: true });
}
