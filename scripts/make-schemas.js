// Writes the JSON Schemas from the zod schemas. Build first.
import { writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { scenarioSchema } from '../dist/call/scenario/schema.js';
import { agentSchema } from '../dist/call/agent/agent-file.js';
import { campaignSchema } from '../dist/campaign/file.js';
import { editorSchema } from '../dist/support/fields.js';
import { packagePath } from '../dist/support/paths.js';
import { reportJsonSchema } from '../dist/records/json-schema.js';
import { smokeJsonSchema } from '../dist/redteam/smoke/json-schema.js';
import { scriptFileSchema } from '../dist/redteam/suite/schema.js';

const schemas = {
  scenario: editorSchema(scenarioSchema),
  agent: editorSchema(agentSchema),
  campaign: editorSchema(campaignSchema),
  'redteam-script': editorSchema(scriptFileSchema),
  report: reportJsonSchema(),
  'smoke-contract': smokeJsonSchema(),
};

for (const [name, schema] of Object.entries(schemas)) {
  const filepath = packagePath('schemas', `${name}.schema.json`);
  const options = { ...(await resolveConfig(filepath)), filepath };
  writeFileSync(filepath, await format(JSON.stringify(schema), options));
}
