import { allSteps, type Channel } from '../channel/channel.js';
import { packageVersion } from '../support/paths.js';
import type { Recogniser } from '../speech/recogniser.js';

/** Whatever code and weights had a hand in a trial. */
export function versionsOf(
  channel: Channel,
  path: { readonly versions: Readonly<Record<string, string>> },
  recogniser?: Pick<Recogniser, 'name' | 'version'>,
): Record<string, string> {
  return {
    voicelane: packageVersion(),
    ...Object.fromEntries(
      allSteps(channel).flatMap(({ operator, version }) => (version ? [[operator, version] as const] : [])),
    ),
    ...path.versions,
    ...(recogniser && { recogniser: recogniser.name }),
    ...(recogniser?.version && { recogniser_version: recogniser.version }),
  };
}
