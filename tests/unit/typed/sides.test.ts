import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { encodeWav } from '../../../src/audio/wav.js';
import { prepareScript } from '../../../src/call/callers/script.js';
import { LocalSpeech } from '../../../src/speech/local-speech.js';
import { plannedSource } from '../../../src/call/planned.js';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { call } from '../../../src/commands/call.js';
import { campaign } from '../../../src/commands/campaign.js';
import { compare } from '../../../src/commands/compare.js';
import { degrade } from '../../../src/commands/degrade.js';
import { margin } from '../../../src/commands/margin.js';
import { replayTrial } from '../../../src/commands/replay-trial.js';
import { replay } from '../../../src/commands/replay.js';
import { verify } from '../../../src/commands/verify.js';
import { silentProgress } from '../../../src/support/progress.js';
import { findSources } from '../../../src/replay/sources.js';
import { fixture, powerAtDb, tone } from '../../support/signals.js';
import { bank, sha256 } from '../verify/runs.js';
import { filesOf } from './folder.js';

function stereoWav(left, right) {
  const wav = Buffer.from(
    encodeWav({
      ...left,
      samples: new Float32Array(2 * left.samples.length).map((_, i) => (i % 2 ? right : left).samples[i >> 1]),
    }),
  );
  wav.writeUInt16LE(2, 22);
  wav.writeUInt32LE(4 * left.sampleRateHz, 28);
  wav.writeUInt16LE(4, 32);
  return wav;
}

/** Half a second of speech, over a whistle that tells which side it is. */
const speech = (await fixture()).samples.subarray(4000, 12_000);
const party = (hz) => {
  const { samples, sampleRateHz } = tone(hz, { seconds: 0.5, amplitude: 0.1 });
  return { samples: samples.map((sample, i) => sample + speech.at(hz === 2000 ? i : -i - 1)), sampleRateHz };
};
const CALL = stereoWav(party(2000), party(3000));
const CUT = CALL.subarray(0, -400);

function sideOf(clip) {
  const leadDb = powerAtDb(clip, 2000) - powerAtDb(clip, 3000);
  return leadDb > 10 ? 'left' : leadDb < -10 ? 'right' : 'both';
}

const recogniser = { name: 'scripted', transcribe: async (clip) => sideOf(clip) };
const options = { transport: 'offline', recogniser };
const MANIFEST = 'file,side,text\ncall.wav,left,left\ncall.wav,right,right\ncall.wav,,both\n';

function listening() {
  const notices = [];
  const warnings = () => notices.filter((notice) => /cut short|sides/.test(notice));
  return { ...silentProgress, notice: (message) => notices.push(message), warnings };
}

describe('the sides of a recording', () => {
  test('are sources of their own, which verify, pair up and run again', async () => {
    const at = filesOf({ 'call.wav': CALL, 'manifest.csv': MANIFEST });
    const { report, evidence } = await replay(at(), { ...options, out: at('all') });
    const name = `sha256:${sha256(CALL)}`;
    expect(report.trials.map(({ id, source, copy }) => [source, copy, evidence[id].label, evidence[id].heard])).toEqual(
      [
        [`${name}:left`, undefined, 'call (left)', 'left'],
        [`${name}:right`, undefined, 'call (right)', 'right'],
        [name, undefined, 'call', 'both'],
      ],
    );
    expect((await verify(at('all'))).problems).toEqual([]);

    const { id } = report.trials[1];
    const right = await replay(at('call.wav'), { ...options, side: 'right', out: at('right') });
    expect(right.report.trials.map((trial) => trial.id)).toEqual([id]);
    expect(compare(at('all'), at('right')).pairs).toBe(1);
    const again = await replayTrial(at('all'), id, { recogniser, out: at('again') });
    expect(again.evidence[id].heard).toBe('right');
    expect(again.stages.filter(({ matches }) => !matches)).toEqual([]);
  });

  test('are chosen for a margin', async () => {
    const at = filesOf({ 'call.wav': CALL });
    const search = { ...options, channel: 'noise:snrDb=?', trials: 8, side: 'left', text: 'left', out: at('run') };
    const { report, labels } = await margin(at('call.wav'), search);
    expect([labels, report.trials[0].clean_wer]).toEqual([['call (left)'], 0]);
  });

  test('are chosen for a campaign, which does not go on with another', async () => {
    const at = filesOf({ 'call.wav': CUT, 'manifest.csv': MANIFEST });
    const run = (side) => campaign({ fixtures: at(), side }, { ...options, out: at('run') });
    expect((await run('right')).report.trials).toMatchObject([{ wer: 0, source_warnings: ['cut-short'] }]);
    rmSync(at('run/report.json'));
    await expect(run('left')).rejects.toThrow(/another|differ|changed/);
  });

  test("are chosen for a scenario's play", async () => {
    const at = filesOf({ 'call.wav': CALL });
    const scenarios = loadScenarios(['left', 'right'].map((side) => ({ turns: [{ play: at('call.wav'), side }] })));
    const speech = Object.assign(new LocalSpeech(), { speak: async () => party(2000) });
    const scripts = await Promise.all(scenarios.map((scenario) => prepareScript(scenario, 2, speech)));
    expect(scripts.map(({ turns }) => sideOf({ ...turns[0].cue, sampleRateHz: 16_000 }))).toEqual(['left', 'right']);
    expect(scenarios.map((it) => plannedSource(it, 2).definition.turns[0].action.side)).toEqual(['left', 'right']);
  });

  test('are refused where there are none', async () => {
    const at = filesOf({ 'mono.wav': encodeWav(party(2000)), 'manifest.csv': 'file,side,text\nmono.wav,left,\n' });
    await expect(replay(at(), options)).rejects.toThrow(/is mono/);
    expect(() => findSources([at()], { side: 'right' })).toThrow(/no row for the right side/);
    expect(() => findSources([filesOf({ 'manifest.csv': 'file,side,text\na.wav,agent,' })()])).toThrow(
      /line 2: the side/,
    );
    expect(() => loadScenarios([{ turns: [{ play: at('mono.wav'), side: 'left' }] }])).toThrow(/is mono/);
    expect(() => loadScenarios([{ turns: [{ say: 'Hello', side: 'left' }] }])).toThrow(/goes with play/);
    await expect(campaign({ agent: 'reference', scenarios: 'a', side: 'left' })).rejects.toThrow(/is for fixtures/);
  });
});

