import { causeOf } from '../support/errors.js';

export type CheckName =
  | 'addon'
  | 'processor'
  | 'recogniser'
  | 'voices'
  | 'cache'
  | 'server'
  | 'client'
  | 'network'
  | 'proxy'
  | 'sound'
  | 'sandbox';

export interface DoctorCheck {
  readonly name: CheckName;
  /** A `warning` stops no run: what is missing is optional, or is fetched on first use. */
  readonly status: 'ok' | 'warning' | 'fail';
  readonly found: string;
  /** Given whenever the status is not `ok`. */
  readonly mend?: string;
}

export const ok = (name: CheckName, found: string): DoctorCheck => ({ name, status: 'ok', found });

export function warning(name: CheckName, found: string, mend: string): DoctorCheck {
  return { name, status: 'warning', found, mend };
}

export function fail(name: CheckName, found: string, mend: string): DoctorCheck {
  return { name, status: 'fail', found, mend };
}

/** Voicelane's errors name the cause and then the fix, after a full stop or else after the last colon. */
export function failFrom(name: CheckName, error: unknown, otherFix: string): DoctorCheck {
  const message = causeOf(error);
  const [, found, mend] = /^(.*?)\. ([A-Z].*)$/.exec(message) ?? /^(.*): ([^:()]*|[^:]*\).)$/.exec(message) ?? [];
  return found && mend
    ? fail(name, `${found}.`, mend.charAt(0).toUpperCase() + mend.slice(1))
    : fail(name, message, otherFix);
}

export const FETCH_FIX = 'To have it now, or before going offline: voicelane doctor --fetch';
