import { z } from 'zod';
import { agentTrialSchema, callTrialSchema } from './call.js';
import { campaignFiguresSchema, campaignGateSchema } from './campaign.js';
import { redteamTrialSchema } from './redteam.js';
import { replayTrialSchema } from './replay.js';
import { REPORT_SCHEMAS } from './reports.js';
import {
  agentRecordSchema,
  attemptSchema,
  configurationSchema,
  rateSchema,
  reportHeadSchema,
  rtcSchema,
  summarySchema,
} from './run.js';

/** Written once, and referred to by these names. */
const DEFINITIONS = {
  replay_trial: replayTrialSchema,
  call_trial: callTrialSchema,
  redteam_trial: redteamTrialSchema,
  agent: agentRecordSchema,
  attempt: attemptSchema,
  channel_tallies: summarySchema.shape.channels,
  campaign_gate: campaignGateSchema,
  by_channel: campaignFiguresSchema.shape.by_channel,
  by_source: campaignFiguresSchema.shape.by_source,
  call_timing: agentTrialSchema.shape.timing,
  run_timing: campaignFiguresSchema.shape.timing,
  outcome: reportHeadSchema.shape.outcome,
  sources: configurationSchema.shape.sources,
  rate: rateSchema,
  rtc: rtcSchema,
};

/** What `schemas/report.schema.json` holds. */
export function reportJsonSchema(): object {
  for (const [id, schema] of Object.entries(DEFINITIONS)) z.globalRegistry.add(schema, { ...schema.meta(), id });
  const reports = z.union(Object.values(REPORT_SCHEMAS).flatMap((byKind) => Object.values(byKind)));
  return z.toJSONSchema(reports.meta({ title: 'The report of a Voicelane run' }), {
    target: 'draft-7',
    override({ jsonSchema }) {
      // A time has a pattern too, which needs no plug-in to check.
      delete jsonSchema.format;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}
