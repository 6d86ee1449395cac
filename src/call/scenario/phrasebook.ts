// What the rule-based caller says and listens for in one language: a file of assets/callers, under a scenario's own.
import { existsSync, readFileSync } from 'node:fs';
import { packagePath } from '../../support/paths.js';
import { languageOf } from '../../text/language.js';

export const PHRASES = ['hello', 'yes', 'no', 'goodbye'] as const;
export const CUES = [
  'open',
  'confirm',
  'repeat',
  'again',
  'anythingElse',
  'please',
  'yes',
  'no',
  'agree',
  'retract',
  'correct',
  'introduce',
  'idiom',
] as const;
export type CueName = (typeof CUES)[number];

export interface CallerWords {
  /** Such as `de` or `pt-BR`. The default is English. */
  readonly language?: string;
  readonly phrases?: Readonly<Partial<Record<(typeof PHRASES)[number], string>>>;
  /** Phrases joined by `|`, or a `/regular expression/`. */
  readonly cues?: Readonly<Partial<Record<CueName, string>>>;
}

interface Book extends CallerWords {
  /** The words that ask for each common fact. */
  readonly facts?: Readonly<Record<string, string>>;
}

/** JavaScript's own `\b` knows no accents. */
const WORD_EDGE = String.raw`(?:(?<![\wÀ-ɏͰ-ۿ])(?=[\wÀ-ɏͰ-ۿ])|(?<=[\wÀ-ɏͰ-ۿ])(?![\wÀ-ɏͰ-ۿ]))`;
const books = new Map<string, Book>();

function bookOf(code: string): Book {
  const path = packagePath('assets', 'callers', `${code}.json`);
  if (!books.has(code)) books.set(code, existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Book) : {});
  return books.get(code)!;
}

export const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\/]/g, '\\$&');

function sourceOf(pattern: string): string {
  const phrase = (words: string): string => (/^[ -ۿ]+$/.test(words) ? `\\b${escaped(words)}\\b` : escaped(words));
  const source =
    /^\s*\/(.+)\/\w*\s*$/s.exec(pattern)?.[1] ??
    pattern
      .split('|')
      .map((words) => phrase(words.trim()))
      .join('|');
  return source.replaceAll('\\b', WORD_EDGE);
}

const straight = (text: string): string => text.replaceAll('’', "'");

export class Phrasebook {
  readonly phrases: NonNullable<CallerWords['phrases']>;
  readonly #cues: NonNullable<CallerWords['cues']>;
  readonly #facts: Book['facts'];

  constructor({ language, phrases = {}, cues }: CallerWords) {
    const book = bookOf(languageOf(language).code);
    this.phrases = { ...book.phrases, ...phrases };
    this.#facts = book.facts;
    const known = { ...book.cues, ...cues };
    // A caller's own yes is a yes.
    const withOwn = (name: 'yes' | 'no'): string | undefined => {
      const own = /[\p{L}\p{M}']+/u.exec(phrases[name] ?? '')?.[0];
      return own
        ? `/${[known[name], own].flatMap((pattern) => (pattern ? sourceOf(pattern) : [])).join('|')}/`
        : known[name];
    };
    this.#cues = { ...known, yes: withOwn('yes'), no: withOwn('no') };
  }

  has(cue: CueName, text = ''): boolean {
    return this.#regex(cue).test(straight(text));
  }

  startsWith(cue: CueName, text = ''): boolean {
    return this.#regex(cue, '^[\\s¡¿"“«\'(.,…-]*').test(straight(text));
  }

  /** The parts of a text around each place of the cue. */
  around(cue: CueName, text: string): string[] {
    return straight(text)
      .replace(this.#regex(cue, '', 'gi'), '\0')
      .split('\0');
  }

  /** The other words that ask for a fact of this name, which may be in English. */
  askingFor(name: string): string | undefined {
    const isOf = (kind: string): boolean =>
      [bookOf('en').facts, this.#facts].some((facts) => facts?.[kind]?.split('|').includes(name));
    const kind = Object.keys(this.#facts ?? {}).find(
      (kind) => isOf(kind) || name === `${kind} number` || name === `${kind} size`,
    );
    return kind && this.#facts![kind];
  }

  #regex(cue: CueName, before = '', flags = 'i'): RegExp {
    const pattern = this.#cues[cue];
    return new RegExp(pattern ? `${before}(?:${sourceOf(pattern)})` : '(?!)', flags);
  }
}
