import { basename } from 'node:path';
import type { AgentTrial } from '../records/call.js';
import { isAgentTrial } from '../records/kind.js';
import { StoredRun, type StoredTrial } from '../run/stored-run.js';
import { InputError } from '../support/errors.js';
import { packagePath } from '../support/paths.js';
import type { Take } from '../replay/fixtures/takes.js';
import { TWIN_DRAFT } from '../replay/lists/rows.js';
import { MANIFEST_NAME, readManifest } from '../replay/manifest.js';
import type { ReplayTrial } from '../records/replay.js';
import { suggest } from '../support/suggest.js';
import { referenceName } from '../replay/reference-name.js';

export interface TrialAudio {
  /** A run folder. */
  run: string;
  /** The trial's id, or the start of it. */
  trial: string;
  /** One of the trial's `audio_hashes`. The default is what reached the listener: `received`, or a call's `sent`. */
  stage?: string;
}

type Words = Pick<Take, 'text' | 'textOrigin' | 'keyTerms'> & { isSynthetic: boolean };

/** An operator that a channel has twice is `noise-1` and `noise-2`. */
function stagesOf({ audio_hashes: audio }: StoredTrial): Map<string, string> {
  return new Map(
    audio.map((record) => {
      const alike = audio.filter(({ stage }) => stage === record.stage);
      return [alike.length > 1 ? `${record.stage}-${alike.indexOf(record) + 1}` : record.stage, record.sha256];
    }),
  );
}

function replayWords(run: StoredRun, trial: ReplayTrial): Words {
  const evidence = run.evidence(trial);
  const { definition, clean_heard: guess } = evidence;
  const textOrigin = referenceName(trial, evidence) === 'draft' ? 'machine-made draft' : undefined;
  const bundled = readManifest(packagePath('audio-fixtures', MANIFEST_NAME));
  const isSynthetic = bundled.some(({ path }) => basename(path, '.wav') === trial.source);
  if (definition.text !== undefined || definition.key_terms)
    return { text: definition.text, textOrigin, keyTerms: definition.key_terms, isSynthetic };
  return guess ? { text: guess, textOrigin: TWIN_DRAFT, isSynthetic } : { isSynthetic };
}

function callWords(run: StoredRun, trial: AgentTrial, stage: string): Words {
  // An agent's transcript holds what it meant to say, and not where it was cut off.
  if (stage.endsWith('agent')) return { isSynthetic: false };
  const evidence = run.evidence(trial);
  const { timeline } = (stage === 'clean_twin' && evidence.clean) || evidence;
  const spoken = timeline.flatMap((entry) => (entry.type === 'caller' && entry.dtmf === undefined ? [entry.text] : []));
  const { definition } = evidence as { definition?: unknown };
  return {
    text: (spoken.every(Boolean) && spoken.join(' ')) || undefined,
    isSynthetic: JSON.stringify(definition ?? {}).includes('"kind":"say"'),
  };
}

/** One stage of a stored trial, sample for sample, with its words. */
export async function readTrialAudio({ run: dir, trial: id, stage: asked }: TrialAudio): Promise<Take> {
  const run = new StoredRun(dir);
  const trial = run.find(id);
  const stages = stagesOf(trial);
  if (stages.size === 0) throw new InputError(`Trial ${trial.id} has no audio. Take one that ran at rung 2.`);
  const stage = asked ?? (isAgentTrial(trial) ? 'sent' : 'received');
  const sha256 = stages.get(stage);
  if (!sha256) throw new InputError(`Trial ${trial.id} has no stage "${stage}". ${suggest(stage, [...stages.keys()])}`);
  const { isSynthetic, ...words } = isAgentTrial(trial) ? callWords(run, trial, stage) : replayWords(run, trial);
  return {
    ...words,
    clip: await run.audio(sha256),
    label: `trial ${trial.id}`,
    prefix: `trial-${stage.replaceAll('_', '-')}`,
    origin: `${isSynthetic ? 'synthetic: ' : ''}trial ${trial.id} on ${trial.channel}, stage ${stage}`,
    isLevelled: true,
  };
}
