import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkAddon } from '../../../src/doctor/machine.js';
import { RigError } from '../../../src/support/errors.js';
import { loadAddon, platformName } from '../../../src/support/native.js';
import { packagePath } from '../../../src/support/paths.js';
import { folderOf } from '../../support/scratch.js';

const realAddon = () => readFileSync(packagePath('native', 'voicelane.node'));
const PACKED = `prebuilt/${platformName()}.node`;

test('takes the packed addon of this platform, and a local build before it', () => {
  expect(loadAddon(folderOf({ [PACKED]: realAddon(), 'prebuilt/aix-ppc64.node': '' })).opusVersion()).toMatch(/opus/);
  expect(loadAddon(folderOf({ [PACKED]: '', 'voicelane.node': realAddon() })).opusVersion()).toMatch(/opus/);
});

test('names this platform, those that the package has, and how to build', () => {
  const load = () => loadAddon(folderOf({ 'prebuilt/aix-ppc64.node': '' }));
  expect(load).toThrow(RigError);
  expect(load).toThrow(new RegExp(`no audio addon for ${platformName()}, only for aix-ppc64\\. .*build-addon\\.js"$`));
});

describe.runIf(platformName() === 'linux-x64-gnu')('an addon that does not fit', () => {
  const changed = (change) => () => {
    const bytes = realAddon();
    change(bytes);
    return bytes;
  };
  // The loader compares the name of each version that a library asks for with those that glibc has.
  const askForGlibc9 = (bytes) => bytes.write('GLIBC_9.14', bytes.indexOf('GLIBC_2.14\0'));

  test.each([
    ['cut short', () => realAddon().subarray(0, 1e6), /the file is cut short/],
    ['empty', () => '', /damaged, or was built for another system/],
    ['a Mach-O file', changed((bytes) => bytes.writeUInt32LE(0xfeedfacf)), /built for another system/],
    ['for another processor', changed((bytes) => bytes.writeUInt16LE(0xb7, 18)), /built for an arm64 processor/],
    ['for a later glibc', changed(askForGlibc9), /needs glibc 9\.14, and this machine has 2\.\d+/],
  ])('is explained when it is %s', (_, bytes, cause) => {
    const load = () => loadAddon(folderOf({ [PACKED]: bytes() }));
    expect(load).toThrow(cause);
    expect(load).toThrow(/^The audio addon does not load on linux-x64-gnu: .*build-addon\.js"$/);
  });

  test('does not take the doctor with it when it crashes', async () => {
    const bytes = realAddon();
    // Fills the segment that holds the code with an illegal instruction.
    const segments = Array.from({ length: bytes.readUInt16LE(56) }, (_, index) => bytes.readUInt32LE(32) + 56 * index);
    const code = segments.find((at) => bytes.readUInt32LE(at) === 1 && bytes.readUInt32LE(at + 4) & 1);
    const start = bytes.readUInt32LE(code + 8);
    bytes.fill(0xff, start, start + bytes.readUInt32LE(code + 32));
    const [addon, processor] = await checkAddon(folderOf({ [PACKED]: bytes }));
    expect(addon).toMatchObject({ status: 'fail', found: expect.stringMatching(/crashes .*\(SIG/) });
    expect(addon.mend).toContain('build-addon.js');
    expect(processor.status).toBe('warning');
  });
});
