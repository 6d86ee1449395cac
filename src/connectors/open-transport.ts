import { InputError } from '../support/errors.js';
import type { Progress } from '../support/progress.js';
import { NoServerError } from '../livekit/network.js';
import { openOfflineTransport } from './offline/offline-transport.js';
import type { AcquireOptions } from '../livekit/server/acquire.js';
import type { Transport } from './transport.js';

export const TRANSPORT_CHOICES = ['auto', 'livekit', 'offline'] as const;
export type TransportChoice = (typeof TRANSPORT_CHOICES)[number];

/** Opens a transport, which the caller must close. `auto` is `livekit` wherever a server can be had. */
export function openTransport(choice: TransportChoice, options: AcquireOptions = {}): Promise<Transport> {
  const livekit = async (): Promise<Transport> =>
    (await import('./livekit/livekit-transport.js')).openLiveKitTransport(options);
  return openChosen(choice, { livekit, offline: openOfflineTransport }, options.progress);
}

export function checkTransportChoice(choice: TransportChoice): void {
  if (TRANSPORT_CHOICES.includes(choice)) return;
  throw new InputError(`Unknown transport "${choice}": choose ${TRANSPORT_CHOICES.join(', ')}.`);
}

/** Opens one of two things by the rules of a transport's choice. */
export async function openChosen<T>(
  choice: TransportChoice,
  open: { livekit(): Promise<T>; offline(): T | Promise<T> },
  progress?: Progress,
): Promise<T> {
  checkTransportChoice(choice);
  if (choice === 'offline') return open.offline();
  try {
    return await open.livekit();
  } catch (error) {
    if (choice === 'livekit' || !(error instanceof NoServerError)) throw error;
    progress?.notice(`Using the offline transport: no audio goes through LiveKit. ${error.message}`);
    return open.offline();
  }
}
