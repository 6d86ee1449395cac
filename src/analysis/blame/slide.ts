import pLimit from 'p-limit';
import type { Clip } from '../../audio/clip.js';
import { applyChannel } from '../../channel/apply.js';
import type { TypedStep } from '../../channel/chain-syntax.js';
import { align } from '../../measure/align.js';
import { attributedTerm, compareWith, type Comparison, type Reference } from '../../measure/reference.js';
import { speechSpans } from '../../audio/speech-presence.js';
import type { Progress } from '../../support/progress.js';
import type { Listener } from '../../speech/listener.js';
import { canLosePackets, isCodec, packetsOf, withoutLoss, withTrace } from './packets.js';
import type { BlameEvidence, Slide, SlideHit } from '../../records/blame.js';
import { channelOf } from '../../run/stored-run.js';

const G711: TypedStep = { name: 'g711u', options: { packetMs: 20 } };
const WORST_FIRST: readonly SlideHit['outcome'][] = ['wrong_value', 'changed', 'lost'];

/** The places, from 1, of the digits of `said` that are not in `heard`. A term with no digits has none. */
export function wrongDigits(said: string, heard = ''): number[] | undefined {
  const digitsOf = (text: string): string[] => text.match(/\d/g) ?? [];
  const [spoken, got] = [digitsOf(said), digitsOf(heard)];
  if (spoken.length === 0) return undefined;
  if (spoken.length === got.length) return spoken.flatMap((digit, index) => (digit === got[index] ? [] : index + 1));
  return align(spoken, got).flatMap((step) =>
    step.said !== undefined && spoken[step.said] !== got[step.heard ?? -1] ? step.said + 1 : [],
  );
}

/** Loses one burst of packets at a time, on the chain's codec alone, wherever the burst would touch speech. */
export async function slide(
  { clip, steps }: { clip: Clip; steps: readonly TypedStep[] },
  spoken: Reference,
  listener: Listener,
  { burstMs, maxHearings, progress }: { burstMs: number; maxHearings: number; progress: Progress },
): Promise<{ slide: Slide; words: NonNullable<BlameEvidence['slide']> }> {
  const codec = withoutLoss(steps.find(canLosePackets) ?? steps.find(isCodec) ?? G711);
  const packetMs = Number(codec.options.packetMs);
  const burst = Math.ceil(burstMs / packetMs);
  const { count } = (await packetsOf(clip, [codec]))[0]!;
  const spans = speechSpans(clip);
  const inSpeech = [...Array(count).keys()].filter((first) =>
    spans.some(({ startMs, endMs }) => first * packetMs < endMs && (first + burst) * packetMs > startMs),
  );
  const stride = Math.max(1, Math.ceil(inSpeech.length / maxHearings));
  const starts = inSpeech.filter((_, index) => index % stride === 0);
  const termsLosing = async (missing: number[]): Promise<Comparison['keyTerms']> => {
    // So many zeros that Opus expects the same loss as with no burst.
    const channel = await channelOf([withTrace(codec, missing, Math.max(count, 10 * burst) + burst)]);
    const { keyTerms } = compareWith(spoken, await listener.hear((await applyChannel(clip, channel)).clip));
    return keyTerms.filter(({ outcome }) => outcome !== 'added');
  };
  const baseline = await termsLosing([]);

  const task = progress.begin('Sliding a burst', starts.length);
  const limit = pLimit(listener.recogniser.concurrency ?? 1);
  const results = await Promise.all(
    starts.map((first) =>
      limit(() => termsLosing(Array.from({ length: burst }, (_, at) => first + at)).finally(() => task.advance(1))),
    ),
  ).finally(() => {
    limit.clearQueue();
    task.end();
  });

  const hits: { hit: SlideHit; said: string; heard?: string }[] = [];
  for (const [term, { outcome: withoutBurst }] of baseline.entries()) {
    if (withoutBurst !== 'kept') continue;
    for (const [position, first] of starts.entries()) {
      const { outcome, said = '', heard } = results[position]![term]!;
      if (outcome === 'kept' || outcome === 'added') continue;
      const [atMs, last] = [first * packetMs, hits.at(-1)];
      const goesOn = last?.hit.key_term === term + 1 && last.hit.to_ms === atMs - stride * packetMs;
      if (goesOn && last.heard === heard) last.hit.to_ms = atMs;
      else {
        const hit = { outcome, key_term: term + 1, digits: wrongDigits(said, heard), from_ms: atMs, to_ms: atMs };
        hits.push({ hit, said, heard });
      }
    }
  }
  const rank = ({ hit }: (typeof hits)[number]): number => WORST_FIRST.indexOf(hit.outcome);
  hits.sort((a, b) => rank(a) - rank(b) || a.hit.from_ms - b.hit.from_ms);
  return {
    slide: {
      codec: codec.name,
      burst_ms: burst * packetMs,
      step_ms: stride * packetMs,
      positions: starts.length,
      lost_without_burst: baseline.flatMap(({ outcome }, term) => (outcome === 'kept' ? [] : term + 1)),
      hits: hits.map(({ hit }) => hit),
    },
    words: hits.map(({ said, heard }) => attributedTerm(spoken, { said, heard })),
  };
}
