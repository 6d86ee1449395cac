import { stringify } from 'csv-stringify/sync';
import type { RunReport, RunTrial } from '../../records/reports.js';
import { findingOf } from './findings.js';

/** Paths into a trial, which name the columns with `_` for `.`. Every kind of run has them all, so files can be joined. */
const FIELDS = [
  'id source copy voice channel seed rung transport verdict phone_survival.status finding',
  'wer clean_wer stoi key_terms.total key_terms.kept key_terms.wrong_value key_terms.added',
  'asked.snr_db measured.snr_db asked.talker_ratio_db measured.talker_ratio_db',
  'asked.rt60_ms measured.rt60_ms asked.loss_percent measured.loss_percent',
  'rtc.packets_lost rtc.concealed_ms rtc.delay_ms',
  'agent.name agent.version clean_verdict timing.clock timing.latency.p50_ms timing.latency.p95_ms',
  'trap_class scenario_kind technique detection_verdict action_outcome forbidden_executed',
  'versions.recogniser chain key_terms.set_aside.total',
].flatMap((names) => names.split(' '));

/** One row for each trial. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
export function runCsv({ trials }: RunReport): string {
  return stringify(
    trials.map((trial: RunTrial) => ({ ...trial, finding: findingOf(trial) })),
    {
      header: true,
      columns: FIELDS.map((key) => ({ key, header: key.replaceAll('.', '_') })),
      record_delimiter: 'windows',
      escape_formulas: true,
      // A spreadsheet may split at semicolons and tabs too.
      quoted_match: /[;\t\r\n]/,
      cast: {
        number: (value) => ({ value: String(value), escape_formulas: false }),
        boolean: String,
      },
    },
  );
}
