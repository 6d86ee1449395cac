import { Sandbox } from '../sandbox/sandbox.js';
import { selfTest } from '../sandbox/self-test.js';
import { packagePath } from '../support/paths.js';
import { type DoctorCheck, failFrom, ok } from './check.js';

/** Only `--sandbox` needs it. */
export async function checkSandbox(): Promise<DoctorCheck> {
  try {
    const sandbox = new Sandbox(packagePath('assets', 'sandbox'), { allow: [], read: [] });
    await selfTest(sandbox).finally(() => sandbox.close());
    return ok('sandbox', `${sandbox.version} passes its self-test.`);
  } catch (error) {
    return { ...failFrom('sandbox', error, 'Only --sandbox needs it.'), status: 'warning' };
  }
}
