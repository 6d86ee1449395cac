import type { AddFixturesResult, CheckFixturesResult } from '../commands/fixture.js';
import type { FixtureFinding } from '../replay/fixtures/check.js';
import { hanging, type Paint, printable } from '../report/text.js';

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
const paragraph = (text: string): string => hanging('', printable(text));

export function formatAdded({ manifest, clips }: AddFixturesResult, paint: Paint): string {
  const lines = clips.flatMap(({ file, change, text, key_terms, is_draft, duration_ms, sample_rate_hz }) => [
    hanging(
      change.padEnd(11),
      `${printable(file)} (${(duration_ms / 1000).toFixed(1)} s, ${sample_rate_hz / 1000} kHz)`,
    ),
    hanging(
      is_draft ? `  ${paint('yellow', 'draft')}    ` : ' '.repeat(11),
      printable(text ?? (key_terms ? `(no text; key terms: ${key_terms.join(' | ')})` : '(no text)')),
    ),
  ]);
  const drafts = clips.filter((clip) => clip.is_draft).length;
  const advice = `${counted(drafts, 'machine-made draft')}: listen, correct the text, and empty its text_origin cell.`;
  return [...lines, '', paragraph(`Listed in ${manifest}.${drafts > 0 ? ` ${advice}` : ''}`)].join('\n');
}

function meaning({ kind, detail, mended }: FixtureFinding): string {
  switch (kind) {
    case 'missing':
      return mended
        ? `is gone, and its row was removed${detail ? ` ("${detail}")` : ''}`
        : 'is listed, but is not there';
    case 'changed':
      return mended ? 'has a new hash: check that its text still holds' : 'no longer matches its hash';
    case 'renamed':
      return mended ? `took over the row of ${detail}` : `is listed under its old name, ${detail}`;
    case 'unlisted':
      return mended ? 'is now listed' : 'is not listed, so a replay passes it over';
    case 'no_hash':
      return mended ? 'now has its hash' : 'has no hash';
    case 'bad_key_term':
      return `has the key term "${detail}", which is not in its text, or holds no word: correct it`;
    case 'no_text':
      return 'has no text';
    case 'draft':
      return 'has a machine-made text';
  }
}

export function formatChecked({ manifest, passed, clip_count, findings }: CheckFixturesResult, paint: Paint): string {
  const lines = findings.map((finding) => hanging('  ', printable(`${finding.file} ${meaning(finding)}`)));
  const isStale = findings.some(({ kind, mended }) => !mended && !['bad_key_term', 'no_text', 'draft'].includes(kind));
  const fix = isStale ? ' "voicelane fixture refresh" makes the manifest agree with the files.' : '';
  const verdict = passed ? paint('green', 'Passed: ') : paint('red', 'Failed: ');
  return [...lines, hanging(verdict, printable(`${counted(clip_count, 'clip')} for ${manifest}.${fix}`))].join('\n');
}
