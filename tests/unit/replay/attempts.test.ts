import { expect, test } from 'vitest';
import { scaled, speechLevelDbov } from '../../../src/audio/level.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { silentProgress } from '../../../src/support/progress.js';
import { ClipTrials } from '../../../src/replay/clip-trials.js';
import { replayBatch } from '../../../src/replay/replay-sources.js';
import { findSources } from '../../../src/replay/sources.js';
import { EvidenceFolder } from '../../../src/run/evidence.js';
import { fixturePath } from '../../support/signals.js';

// The listener hears "now" for "no" in a clip that is turned far down, which is how these deliveries fail.
const recogniser = {
  name: 'scripted',
  transcribe: async (clip) =>
    speechLevelDbov(clip) < -50 ? 'Please do now cancel my order' : 'Please do not cancel my order',
};
const rtc = (ms) => ({ speech_concealed_ms: ms, speech_stretched_ms: 0 });
const quiet = (clip) => ({ ...clip, samples: scaled(clip.samples, 0.01) });
const DELIVERIES = {
  good: (clip) => ({ clip, rtc: rtc(0) }),
  'good, disturbed': (clip) => ({ clip, rtc: rtc(20) }),
  bad: (clip) => ({ clip: quiet(clip), rtc: rtc(0) }),
  'bad, disturbed': (clip) => ({ clip: quiet(clip), rtc: rtc(20) }),
  fault: () => ({ fault: 'the server died' }),
};

test.each([
  [['good'], ['good, disturbed'], 'pass', 'survives', ['counted']],
  [['good'], ['bad'], 'fail', 'dies', ['counted']],
  [['good'], ['bad, disturbed', 'good'], 'pass', 'survives', ['repeated', 'counted']],
  [['good'], ['bad, disturbed', 'bad, disturbed'], 'fail', 'dies', ['repeated', 'counted']],
  [['good'], ['fault', 'fault', 'good'], 'pass', 'survives', ['void', 'void', 'counted']],
  [['good'], ['fault', 'fault', 'fault'], 'void', 'untested', ['void', 'void', 'void']],
  [['good'], ['fault', 'fault', 'bad, disturbed'], 'void', 'untested', ['void', 'void', 'repeated']],
  [['fault', 'fault', 'good'], ['bad, disturbed', 'good'], 'pass', 'survives', ['repeated', 'counted']],
  [['bad, disturbed', 'good'], ['good'], 'pass', 'survives', ['counted']],
  [['bad'], ['good'], 'pass', 'untested', ['counted']],
  [['fault', 'fault', 'fault'], ['good'], 'void', 'untested', ['counted']],
])('a twin that comes %j and a trial that comes %j', async (twinScript, trialScript, verdict, status, outcomes) => {
  const [twinLeft, trialLeft] = [[...twinScript], [...trialScript]];
  const carry = async (outgoing) =>
    outgoing.map(({ clip }) => DELIVERIES[(speechLevelDbov(clip) > -28 ? twinLeft : trialLeft).shift()](clip));
  const rig = {
    connector: { name: 'livekit', versions: {}, carry },
    recogniser,
    folder: new EvidenceFolder([], () => {}),
    progress: silentProgress,
  };
  const plan = { channels: [await loadChannel('gain:db=-6')], seed: 1, language: 'en' };
  const clip = await ClipTrials.prepare(findSources([fixturePath('do-not-cancel')])[0], plan, rig);
  const finished = [];
  await replayBatch([clip], rig, (done) => finished.push(done));
  const [{ trial }, ...others] = finished;

  expect([trial.verdict, trial.phone_survival.status]).toEqual([verdict, status]);
  expect(trial.attempts.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(trial.clean_attempts.length).toBe(twinScript.length);
  expect([twinLeft, trialLeft, others]).toEqual([[], [], []]);
});
