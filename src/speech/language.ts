import { InputError } from '../support/errors.js';
import { suggest } from '../support/suggest.js';

export const DEFAULT_LANGUAGE = 'en';

const languageNames = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

/** Checks that a language is `auto` or a tag such as `de` or `pt-BR`. Whether it is heard is the recogniser's affair. */
export function checkLanguageTag(language: string): string {
  const code = /^([a-z]{2,3})(?:[-_][a-z\d]{2,8})*$/i.exec(language)?.[1];
  if (language === 'auto' || (code && languageNames.of(code))) return language;
  throw new InputError(`Unknown language "${language}". Give a code such as en, de or pt-BR, or auto.`);
}

/** The code for a code, a tag such as `en-US`, an English name, or `auto`. */
export function languageCode(language: string): string {
  const typed = language.toLowerCase();
  const [code = ''] = typed.split(/[-_]/);
  if (typed === 'auto' || (/^[a-z]{2,3}$/.test(code) && languageNames.of(code))) return code;
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const codes = letters
    .flatMap((first) => letters.map((second) => first + second))
    .filter((it) => it === 'no' || new Intl.Locale(it).language === it);
  const byName = new Map(codes.map((it) => [languageNames.of(it)?.toLowerCase() ?? 'auto', it]));
  if (byName.has(typed)) return byName.get(typed)!;
  const hint = typed.length > 3 ? suggest(typed, [...byName.keys()]) : '';
  const fix = hint.startsWith('Did') ? hint : 'Give a code such as en or de, a name such as german, or auto.';
  throw new InputError(`Unknown language "${language}". ${fix}`);
}

/** A model that lists no languages is taken to hear any. */
export function checkHeard(code: string, heard: readonly string[], model: string): void {
  if (code === 'auto' || heard.length === 0 || heard.includes(code)) return;
  const fix =
    model.startsWith('whisper') && heard.length > 1
      ? 'a server, a module or a command'
      : 'whisper-small, whisper-base or whisper-tiny';
  throw new InputError(`${model} does not hear ${languageNames.of(code)}. Choose another --recogniser: ${fix}.`);
}
