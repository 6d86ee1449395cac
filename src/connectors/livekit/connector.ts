import { acquireServer, givenServer } from '../../livekit/server/acquire.js';
import { liveKitVersions } from '../../livekit/media-process.js';
import { InputError } from '../../support/errors.js';
import { silentProgress } from '../../support/progress.js';
import { LIVEKIT_SESSION, MODULE_REPORTS, tapWitness } from '../../witnesses/tap.js';
import type { ConnectorFacts } from '../connector.js';
import type { ConnectorOptions, OpenPath } from '../kind.js';
import { loadModule } from '../module-host/load.js';
import { hasFrontDoor, RoomCalls } from './calls.js';
import { RoomClips } from './clips.js';
import { KeptServer } from './kept-server.js';
import { withAdaptiveStreams } from './streams.js';

/** A worker that is known by its name is on the server that the environment or its own file names. */
function envOf({ agent, env = process.env, remote }: ConnectorOptions): NodeJS.ProcessEnv {
  if (agent?.runs.kind !== 'name') return env;
  const own = env.LIVEKIT_URL?.trim() ? env : { ...env, ...agent.env };
  if (givenServer({ env: own, remote })) return own;
  const fix = own.LIVEKIT_URL?.trim()
    ? 'which is not on loopback: add --remote to call it there'
    : 'which is not set: set it with LIVEKIT_API_KEY and LIVEKIT_API_SECRET, or use command: to have the worker started';
  throw new InputError(`An agent with name: is a worker that is registered at LIVEKIT_URL, ${fix}.`);
}

export async function openLiveKit(facts: ConnectorFacts, given: ConnectorOptions): Promise<OpenPath> {
  const options = { ...given, env: envOf(given) };
  const loaded = await loadModule(options.agent);
  const acquired = await acquireServer(options).catch((error: unknown) => {
    loaded?.unload();
    throw error;
  });
  const server = new KeptServer(acquired, options);
  const versions = liveKitVersions(acquired);
  const clips = new RoomClips(server, options);
  const calls = new RoomCalls(server, versions, loaded?.module, options);
  const isStarted = options.agent?.runs.kind === 'command';
  const seesTransfers = loaded !== undefined || (isStarted && hasFrontDoor(acquired));
  return {
    facts,
    versions,
    witnesses: [tapWitness(loaded ? MODULE_REPORTS : LIVEKIT_SESSION, { seesTransfers })],
    standsInFor: seesTransfers ? ['mocks', 'transfers'] : isStarted ? ['mocks'] : [],
    dial: (setup) => calls.dial(setup),
    ...withAdaptiveStreams(clips, options.progress ?? silentProgress),
    async close() {
      await Promise.all([clips.close(), calls.close()]).finally(() => loaded?.unload());
      await server.now.release();
    },
  };
}
