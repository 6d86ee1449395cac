// Channels, codecs, STOI and `degrade` beside audiomentations, FFmpeg and pystoi, on the same audio.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { concatSamples, fromPcm16, quantise, SPEECH_RATE_HZ, toPcm16 } from '../dist/audio/clip.js';
import { resample } from '../dist/audio/resample.js';
import { applyChannel, loadChannel, stoi, writeWav } from '../dist/index.js';
import { packagePath } from '../dist/support/paths.js';

const ROUNDS = 9;
/** Passes over the clips in one round, for work that would otherwise be too brief to time. */
const PASSES = 10;
const LONG_S = 600;
const ROOM = 'reverb:rt60Ms=500';
const CHAIN = `${ROOM},interference:ratioDb=10,noise:snrDb=15,bandpass,resample:rateHz=8000`;
const ONE_THREAD = Object.fromEntries(
  ['OMP', 'OPENBLAS', 'MKL', 'NUMBA'].map((library) => [`${library}_NUM_THREADS`, '1']),
);
const CODECS = [
  { work: 'G.711 round trip from 16 kHz', step: 'g711u', atLeast: 20, encoder: '-ar 8000', format: '-f mulaw', raw: '-ar 8000 -ac 1', settings: 'µ-law' },
  // Complexity 9 and constrained VBR are libopus's own defaults, which the opus step keeps.
  { work: 'Opus round trip', step: 'opus:bitrateKbps=24:packetMs=20', atLeast: 3, format: '-f ogg',
    encoder: '-c:a libopus -b:a 24k -frame_duration 20 -application voip -compression_level 9 -vbr constrained',
    settings: '24 kbit/s, constrained VBR, 20 ms frames, VoIP, complexity 9' },
]; // prettier-ignore

/** A side of a comparison does `work` on every item, and gives the seconds of one pass with its results. */
const side = (items, passes, work) => async () => {
  const results = [];
  const startedMs = performance.now();
  for (let pass = 0; pass < passes; pass++) for (const [i, item] of items.entries()) results[i] = await work(item);
  return { seconds: (performance.now() - startedMs) / 1000 / passes, results };
};

