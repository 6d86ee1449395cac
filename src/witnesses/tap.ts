import type { AgentEvent, EventType, Sight, Tap, Witness } from './witness.js';

const ALL: EventType[] = ['state', 'heard', 'said', 'tool', 'detection'];

/** What a module says of itself, by `reportTool` and its like. */
export const MODULE_REPORTS = 'module';
/** What a LiveKit worker's session sends into its room, checked against its log. */
export const LIVEKIT_SESSION = 'livekit-session';

/** Reads the tap that carries `name`. On a path without it, it sees nothing. */
export function tapWitness(name: string, { seesTransfers = true } = {}): Witness {
  return {
    name,
    sees: seesTransfers ? [...ALL, 'transfer'] : ALL,
    watch() {
      let own: Tap | undefined;
      return {
        look(tap) {
          own = tap?.carries === name ? tap : undefined;
          return own?.take() ?? [];
        },
        end: () => own?.sight() ?? { showsTools: false },
      };
    },
  };
}

/** Where a connector leaves what came beside the sound. */
export class HeldTap implements Tap {
  readonly #events: AgentEvent[] = [];
  seen: Sight = { showsTools: false };
  hungUpAtMs?: number;

  constructor(readonly carries: string) {}

  /** A hang-up is the path's own affair, and needs no witness. */
  add(events: readonly AgentEvent[]): void {
    for (const event of events) {
      if (event.type === 'hang-up') this.hungUpAtMs ??= event.atMs;
      else this.#events.push(event);
    }
  }

  take(): AgentEvent[] {
    return this.#events.splice(0);
  }

  sight(): Sight {
    return this.seen;
  }
}
