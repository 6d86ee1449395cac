import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { proxyAddress, proxyVariableFor } from '../support/proxy.js';
import { requireNetworkInterface, withoutProxies } from '../livekit/network.js';
import { type DoctorCheck, fail, ok, warning } from './check.js';

const CONNECT_LIMIT_MS = 4000;

export function checkNetwork(): DoctorCheck {
  const interfaces = networkInterfaces();
  try {
    requireNetworkInterface(interfaces);
  } catch {
    return fail(
      'network',
      "Only loopback is up. LiveKit's client ignores it, even for a local server.",
      'Bring up any other interface with an address (it needs no route out), or use --transport offline.',
    );
  }
  const names = Object.keys(interfaces).filter((name) => interfaces[name]!.some(({ internal }) => !internal));
  return ok('network', `Up besides loopback: ${names.join(', ')}.`);
}

/** `serverUrl` is that of the user's server, if it will be used. No value is quoted, as one may hold a password. */
export async function checkProxy(serverUrl: string | undefined, env = process.env): Promise<DoctorCheck> {
  const kept = withoutProxies(env);
  const names = Object.keys(env).filter((name) => env[name] && !(name in kept));
  if (names.length === 0) return ok('proxy', 'No proxy variable is set.');

  const used = serverUrl && proxyVariableFor(new URL(serverUrl), env);
  if (!used) {
    return warning(
      'proxy',
      `Set: ${names.join(', ')}. Voicelane follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and keeps proxies from a local server.`,
      "Unset them for a worker that you start yourself, as LiveKit's clients ignore NO_PROXY.",
    );
  }
  const found = `The LiveKit server is reached through ${used}`;
  return (await answers(used, env))
    ? warning('proxy', `${found}.`, 'Name the server in NO_PROXY if it can be reached without a proxy.')
    : fail('proxy', `${found}, and no proxy answers there.`, `Correct ${used}, or unset it.`);
}

async function answers(variable: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  let socket: Socket | undefined;
  try {
    const { hostname, port, protocol } = proxyAddress(variable, env);
    socket = connect(Number(port || (protocol === 'https:' ? 443 : 80)), hostname.replace(/^\[|\]$/g, ''));
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_LIMIT_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket?.destroy();
  }
}
