import { once } from 'node:events';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { encodeWav } from '../../src/audio/wav.js';
import { AGENT_TOPICS, TRANSCRIPTION_TOPIC } from '../../src/witnesses/livekit/agent-messages.js';
import { LIMITS } from '../../src/connectors/livekit/limits.js';
import { RoomCall } from '../../src/connectors/livekit/room-call.js';
import { canonicalHash } from '../../src/run/canonical.js';
import { startServer } from '../../src/livekit/server/local-server.js';
import { createRoom } from '../../src/livekit/server/rooms.js';
import { readTraces } from '../support/cli.js';
import { envWithoutLiveKit, noLiveKit } from '../support/livekit.js';
import { scratchDir } from '../support/scratch.js';
import { fixture } from '../support/signals.js';
import { filesIn, watch } from '../support/watched.js';
import { editEvidence, forge, textRun } from '../unit/verify/runs.js';

// Address space cannot be capped, as V8 reserves gigabytes of it. The heap is, and the peak in memory is checked.
const CAPS = { wrapper: ['prlimit', '--cpu=60'], env: { NODE_OPTIONS: '--max-old-space-size=256' } };
const MOST_PEAK_MB = 500;

const speech = await fixture();
const SECOND = Buffer.from(encodeWav({ ...speech, samples: speech.samples.slice(0, speech.sampleRateHz) }));
const claimingFourGb = () => {
  const wav = Buffer.from(SECOND);
  for (const offset of [4, 40]) wav.writeUInt32LE(0xffff_0000, offset);
  return wav;
};
const FILES = {
  'clip.wav': SECOND,
  'ears.mjs': 'export default () => "yes";',
  'agent.yaml': 'module: ./agent.mjs\ntools: sandboxed\n',
  'agent.mjs': 'export default () => ({ onText() {} });',
  'call.yaml': 'turns:\n  - say: Hello.\n',
};
const replay = (file = 'clip.wav', recogniser = 'ears.mjs') =>
  `replay ${file} --recogniser ${recogniser} --transport offline --out run`.split(' ');
const call = (rung = 1) => `call call.yaml --agent agent.yaml --rung ${rung} --transport offline --out run`.split(' ');
const campaign = (fields) => ({
  'plan.yaml': JSON.stringify({
    fixtures: ['clip.wav'],
    recogniser: 'ears.mjs',
    transport: 'offline',
    channels: ['clean'],
    ...fields,
  }),
});
const turns = (count, turn) => ({ 'call.yaml': JSON.stringify({ turns: Array(count).fill(turn) }) });
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const ALIAS_BOMB = upTo(12).map((n) => `a${n}: &a${n} [${Array(9).fill(n > 1 ? `*a${n - 1}` : 'x')}]`);
const ULAW_BYTES_AN_HOUR = 8000 * 3600;

/** A number stands for a file of so many bytes, which takes no room on the disk. */
async function runCapped(args, files = {}, cwd = scratchDir()) {
  for (const [name, content] of Object.entries({ ...FILES, ...files })) {
    writeFileSync(join(cwd, name), typeof content === 'number' ? '' : content);
    if (typeof content === 'number') truncateSync(join(cwd, name), content);
  }
  const run = await watch(args, { cwd, ...CAPS }).ended;
  expect(run.peakMb).toBeLessThan(MOST_PEAK_MB);
  return { ...run, dir: join(cwd, 'run') };
}

async function expectVoid(args, files, words) {
  const { code, output, dir } = await runCapped(args, files);
  expect(code, output).toBe(3);
  expect(readTraces(dir).map(({ verdict }) => verdict)).toEqual(['void']);
  expect(
    Object.values(filesIn(dir)).some((text) => text.includes(words)),
    output,
  ).toBe(true);
}

