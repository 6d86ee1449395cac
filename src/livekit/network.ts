import { networkInterfaces } from 'node:os';
import { RigError } from '../support/errors.js';
import { isExempt, isLoopback, proxyVariableFor } from '../support/proxy.js';

const PROXY_VARIABLE = /^(https?|all)_proxy$/i;

/** This machine can give no LiveKit server, or cannot connect to any. The only error on which `auto` falls back. */
export class NoServerError extends RigError {}

/** WebRTC gathers no candidates from loopback, and would wait 30 s to say so. */
export function requireNetworkInterface(interfaces = networkInterfaces()): void {
  if (Object.values(interfaces).some((addresses) => addresses?.some((address) => !address.internal))) return;
  throw new NoServerError(
    "LiveKit's client needs a network interface besides loopback, even for a local server: bring one up (it needs no route out).",
  );
}

export function withoutProxies(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PROXY_VARIABLE.test(name)));
}

/** The environment for our own LiveKit client, which ignores NO_PROXY and would send even loopback to a proxy. */
export function clientEnv(url: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return isLoopback(url) || isExempt(new URL(url), env) ? withoutProxies(env) : env;
}

/** Words to add to a failure to connect, if a proxy stands in the way. */
export function proxyHint(url: string, env: NodeJS.ProcessEnv): string {
  const name = proxyVariableFor(new URL(url), env);
  return name ? `; ${name} is set and is the likely cause, as NO_PROXY does not name the server` : '';
}
