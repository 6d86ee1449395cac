import type { VNode } from 'preact';
import type { Words } from '../page-data.js';
import { spaced } from './format.js';
import { Facts } from './parts.js';

const MOST_TERMS_LISTED = 3;
const HEADINGS = { said: 'Said', draft: 'Draft', clean: 'Clean twin' };

export const wordsTitle = ({ reference }: Words): string => `${HEADINGS[reference]} and heard`;

/** The key terms that did not arrive as they were given, and then those that were set aside. */
export function HarmedTerms({
  words,
  most = MOST_TERMS_LISTED,
}: {
  words?: Pick<Words, 'key_terms'>;
  most?: number;
}): VNode | null {
  const harmed = (words?.key_terms ?? [])
    .filter(({ outcome, set_aside }) => set_aside ?? outcome !== 'kept')
    .sort((a, b) => Number(a.set_aside ?? false) - Number(b.set_aside ?? false));
  if (harmed.length === 0) return null;
  return (
    <span class="terms">
      {harmed.slice(0, most).map(({ outcome, clean, said = clean, heard, set_aside }) => (
        <span class={set_aside ? 'term aside' : 'term'}>
          <b>{[said, outcome !== 'kept' && heard].filter(Boolean).join(' → ')}</b>{' '}
          {set_aside ? 'set aside' : spaced(outcome)}
        </span>
      ))}
    </span>
  );
}

function noteOn(word: Words['words'][number], terms: Words['key_terms']): string {
  if (word.kind === 'same') return word.is_key_term ? 'kept' : '';
  const holds = (phrase?: string, part?: string): boolean => (part ? ` ${phrase} `.includes(` ${part} `) : true);
  const isWrongValue = terms.some(
    ({ outcome, clean, said = clean, heard }) =>
      outcome === 'wrong_value' &&
      (word.kind === 'changed' || `${said}${heard}`.includes(' ')) &&
      holds(said, word.said ?? word.clean) &&
      holds(heard, word.heard),
  );
  return word.is_key_term && isWrongValue ? 'wrong value' : word.kind;
}

export function SaidAndHeard({ words, isHarmless }: { words: Words; isHarmless?: boolean }): VNode {
  const heading = HEADINGS[words.reference];
  const aside = words.key_terms.flatMap(({ said, set_aside }) => (set_aside && said) ?? []);
  return (
    <>
      <ol class={isHarmless ? 'words harmless' : 'words'}>
        <li class="legend" aria-hidden="true">
          <span>{heading}</span>
          <span>Heard</span>
        </li>
        {words.words.map((word) => (
          <li class={`${word.kind}${word.is_key_term ? ' key' : ''}`}>
            <span>
              <span class="unseen">
                {word.is_key_term && 'key term, '}
                {heading.toLowerCase()}{' '}
              </span>
              {word.said ?? word.clean ?? '–'}
            </span>
            <span>
              <span class="unseen">heard </span>
              {word.heard ?? '–'}
            </span>
            <small>{noteOn(word, isHarmless ? [] : words.key_terms)}</small>
          </li>
        ))}
      </ol>
      <Facts
        facts={[
          [heading, words.said],
          ['Heard', words.heard === '' ? '(nothing)' : words.heard],
          ['Clean twin heard', words.clean_heard],
          ['Set aside, as the clean twin loses them', aside.join('; ')],
        ]}
      />
    </>
  );
}
