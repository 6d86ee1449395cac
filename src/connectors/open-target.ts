import { InputError } from '../support/errors.js';
import type { Progress } from '../support/progress.js';
import { checkTransportChoice, openChosen, type TransportChoice } from './open-transport.js';
import type { LocalSpeech } from '../speech/local-speech.js';
import type { AgentSpec } from '../call/agent/agent-file.js';
import type { Limits } from './livekit/limits.js';
import { offlineTarget } from './offline/offline-target.js';
import type { Target } from './target.js';

export interface TargetOptions {
  readonly transport: TransportChoice;
  /** At rung 1, `auto` keeps a module offline. */
  readonly rung?: 1 | 2;
  /** Allows a LIVEKIT_URL that is not on loopback. */
  readonly remote?: boolean;
  /** Stands in for `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  readonly progress?: Progress;
  readonly speech: LocalSpeech;
  /** In place of the usual time limits of a call on LiveKit. */
  readonly limits?: Partial<Limits>;
}

/** Opens the agent under test, which the caller must close. A worker is started by the first call. */
export async function openTarget(spec: AgentSpec, options: TargetOptions): Promise<Target> {
  const { runs } = spec;
  const { transport, rung, speech, progress } = options;
  checkTransportChoice(transport);
  if (runs.kind !== 'module') {
    if (transport === 'offline') {
      throw new InputError(
        `An agent with ${runs.kind}: is a LiveKit worker, which cannot be called offline: use --transport livekit, or an agent with module:.`,
      );
    }
    return (await import('./livekit/livekit-target.js')).openWorkerTarget(spec, runs, options);
  }
  const module = await runs.load();
  const livekit = async (): Promise<Target> =>
    (await import('./livekit/livekit-target.js')).openModuleTarget(module, options);
  const choice = transport === 'auto' && rung === 1 ? 'offline' : transport;
  return openChosen(choice, { livekit, offline: () => offlineTarget(module, speech) }, progress);
}
