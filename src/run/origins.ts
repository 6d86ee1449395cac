// Where a run's agent and scenarios lay. It is private, and only exports that quote read it.
import { join } from 'node:path';
import { z } from 'zod';
import { EVIDENCE_DIR, writeWhole } from './layout.js';
import { requireInside } from './plain-files.js';

const ORIGINS_FILE = 'origins.json';

const originsSchema = z.object({ agent: z.string().optional(), sources: z.record(z.string(), z.string()) });
/** Paths as they were given. `sources` is by id. */
export type Origins = z.infer<typeof originsSchema>;

export function keepOrigins(dir: string, origins: Origins | undefined): void {
  if (!origins || (origins.agent === undefined && Object.keys(origins.sources).length === 0)) return;
  writeWhole(join(dir, EVIDENCE_DIR, ORIGINS_FILE), `${JSON.stringify(origins, null, 2)}\n`);
}

/** Nothing for a run that named no file, or was shared without them. */
export function readOrigins(dir: string): Origins | undefined {
  try {
    return originsSchema.parse(JSON.parse(requireInside(dir, EVIDENCE_DIR, ORIGINS_FILE).toString()));
  } catch {
    return undefined;
  }
}
