import { sameEnds } from '../text/same.js';
import { isNumeric, type Term } from '../text/term.js';
import { align, type Step } from './align.js';

export interface AlignedTexts {
  readonly said: readonly Term[];
  /** Where it means what was said, it has the said terms. */
  readonly heard: readonly Term[];
  readonly steps: readonly Step[];
}

/** How far, in steps, the two spellings of one thing may lie apart in a first alignment. */
const REACH = 8;
/** The same, for a word and its letters. */
const SPELLING_REACH = 40;

/**
 * Aligns two texts, after settling the spellings that only the other text can settle:
 * "check out" against "checkout", "ten to three" against "2:50", "fifty" against "$50".
 */
export function alignTexts(said: readonly Term[], heard: readonly Term[]): AlignedTexts {
  const first = aligned(said, heard);
  const settled = respell(first);
  const isUnchanged = settled.length === heard.length && settled.every((term, j) => term === heard[j]);
  const { steps } = isUnchanged ? first : aligned(said, settled);
  // Whether "one" is a pronoun or "A" a letter was settled by what was said, however its neighbours were heard.
  for (const { said: i = -1, heard: j = -1 } of steps) {
    const [saidTerm, heardTerm] = [said[i], settled[j]];
    if (saidTerm && saidTerm.text === heardTerm?.text) settled[j] = { ...saidTerm, shown: heardTerm.shown };
  }
  return { said, heard: settled, steps };
}

export function termsAt(texts: AlignedTexts, step: Step): [said: Term | undefined, heard: Term | undefined] {
  return [texts.said[step.said ?? -1], texts.heard[step.heard ?? -1]];
}

export function isSameAt(texts: AlignedTexts, step: Step | undefined): boolean {
  const [said, heard] = termsAt(texts, step ?? {});
  return said !== undefined && said.text === heard?.text;
}

const isLetter = ({ text }: Term): boolean => /^[a-z]$/.test(text);

function aligned(said: readonly Term[], heard: readonly Term[]): AlignedTexts {
  const textsOf = (terms: readonly Term[]): string[] => terms.map((term) => term.text);
  return { said, heard, steps: align(textsOf(said), textsOf(heard)) };
}

/** The heard terms, spelled as the said ones are wherever that is the same speech. */
function respell(texts: AlignedTexts): Term[] {
  const { said, heard, steps } = texts;
  const differs = { said: said.map(() => true), heard: heard.map(() => true) };
  const isNearDifference = steps.map(() => false);
  steps.forEach((step, at) => {
    if (isSameAt(texts, step)) differs.said[step.said!] = differs.heard[step.heard!] = false;
    else isNearDifference.fill(true, Math.max(0, at - REACH), at + 1);
  });

  /** The said stretch that the heard one at this step may be, and where both end. */
  const partnerOf = (at: number, saidFrom: number): { start: number; ends: [number, number] } | undefined => {
    const j = steps[at]!.heard!;
    for (let n = 0; n <= 2 * SPELLING_REACH; n++) {
      const start = steps[at + (n % 2 ? -(n + 1) / 2 : n / 2)]?.said ?? -1;
      if (start < saidFrom || (n > 2 * REACH && isLetter(said[start]!) === isLetter(heard[j]!))) continue;
      const ends = sameEnds(said, start, heard, j).find(([saidEnd, heardEnd]) => {
        const isRespelling =
          saidEnd - start !== heardEnd - j ||
          said.slice(start, saidEnd).some((term, k) => term.text !== heard[j + k]!.text);
        const [a, b] = [differs.said.slice(start, saidEnd), differs.heard.slice(j, heardEnd)].map((it) =>
          it.includes(true),
        );
        return isRespelling && (n === 0 || said[start]!.text === heard[j]!.text ? a || b : a && b);
      });
      if (ends) return { start, ends };
    }
    return undefined;
  };

  const result: Term[] = [];
  let [saidFrom, heardFrom, lastSaid] = [0, 0, -1];
  steps.forEach(({ said: i, heard: j = -1 }, at) => {
    if (j < heardFrom) return;
    const partner = isNearDifference[at] ? partnerOf(at, saidFrom) : undefined;
    if (partner) {
      [saidFrom, heardFrom] = partner.ends;
      for (const term of said.slice(partner.start, saidFrom)) result.push(term);
      lastSaid = saidFrom - 1;
      return;
    }
    const term = heard[j]!;
    const isUnspoken =
      term.isImplied && term.role === 'unit' && isNumeric(said[lastSaid]) && said[lastSaid + 1]?.role !== 'unit';
    if (!isUnspoken) result.push(term);
    lastSaid = i ?? -1;
  });
  return result;
}
