import type { DoctorCheck } from '../doctor/check.js';
import { type Abortable, abortable, stoppingDownloads } from '../run/abort.js';
import { platformName } from '../support/native.js';
import { packageVersion } from '../support/paths.js';
import type { Progress } from '../support/progress.js';

export interface DoctorOptions extends Abortable {
  /** Downloads what the cache lacks or holds damaged: the default model, the voices and the server. */
  readonly fetch?: boolean;
  /** Allows a LIVEKIT_URL that is not on loopback. */
  readonly remote?: boolean;
  /** Checks the models of this folder in place of the cache's. The default is `VOICELANE_MODEL_DIR`. */
  readonly modelDir?: string;
  readonly progress?: Progress;
}

export interface DoctorReport {
  readonly format: 'voicelane-doctor/1';
  /** No check failed. There may be warnings. */
  readonly passed: boolean;
  readonly version: string;
  readonly node: string;
  readonly platform: string;
  readonly checks: readonly DoctorCheck[];
}

/** Finds what this machine lacks, with the fix for each. Downloads nothing without `fetch`. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorReport> {
  const checks = await abortable(options.signal, async () => {
    const { examine } = await import('../doctor/examine.js');
    const found = await examine({ ...options, progress: stoppingDownloads(options) });
    // A download that was stopped shows as a failed check.
    options.signal?.throwIfAborted();
    return found;
  });
  return {
    format: 'voicelane-doctor/1',
    passed: checks.every(({ status }) => status !== 'fail'),
    version: packageVersion(),
    node: process.versions.node,
    platform: platformName(),
    checks,
  };
}
