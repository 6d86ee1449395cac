import { createRequire } from 'node:module';
import type * as XmlBuilder from 'xmlbuilder2';
import type { Outcome } from '../../records/run.js';
import { groupBy } from '../../run/summary.js';

export interface TestCase {
  suite: string;
  name: string;
  /** Absent for a pass. */
  fault?: { kind: 'failure' | 'error' | 'skipped'; message: string };
  /** Lines for whoever opens the case. */
  details?: readonly string[];
}

/** XML 1.0 cannot hold these even as references. The other controls would only garble a log. */
const fit = (text: string): string => text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD');
/** The writer leaves whatever looks like an entity as it is, so it gets none but those that it should. */
const literal = (text: string): string => fit(text).replaceAll('&', '&amp;');

/** The case that makes a file agree with the exit code, whatever its other cases say. */
export function outcomeCase(name: string, { result, reasons }: Outcome, details: readonly string[]): TestCase {
  const message = reasons.join('; ');
  const faults = {
    passed: undefined,
    failed: { kind: 'failure', message },
    inconclusive: { kind: 'error', message },
    unjudged: { kind: 'skipped', message: 'nothing was demanded' },
  } as const;
  return { suite: 'outcome', name, fault: faults[result], details };
}

function counts(cases: readonly TestCase[]): Record<'tests' | 'failures' | 'errors' | 'skipped', number> {
  const count = (kind: string): number => cases.filter(({ fault }) => fault?.kind === kind).length;
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') };
}

export function junitXml(title: string, cases: readonly TestCase[], seconds?: number): string {
  // Loaded only here, and without a promise, as `compare` is synchronous.
  const { create } = createRequire(import.meta.url)('xmlbuilder2') as typeof XmlBuilder;
  const { tests, failures, errors } = counts(cases);
  const root = create({ version: '1.0', encoding: 'UTF-8' }).ele('testsuites', {
    ...{ name: `voicelane ${title}`, tests, failures, errors },
    time: seconds?.toFixed(3),
  });
  for (const [name, members] of groupBy(cases, ({ suite }) => literal(`voicelane ${title}: ${suite}`))) {
    const suite = root.ele('testsuite', { name, ...counts(members) });
    for (const { name: caseName, fault, details = [] } of members) {
      const element = suite.ele('testcase', { classname: name, name: literal(caseName) });
      const text = details.map(literal).join('\n');
      const child = fault && element.ele(fault.kind, { message: literal(fault.message) });
      if (child && fault.kind !== 'skipped') child.txt(text);
      else if (text) element.ele('system-out').txt(text);
    }
  }
  return `${root.end({ prettyPrint: true })}\n`;
}
