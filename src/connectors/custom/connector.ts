// Holds a user's connector to the contract, so that a fault in it voids a call and never hangs or passes one.
import { SPEECH_RATE_HZ } from '../../audio/clip.js';
import { CallFault } from '../../support/call-fault.js';
import { withDeadline } from '../../support/deadline.js';
import { causeOf, InputError } from '../../support/errors.js';
import { maskSecrets } from '../../support/secrets.js';
import type { Line } from '../connector.js';
import type { ConnectorOptions, OpenPath } from '../kind.js';

export const CONNECTOR_LIMIT_MS = 60_000;
/** The caller's clock is the audio that it has heard, so a line must give silence too. */
const MOST_LAG_MS = 10_000;

type Guard = <T>(what: string, work: () => T | Promise<T>) => Promise<T>;

function guarded(line: Line, guard: Guard): Line {
  let lagSamples = 0;
  const sends: Promise<unknown>[] = [];
  const send = (what: string, work: () => unknown): void => {
    sends.push(guard(what, work));
    // Its failure is told by the next step.
    sends.at(-1)!.catch(() => {});
  };
  return {
    get hungUpAtMs() {
      return line.hungUpAtMs;
    },
    async step(samples) {
      await Promise.all(sends.splice(0));
      return guard('in the call', async () => {
        const audio = await line.step(samples.slice());
        if (!(audio instanceof Float32Array) || !audio.every(Number.isFinite))
          throw new Error('step must give a Float32Array of samples');
        lagSamples += samples.length - audio.length;
        if (Math.abs(lagSamples) > (MOST_LAG_MS * SPEECH_RATE_HZ) / 1000)
          throw new Error('step must give as much audio as it takes, silence too');
        return audio.slice();
      });
    },
    sendText: (text) => send('to send text', () => line.sendText!(text)),
    sendDtmf: (digit) => send('to send a key', () => line.sendDtmf!(digit)),
    hangUp: (speech) =>
      guard('to hang up', () => line.hangUp(speech)).then(
        (report) => ({ pathDelayMs: Number(report?.pathDelayMs) || 0 }),
        (fault: CallFault) => ({ fault }),
      ),
  };
}

export async function openCustom({ agent }: ConnectorOptions): Promise<OpenPath> {
  if (agent?.runs.kind !== 'connector') throw new InputError('The agent names no connector.');
  const own = await agent.runs.load(agent.env);
  const guard: Guard = async (what, work) => {
    try {
      return await withDeadline(
        Promise.resolve(work()),
        CONNECTOR_LIMIT_MS,
        `it took over ${CONNECTOR_LIMIT_MS / 1000} s`,
      );
    } catch (error) {
      throw new CallFault(`the agent's connector failed ${what}`, maskSecrets(causeOf(error), agent.env));
    }
  };
  return {
    facts: own.facts,
    versions: own.versions ?? {},
    witnesses: [],
    dial: async (setup) => guarded(await guard('to dial', async () => Object(await own.dial(setup)) as Line), guard),
    carry: () => Promise.reject(new InputError("A replay cannot go through an agent's connector.")),
    close: async () => void (await own.close?.()),
  };
}
