import { sipTarget } from '../../phone/sip/target.js';
import { InputError } from '../../support/errors.js';
import { tapWitness } from '../../witnesses/tap.js';
import type { ConnectorFacts } from '../connector.js';
import type { ConnectorOptions, OpenPath } from '../kind.js';
import { type Far, openPhonePath } from '../phone-host/open.js';
import { SIP_SIGNALLING, SipLine } from './line.js';

/** The caller's attributes that are named `sip.h.x-…`, as LiveKit names an INVITE's headers. */
function headersOf(attributes: Readonly<Record<string, string>>): Record<string, string> {
  const headers = Object.entries(attributes).flatMap(([key, value]) => {
    const name = /^sip\.h\.(x-[\w-]+)$/i.exec(key)?.[1];
    return name ? [[name, value.replace(/[^ -~]/g, ' ')] as const] : [];
  });
  return Object.fromEntries(headers);
}

export function openSip(facts: ConnectorFacts, options: ConnectorOptions): OpenPath {
  const { agent, remote = false, env = process.env } = options;
  if (agent?.runs.kind !== 'sip') throw new InputError('The agent names no SIP address.');
  const target = sipTarget(agent.runs.uri, remote);
  const { VOICELANE_SIP_USERNAME: user, VOICELANE_SIP_PASSWORD: password } = { ...env, ...agent.env };
  const login = user && password !== undefined ? { user, password } : undefined;
  const dial: Far['dial'] = (setup, signal) => {
    const caller = {
      number: setup.attributes['sip.phoneNumber'] || 'anonymous',
      headers: headersOf(setup.attributes),
      login,
    };
    return new SipLine(setup, remote).dial(target, caller, signal);
  };
  return {
    facts,
    witnesses: [{ ...tapWitness(SIP_SIGNALLING), sees: ['transfer'] }],
    standsInFor: ['transfers'],
    ...openPhonePath(
      { command: agent.runs.command, tcp: target.transport === 'tcp' ? target : undefined, dial },
      options,
    ),
  };
}
