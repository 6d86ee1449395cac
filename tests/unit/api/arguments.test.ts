import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as api from '../../../src/index.js';
import { showPath } from '../../../src/support/field-path.js';
import { createTest } from '../../../src/vitest/index.js';
import { tone } from '../../support/signals.js';

const noop = () => {};
const path = 'no/such/path';
const clip = { samples: new Float32Array(8), sampleRateHz: 8000 };
const channel = { name: 'line', steps: [] };
const recogniser = { name: 'mine', version: '1', transcribe: noop, close: noop };
const long = { progress: { notice: noop, begin: noop }, signal: new AbortController().signal };
const hearing = { ...long, recogniser, recogniserModel: 'm', modelDir: path };
const outputs = { ...long, junit: path, markdown: noop, csv: path, evidence: true, page: true, out: path };
const run = { ...outputs, channels: [channel], seed: 1, transport: 'offline', remote: false, modelDir: path };
const calling = { ...run, agent: path, rung: 1, repeat: 1, concurrency: 1, recogniser };
const judging = { ...run, ...hearing, failOn: 'dies', blame: true, shrink: true, maxHearings: 1 };
const replaying = { ...judging, text: 'a', side: 'left', expect: ['a'], language: 'en' };
const line = { seed: 1, speechLevelDbov: -26 };
const frames = { channel, options: { ...line, sampleRateHz: 8000 } };
const reading = { ...long, side: 'left', onWarning: noop, longest: { ms: 1, reason: 'r' } };

/** Arguments of the right types. No function is run with them: one is always spoilt first. */
const ASYNC = {
  redteamCorpus: { file: 'rows.jsonl', options: { split: 'test', sample: 1, minRecall: 1, sandbox: true, id: ['a'] } },
  scenario: { source: 'run', options: { out: 'a.yaml', trial: 'a', side: 'left' } },
  voices: { options: { language: 'de' } },
  addFixtures: {
    dir: path,
    source: {
      ...{ speak: 'a', voice: 'john', speed: 1, import: [path], side: 'left', keepNames: true, record: 'room' },
      ...{ participant: 'p', duration: 1, wait: 1, remote: false, run: path, trial: 't', stage: 's' },
    },
    options: {
      ...{ ...hearing, name: 'n', text: 'a', expect: ['a'], from: 0, to: 1, split: true, pauseMs: 700 },
      ...{ origin: 'o', licence: 'MIT', language: 'en', force: true, draft: false },
    },
  },
  applyChannel: { clip, channel, options: line },
  blame: {
    dir: path,
    options: {
      ...hearing,
      trials: ['t'],
      shrink: true,
      slide: true,
      burstMs: 1,
      maxHearings: 1,
      out: path,
      files: [path],
    },
  },
  call: { scenarios: [path], options: calling },
  campaign: {
    file: path,
    options: {
      ...outputs,
      failOn: 'dies',
      dryRun: true,
      shard: '1/2',
      workers: 1,
      queue: 'q',
      recogniser,
      detector: noop,
    },
  },
  checkFixtures: { dir: path, options: { refresh: true, language: 'en' } },
  createFrameProcessor: frames,
  createFrameStream: frames,
  createOperator: frames,
  degrade: { input: path, output: path, options: { ...long, ...line, channel, side: 'left' } },
  doctor: { options: { ...long, fetch: false, remote: false, modelDir: path } },
  loadChannel: { channel, options: { baseDir: path } },
  margin: {
    sources: [path],
    options: { ...replaying, channel: 'noise', from: 1, to: 2, rate: 1, trials: 1, minMargin: 1, agent: path },
  },
  merge: { dirs: [path], options: outputs },
  openRecogniser: { recogniser, options: { ...long, modelDir: path, language: 'en', model: 'm', timeoutMs: 1 } },
  play: { path, options: { ...reading, channel, seed: 1 } },
  readAudio: { path, options: reading },
  redteamRun: { options: { ...calling, suite: 'none', only: ['a'], scripts: [path], detector: noop } },
  replay: { paths: [path], options: replaying },
  replayTrial: { dir: path, id: 't', options: { ...judging, files: [path] } },
  report: { path, options: { ...long, junit: path, markdown: path, csv: path, evidence: true, out: path } },
  server: { options: { ...long, port: -1 } },
  verify: { dir: path, options: { scenarios: path, metadataOnly: true } },
  worker: { options: { ...hearing, queue: 'q', agent: path, remote: false, stallSeconds: 1, detector: noop } },
  writeWav: { path, clip },
};
const SYNC = {
  init: { dir: path },
  compare: { oldPath: path, newPath: path, options: { strict: true, junit: path, markdown: path } },
  compareTexts: { options: { said: 'a', heard: 'a', keyTerms: ['a'], language: 'en' } },
  createSynthesiser: { options: { ...long, modelDir: path } },
  createTest: { options: { agent: path, transport: 'offline', remote: false, recogniser, language: 'en', seed: 1 } },
  readReport: { path },
  redteamSmoke: { options: { progress: long.progress, scenarios: path, out: path } },
  speechLevelDbov: { clip },
  stoi: { clean: clip, degraded: clip },
};
const functions = { ...api, createTest };

