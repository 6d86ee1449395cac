import { BlockList, isIP, isIPv4 } from 'node:net';
import { InputError } from './errors.js';

type Env = Readonly<NodeJS.ProcessEnv>;

/** Judged by the name alone: nothing is looked up. */
export function isLoopback(url: string | URL): boolean {
  const { hostname } = new URL(url);
  return hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'));
}

const isSecure = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'wss:';

/** The form of `name` that is set. The lower-case one wins, as in curl. */
function variableSet(name: string, env: Env): string | undefined {
  return [name.toLowerCase(), name].find((form) => env[form]?.trim());
}

export function hasProxy(env: Env): boolean {
  return Boolean(variableSet('HTTPS_PROXY', env) ?? variableSet('HTTP_PROXY', env));
}

/** Whether NO_PROXY names the host: as `*`, a domain with its subdomains, an address or a range, with or without a port. */
export function isExempt(url: URL, env: Env): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const port = url.port || (isSecure(url) ? '443' : '80');
  const entries = env[variableSet('NO_PROXY', env) ?? 'NO_PROXY']?.toLowerCase().match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => {
    const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
    if (onlyPort !== port) return false;
    if (name === '*') return true;
    if (isIP(host)) return isInRange(host, name.replace(/[[\]]/g, ''));
    return `.${host}`.endsWith(`.${name.replace(/^\*?\.|\.$/g, '')}`);
  });
}

function isInRange(address: string, range: string): boolean {
  const [family, allBits] = isIPv4(address) ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [, network = '', bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(network) !== isIP(address) || Number(bits) > allBits) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

/** The variable that names the proxy for `url`, if one stands before it. */
export function proxyVariableFor(url: URL, env: Env): string | undefined {
  if ((!isSecure(url) && isLoopback(url)) || isExempt(url, env)) return undefined;
  return variableSet(isSecure(url) ? 'HTTPS_PROXY' : 'HTTP_PROXY', env);
}

/** The address in a proxy variable. An error never quotes it, as it may hold a password. */
export function proxyAddress(variable: string, env: Env): URL {
  const value = env[variable]?.trim() ?? '';
  const address = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new InputError(`${variable} is not the address of an HTTP proxy. Write http://HOST:PORT.`);
}