describe.skipIf(process.platform !== 'linux')('under a cap on memory and time', () => {
  test.each([
    ['a long clip', replay('long.ulaw'), { 'long.ulaw': 3 * ULAW_BYTES_AN_HOUR }, 'longer than 2:00:00'],
    ['a huge file', replay('huge.ulaw'), { 'huge.ulaw': 21e9 }, '20 GB'],
    ['a long text', [...replay(), '--text', 'a '.repeat(40_001)], {}, 'over 40,000 words'],
    ['a long channel', [...replay(), '--channel', Array(65).fill('gain').join()], {}, 'at most 64 steps'],
    [
      'a long play:',
      call(2),
      { ...turns(1, { play: 'long.ulaw' }), 'long.ulaw': 2 * ULAW_BYTES_AN_HOUR },
      'longer than 1:00:00',
    ],
    ['a long say:', call(), turns(1, { say: 'a '.repeat(2000) }), '2000'],
    ['hours of pauses', call(2), turns(1, { say: `Hello ${'[pause 60s]'.repeat(170)}` }), 'longer than 60 minutes'],
    ['hours of silence', call(), turns(200, { silenceMs: 600_000 }), 'longer than 60 minutes'],
    ['a large YAML file', call(), { 'call.yaml': 1e9 }, 'over 256 KB'],
    ['deep YAML', call(), { 'call.yaml': `turns: ${'['.repeat(100_000)}` }, /deep|nest/],
    ['an alias bomb', call(), { 'call.yaml': ALIAS_BOMB.join('\n') }, 'alias'],
    ['a large --repeat', [...call(), '--repeat', '1000000000'], {}, 'from 1 to 1000'],
    [
      'a large grid of calls',
      [...call(), '--repeat', '1000', ...upTo(201).flatMap((n) => ['--channel', `c${n}.yaml`])],
      Object.fromEntries(upTo(201).map((n) => [`c${n}.yaml`, `name: c${n}\nsteps: [mishear]`])),
      'the most is 200,000',
    ],
    ['a billion seeds', ['campaign', 'plan.yaml'], campaign({ seeds: 1e9 }), 'seeds'],
    [
      'a large campaign',
      ['campaign', 'plan.yaml'],
      campaign({ seeds: 100_000, channels: ['clean', 'pstn'] }),
      'the most is 100000',
    ],
    [
      'a fine sweep',
      ['campaign', 'plan.yaml'],
      campaign({
        channels: [
          Array(9)
            .fill(`gain:db=${upTo(20).join('|')}`)
            .join(),
        ],
      }),
      'over 1000 channels',
    ],
    ['a huge report', ['report', 'report.json'], { 'report.json': 1e9 }, 'over 530 MB'],
  ])('%s is refused', async (_, args, files, words) => {
    const { code, output } = await runCapped(args, files);
    expect(output).toMatch(words);
    expect(code, output).toBe(2);
  });

  test('a header that claims 4 GB gives the second that the file holds', async () => {
    const { code, output, dir } = await runCapped([...replay(), '--fail-on', 'never'], {
      'clip.wav': claimingFourGb(),
    });
    expect(code, output).toBe(0);
    const [{ audio_hashes: audio }] = readTraces(dir);
    expect(readFileSync(join(dir, 'evidence', `${audio[0].sha256}.wav`))).toHaveLength(44 + 2 * 16_000);
  });

  test.each([
    ['calls tools without end', 'for (;;) call.reportTool({ name: "a" })', 'over 500 messages in a second'],
    ['talks without end', 'for (;;) await call.say("Well.")', 'over 500 messages in a second'],
    ['gives a huge argument', 'call.reportTool({ name: "a", args: { a: "a".repeat(5e6) } })', 'over 4 MiB'],
    ['gives many large ones', 'for (;;) call.reportTool({ name: "a", output: "a".repeat(4e6) })', 'over 8 MiB'],
    [
      'gives a deep one',
      'call.reportTool({ name: "a", args: JSON.parse("[".repeat(99) + "]".repeat(99)) })',
      'over 64 deep',
    ],
    ['hears a book', 'call.reportHeard("a ".repeat(50_000))', 'more words than a call can hold'],
  ])('a call is void if its agent %s', (_, body, words) =>
    expectVoid(call(), { 'agent.mjs': `export default (call) => ({ async onText() { ${body}; } });` }, words),
  );

  test('a trial is void if its recogniser answers with a book', () =>
    expectVoid(replay(), { 'ears.mjs': 'export default () => "a ".repeat(50_000);' }, 'over 40,000 words'));

  test("a trial is void if its recogniser's line never ends", () =>
    expectVoid(replay('clip.wav', 'command:sh<ears.sh'), { 'ears.sh': 'yes | tr -d "\\n"' }, 'over 16 MiB'));

  test("a trial is void if its recogniser's body never ends", async () => {
    function* endless() {
      for (;;) yield Buffer.alloc(2 ** 16, ' ');
    }
    const server = createServer((request, response) =>
      request.resume().on('end', () => Readable.from(endless()).pipe(response)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    await expectVoid(replay('clip.wav', `http://127.0.0.1:${server.address().port}`), {}, 'over 16 MiB');
  });

  test('verify gives up on a stored regular expression that never ends', async () => {
    const dir = scratchDir();
    const agent = (line) => ({ onText: () => line.say(`${'ab'.repeat(40)}!`) });
    await textRun(dir, agent, {}, { turns: [{ say: 'Hello.', expect: { reply: '/placeholder/' } }] });
    forge(dir, ({ trials: [trial], configuration }) => {
      trial.evidence_sha256 = editEvidence(dir, trial, (text) => {
        const forged = text.replaceAll('/placeholder/', '/^([ab]+)+$/');
        configuration.sources[0].definition_hash = canonicalHash(JSON.parse(forged).definition);
        return forged;
      });
    });
    const { code, output } = await runCapped(['verify', dir]);
    expect(output).toMatch(/took\s+over\s+10\s+s/);
    expect(code).toBe(1);
  });
});

test("a transcript past the limit, sent through a real room, is the call's fault", async ({ skip }) => {
  skip(await noLiveKit());
  const server = await startServer();
  const room = new RoomCall(server, await createRoom(server), { rung: 1, attributes: {} }, LIMITS, envWithoutLiveKit());
  onTestFinished(() => room.close().then(server.stop));
  const sides = [
    await room.addCaller(AGENT_TOPICS),
    await room.addEndpoint('agent', { textTopics: [], byteTopics: [] }),
  ];
  await room.waitUntilJoined(() => sides.every(({ hasJoined, peerAttributes }) => hasJoined && peerAttributes));
  sides[1].send({ type: 'text', atMs: 0, topic: TRANSCRIPTION_TOPIC, text: 'a'.repeat(4_300_000) });
  await vi.waitUntil(() => room.fault, 120_000);
  expect(room.fault.message).toBe('the agent sent a message of over 4 MiB');
});
