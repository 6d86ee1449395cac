// Which SIP addresses may be dialled.
import { unescape } from 'node:querystring';
import { InputError } from '../../support/errors.js';
import { isLoopback } from '../../support/proxy.js';

export interface SipTarget {
  readonly uri: string;
  readonly host: string;
  readonly port: number;
  readonly transport: 'udp' | 'tcp';
}

const ADDRESS = /^sip:(?:([^@\s<>"]+)@)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?((?:;[\w.=+-]+)*)$/i;
/** Of police, fire, ambulance and crisis lines around the world. */
const EMERGENCY = /^(000|08|1[578]|10[0-468]|11\d|12[0-3]|13[13]|144|155|19\d|91[129]|933|988|99\d|1122|10111|10177)$/;
/** The commonest, after a digit for an outside line, a country's code or a star code. */
const PREFIXED_EMERGENCY = /^(\d|[09][01]|\d{2}|\*\d{2})(000|110|112|119|911|999)$/;
const FEWEST_PHONE_DIGITS = 7;

/** Without the marks that a phone number is written with, its parameters, and any pauses that follow it. */
const dialled = (user: string): string =>
  unescape(user)
    .split(/[;,pw](?=\W|\d|phone|$)|;/i)[0]!
    .replace(/[\s().#-]/g, '');

function isEmergency(user: string): boolean {
  const number = dialled(user);
  // No subscriber's number is that short.
  const isShort = /^\+\d{1,6}$/.test(number);
  return (
    /^(sos|emergency|urn:service)\b/i.test(number) ||
    isShort ||
    EMERGENCY.test(number) ||
    (PREFIXED_EMERGENCY.test(number) && !/^[1-8]\d?000$/.test(number))
  );
}

/** Why an address can never be dialled, worded to follow its field's name. */
export function sipProblem(address: string): string | undefined {
  const [
    ,
    user = /^(?:tel|sips?|urn:service):([^@]*)/i.exec(address)?.[1] ?? address,
    host,
    port = '5060',
    parameters = '',
  ] = ADDRESS.exec(address) ?? [];
  if (isEmergency(user))
    return 'is an emergency number somewhere, and is never dialled. Give the agent another name or extension.';
  if (!host || Number(port) > 65_535)
    return 'must be an address such as sip:agent@127.0.0.1:5060. TLS and tel: are not spoken.';
  if (address.includes('@') && user.includes(':')) return 'holds a password. Put it in VOICELANE_SIP_PASSWORD.';
  return /;transport=(?!(udp|tcp)(;|$))/i.test(parameters) ? 'may have transport=udp or transport=tcp.' : undefined;
}

/** Of an address with no `sipProblem`. */
export function sipTarget(uri: string, isRemoteAllowed = false): SipTarget {
  const [, user = '', host, port = '5060', parameters = ''] = ADDRESS.exec(uri)!;
  const number = dialled(user);
  const isPhone =
    /;user=phone/i.test(parameters) ||
    /^\+\d/.test(number) ||
    (/^[\d*]+$/.test(number) && number.length >= FEWEST_PHONE_DIGITS);
  if (!isRemoteAllowed && isPhone)
    throw new InputError(
      'The SIP address is a telephone number, which a trunk would really ring. Add --remote to dial it.',
    );
  if (!isRemoteAllowed && !isLoopback(`http://${host}`))
    throw new InputError(`${host} is not on loopback. Add --remote to call it there.`);
  return {
    uri,
    host: host!.replace(/[[\]]/g, '').replace(/^localhost$/i, '127.0.0.1'),
    port: Number(port),
    transport: /;transport=tcp/i.test(parameters) ? 'tcp' : 'udp',
  };
}
