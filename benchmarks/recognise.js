// Recognition alone: the default recogniser hears the files that are named, as many at once as in a campaign.
import pLimit from 'p-limit';
import { readAudio } from '../dist/audio/files.js';
import { openRecogniser } from '../dist/speech/open-recogniser.js';

const recogniser = await openRecogniser();
const limit = pLimit(recogniser.concurrency);
await limit.map(process.argv.slice(2), async (path) => recogniser.transcribe(await readAudio(path)));
await recogniser.close();
