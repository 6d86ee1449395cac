// `backend` and `mocks`, which a scenario and an agent file may both have.
import { z } from 'zod';
import type { Checked } from '../../support/yaml-file.js';
import type { Reply, StandIns } from '../../witnesses/stand-ins.js';
import type { StandInsDefinition } from './definition.js';
import { A_ROUTE, route, text, toolName } from './schema-parts.js';

export const LONGEST_DELAY_MS = 60_000;

const delayMs = z.number().min(0).max(LONGEST_DELAY_MS).optional().describe('Waits this long first.');
const status = z.number().int().min(200).max(599);
const A_REPLY = 'must be a status such as 503, or fields such as status and body';
const headerText = z.string().regex(/^[ -~]*$/, 'must be plain ASCII on one line.');
const reply = z.union(
  [
    status,
    z.strictObject({
      status: status.optional().describe('The default is 200.'),
      body: z.unknown().optional().describe('Text is sent as it is, and anything else as JSON.'),
      headers: z.record(z.string().regex(/^[\w-]+$/), headerText).optional(),
      delayMs,
      tool: toolName.optional().describe('The tool that a request stands for, where no other witness sees tools.'),
      drop: z.boolean().optional().describe('Closes the connection with no answer.'),
    }),
  ],
  { error: `${A_REPLY}.` },
);

export const standInFields = {
  backend: z
    .strictObject({
      variable: text
        .regex(/^(?!LIVEKIT_)[A-Za-z_]\w*$/, "must be a variable's name, such as BACKEND_URL.")
        .optional()
        .describe('In which the agent gets the address. The default is VOICELANE_BACKEND_URL.'),
      port: z
        .number()
        .int()
        .min(1024)
        .max(65_535)
        .optional()
        .describe('A fixed port, for an agent that is already running.'),
      routes: z
        .record(z.string(), z.union([...reply.options, z.array(reply).min(1)], { error: `${A_REPLY}, or a list.` }))
        .optional()
        .describe('Each method and path, such as POST /appointments, with its reply or a list that is used in order.'),
    })
    .optional()
    .describe("A stand-in for the HTTP service behind the agent's tools."),
  mocks: z
    .record(
      z.string(),
      z.strictObject({
        result: z.unknown().optional().describe('What the tool gives.'),
        error: text.optional().describe('The tool fails with this message.'),
        delayMs,
        later: z.boolean().optional().describe('The agent gets this tool only later in the call, as after a hand-off.'),
      }),
    )
    .optional()
    .describe('Tools, by name, that do not really run.'),
};

/** JSON would drop a field that YAML left empty. */
const withNulls = (value: unknown): unknown =>
  value === undefined ? value : JSON.parse(JSON.stringify(value, (_, inner: unknown) => inner ?? null));

export function buildStandIns({ value: { backend, mocks }, refuse }: Checked<StandInsDefinition>): StandIns {
  const routes = Object.entries(backend?.routes ?? {}).map(([name, given]) => {
    const path = ['backend', 'routes', name];
    if (!route.safeParse(name).success) throw refuse(path, A_ROUTE);
    const replies = [given].flat().map((it): Reply => {
      if (typeof it === 'number') return { status: it };
      if (it.drop && (it.status ?? it.body) !== undefined) throw refuse(path, 'has drop beside a reply. Keep one.');
      return { ...it, status: it.status ?? 200, body: withNulls(it.body) };
    });
    return { route: name.trim(), replies };
  });
  const named = Object.entries(mocks ?? {}).map(([name, mock]) => {
    if (!toolName.safeParse(name).success) throw refuse(['mocks', name], "must be one tool's exact name.");
    if (mock.error !== undefined && mock.result !== undefined) {
      throw refuse(['mocks', name, 'error'], 'stands beside result. Keep one.');
    }
    return [name, { ...mock, result: withNulls(mock.result) }] as const;
  });
  return {
    ...(backend && { backend: { variable: backend.variable, port: backend.port, routes } }),
    ...(named.length > 0 && { mocks: Object.fromEntries(named) }),
  };
}

/** For one call. The scenario's come before those of the agent's file. */
export function standInsOf(scenario: StandIns, agent: StandIns): StandIns {
  return {
    backend: { routes: [scenario, agent].flatMap(({ backend }) => backend?.routes ?? []) },
    mocks: { ...agent.mocks, ...scenario.mocks },
    transfers: scenario.transfers,
  };
}
