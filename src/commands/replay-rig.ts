import { type NamedPath, openConnector } from '../connectors/table.js';
import { silentProgress } from '../support/progress.js';
import type { Rig } from '../replay/listening.js';
import type { RunPlan } from '../run/configuration.js';
import { RunFolder } from '../run/run-folder.js';
import type { Recogniser } from '../speech/recogniser.js';
import type { KeptOpen } from './kept-open.js';
import type { RunOptions } from './shared.js';

/** Opens the transport and the run folder. `later` gets what must be closed, which a user's own recogniser and a kept transport are not. */
export async function openReplayRig(
  recogniser: Recogniser,
  plan: Pick<RunPlan, 'sources' | 'channels' | 'seeds' | 'language'>,
  options: Pick<RunOptions, 'transport' | 'remote' | 'out' | 'progress'> & {
    recogniser?: string | Recogniser;
    kept?: KeptOpen;
  },
  later: (close: () => unknown) => void,
): Promise<Rig> {
  const { remote, kept, transport: choice = 'auto', progress = silentProgress } = options;
  if (typeof options.recogniser !== 'object') later(() => recogniser.close?.());
  const open = (): Promise<NamedPath> => openConnector(choice, { remote, progress });
  const transport = await (kept?.part(`transport ${choice}`, open) ?? open());
  if (!kept) later(() => transport.close());
  const folder = new RunFolder(options.out, progress, {
    ...plan,
    rung: 2,
    transport: transport.name,
    has_twins: true,
    agent: null,
    recogniser: () => recogniser,
  });
  return { connector: transport, recogniser, folder, progress };
}
