import { type Clip, msToSamples } from '../../audio/clip.js';
import { energy } from '../../audio/level.js';

const FRAME_MS = 40;
const LOWEST_PITCH_HZ = 70;
const HIGHEST_PITCH_HZ = 420;
/** Noise through a speech codec reaches 0.6 now and then. */
const STEADY_CORRELATION = 0.7;
/** The pitch of a lone word glides, so that no frame of it repeats well. */
const GLIDING_CORRELATION = 0.45;
const LONE_WORD_FRAMES = 8;
/** Frames more than 6 dB under the loudest may be the background, which holds other people's voices. */
const FOREGROUND_SHARE = 0.25;

/** Whether the loud part of a clip holds a pitch, as vowels and hums do, and traffic and wind do not. */
export function hasSteadyPitch(clip: Clip): boolean {
  return foreground(clip).some((frame) => repeats(frame, STEADY_CORRELATION));
}

/** As `hasSteadyPitch`, and a sound as short as one word has the benefit of the doubt. */
export function isVoiced(clip: Clip): boolean {
  const frames = foreground(clip);
  const correlation = frames.length <= LONE_WORD_FRAMES ? GLIDING_CORRELATION : STEADY_CORRELATION;
  return frames.some((frame) => repeats(frame, correlation));
}

function foreground({ samples, sampleRateHz }: Clip): Clip[] {
  const size = msToSamples(FRAME_MS, sampleRateHz);
  const frames = Array.from({ length: Math.floor(samples.length / size) }, (_, i) =>
    samples.subarray(i * size, (i + 1) * size),
  );
  const loudest = Math.max(...frames.map(energy));
  return frames
    .filter((frame) => energy(frame) > loudest * FOREGROUND_SHARE)
    .map((samples) => ({ samples, sampleRateHz }));
}

/** A rumble is like itself at every short lag, so a likeness counts only after the frame has been unlike itself. */
function repeats({ samples: frame, sampleRateHz }: Clip, correlation: number): boolean {
  const [shortestLag, longestLag] = [sampleRateHz / HIGHEST_PITCH_HZ, sampleRateHz / LOWEST_PITCH_HZ];
  let hasDipped = false;
  for (let lag = 1; lag <= longestLag; lag++) {
    let product = 0;
    let early = 0;
    let late = 0;
    for (let i = lag; i < frame.length; i++) {
      product += frame[i]! * frame[i - lag]!;
      early += frame[i - lag]! ** 2;
      late += frame[i]! ** 2;
    }
    hasDipped ||= product < 0;
    if (hasDipped && lag >= shortestLag && product > correlation * Math.sqrt(early * late)) return true;
  }
  return false;
}
