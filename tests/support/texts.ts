import { expect } from 'vitest';
import { compareTexts } from '../../src/measure/compare.js';

export const faults = ({ keyTerms }) => keyTerms.filter(({ outcome }) => outcome !== 'kept');

/** Each spelling, heard for each other, has no word error and loses no key term, even if all of it is named as one. */
export function expectSame(spellings, language?) {
  for (const said of spellings) {
    for (const heard of spellings) {
      const comparison = compareTexts({ said, heard, language });
      expect({ said, heard, wer: comparison.wer, faults: faults(comparison) }).toEqual({
        said,
        heard,
        wer: 0,
        faults: [],
      });
      expect(faults(compareTexts({ said, heard, language, keyTerms: [said] })), `${said} / ${heard}`).toEqual([]);
    }
  }
}

/** Each text, heard for each other, fails a key term that nobody named. */
export function expectDifferent(texts, language?) {
  for (const said of texts) {
    for (const heard of texts.filter((text) => text !== said)) {
      expect(faults(compareTexts({ said, heard, language })), `${said} / ${heard}`).not.toEqual([]);
    }
  }
}
