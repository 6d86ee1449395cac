import { sha256Hex } from '../hash.js';
import { REPORT_FILE, TRACES_FILE } from '../run/layout.js';

/** What `sha256sum report.json traces.jsonl | sha256sum` prints. */
export function digestOf(report: Buffer, traces: Buffer): string {
  return `sha256:${sha256Hex(`${sha256Hex(report)}  ${REPORT_FILE}\n${sha256Hex(traces)}  ${TRACES_FILE}\n`)}`;
}

/** Undefined for what is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
