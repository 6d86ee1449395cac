import { InputError } from '../support/errors.js';
import { plannedTrials } from '../run/configuration.js';
import type { Configuration, SourceRecord, TrialIdentity } from '../records/run.js';
import type { Shard } from '../records/campaign.js';

const MOST_SHARDS = 1000;

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InputError(
    `The shard is ${JSON.stringify(text)}. Write i/n, such as 2/4, with i from 1 to n and n at most ${MOST_SHARDS}.`,
  );
}

/**
 * A shard's trials, in the report's order. Those that share a clean twin stay together: a scenario's with one seed,
 * and all of a recording's unless there are fewer recordings than shards.
 */
export function shardTrials(configuration: Configuration, shard: Shard | null): (SourceRecord & TrialIdentity)[] {
  const all = plannedTrials(configuration);
  if (!shard) return all;
  const { sources, seeds, channels, agent } = configuration;
  const together = channels.length * (!agent && sources.length >= shard.count ? seeds.length : 1);
  return all.filter((_, place) => Math.floor(place / together) % shard.count === shard.index - 1);
}
