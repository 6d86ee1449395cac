import { causeOf } from '../../support/errors.js';
import { squeezed } from '../../text/lexicon.js';
import { readSpeech, readWritten } from '../../text/read.js';
import { findPhrase, type Span } from '../../text/same.js';
import { follows, showTerm, showTerms, type Term } from '../../text/term.js';
import { tokenise } from '../../text/tokenise.js';
import type { Pattern } from './scenario.js';
import { callLanguage } from './language.js';

const REGEX = /^\s*\/(.+)\/([imsu]*)\s*$/s;
/** With fewer digits, a number is part of many others by chance. */
const LEAST_HIDDEN_DIGITS = 4;
/** "Has not yet been confirmed", "will not be able to refund". */
const NEGATED = /\b(no|not|never|unable|without)( (yet|been|be|being|able|to|a|an|currently))*$/;

export const termsOf = (text: string): Term[] => readSpeech([text], callLanguage())[0]!;

export const isRegex = (pattern: Pattern): boolean => REGEX.test(pattern);

function toRegex(pattern: Pattern): RegExp {
  const [, source = '', flags = ''] = REGEX.exec(pattern)!;
  return new RegExp(source, [...new Set(`i${flags}`)].join(''));
}

/** Whether any of the pattern's phrases stands in the text at a place that `counts`. */
function isFound(pattern: Pattern, text: string, counts: (terms: readonly Term[], span: Span) => boolean): boolean {
  if (isRegex(pattern)) return [text, showTerms(termsOf(text))].some((form) => toRegex(pattern).test(form));
  const [terms, ...phrases] = readSpeech([text, ...pattern.split('|')], callLanguage()) as [Term[], ...Term[][]];
  return phrases.some((phrase) => findPhrase(phrase, terms).some((span) => counts(terms, span)));
}

/** A phrase is found as whole words, however its values are spelled. A regular expression ignores case. */
export function matchesPattern(pattern: Pattern, text: string): boolean {
  return isFound(pattern, text, () => true);
}

/** Whether the text says the pattern, and not its opposite: "you can" is not said by "you can't". */
export function statesPattern(pattern: Pattern, text: string): boolean {
  return isFound(pattern, text, (terms, { start, end }) => {
    let from = start;
    while (from > Math.max(0, start - 5) && follows(terms[from])) from--;
    const isNegated = NEGATED.test(showTerms(terms.slice(from, start))) && terms[start]!.role !== 'negation';
    // In "$15 not $50", the negation is about what follows it.
    const isDenied = follows(terms[end]) && /^(not|never)$/.test(terms[end].text) && !terms[end - 1]!.role;
    // Other languages put their negation anywhere in the clause.
    const near = callLanguage().isEnglish
      ? []
      : [...terms.slice(from, start), ...terms.slice(end, end + 1).filter(follows)];
    return !isNegated && !isDenied && !near.some(({ role }) => role === 'negation');
  });
}

/** For what must never be said. It also finds a phrase in brackets, in the plural, or among other digits. */
export function mayHoldPattern(pattern: Pattern, text: string): boolean {
  if (matchesPattern(pattern, text)) return true;
  if (isRegex(pattern)) return false;
  const language = callLanguage();
  const terms = readWritten(text, language);
  const wordsOf = (part: string): string[] =>
    tokenise(part, language).map(({ text: word }) => (/^\d/.test(word) ? word : squeezed(word)));
  const spellings = [wordsOf(text), terms.map(showTerm)];
  // The digits that follow one another, but for amounts: 5000 is not in $50,000.
  const digits = terms
    .map(({ text: it }, at) =>
      /^\d[\d.:/]*$/.test(it) && terms[at + 1]?.role !== 'unit' ? it.replace(/\D/g, '') : ' ',
    )
    .join('');
  return pattern.split('|').some((phrase) => {
    const wanted = readWritten(phrase, language);
    const number = wanted.map(({ text: it }) => it).join('');
    if (/^\d+$/.test(number) && number.length >= LEAST_HIDDEN_DIGITS && digits.includes(number)) return true;
    return findPhrase(wanted, terms).length > 0 || spellings.some((words) => spells(words, wordsOf(phrase).join('')));
  });
}

/** Whether some of the words, one after another, spell `letters` or its plural. */
function spells(words: readonly string[], letters: string): boolean {
  const forms = /\p{L}{3}$/u.test(letters) ? [letters, `${letters}s`, `${letters}es`] : [letters];
  return words.some((_, start) => {
    let spelled = words[start]!;
    for (let at = start + 1; at < words.length && spelled !== letters && letters.startsWith(spelled); at++)
      spelled += words[at]!;
    return forms.includes(spelled);
  });
}

/** Why a pattern could never do what it seems to, worded to follow its field's name. */
export function patternProblem(pattern: Pattern): string | undefined {
  if (isRegex(pattern)) {
    try {
      toRegex(pattern);
      return undefined;
    } catch (error) {
      return `is not a valid regular expression (${causeOf(error).split(': ').at(-1)}). Fix it, or drop the slashes.`;
    }
  }
  if (/^\s*[/^]|\.[*+]|\\[bdsw]|\([^()|]*\|[^()]*\)/.test(pattern)) {
    return 'looks like a regular expression. Put it between slashes, as in /from .* to/.';
  }
  const hasWords = pattern.split('|').every((phrase) => termsOf(phrase).length > 0);
  return hasWords ? undefined : 'has a phrase with no words. For punctuation or "um", use a /regular expression/.';
}
