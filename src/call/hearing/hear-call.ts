// Hears the agent once its call is over, when recognition can starve no audio.
import { hasSpeech } from '../../audio/speech-presence.js';
import { durationMs } from '../../audio/clip.js';
import type { Audibility } from '../../records/call.js';
import { InputError } from '../../support/errors.js';
import type { AgentEvent } from '../../witnesses/witness.js';
import { type CallLog, LISTENER, type Voiced } from '../call-log.js';
import { faultOf, type SecondOpinions } from './audible.js';
import type { Ear } from './ear.js';
import { repliesOf } from './replies.js';
import { callLanguage } from '../scenario/language.js';

const secondOpinions = (ear: Ear): SecondOpinions => ({
  hear: (clip) => ear.hear(clip),
  control: (text) =>
    callLanguage().isEnglish
      ? ear.speech.speak(text).then(
          (clip) => ear.hear(clip),
          (error: Error) => (error instanceof InputError ? undefined : Promise.reject(error)),
        )
      : Promise.resolve(undefined),
});

export const needsRecogniser = ({ agentVoiced }: CallLog, ear: Ear): boolean =>
  agentVoiced.some((span) => hasSpeech(ear.clipOf(span)));

export const wordsThatLeft = (spans: readonly Voiced[]): string =>
  spans
    .map(({ heard, left = heard }) => left)
    .filter(Boolean)
    .join(' ');

/** The log gains what was heard, which also stands for the agent's words where no witness gave them. */
export async function hearCall(unheard: CallLog, ear: Ear): Promise<{ log: CallLog; audibility: Audibility }> {
  const agentVoiced = await Promise.all(
    unheard.agentVoiced.map(async (span): Promise<Voiced> => {
      const [heard, left] = await Promise.all([ear.wordsThatArrived(span), ear.wayBack && ear.wordsThatLeft(span)]);
      return { ...span, heard, left };
    }),
  );
  const replies = repliesOf({ ...unheard, agentVoiced }, durationMs(ear.left.whole));
  const audibility: Audibility = { replies: replies.length, unchecked: 0, faults: [] };
  for (const { atMs, spans, said, isCutOff, isInLentVoice } of replies) {
    if (isInLentVoice && spans.length > 0) continue;
    const clip = ear.clipOf({ startMs: atMs, endMs: spans.at(-1)?.endMs ?? atMs });
    const voicedMs = spans.reduce((sum, { startMs, endMs }) => sum + endMs - startMs, 0);
    const heard = wordsThatLeft(spans);
    // One fault decides the call, and each takes several hearings.
    const fault =
      audibility.faults.length > 0
        ? undefined
        : await faultOf({ said, clip, voicedMs, heard, isCutOff }, secondOpinions(ear));
    if (fault === 'unchecked') audibility.unchecked++;
    else if (fault) audibility.faults.push({ fault, at_ms: Math.round(atMs), said, heard });
  }
  const overheard = replies
    .flatMap(({ said, spans }) => (said === undefined ? spans : []))
    .flatMap(({ heard: text, endMs: atMs }): AgentEvent | [] =>
      text ? { type: 'said', text, atMs, witness: LISTENER } : [],
    );
  const events = [...unheard.events, ...overheard].sort((a, b) => a.atMs - b.atMs);
  return { log: { ...unheard, agentVoiced, events }, audibility };
}
