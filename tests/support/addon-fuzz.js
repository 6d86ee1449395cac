// Calls everything that the addon exports with seeded bad arguments. An error is an answer; a crash or a hang is not.
// Prints each call before it is made, and at the end what was called and how many calls of each succeeded.
import { writeSync } from 'node:fs';
import fc from 'fast-check';
import { native } from '../../dist/support/native.js';

const [modelPath, audioPath] = process.argv.slice(2);
const addon = native();
const { constantFrom: one, record, tuple } = fc;

/** Usually one of `good`, so that calls get past the first check. */
const mostly = (good, bad) => fc.oneof({ arbitrary: one(...good), weight: 3 }, { arbitrary: bad, weight: 1 });
const absurd = one(0, -1, 1, 0.5, 65_535, 65_537, 2 ** 31, 2 ** 32 - 1, 1e300, NaN, Infinity, -Infinity, '8', null);
const number = (...good) => mostly(good, absurd);
const rate = number(8000, 16_000, 44_100, 48_000, 384_000, 1000);
const VALUES = [0, 0.5, -1, 1e-44, 1e5, 3e38, -3e38, NaN, Infinity, -Infinity];
const filled = (Type, lengths, values = VALUES) =>
  tuple(one(...lengths), fc.array(one(...values), { minLength: 1, maxLength: 3 })).map(([length, pattern]) =>
    Type.from({ length }, (_, index) => pattern[index % pattern.length]),
  );
const wrongType = one(undefined, [], new Uint8Array(3), new Float64Array(2), 'text');
const samplesOf = (...lengths) => fc.oneof({ arbitrary: filled(Float32Array, lengths), weight: 9 }, wrongType);
const samples = samplesOf(0, 1, 159, 160, 320, 320, 4801, 9600);
const flags = filled(Uint8Array, [0, 1, 1, 2, 2, 60], [0, 1, 255]);
const edge = (centreHz) => record({ centreHz: number(centreHz), widthHz: number(100) });
const codec = record({
  name: one('g711u', 'g711a', 'g722', 'g729', 'gsm', 'amr-nb', 'amr-wb', 'opus', 'opus', ''),
  bitsPerSecond: number(12_200, 12_650, 64_000),
  sampleRateHz: rate,
  frameMs: number(10, 20),
  fecLossPercent: number(undefined, 10),
});
const layout = record({
  coding: one(
    ...'u8 s16 s24 s24-low s32 f32 f64 ulaw alaw g722 gsm gsm-ms adpcm-ima adpcm-ms flac mp3 ogg x'.split(' '),
  ),
  startByte: number(0, 44),
  endByte: number(4000),
  blocks: record({
    sampleRateHz: rate,
    channels: number(1, 2),
    blockBytes: number(2, 33, 65, 256),
    blockFrames: number(1, 160, 320, 505),
    frames: number(1000),
  }),
});
const language = mostly(['en', undefined], one('', 'xx', 'e\0n', 1));

const FUNCTIONS = {
  addSamples: [samples, samples, number(undefined, 160)],
  noteSignal: [number(0, 2, 9, 15, 31, 32, 255)],
  takeSignal: [],
  bandpassTaps: [rate, edge(300), edge(3400)],
  compressAudio: [samples, rate, number(32_000)],
  concealFrames: [filled(Int16Array, [0, 80, 160, 4800], [0, 32_767, -32_768]), flags],
  limitVectorBits: [number(128, 256, 512)],
  missingCpuFeatures: [],
  opusVersion: [],
  powerSpectra: [samples, number(3, 64, 256), number(1, 128)],
  roundToPcm16: [samplesOf(0, 320, 320), filled(Int16Array, [0, 320, 320])],
  scaleSamples: [samples, number(2)],
  stoi: [samplesOf(0, 257, 9600, 9600), samplesOf(0, 257, 9600, 9600)],
  sumOfSquares: [samples],
};
/** The constructor's arguments, and then each member's. */
const CLASSES = {
  AudioFileDecoder: [[mostly([audioPath], one('', '\0')), layout], { shape: [], bytesRead: [], read: [], close: [] }],
  BandMeter: [[rate, number(300), number(3400)], { push: [samples], share: [] }],
  Codec: [
    [codec],
    {
      frameSamples: [],
      delaySamples: [],
      fecFrames: [],
      transmit: [samples, flags],
      encode: [samples],
      decode: [flags],
    },
  ],
  Convolver: [[samples, number(64, 256)], { process: [samples] }],
  Noise: [
    [
      filled(Uint32Array, [4, 4, 4, 0, 5], [0, 1, 2 ** 32 - 1]),
      fc.array(record({ pole: number(0.9), zero: number(0) })),
    ],
    { addTo: [samples] },
  ],
  Resampler: [[rate, rate], { lookaheadSamples: [], process: [samples] }],
  SpeechLevelMeter: [[rate], { push: [samples], level: [] }],
};

const succeeded = {};
const show = (_, value) => (ArrayBuffer.isView(value) ? `${value.length} of ${value.slice(0, 3).join()}` : value);
const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 1, numRuns });

async function attempt(name, args, call) {
  writeSync(1, `${name} ${JSON.stringify(args, show)}\n`);
  succeeded[name] ??= 0;
  try {
    const result = await call(...args);
    succeeded[name]++;
    return result;
  } catch {
    return undefined;
  }
}

const use = (name, object, member, args) =>
  attempt(`${name}.${member}`, args, () =>
    typeof object[member] === 'function' ? object[member](...args) : object[member],
  );

for (const [name, args] of Object.entries(FUNCTIONS)) {
  for (const drawn of draw(tuple(...args), 100)) await attempt(name, drawn, addon[name]);
}
for (const [name, [args, members]] of Object.entries(CLASSES)) {
  const calls = fc.oneof(...Object.entries(members).map(([member, types]) => tuple(one(member), tuple(...types))));
  const runs = ['AudioFileDecoder', 'Codec'].includes(name) ? 400 : 60;
  for (const [drawn, steps] of draw(tuple(tuple(...args), fc.array(calls, { maxLength: 6 })), runs)) {
    const object = await attempt(name, drawn, (...given) => new addon[name](...given));
    if (object) for (const [member, given] of steps) await use(name, object, member, given);
  }
}
addon.limitVectorBits(512);
const load = (path) => attempt('SpeechModel', [path], (given) => new addon.SpeechModel(given));
for (const path of ['', audioPath, `${audioPath}\0`, 1]) await load(path);
const model = await load(modelPath);
const lengths = [0, 1, 159, 4801, 30_000];
const finite = filled(Float32Array, lengths, [0, 0.5, -1, 1e-44, 1e6]);
const hearings = [...draw(tuple(samplesOf(...lengths), language), 20), ...draw(tuple(finite, language), 30)];
for (const args of hearings) await use('SpeechModel', model, 'transcribe', args);
await use('SpeechModel', model, 'facts', []);
writeSync(1, JSON.stringify(succeeded));
