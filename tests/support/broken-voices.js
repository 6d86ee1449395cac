// The ways in which a synthesiser or an audio path goes wrong. Each takes and gives 16 kHz samples.
const MS = 16;
const SYLLABLE = 120 * MS;

const atRate = (factor) => (samples) =>
  Float32Array.from({ length: (samples.length - 1) / factor }, (_, at) => {
    const [whole, part] = [Math.floor(at * factor), (at * factor) % 1];
    return samples[whole] * (1 - part) + samples[whole + 1] * part;
  });

export const BREAKAGES = {
  silent: (samples) => samples.map(() => 0),
  'losing frames': (samples) => samples.map((sample, at) => (at % (140 * MS) < 80 * MS ? sample : 0)),
  stuttering: (samples) =>
    Float32Array.from({ length: 1.5 * samples.length }, (_, at) => {
      const [burst, within] = [Math.floor(at / (300 * MS)), at % (300 * MS)];
      return within < 200 * MS ? (samples[burst * 200 * MS + within] ?? 0) : 0;
    }),
  'cut short': (samples) => samples.slice(0, 0.45 * samples.length),
  '24 kHz played at 16': atRate(2 / 3),
  '16 kHz played at 24': atRate(3 / 2),
  garbled: (samples) =>
    samples.map((_, at) => samples[at - (at % (3 * SYLLABLE)) + 3 * SYLLABLE - 1 - (at % (3 * SYLLABLE))] ?? 0),
};
