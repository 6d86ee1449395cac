import { RULES_VERSION } from '../run/rules.js';
import type { Verification } from '../verify/verification.js';
import { counted, hanging, type Paint, printable } from './text.js';

const MOST_SHOWN = 20;

function scopeOf({ kind, evidence_checked }: Verification): string {
  if (evidence_checked) return 'The report, the traces and the evidence agree.';
  if (kind === 'redteam smoke') return 'The report, the traces and the scenarios agree.';
  return 'The report and the traces agree. The audio and the words were not checked.';
}

function rulesLines({ rules_version, not_judged_again }: Verification, paint: Paint): string[] {
  if (not_judged_again.length === 0) return [];
  const why = `The report is of version ${rules_version} of the judging rules, and this release has version ${RULES_VERSION}.`;
  return ['', hanging('', `${paint('yellow', 'Not judged again:')} ${not_judged_again.join(', ')}. ${why}`)];
}

export function formatVerification(verification: Verification, paint: Paint): string {
  const { ok, kind, problems, digest, trials } = verification;
  if (!ok) {
    const unshown = problems.length - MOST_SHOWN;
    return [
      paint('red', `Not verified: ${counted(problems.length, 'problem')}.`),
      ...problems.slice(0, MOST_SHOWN).map((problem) => hanging('  - ', printable(problem))),
      ...(unshown > 0 ? [`  And ${unshown} more, which --json lists.`] : []),
    ].join('\n');
  }
  return [
    hanging('', `${paint('green', 'Verified:')} ${kind}, ${counted(trials, 'trial')}. ${scopeOf(verification)}`),
    ...rulesLines(verification, paint),
    '',
    'The digest to sign (sha256sum report.json traces.jsonl | sha256sum):',
    `  ${digest}`,
    '',
    hanging(
      '',
      'This proves consistency, not authorship: whoever rewrites every file can make them agree. Nor does it say that the run passed.',
    ),
  ].join('\n');
}