describe("the reader's warnings", () => {
  test('are in the record of a replay that has no progress', async () => {
    const at = filesOf({ 'call.wav': CUT });
    const { report } = await replay(at('call.wav'), { ...options, out: at('run') });
    expect(report.trials[0].source_warnings).toEqual(['cut-short', 'mixed-sides']);
    expect((await verify(at('run'))).problems).toEqual([]);
    const again = await replayTrial(at('run'), report.trials[0].id, {
      recogniser: options.recogniser,
      out: at('again'),
    });
    expect(again.report.trials[0].source_warnings).toEqual(['cut-short', 'mixed-sides']);
  });

  test("come once for a recording, and once for each of the channels' files", async () => {
    const at = filesOf({ 'call.wav': CUT, 'tv.wav': CUT, 'room.wav': CALL, 'manifest.csv': MANIFEST });
    const channels = [
      { steps: [{ noise: { file: at('tv.wav') } }, { reverb: { file: at('room.wav') } }] },
      { steps: [{ interference: { file: at('tv.wav') } }] },
    ];
    const progress = listening();
    await replay(at(), { ...options, channels, progress, out: at('run') });
    expect(progress.warnings()).toEqual(
      [
        /tv\.wav is cut short/,
        /tv\.wav differ/,
        /room\.wav differ/,
        /call\.wav is cut short/,
        /^call: .*--side left/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("come for a channel's file in degrade and in a call", async () => {
    const at = filesOf({ 'in.wav': encodeWav(party(2000)), 'tv.wav': CUT });
    const channel = { steps: [{ noise: { file: at('tv.wav') } }] };
    const [inDegrade, inCall] = [listening(), listening()];
    await degrade(at('in.wav'), at('out.wav'), { channel, progress: inDegrade });
    const agent = { module: bank, tools: 'sandboxed' };
    const calling = { agent, transport: 'offline', channels: [channel], progress: inCall, out: at('run') };
    await call({ turns: [{ play: at('in.wav') }] }, calling);
    expect(inDegrade.warnings()).toEqual([expect.stringContaining('cut short'), expect.stringContaining('differ')]);
    expect(inCall.warnings()).toEqual(inDegrade.warnings());
  });

  test('come once for a recording that scenarios share', async () => {
    const at = filesOf({ 'call.wav': CUT, 'a.yaml': 'turns: [play: call.wav]', 'b.yaml': 'turns: [play: call.wav]' });
    const [inCall, inCampaign] = [listening(), listening()];
    const speech = Object.assign(new LocalSpeech(undefined, { progress: inCall }), { speak: async () => party(2000) });
    for (const scenario of loadScenarios([at()])) await prepareScript(scenario, 2, speech);
    await campaign({ agent: 'reference', scenarios: at() }, { dryRun: true, progress: inCampaign });
    expect(inCall.warnings()).toEqual([expect.stringContaining('cut short'), expect.stringContaining('"side: left"')]);
    expect(inCampaign.warnings()).toEqual(inCall.warnings());
  });
});
