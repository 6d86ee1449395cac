// Fills the cache for the first replay. What fails here is tried again by the replay, which says why.
import { say } from '../dist/cli/terminal.js';
import { silentProgress } from '../dist/support/progress.js';
import { weightsNamed } from '../dist/speech/models/weights.js';
import { findServerBinary } from '../dist/livekit/server/binary.js';

// A bar would be torn by the compiler's lines.
const progress = { ...silentProgress, notice: say };

await Promise.allSettled([
  weightsNamed(undefined, { progress }),
  process.env.LIVEKIT_URL ? undefined : findServerBinary({ progress }),
]);
