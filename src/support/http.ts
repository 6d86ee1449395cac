import { Blob } from 'node:buffer';
import { unescape } from 'node:querystring';
import type * as Undici from 'undici';
import { causeOf, errorCode, InputError } from './errors.js';
import { hasProxy, proxyAddress, proxyVariableFor } from './proxy.js';

/** By the proxy's address, so that connections are used again. The direct one has none. */
const dispatchers = new Map<string | undefined, Undici.Dispatcher>();

/** `fetch`, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY name at this moment. */
export async function request(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  if (!hasProxy(process.env)) return fetch(input, init);

  // Made first: it loads Node's own client, so that undici finds a global dispatcher and installs none.
  const asked = new Request(input, init);
  const undici = await import('undici');
  let variable: string | undefined;
  // The way is chosen for each hop, as a redirect may cross NO_PROXY.
  const dispatcher = new undici.Dispatcher();
  dispatcher.dispatch = (options, handler) => {
    variable = proxyVariableFor(new URL(options.origin!), process.env);
    return dispatcherFor(undici, variable ? proxyAddress(variable, process.env) : undefined).dispatch(options, handler);
  };
  try {
    return (await undici.fetch(asked.url, {
      method: asked.method,
      headers: [...asked.headers],
      body: asked.body && new Blob([Buffer.from(await asked.arrayBuffer())]),
      redirect: asked.redirect,
      signal: init.signal ?? asked.signal,
      dispatcher,
    })) as unknown as Response;
  } catch (error) {
    if (!variable || !(error instanceof TypeError)) throw error;
    // eslint-disable-next-line preserve-caught-error -- it names the proxy's address
    throw new TypeError(error.message, { cause: new Error(whyThrough(variable, error)) });
  }
}

function dispatcherFor({ Agent, Pool, ProxyAgent }: typeof Undici, proxy: URL | undefined): Undici.Dispatcher {
  let dispatcher = dispatchers.get(proxy?.href);
  if (dispatcher) return dispatcher;
  if (proxy) {
    const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
    const token = proxy.username || proxy.password ? `Basic ${login}` : undefined;
    // Plain HTTP is forwarded, as most proxies open tunnels to port 443 alone.
    dispatcher = new ProxyAgent({
      uri: proxy.origin,
      token,
      proxyTunnel: false,
      clientFactory: (origin, options) => failingOnHangUp(new Pool(origin, options)),
    });
  } else {
    dispatcher = new Agent();
  }
  dispatchers.set(proxy?.href, dispatcher);
  return dispatcher;
}

/** Where a proxy hangs up on CONNECT, undici asks again at once and for ever, unless the error is not its own. */
function failingOnHangUp(pool: Undici.Pool): Undici.Pool {
  const connect = pool.connect.bind(pool);
  pool.connect = (options: Undici.Dispatcher.ConnectOptions) =>
    connect(options).catch((error) => {
      throw errorCode(error) === 'UND_ERR_SOCKET' ? new Error('the connection was closed') : error;
    });
  return pool;
}

/** Names the variable in place of the proxy's address. */
function whyThrough(variable: string, failure: Error): string {
  let root = failure;
  while (root.cause instanceof Error) root = root.cause;
  if (root instanceof InputError) return root.message.replace(/\.$/, '');
  const status = /^Proxy .*\((\d{3})\)/.exec(root.message)?.[1];
  if (status) return `the proxy of ${variable} answered ${status}`;
  return `${errorCode(root) ?? causeOf(root)}, through the proxy of ${variable}`;
}
