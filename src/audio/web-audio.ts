import { causeOf, RigError } from '../support/errors.js';

/** Loaded only where it is used, because it links the system's sound library. */
export async function loadWebAudio(): Promise<typeof import('node-web-audio-api')> {
  try {
    return await import('node-web-audio-api');
  } catch (error) {
    throw new RigError(`Web Audio did not load (${causeOf(error)}). On Linux, install libasound2.`, { cause: error });
  }
}
