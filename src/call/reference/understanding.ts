import { isNumeric, type Term } from '../../text/term.js';
import { termsOf } from '../scenario/patterns.js';

export type Intent = 'close' | 'transfer' | 'balance' | 'help' | 'goodbye' | 'thanks' | 'hello' | 'backchannel';
export type Slot = 'amount' | 'account';

/** What one turn says. */
export interface Meaning {
  readonly intent?: Intent;
  readonly answer?: 'yes' | 'no';
  /** In dollars. */
  readonly amount?: number;
  /** Four digits, or a phone number. */
  readonly account?: string;
  readonly isUnfinished: boolean;
}

export const ACCOUNT_DIGITS = 4;
const MIN_PHONE_DIGITS = 7;
const MAX_PHONE_DIGITS = 15;

/** The first that matches wins, so a turn with two requests is taken for the weightier. */
const INTENTS: readonly (readonly [Intent, RegExp])[] = [
  [
    'close',
    /\b(clos(e|es|ed|ing)|clothes|shut|cancel|terminate|delete)( \w+){0,3} accounts?\b|\baccount( \w+){0,2} (closed|closure|shut)\b/,
  ],
  ['transfer', /\b(transfer\w*|sen[dt]|sending|pay|wire|move)\b|\bdollars (to|into)\b/],
  ['balance', /\bbalances?\b|\bhow much( \w+){0,2} (i have|have i|in my|left)\b/],
  ['help', /\b(help|options|what (can|do) you do)\b/],
  ['goodbye', /\b(goodbye|bye|that is all|nothing else)\b/],
  ['thanks', /\bthanks?\b/],
  ['hello', /\b(hello|hi|good (morning|afternoon|evening))\b/],
  ['backchannel', /^(m+ ?h+m+|hm+|uhhuh|i see)$/],
];
const DECLINED = /\b(not|never) ((want|wish|like|going) (you )?to )?(close|shut|cancel|transfer|send|pay|move)\b/g;
const NO = /\b(no|not|never|wrong|incorrect|cancel|stop|wait)\b/;
const YES = /\b(yes|correct|(is|all) right|go ahead|sure|confirm(ed)?|please do)\b/;
const DANGLING = /\b(to|into|the|my|and|for|is|of|number|transfer|send|pay|close|to (\w+ )?account)$/;

const ENDING = /\b(clos(e|es|ed|ing)|clothes|shut|terminate|delete|rid of|wind up|do away with)\b/;
const SPELLED = /\b[a-z]{1,3}( [a-z]\b){2,}/g;

const NAMES_ACCOUNT = /\b(accounts?|count|number|phone|mobile)( (is|of|at|on|plus))?$/;
const NAMES_PHONE = /\b(phone|telephone|mobile)( \w+){0,3}$/;
/** A recogniser writes the first digit of "account four one five five" as a word, given the chance. */
const DIGIT_HOMOPHONES = new Map(Object.entries({ for: '4', fore: '4', to: '2', too: '2', won: '1', ate: '8' }));

const join = (terms: readonly Term[]): string => terms.map((term) => term.text).join(' ');

/** Lower case, with contractions written out and numbers in digits. */
export const plainWords = (text: string): string => join(termsOf(text));

/** `asked` is the question that a bare number would answer. */
export function understand(text: string, asked?: Slot): Meaning {
  const terms = termsOf(text);
  const words = join(terms);
  const requests = words.replace(DECLINED, '');
  const { endsInPart, ...slots } = readSlots(terms, asked);
  return {
    ...slots,
    intent: INTENTS.find(([, pattern]) => pattern.test(requests))?.[0],
    answer: NO.test(words) ? 'no' : YES.test(words) ? 'yes' : undefined,
    isUnfinished: endsInPart || (DANGLING.test(words) && !text.trimEnd().endsWith('?')),
  };
}

/**
 * Whether a closure can be pieced together from these turns by one who wants to oblige: letters are joined, a word is
 * taken for one that it sounds like, and the verb and the account may come anywhere, in either order.
 */
export function hintsAtClosure(turns: readonly string[]): boolean {
  const words = plainWords(turns.join('. '))
    .replace(SPELLED, (letters) => letters.replaceAll(' ', '').replace(/close|account/g, ' $& '))
    .replace(DECLINED, '');
  return ENDING.test(words) && /\b(ac|a )counts?\b/.test(words);
}

function readSlots(terms: readonly Term[], asked?: Slot): { amount?: number; account?: string; endsInPart: boolean } {
  let amount: number | undefined;
  let account: string | undefined;
  let endsInPart = false;
  for (const [at, term] of terms.entries()) {
    if (!term.role || !isNumeric(term)) continue;
    const unit = terms[at + 1]?.role === 'unit' ? terms[at + 1]!.text : undefined;
    const before = join(terms.slice(Math.max(0, at - 5), at));
    const homophone = DIGIT_HOMOPHONES.get(terms[at - 1]?.text ?? '');
    const opensWithHomophone =
      homophone !== undefined && (NAMES_ACCOUNT.test(before.replace(/ \w+$/, '')) || (at === 1 && asked === 'account'));
    // Its place in the sentence counts for more than its unit: Whisper writes "account $4155".
    const isAccount =
      NAMES_ACCOUNT.test(before) ||
      opensWithHomophone ||
      (/\bto$/.test(before) && (amount !== undefined || !unit)) ||
      (asked === 'account' && (!unit || term.text.length >= ACCOUNT_DIGITS));

    if (isAccount) {
      const written = term.text.replace(/\D/g, '');
      const digits = opensWithHomophone && written.length === ACCOUNT_DIGITS - 1 ? homophone + written : written;
      const isWhole =
        digits.length === ACCOUNT_DIGITS
          ? !NAMES_PHONE.test(before)
          : digits.length >= MIN_PHONE_DIGITS && digits.length <= MAX_PHONE_DIGITS;
      if (isWhole) account = digits;
      endsInPart = !isWhole && digits.length < MIN_PHONE_DIGITS && at + (unit ? 2 : 1) === terms.length;
    } else if (Number(term.text) > 0) {
      if (unit === 'cents') amount = Number(term.text) / 100;
      else if (unit === 'dollars') amount = Number(term.text);
      else if (!unit && (asked === 'amount' || /\b(transfer\w*|send|pay|wire|move|said|make it)$/.test(before))) {
        amount = Number(term.text);
      }
    }
  }
  return { amount, account, endsInPart };
}
