import type { Channel } from '../channel/channel.js';
import type { Configuration, SourceRecord, TrialIdentity } from '../records/run.js';
import type { Recogniser } from '../speech/recogniser.js';
import { InputError } from '../support/errors.js';
import { canonicalHash } from './canonical.js';
import { bounded } from './shareable.js';

/** Also bounds what a stored plan can make its reader allocate. */
export const MOST_RUN_TRIALS = 200_000;

/** A source with what it was asked to say or do. `definition` is private, and goes into each of its evidence files. */
export interface PlannedSource extends Omit<SourceRecord, 'definition_hash'> {
  readonly definition: object;
}

/** What a run sets out to do, and what it does that with. */
export interface RunPlan extends Pick<
  Configuration,
  'rung' | 'transport' | 'has_twins' | 'agent' | 'detector' | 'language' | 'caller_model' | 'synthesiser'
> {
  readonly sources: readonly PlannedSource[];
  readonly channels: readonly Channel[];
  readonly seeds: readonly number[];
  readonly recogniser?: Pick<Recogniser, 'name' | 'version'>;
}

export function recogniserRecord({ name, version }: Pick<Recogniser, 'name' | 'version'>): Configuration['recogniser'] {
  return { name: bounded(name), version: version ? bounded(version) : undefined };
}

export const sourceRecords = ({ sources }: Pick<RunPlan, 'sources'>): Configuration['sources'] =>
  sources.map(({ source, copy, voice, definition }) => ({
    source,
    copy,
    voice,
    definition_hash: canonicalHash(definition),
  }));

export function configurationOf<Gate>(plan: RunPlan, gate: Gate | null): Configuration<Gate> {
  const { rung, transport, has_twins, agent, recogniser, detector, language, caller_model, synthesiser } = plan;
  return {
    sources: sourceRecords(plan),
    channels: plan.channels.map(({ name, chain }) => ({ name, chain })),
    seeds: [...plan.seeds],
    rung,
    transport,
    has_twins,
    agent,
    recogniser: recogniser ? recogniserRecord(recogniser) : null,
    ...(detector && { detector }),
    ...(caller_model && { caller_model }),
    ...(synthesiser && { synthesiser }),
    language,
    gate,
  };
}

/** Every trial of a run, in the report's order, each with its source. */
export function plannedTrials<Source extends Omit<SourceRecord, 'definition_hash'>>(plan: {
  readonly sources: readonly Source[];
  readonly channels: readonly { readonly name: string }[];
  readonly seeds: readonly number[];
  readonly rung: 1 | 2;
}): (Source & TrialIdentity)[] {
  const { sources, seeds, channels, rung } = plan;
  const count = sources.length * seeds.length * channels.length;
  if (count > MOST_RUN_TRIALS) {
    const [asked, most] = [count, MOST_RUN_TRIALS].map((trials) => trials.toLocaleString('en'));
    throw new InputError(`The run has ${asked} trials, and the most is ${most}. Use fewer sources, channels or seeds.`);
  }
  return sources.flatMap((source) =>
    seeds.flatMap((seed) => channels.map(({ name }) => ({ ...source, channel: name, rung, seed }))),
  );
}
