// The default recogniser beside the same weights in Transformers, which downloads them whole.
import { PARAKEET } from '../dist/speech/models/parakeet.js';
import { pythonListener } from './python.js';
import { beside } from './recognition.js';

export default async function transformers(context) {
  const row = await beside('parakeet', pythonListener('transformers', PARAKEET.repository), context);
  const values = row.values.map((ratio) => 1 / ratio);
  return [{ ...row, values, beside: 'ParakeetForTDT in Transformers', unit: 'times as fast', atLeast: 1.5 }];
}
