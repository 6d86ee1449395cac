import { givenServer } from '../livekit/server/acquire.js';
import { checkCache } from './cache.js';
import type { DoctorCheck } from './check.js';
import { checkClient, checkServer, hasServerBinary, SERVER_BYTES, type ServerCheckOptions } from './livekit.js';
import { checkAddon, checkSound } from './machine.js';
import { checkRecogniser, checkVoices, modelBytesWanted, type ModelCheckOptions } from './models.js';
import { checkNetwork, checkProxy } from './network.js';
import { checkSandbox } from './sandbox.js';

function usedServerUrl(remote: boolean | undefined): string | undefined {
  try {
    return givenServer({ remote })?.url;
  } catch {
    // The server's check says what is wrong with the settings.
    return undefined;
  }
}

export async function examine(asked: ModelCheckOptions & ServerCheckOptions): Promise<DoctorCheck[]> {
  const serverUrl = usedServerUrl(asked.remote);
  const others = Promise.all([checkClient(), checkProxy(serverUrl), checkSound(), checkSandbox()]);
  const [machine, hasServer] = await Promise.all([checkAddon(), hasServerBinary()]);
  const wantsServer = !hasServer && (asked.fetch || !serverUrl);
  const cache = await checkCache(modelBytesWanted(asked) + (wantsServer ? SERVER_BYTES : 0));
  const options = { ...asked, fetch: asked.fetch && cache.status === 'ok' };
  const canLoad = machine.every(({ status }) => status === 'ok');
  // One after another, as each may draw a progress bar.
  const downloads = [await checkRecogniser(options, canLoad), await checkVoices(options), await checkServer(options)];
  const [client, proxy, ...optional] = await others;
  return [...machine, cache, ...downloads, client, checkNetwork(), proxy, ...optional];
}
