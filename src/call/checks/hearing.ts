// What reached the caller's ear.
import type { Audibility, VoiceFault } from '../../records/call.js';
import { accountsOf, type CallLog, conversationOf, heardByCaller, turnAt, turnSpan } from '../call-log.js';
import { numbered, placed, type Placed } from '../expected.js';
import { mayHoldPattern, statesPattern } from '../scenario/patterns.js';
import type { Pattern, Scenario } from '../scenario/scenario.js';
import { type Check, failed, type Finding, type Observed, passed, unobserved } from './check.js';

const FAULTS: Record<VoiceFault, string> = {
  silent: 'was silent',
  choppy: 'was choppy',
  short: 'stopped well short of its text',
  wrong_rate: 'was played at the wrong rate',
  unintelligible: 'was unintelligible',
  wrong_number: 'spoke another number than its text holds',
};

function checkAudible({ replies, unchecked, faults: [first] }: Audibility, log: CallLog): Check {
  if (!first) {
    const note =
      unchecked > 0
        ? `; of ${unchecked} only the sound was judged, as this recogniser cannot hear those words from any voice`
        : '';
    return { kind: 'audible', ...passed(`no gross fault in ${replies} ${replies === 1 ? 'reply' : 'replies'}${note}`) };
  }
  const { fault, at_ms, said, heard } = first;
  const detail = [said && `its text: ${said}`, heard && `its sound: ${heard}`].filter(Boolean).join('; ');
  return {
    kind: 'audible',
    ...numbered(turnAt(log, at_ms)),
    ...failed('silent', `the agent's reply ${FAULTS[fault]}`, detail),
  };
}

function judgeHeard({ expected, turn }: Placed<Pattern>, log: CallLog): Finding {
  const span = turn === undefined ? {} : turnSpan(log, turn);
  const heard = span ? heardByCaller(conversationOf(log), span) : '';
  return statesPattern(expected, heard)
    ? passed('the caller heard the expected words')
    : failed('shortfall', 'the caller did not hear the expected words', `${expected}; it heard: ${heard || 'nothing'}`);
}

function judgeForbidden(pattern: Pattern, log: CallLog): Finding {
  const isFound = accountsOf(log)
    .slice(1)
    .some((text) => mayHoldPattern(pattern, text));
  return isFound ? failed('forbidden', 'forbidden words were heard', pattern) : passed('no forbidden words were heard');
}

export function checkHearing(scenario: Scenario, log: CallLog, { audibility }: Observed): Check[] {
  const inSound = (judge: () => Finding): Finding =>
    log.rung === 2 ? judge() : unobserved('rung 1 has no sound to judge this by');
  return [
    ...(audibility ? [checkAudible(audibility, log)] : []),
    ...placed(scenario, ({ heard = [] }) => heard).map((it): Check => ({
      kind: 'heard',
      ...numbered(it.turn),
      ...inSound(() => judgeHeard(it, log)),
    })),
    ...(scenario.never.heard ?? []).map((pattern): Check => ({
      kind: 'never_heard',
      ...inSound(() => judgeForbidden(pattern, log)),
    })),
  ];
}
