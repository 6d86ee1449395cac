import { availableParallelism } from 'node:os';
import { playOnSpeakers } from '../audio/speakers.js';
import { buildFix, platformName } from '../support/native.js';
import { packagePath } from '../support/paths.js';
import { type DoctorCheck, fail, failFrom, ok, warning } from './check.js';
import { probe } from './probe.js';

/** The addon and the processor, which only the addon can ask. */
export async function checkAddon(
  folder = packagePath('native'),
  node?: readonly string[],
): Promise<[addon: DoctorCheck, processor: DoctorCheck]> {
  const { value: missing, fault, crash } = await probe<string[]>('addon', folder, node);
  if (!missing) {
    return [
      fault
        ? failFrom('addon', fault, buildFix())
        : fail('addon', `The audio addon crashes as it loads on ${platformName()} (${crash}).`, buildFix()),
      warning('processor', 'Not checked, as that takes the addon.', 'Fix the addon first.'),
    ];
  }
  return [
    ok('addon', `Loads on ${platformName()}.`),
    missing.length === 0
      ? ok('processor', `Can run the built-in recogniser (${process.arch}, cores: ${availableParallelism()}).`)
      : fail(
          'processor',
          `Lacks ${missing.join(', ')}, which the built-in recogniser needs. Channels and codecs work.`,
          "Name another recogniser with --recogniser. In a virtual machine, pass the host's processor through.",
        ),
  ];
}

export async function checkSound(): Promise<DoctorCheck> {
  try {
    await playOnSpeakers({ samples: new Float32Array(480), sampleRateHz: 48_000 }, () => {});
    return ok('sound', 'The default device takes audio.');
  } catch (error) {
    const { found, mend } = failFrom('sound', error, 'Connect a device, or listen in report.html.');
    return warning('sound', found, `${mend} Only "voicelane play" needs a device.`);
  }
}
