// The program behind a socket or a SIP address, where the agent's file says how to start it.
import { delimiter } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ACCOUNT_ID } from '../../phone/carriers.js';
import { type Child, type ChildExit, describeExit, startChild } from '../../support/child-process.js';
import { packagePath } from '../../support/paths.js';
import { inheritedEnv, secretMasker } from '../../support/secrets.js';
import type { AgentAccess } from '../kind.js';

const TAIL_LINES = 15;
const GRACE_MS = 3000;

/** With these in place of its own, a bot that does reach its carrier can do nothing there. */
export const CARRIER_KEYS = {
  ...{ TWILIO_ACCOUNT_SID: ACCOUNT_ID, TWILIO_AUTH_TOKEN: 'voicelane', TWILIO_API_KEY: '', TWILIO_API_SECRET: '' },
  ...{ TELNYX_API_KEY: 'voicelane', PLIVO_AUTH_ID: 'voicelane', PLIVO_AUTH_TOKEN: 'voicelane' },
  ...{ EXOTEL_API_KEY: 'voicelane', EXOTEL_API_TOKEN: 'voicelane' },
};

export class BotProcess {
  readonly #child: Child;
  readonly #mask: (text: string) => string;
  readonly startedAtMs = performance.now();
  exit?: ChildExit;
  /** One that never took a call would fail again in the same way. */
  hasWorked = false;

  constructor(
    { dir, env: own, pinned = [], sandbox }: AgentAccess,
    command: string,
    inherited: NodeJS.ProcessEnv,
    port?: number,
  ) {
    const given: NodeJS.ProcessEnv = {
      PYTHONUNBUFFERED: '1',
      ...inheritedEnv(sandbox?.inherited ?? inherited),
      ...own,
    };
    const env = {
      ...given,
      ...CARRIER_KEYS,
      PYTHONPATH: [packagePath('assets', 'python'), given.PYTHONPATH].filter(Boolean).join(delimiter),
      VOICELANE_LAUNCHER: packagePath('assets', 'python', 'voicelane_launcher.py'),
      VOICELANE_PINNED: [...pinned, ...Object.keys(CARRIER_KEYS)].join(),
    };
    this.#mask = secretMasker(given, inherited);
    const options = { cwd: dir, env, shell: true, graceMs: GRACE_MS, endsStrays: true };
    this.#child = sandbox?.start(command, options, { inbound: port }) ?? startChild(command, [], options);
    void this.#child.exited.then((exit) => (this.exit = exit));
  }

  /** To follow "the agent's program". */
  get ending(): string | undefined {
    return this.exit && (this.exit.error ? 'could not be started' : describeExit(this.exit));
  }

  logTail(): string {
    return this.#mask(stripVTControlCharacters(this.#child.logTail())).trim().split('\n').slice(-TAIL_LINES).join('\n');
  }

  stop(): Promise<void> {
    return this.#child.stop();
  }
}
