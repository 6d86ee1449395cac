// The language of the call in hand. Every matcher of words depends on it, so it is set once around the work on a scenario.
import { AsyncLocalStorage } from 'node:async_hooks';
import { type CompareOptions, compareTexts, type TextComparison } from '../../measure/compare.js';
import { type Language, languageOf } from '../../text/language.js';
import { type CallerWords, Phrasebook } from './phrasebook.js';

const current = new AsyncLocalStorage<{ language: Language; book: Phrasebook }>();
let english: Phrasebook | undefined;

export function inLanguageOf<T>(caller: CallerWords | undefined, work: () => T): T {
  // Once used, the storage slows every promise of the process.
  if (!(caller?.language ?? caller?.phrases ?? caller?.cues) && !current.getStore()) return work();
  return current.run({ language: languageOf(caller?.language), book: new Phrasebook(caller ?? {}) }, work);
}

export const callLanguage = (): Language => current.getStore()?.language ?? languageOf();
export const phrasebook = (): Phrasebook => current.getStore()?.book ?? (english ??= new Phrasebook({}));

export const compareInCall = (texts: Pick<CompareOptions, 'said' | 'heard'>): TextComparison =>
  compareTexts({ ...texts, language: callLanguage().locale });
