import { EVIDENCE_DIR } from '../../run/layout.js';
import { requireInside } from '../../run/plain-files.js';

/** A clip's private name, from the first of the run folders that holds the trial's evidence. */
export function privateLabel(dirs: readonly string[], id: string): string | undefined {
  for (const dir of dirs) {
    try {
      const { label } = JSON.parse(requireInside(dir, EVIDENCE_DIR, `${id}.json`).toString()) as { label?: unknown };
      if (typeof label === 'string') return label;
    } catch {
      // A run is often shared without its evidence.
    }
  }
  return undefined;
}
