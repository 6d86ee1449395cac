import { NoServerError, requireNetworkInterface } from '../../src/livekit/network.js';
import { findServerBinary } from '../../src/livekit/server/binary.js';
import { silentProgress } from '../../src/support/progress.js';

const say = (message) => process.stderr.write(`${message}\n`);

/**
 * For `describe.skipIf(await noLiveKit())`. Fetches or builds the server if it must. True, with a warning, only where
 * none can be had; in CI that is an error instead.
 */
export async function noLiveKit() {
  try {
    requireNetworkInterface();
    await findServerBinary({ progress: { ...silentProgress, notice: say } });
    return false;
  } catch (error) {
    if (process.env.CI || !(error instanceof NoServerError)) throw error;
    say(`\n*** LIVEKIT TESTS SKIPPED *** ${error.message}\n`);
    return true;
  }
}

/** Our environment without the developer's own LiveKit settings. */
export function envWithoutLiveKit() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('LIVEKIT_')));
}

/** The environment of a user who runs `server` themselves. */
export function envFor(server) {
  const { url, apiKey, apiSecret } = server;
  return { ...envWithoutLiveKit(), LIVEKIT_URL: url, LIVEKIT_API_KEY: apiKey, LIVEKIT_API_SECRET: apiSecret };
}
