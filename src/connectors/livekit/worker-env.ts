import { availableParallelism } from 'node:os';
import { isLoopback } from '../../support/proxy.js';
import { inheritedEnv } from '../../support/secrets.js';
import { withoutProxies } from '../../livekit/network.js';
import type { ServerAccess } from '../../livekit/server/rooms.js';

type Env = Readonly<NodeJS.ProcessEnv>;

/**
 * On Linux both frameworks take their load to be the processor's use over NUM_CPUS, and refuse jobs from 0.7 up.
 * No more than is needed, since Python also sizes its pools by it.
 */
const CLAIMED_CPUS_PER_CORE = 1.5;

/** The environment in which a worker finds our server, answers to our name, and can still reach its providers. */
export function workerEnv(server: ServerAccess, agentName: string, inherited: Env, given: Env): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {
    NUM_CPUS: String(Math.ceil(availableParallelism() * CLAIMED_CPUS_PER_CORE)),
    PYTHONUNBUFFERED: '1',
    // Python logs tool calls only at this level, and one that ends the call may show nowhere else.
    LIVEKIT_LOG_LEVEL: 'DEBUG',
    // Its client ignores NO_PROXY. With a remote server it keeps the proxies, for its providers.
    ...inheritedEnv(isLoopback(server.url) ? withoutProxies(inherited) : inherited),
    ...given,
    LIVEKIT_URL: server.url,
    LIVEKIT_API_KEY: server.apiKey,
    LIVEKIT_API_SECRET: server.apiSecret,
    LIVEKIT_AGENT_NAME_OVERRIDE: agentName,
    // A worker of a deployment takes only the jobs that name it.
    LIVEKIT_AGENT_DEPLOYMENT: '',
  };
  // Hosted inference falls back on the keys that ours have just displaced.
  const own = [given, inherited].find((source) => source.LIVEKIT_API_KEY && source.LIVEKIT_API_SECRET);
  if (own) {
    env.LIVEKIT_INFERENCE_API_KEY ||= own.LIVEKIT_API_KEY;
    env.LIVEKIT_INFERENCE_API_SECRET ||= own.LIVEKIT_API_SECRET;
  }
  return env;
}
