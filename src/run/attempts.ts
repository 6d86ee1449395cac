import type { AttemptRecord, RtcRecord } from '../records/run.js';

export interface Attempt {
  /** Why the rig failed, in words that are safe to share. */
  readonly fault?: string;
  readonly rtc?: RtcRecord;
  readonly receivedSha256?: string;
}

export function wasDisturbed({ rtc }: Pick<Attempt, 'rtc'>): boolean {
  return rtc !== undefined && rtc.speech_concealed_ms + rtc.speech_stretched_ms > 0;
}

/**
 * The attempt that counts, if there is one yet. The first failure does not count if the rig concealed or stretched
 * any of its speech. Whatever comes next does: repeating until it passes would flatter the channel.
 */
export function countedAttempt<T extends Attempt>(
  attempts: readonly T[],
  failed: (attempt: T) => boolean,
): T | undefined {
  const [first, second] = attempts.filter((attempt) => attempt.fault === undefined);
  return first && wasDisturbed(first) && failed(first) ? second : first;
}

export function attemptRecords(attempts: readonly Attempt[], counted: Attempt | undefined): AttemptRecord[] {
  return attempts.map((attempt) => ({
    outcome: attempt.fault !== undefined ? 'void' : attempt === counted ? 'counted' : 'repeated',
    reason: attempt.fault,
    rtc: attempt.rtc,
    received_sha256: attempt.receivedSha256,
  }));
}

/** Why none of the attempts counted. */
export function voidReason(attempts: readonly Attempt[]): string {
  return attempts.findLast((attempt) => attempt.fault !== undefined)?.fault ?? 'the rig disturbed the speech';
}
