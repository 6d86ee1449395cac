import { availableParallelism } from 'node:os';
import { durationMs } from '../audio/clip.js';
import type { Scenario } from '../call/scenario/scenario.js';
import { mostStreams } from '../connectors/livekit/streams.js';
import { factsOf } from '../connectors/table.js';
import type { TrialKind } from '../records/kind.js';
import type { TrialIdentity } from '../records/run.js';
import { readSource } from '../replay/source-audio.js';
import { sourceKey } from '../run/evidence.js';
import { groupBy } from '../run/summary.js';
import type { Grid } from './grid.js';

// Round figures for the default recogniser on one slow core. The progress bar has the measured pace.
const HEARING_MS = 300;
const HEARING_MS_PER_AUDIO_MS = 0.25;
const TURN_MS = { simulated: 5000, real: 14_000 };
const TEXT_TURN_MS = { simulated: 20, real: 3000 };

export interface CampaignEstimate {
  trial_kind: TrialKind;
  /** Of this shard, if it is one. */
  trials: number;
  /** Clips to hear or calls to place, with the clean twins and with no second tries. */
  runs: number;
  /** Of the whole grid. Each voice of a scenario is a source. */
  sources: number;
  channels: string[];
  seeds: number;
  transport: string;
  workers: number;
  /** Rough, and with the default recogniser. */
  estimated_ms: number;
}

export async function estimate(
  grid: Grid,
  trials: readonly TrialIdentity[],
  transport: string,
  workers: number,
  callsAtOnce: number,
): Promise<CampaignEstimate> {
  const { kind, sources, rung, has_twins: hasTwins } = grid.contents;
  const bySource = groupBy(trials, sourceKey);
  const clean = new Set(grid.channels.filter(({ chain }) => chain === '').map(({ name }) => name));
  const clock = factsOf(transport).hasRealClock ? 'real' : 'simulated';
  let [runs, totalMs] = [0, 0];
  for (const source of sources) {
    const own = bySource.get(sourceKey(source));
    if (!own) continue;
    if (source.clip) {
      const audioMs = durationMs(await readSource(source.clip, { isChecked: true }));
      const sendingMs = clock === 'real' ? audioMs / mostStreams() : 0;
      runs += own.length + 1;
      totalMs +=
        (own.length + 1) * (sendingMs + (HEARING_MS + HEARING_MS_PER_AUDIO_MS * audioMs) / availableParallelism());
    } else {
      const twins = hasTwins || clean.size > 0 ? new Set(own.map(({ seed }) => seed)).size : 0;
      const calls = own.filter(({ channel }) => !clean.has(channel)).length + twins;
      const turns = (source.definition as Scenario).turns.length + 1;
      runs += calls;
      totalMs +=
        (calls * turns * (rung === 1 ? TEXT_TURN_MS : TURN_MS)[clock]) / (clock === 'real' ? callsAtOnce : workers);
    }
  }
  return {
    trial_kind: kind,
    trials: trials.length,
    runs,
    sources: sources.length,
    channels: grid.channels.map(({ name }) => name),
    seeds: grid.seeds.length,
    transport,
    workers,
    estimated_ms: Math.round(totalMs),
  };
}