const VALUES = {
  string: fc.string(),
  number: fc.integer(),
  boolean: fc.boolean(),
  function: fc.constant(noop),
  array: fc.array(fc.jsonValue({ maxDepth: 1 })),
  object: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 1 })),
  never: fc.oneof(fc.bigInt(), fc.constantFrom(NaN, Infinity, Symbol('s'))),
  null: fc.constant(null),
};
/** The fields that take more than one kind of value. */
const UNIONS = [
  [/(channel|channels\[0\]|recogniser|agent|^file|(scenarios|sources)\[0\])$/, ['string', 'object']],
  [/^(scenarios|sources)$/, ['string', 'object']],
  [/^paths$|\.import$/, ['string']],
  [/\.(junit|markdown|csv|detector)$/, ['string', 'function']],
  [/\.(from|to|duration|wait)$/, ['string']],
];
const kindOf = (value) => (Array.isArray(value) ? 'array' : typeof value);

/** Each part of a value, with a function that gives the whole with that part replaced. */
function* partsOf(value, at = []) {
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return;
  for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const put = (other) => Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: other });
    yield { field: showPath([...at, key]), example: inner, put };
    for (const part of partsOf(inner, [...at, key])) yield { ...part, put: (other) => put(part.put(other)) };
  }
}

async function refusalOf(name, args) {
  const caught = (error) => error;
  // Outside the `try`, so that an async function that throws at once fails the test.
  if (name in ASYNC) return functions[name](...args).then(noop, caught);
  try {
    functions[name](...args);
  } catch (error) {
    return error;
  }
}

test('every exported function that takes an argument is tried', () => {
  const names = Object.keys(functions).filter((name) => typeof functions[name] === 'function' && !/Error$/.test(name));
  expect(names.sort()).toEqual(['channels', ...Object.keys({ ...ASYNC, ...SYNC })].sort());
});

test.each(Object.entries({ ...ASYNC, ...SYNC }))('%s names whichever field has the wrong type', async (name, args) => {
  let seed = 0;
  for (const { field, example, put } of partsOf(args)) {
    const allowed = [kindOf(example), ...UNIONS.flatMap(([fields, kinds]) => (fields.test(field) ? kinds : []))];
    for (const kind of Object.keys(VALUES).filter((kind) => !allowed.includes(kind))) {
      for (const wrong of fc.sample(VALUES[kind], { seed: ++seed, numRuns: 2 })) {
        const error = await refusalOf(name, Object.values(put(wrong)));
        expect(error, `${field} = ${fc.stringify(wrong)}`).toBeInstanceOf(api.InputError);
        expect(error.message).toContain(`${name}: ${field} must be `);
      }
    }
  }
  expect(seed).toBeGreaterThan(0);
});

describe('the message', () => {
  test.each([
    ['compareTexts', [], 'options must be an object, not undefined'],
    ['compareTexts', ['said', 'heard'], 'options must be an object, not a string'],
    ['compareTexts', [{ said: 'a' }], 'options.heard must be a string, not undefined'],
    ['replay', [], 'paths must be a string or an array, not undefined'],
    ['replay', [path, { signal: {} }], 'options.signal must be an AbortSignal, not an object'],
    ['replay', [path, { channels: [{}] }], 'options.channels[0].steps must be an array, not undefined'],
    ['call', [path, {}], 'options.agent must be a string or an object, not undefined'],
    ['merge', [[path], {}], 'options.out must be a string, not undefined'],
    ['degrade', [path, path, {}], 'options.channel must be a string or an object, not undefined'],
    ['createOperator', ['pstn', {}], 'options.sampleRateHz must be a number, not undefined'],
    ['addFixtures', [path, { speak: undefined }], 'source.speak must be a string, not undefined'],
    ['addFixtures', [path, { run: path }], 'source.trial must be a string, not undefined'],
    ['stoi', [clip, { ...clip, samples: [0] }], 'degraded.samples must be a Float32Array, not an array'],
    ['readReport', ['a\0b'], 'path must be a string with no NUL in it, not a string'],
  ])('of %s, case %#', async (name, args, message) => {
    expect((await refusalOf(name, args)).message).toBe(`${name}: ${message}.`);
  });
});

test('options that are undefined or unknown are let through, and a loaded channel stays itself', async () => {
  const loaded = await api.loadChannel('pstn', { baseDir: undefined });
  expect(await api.loadChannel(loaded)).toBe(loaded);
  const input = tone(440, { seconds: 0.1 });
  const { clip: output } = await api.applyChannel(input, loaded, { seed: undefined, channels: 2 });
  expect(output.samples).toHaveLength(input.samples.length);
});

test('what a function gives refuses wrong arguments too', async () => {
  const [opened, synthesiser] = [await api.openRecogniser(recogniser), api.createSynthesiser()];
  await expect(opened.transcribe()).rejects.toThrow(api.InputError);
  await expect(synthesiser.speak(15)).rejects.toThrow(api.InputError);
});
