import { statSync } from 'node:fs';
import { join } from 'node:path';
import { SPEECH_RATE_HZ } from '../../audio/clip.js';
import { withSecretsMasked } from '../../call/masked-evidence.js';
import type { CallAttemptEvidence, CallEvidence } from '../../records/call.js';
import { readBlame } from '../../analysis/blame/stored-blame.js';
import { isAgentTrial } from '../../records/kind.js';
import { namesOutsideFile, stepsOf, type StoredRun, type StoredTrial } from '../../run/stored-run.js';
import { splitAtReturn, type TypedStep } from '../../channel/chain-syntax.js';
import { referenceName } from '../../replay/reference-name.js';
import { EVIDENCE_DIR } from '../../run/layout.js';
import { channelSeed } from '../../run/stages.js';
import { WAV_HEADER_BYTES } from './embed-audio.js';
import { missingPackets } from './missing-packets.js';
import type { Stage, TrialEvidence, Words } from './page-data.js';
import { harmedTerms } from '../../call/hearing/return-terms.js';
import { logOf } from '../../call/timeline.js';
import { compareInCall, inLanguageOf } from '../../call/scenario/language.js';
import type { Scenario } from '../../call/scenario/scenario.js';
import type { StoredBlame } from '../../records/blame.js';

/** A page shows what there is, so a file that is missing or changed gives nothing. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const stepsIn = (run: StoredRun | undefined, trial: StoredTrial): TypedStep[] =>
  ifReadable(() => run?.steps(trial)) ?? stepsOf(trial.chain);

function stagesOf(run: StoredRun, trial: StoredTrial): Stage[] {
  const seed = isAgentTrial(trial) ? channelSeed(trial.seed, trial.source) : trial.channel_seed;
  const steps =
    trial.measured.loss_percent && !namesOutsideFile(stepsOf(trial.chain))
      ? splitAtReturn(stepsIn(run, trial)).there
      : [];
  return trial.audio_hashes.map(({ stage: name, sha256 }, index) => {
    const bytes = ifReadable(() => statSync(join(run.dir, EVIDENCE_DIR, `${sha256}.wav`)).size) ?? 0;
    const durationMs = Math.max(0, ((bytes - WAV_HEADER_BYTES) / 2 / SPEECH_RATE_HZ) * 1000);
    // The source comes before the first step.
    const missing = ifReadable(() => missingPackets(steps, index - 1, seed, durationMs));
    return { name, sha256, durationMs, missing: missing?.length ? missing : undefined };
  });
}

function transcriptOf(call: CallAttemptEvidence | undefined): string | null {
  const heard = call?.timeline.flatMap((entry) => (entry.type === 'heard' ? entry.text : []));
  return heard?.length ? heard.join(' ') : null;
}

function compared(said: string, heard: string): Words {
  const { words, keyTerms } = compareInCall({ said, heard });
  const marked = words.map(({ isKeyTerm, ...word }) => ({ ...word, is_key_term: isKeyTerm }));
  return { reference: 'said', said, heard, clean_heard: null, words: marked, key_terms: keyTerms };
}

/** What was said, bystanders too, against the agent's own transcript, turn by turn. `words` joins the turns. */
function wordsOfCall(call: CallEvidence): Pick<TrialEvidence, 'words' | 'turns'> {
  if (transcriptOf(call) === null) return {};
  const utterances = call.timeline
    .filter((entry) => entry.type === 'caller')
    .filter(({ text, bystander }) => text ?? bystander);
  const turns = utterances.map(({ text, bystander, turn, origin, at_ms }, index) => {
    const timeline = call.timeline.filter(
      (it) => it.at_ms >= at_ms && it.at_ms < (utterances[index + 1]?.at_ms ?? Infinity),
    );
    const words = compared([text, bystander].filter(Boolean).join(' '), transcriptOf({ ...call, timeline }) ?? '');
    return { label: `Turn ${turn}${origin === 'script' ? '' : `, ${origin}`}`, words };
  });
  const all = turns.map(({ words }) => words);
  return {
    turns,
    words: {
      ...compared('', ''),
      words: all.flatMap(({ words }) => words),
      key_terms: all.flatMap(({ key_terms }) => key_terms),
    },
  };
}

function broughtBack({ utterances }: StoredBlame): string[][] {
  return utterances.map(({ said, stages }) => {
    const ways = stages.map(({ heard }) =>
      compareInCall({ said: said ?? stages[0]!.heard, heard }).words.filter(({ kind }) => kind !== 'added'),
    );
    return ways.map((words, at) =>
      words
        .flatMap(({ kind, said }, place) =>
          kind === 'same' && (ways[at - 1]?.[place]?.kind ?? 'same') !== 'same' ? said : [],
        )
        .join(' '),
    );
  });
}

/** Throws if the trial's words are missing or were changed. */
export function trialEvidence(run: StoredRun, trial: StoredTrial): TrialEvidence {
  const blame = readBlame(run.dir, trial);
  const sound = { stages: stagesOf(run, trial), blame, broughtBack: blame && broughtBack(blame) };
  if (isAgentTrial(trial)) {
    const call = run.evidence(trial);
    // A run of an earlier release kept its secrets.
    const shown = ({ timeline, observed, checks, cause, log }: CallAttemptEvidence): CallAttemptEvidence =>
      withSecretsMasked({ timeline, observed, checks, cause, log }, call.definition as Scenario, {});
    return {
      ...sound,
      ...inLanguageOf((call.definition as Scenario | undefined)?.caller, () => wordsOfCall(call)),
      returnedTerms: harmedTerms(logOf(trial.rung, call)),
      call: shown(call),
      cleanCall: call.clean && shown(call.clean),
    };
  }
  const evidence = run.evidence(trial);
  const { definition, heard, clean_heard, words, key_terms } = evidence;
  const reference = referenceName(trial, evidence);
  return { ...sound, words: { reference, said: definition.text ?? null, heard, clean_heard, words, key_terms } };
}
