// Loads the code that an agent's file names.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Connector } from '../../connectors/connector.js';
import { causeOf } from '../../support/errors.js';
import type { Checked } from '../../support/yaml-file.js';
import type { Witness } from '../../witnesses/witness.js';

/** Called once for a run, with the variables of the agent's file and its folder. */
export type Maker<T> = (agent: {
  readonly env: Readonly<Record<string, string>>;
  readonly dir: string;
}) => T | Promise<T>;

type Place = Parameters<Maker<unknown>>[0] & Pick<Checked<unknown>, 'refuse'>;

const SHAPES = {
  module: '(call) => ({ onText })',
  connector: "() => ({ facts: { hasRealClock: true, carries: ['sound'] }, dial })",
  witness: "() => ({ name: 'backend', sees: ['tool'], watch })",
};
type Field = keyof typeof SHAPES;

async function loading<T>(field: Field, { env, refuse }: Place, fix: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const secrets = Object.values(env)
      .filter(Boolean)
      .sort((a, b) => b.length - a.length);
    const message = secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), String(error));
    throw refuse([field], `did not load (${causeOf(message)}). ${fix}`);
  }
}

export async function importFunction<T>(field: Field, given: string | T, place: Place): Promise<T> {
  if (typeof given !== 'string') return given;
  const path = resolve(place.dir, given);
  if (!existsSync(path)) throw place.refuse([field], `names ${path}, which does not exist. Check the path.`);
  const exported = await loading(
    field,
    place,
    `Check that node can import ${path}.`,
    () => import(pathToFileURL(path).href) as Promise<{ default?: T }>,
  );
  if (typeof exported.default === 'function') return exported.default;
  throw place.refuse([field], `has no default function. Give ${path} an "export default ${SHAPES[field]}".`);
}

async function make<T extends { close?(): unknown }>(
  field: Field,
  given: string | Maker<T>,
  place: Place,
  isWhole: (made: Partial<T>) => boolean,
): Promise<T> {
  const maker = await importFunction(field, given, place);
  const made = Object(
    await loading(field, place, 'Check its default function.', () => maker({ env: place.env, dir: place.dir })),
  ) as T;
  if (isWhole(made)) return made;
  await made.close?.();
  throw place.refuse([field], `does not make a ${field}. Its default export should be like ${SHAPES[field]}.`);
}

export const makeConnector = (given: string | Maker<Connector>, place: Place): Promise<Connector> =>
  make(
    'connector',
    given,
    place,
    (made) =>
      typeof made.dial === 'function' &&
      typeof made.facts?.hasRealClock === 'boolean' &&
      Array.isArray(made.facts.carries),
  );

export async function makeWitnesses(given: readonly (string | Maker<Witness>)[], place: Place): Promise<Witness[]> {
  const witnesses: Witness[] = [];
  const isWhole = (made: Partial<Witness>): boolean =>
    typeof made.watch === 'function' && /^[\w.-]{1,40}$/.test(made.name ?? '') && Array.isArray(made.sees);
  try {
    for (const each of given) witnesses.push(await make('witness', each, place, isWhole));
    return witnesses;
  } catch (error) {
    for (const witness of witnesses) await witness.close?.();
    throw error;
  }
}