function startPython(python, paths) {
  const child = spawn(python, [packagePath('benchmarks', 'peers', 'timed.py'), ...paths], {
    env: { ...process.env, ...ONE_THREAD },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    side: (name, passes) => async () => {
      child.stdin.write(`${name} ${passes}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`${name} failed, as Python says above.`);
      const { seconds, results } = JSON.parse(value);
      return { seconds: seconds / passes, results };
    },
    close: () => child.stdin.end(),
  };
}

function ffmpegVersion() {
  const { error, stdout } = spawnSync('ffmpeg', ['-version'], { encoding: 'utf8' });
  if (!error && stdout.includes('--enable-libopus')) return /version n?([\d.]+|\S+)/.exec(stdout)[1];
  throw new Error('The signal benchmark needs ffmpeg on PATH, built with libopus. Install it, or name other parts.');
}

/** Through pipes and with formats stated, so that FFmpeg waits for no disk and probes nothing. */
function ffmpegRoundTrip(pcm, { encoder, format, raw = '' }) {
  const run = (from, to, input) =>
    execFileSync('ffmpeg', `-v error -filter_threads 1 -threads 1 ${from} -i - -threads 1 ${to} -`.split(/ +/), {
      input,
    });
  const plain = `-f s16le -ar ${SPEECH_RATE_HZ} -ac 1`;
  return run(`${format} ${raw}`, plain, run(plain, `${encoder} ${format}`, pcm));
}

/** Warms both sides up and checks that they agree on each clip, then takes turns at going first. */
async function race({ clips, ours, theirs, agree, note, ...row }, rounds) {
  const [our, their] = [await ours(), await theirs()];
  if (!clips.every((clip, i) => agree(our.results[i], their.results[i], clip))) {
    throw new Error(`${row.work}: Voicelane and ${row.beside} did not do the same work.`);
  }
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const seconds = new Map();
    for (const run of round % 2 ? [ours, theirs] : [theirs, ours]) seconds.set(run, (await run()).seconds);
    times.push(seconds);
  }
  const audioS = clips.reduce((sum, { samples }) => sum + samples.length / SPEECH_RATE_HZ, 0);
  const speed = (run) => Math.round(audioS / times.map((time) => time.get(run)).sort((a, b) => a - b)[rounds >> 1]);
  return {
    ...row,
    values: times.map((time) => time.get(theirs) / time.get(ours)),
    unit: 'times as fast',
    note: `${speed(ours)} times real time, against ${speed(theirs)}. ${note}`,
  };
}

async function codecRace(codec, clips, version) {
  const channel = await loadChannel(codec.step);
  const inputs = clips.map(({ samples }) => toPcm16(samples));
  return {
    work: codec.work,
    beside: `FFmpeg ${version}, run once a clip each way`,
    atLeast: codec.atLeast,
    ours: side(clips, 2, (clip) => applyChannel(clip, channel)),
    theirs: side(inputs, 1, (pcm) => ffmpegRoundTrip(pcm, codec)),
    agree({ clip }, bytes) {
      const samples = new Float32Array(clip.samples.length);
      samples.set(fromPcm16(new Int16Array(Uint8Array.from(bytes).buffer)).subarray(0, samples.length));
      return (stoi(clip, { ...clip, samples }) ?? 1) > 0.9;
    },
    note: `Both sides: ${codec.settings}. Most of FFmpeg's time is the start of its two processes.`,
  };
}

/** The clips end to end, over and over. */
function longRecording(clips) {
  const once = concatSamples(clips.map(({ samples }) => samples));
  const samples = new Float32Array(LONG_S * SPEECH_RATE_HZ).map((_, i) => once[i % once.length]);
  return { samples, sampleRateHz: SPEECH_RATE_HZ };
}

function runDegrade(input, output) {
  const args = [packagePath('bin', 'voicelane.js'), 'degrade', input, output, '--channel', CHAIN, '--json'];
  return JSON.parse(execFileSync(process.execPath, args, { stdio: 'pipe' })).files[0];
}

/** The files that timed.py takes. The response is that of our room, which our side builds afresh for each clip. */
async function writePeerFiles(dir, pairs, longPath) {
  const impulse = new Float32Array(SPEECH_RATE_HZ / 2).fill(0.5, 0, 1);
  const response = await applyChannel({ samples: impulse, sampleRateHz: SPEECH_RATE_HZ }, ROOM);
  const audio = [response.clip, ...pairs.flat()];
  const paths = audio.map((_, index) => join(dir, `signal-${index}.wav`));
  await Promise.all(audio.map((clip, index) => writeWav(paths[index], clip)));
  return paths.toSpliced(1, 0, packagePath('assets', 'talkers', 'john.wav'), longPath, join(dir, 'theirs.wav'));
}

export default async function measureSignal(context) {
  const version = ffmpegVersion();
  const clips = context.clips.map(({ clip }) => quantise(resample(clip, SPEECH_RATE_HZ)));
  const channel = await loadChannel(CHAIN);
  const pairs = await Promise.all(
    clips.map(async (clip) => [clip, quantise((await applyChannel(clip, channel)).clip)]),
  );
  const [long, longPath] = [longRecording(clips), join(context.scratchDir, 'long.wav')];
  await writeWav(longPath, long);
  const python = startPython(context.peerPython(), await writePeerFiles(context.scratchDir, pairs, longPath));
  const races = [
    {
      work: 'Reverb, second talker, noise, band-pass, resample to 8 kHz',
      beside: 'audiomentations',
      atLeast: 2,
      ours: side(clips, PASSES, (clip) => applyChannel(clip, channel)),
      theirs: python.side('audiomentations', PASSES),
      agree: ({ clip, measured }, length) =>
        Math.abs(clip.samples.length / 2 - length) <= 1 && Math.abs(measured.snr_db - 15) < 0.1,
      note: 'Voicelane also meters speech, talker and noise by P.56, and resamples back to 16 kHz.',
    },
    {
      work: '`degrade` with that chain on ten minutes, from start to exit',
      beside: 'audiomentations, warm, from file to file',
      atLeast: 1.5,
      clips: [long],
      ours: side([longPath], 1, (path) => runDegrade(path, join(context.scratchDir, 'ours.wav'))),
      theirs: python.side('audiomentations-file', 1),
      agree: ({ duration_ms, measured }, length) =>
        duration_ms === LONG_S * 1000 && length === long.samples.length / 2 && Math.abs(measured.snr_db - 15) < 0.1,
      note: "Our time includes Node's start and imports, and the peer's leaves out Python's.",
    },
    ...(await Promise.all(CODECS.map((codec) => codecRace(codec, clips, version)))),
    {
      work: 'STOI',
      beside: 'pystoi',
      atLeast: 5,
      ours: side(pairs, PASSES, ([clean, degraded]) => stoi(clean, degraded)),
      theirs: python.side('pystoi', 2),
      // Where there is too little speech for a score, pystoi gives 0.00001.
      agree: (our, their) => Math.abs((our ?? 0) - their) < 0.005,
      note: 'The scores agree within 0.005 on every clip.',
    },
  ];
  try {
    const rows = [];
    for (const one of races) rows.push(await race({ clips, ...one }, context.rounds ?? ROUNDS));
    return rows;
  } finally {
    python.close();
  }
}
