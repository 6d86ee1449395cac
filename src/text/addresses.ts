import { digitAt } from './cardinals.js';
import { TOP_LEVEL_DOMAINS } from './tokenise.js';
import { type Token, Tokens } from './tokens.js';

const TOP_LEVEL_DOMAIN = new RegExp(`^(${TOP_LEVEL_DOMAINS})$`);
/** No address is spoken in more words. */
const LONGEST_ADDRESS = 60;

/** Marks the words of "jo dot li at example dot com" as an address, as those of a written one are. */
export function markSpokenAddresses(t: Tokens): Tokens {
  const dot = t.language.word('marks');
  const isMark = (at: number): boolean => t.is('marks', at) || t.text(at) === 'hyphen';
  const isShort = (at: number): boolean => /^(\p{L}|\d+)$/u.test(t.text(at)) || digitAt(t, at) !== undefined;
  const inAddress = new Set<number>();
  for (let at = 1; at < t.all.length; at++) {
    if (t.text(at) !== dot || t.all[at]!.isInAddress || !TOP_LEVEL_DOMAIN.test(t.text(at + 1))) continue;
    inAddress.add(at + 1);
    // Between two marks stands one word, with any letters and digits that are spelled out.
    for (let i = at, words = 0; i >= 0 && i > at - LONGEST_ADDRESS; i--) {
      words = isMark(i) ? 0 : words + (isShort(i) ? 0 : 1);
      if (words > 1 || (words > 0 && isShort(i + 1) && t.is('grammar', i))) break;
      inAddress.add(i);
      if (t.gap(i) === 'stop' && !isShort(i)) break;
    }
  }
  if (inAddress.size === 0) return t;
  return new Tokens(
    t.all.map((token, at): Token => (inAddress.has(at) ? { ...token, isInAddress: true } : token)),
    t.language,
  );
}
