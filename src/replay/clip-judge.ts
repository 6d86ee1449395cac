import { doubtAbout } from '../measure/controls.js';
import { attributedTerm, attributedWord, compareWith, type Comparison, hasLabels } from '../measure/reference.js';
import type { SpeechAmount } from '../audio/speech-presence.js';
import { judgeReplay, type ReplayJudgement } from '../measure/survival.js';
import { countedAttempt, voidReason } from '../run/attempts.js';
import { countKeyTerms, rounded } from '../records/run.js';
import type { Hearing } from './listening.js';
import type { ReplayEvidence, ReplayTrial } from '../records/replay.js';

interface Spoken {
  readonly text?: string;
  readonly keyTerms?: readonly string[];
  readonly language: string;
  readonly hasSpeech: boolean;
  /** Given where a recogniser's words are all that is known of the clip: it has neither text nor labels, or only a draft. */
  readonly amount?: SpeechAmount;
}

export interface Conclusion {
  /** The attempts that counted. */
  readonly twin?: Hearing;
  readonly counted?: Hearing;
  readonly scores: Pick<
    ReplayTrial,
    'verdict' | 'phone_survival' | 'wer' | 'clean_wer' | 'key_terms' | 'text_origin' | 'has_labels'
  >;
  readonly words: Omit<ReplayEvidence, 'label' | 'path'>;
}

/** Judges what was heard of one clip. It needs no audio, so stored transcripts can be judged again. */
export class ClipJudge {
  readonly #comparisons = new Map<string, Comparison>();
  readonly #doubts = new Map<Hearing, string | undefined>();

  constructor(readonly spoken: Spoken) {}

  countedTwin(attempts: readonly Hearing[]): Hearing | undefined {
    return countedAttempt(attempts, (twin) => this.#failed(twin, twin));
  }

  /** Until the twin has been heard, there is nothing to fail against. */
  counted(attempts: readonly Hearing[], twin: Hearing | undefined): Hearing | undefined {
    return countedAttempt(attempts, (attempt) => twin !== undefined && this.#failed(attempt, twin));
  }

  conclude(attempts: readonly Hearing[], twinAttempts: readonly Hearing[]): Conclusion {
    const { spoken } = this;
    const { text } = spoken;
    const twin = this.countedTwin(twinAttempts);
    const counted = this.counted(attempts, twin);
    const comparison = twin && counted && this.#compare(counted, twin);
    const { status, reason, verdict, setAside } =
      twin && counted
        ? this.#judge(counted, twin)
        : ({
            status: 'untested',
            verdict: 'void',
            reason: counted ? `on the clean twin, ${voidReason(twinAttempts)}` : voidReason(attempts),
            setAside: [],
          } as const);
    const isAside = new Set(setAside);
    const stoodIn = twin && text === undefined && !hasLabels(spoken);
    const scores: Conclusion['scores'] = {
      verdict,
      phone_survival: {
        status,
        tier: 'channel_simulated',
        reason: stoodIn ? `${reason}; the clean twin's transcript stood in for the text` : reason,
      },
      wer: rounded(comparison?.wer),
      clean_wer: rounded(twin && this.#compare(twin, twin).wer),
      key_terms: countKeyTerms(comparison?.keyTerms ?? [], setAside),
      text_origin: text === undefined ? 'clean_twin' : 'given',
      has_labels: hasLabels(spoken) || undefined,
    };
    const words: Conclusion['words'] = {
      said: text ?? null,
      heard: counted?.heard ?? null,
      clean_heard: twin?.heard ?? null,
      words:
        comparison?.words.map(({ isKeyTerm, ...word }) => ({
          ...attributedWord(spoken, word),
          is_key_term: isKeyTerm,
        })) ?? [],
      key_terms:
        comparison?.keyTerms.map((term) => ({
          ...attributedTerm(spoken, term),
          ...(isAside.has(term) && { set_aside: true }),
        })) ?? [],
      attempts: attempts.map(({ heard, error }) => ({ heard, error })),
      clean_attempts: twinAttempts.map(({ heard, error, controls }) => ({
        heard,
        error,
        ...(controls && { controls }),
      })),
    };
    return { twin, counted, scores, words };
  }

  #failed(attempt: Hearing, twin: Hearing): boolean {
    const { status, verdict } = this.#judge(attempt, twin);
    const fellShort = attempt === twin ? status === 'untested' : status === 'partial';
    return this.spoken.hasSpeech && (verdict === 'fail' || fellShort);
  }

  #judge(attempt: Hearing, twin: Hearing): ReplayJudgement {
    const { hasSpeech, amount, language } = this.spoken;
    if (amount && !this.#doubts.has(twin))
      this.#doubts.set(twin, doubtAbout(twin.heard!, twin.controls, amount, language));
    return judgeReplay({
      hasSpeech,
      doubt: this.#doubts.get(twin),
      twin: this.#compare(twin, twin),
      trial: this.#compare(attempt, twin),
    });
  }

  #compare(attempt: Hearing, twin: Hearing): Comparison {
    const key = JSON.stringify([this.spoken.text ?? twin.heard, attempt.heard]);
    if (!this.#comparisons.has(key))
      this.#comparisons.set(key, compareWith({ ...this.spoken, cleanHeard: twin.heard }, attempt.heard!));
    return this.#comparisons.get(key)!;
  }
}
