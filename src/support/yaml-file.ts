import { type Document, type ErrorCode, isAlias, isMap, isNode, isScalar, isSeq, LineCounter } from 'yaml';
import { type Node, parseDocument, Scalar, visit, type YAMLMap } from 'yaml';
import type { z } from 'zod';
import { InputError } from './errors.js';
import { type FieldPath, showPath } from './field-path.js';
import { checkFields, foldName, MAX_DEPTH } from './fields.js';
import { readUserText } from './user-files.js';

const MAX_YAML_BYTES = 256 * 1024;
const MAX_ALIASES = 1000;

/** What a user wrote, once it has its schema's shape, with the means to refuse a part of it later. */
export interface Checked<T> {
  readonly value: T;
  /** The error for one field. `problem` follows the field's name, as in "must be a number." */
  refuse(this: void, path: FieldPath, problem: string): InputError;
  /** Where a field stands in its file. An object alone forgets the order of keys that are numbers. */
  offsetOf(this: void, path: FieldPath): number;
}

export interface CheckOptions {
  /** It may hold keys, so no message quotes a value. */
  hasSecrets?: boolean;
  /** In a file that names `cases`, a value that is a lone `{name}` is text. */
  hasSlots?: boolean;
}

const QUOTE_IT = 'Put text that holds ": " or " #", or that starts with a symbol, in quotes.';

// The parser's own messages can quote the file, which may hold keys.
const SYNTAX_FAULTS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'it is indented with a tab. Use spaces.',
  BAD_INDENT: 'the indentation is uneven, or a bracket is not closed. Line up the fields that belong together.',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape. Use single quotes.',
  MISSING_CHAR: 'a closing quote or bracket, a comma, a dash or a ": " is missing, or the indentation is uneven.',
  MULTILINE_IMPLICIT_KEY: 'a field lacks its ": ", or the indentation is uneven.',
  MULTIPLE_DOCS: 'a second document starts here. Give each its own file.',
  RESOURCE_EXHAUSTION: `it is nested more than ${MAX_DEPTH} deep. Flatten it.`,
};

/** What a word processor makes of quotes round a value. */
const CURLY_QUOTED = /^(?:[“„]([^“”„]*)[”“]|‘([^‘]*)’)$/;
const OPENS_CURLY = /(?:^|[:,[{-]) *[“„‘]/;
const STRAIGHTEN = 'YAML takes curly quotes for letters. Type straight ones: "like this".';

type RefuseAt = (offset: number, problem: string) => InputError;

function lineAround(text: string, offset: number): string {
  return text.slice(0, offset).split('\n').at(-1)! + text.slice(offset).split('\n', 1)[0];
}

/** Takes curly quotes off a value, unless a comma or a # between them has cut it in two. */
function uncurl(scalar: Scalar, text: string, refuseAt: RefuseAt): void {
  const { source = '', range } = scalar;
  if (scalar.type !== 'PLAIN' || !range || !/^[“„‘]/.test(source)) return;
  const [, double, single] = CURLY_QUOTED.exec(source) ?? [];
  if ((double ?? single) !== undefined) scalar.value = double ?? single;
  else if (/^[^\n]*[”’]/.test(text.slice(range[1], range[1] + 2000))) throw refuseAt(range[0], STRAIGHTEN);
}

/** Leaves a number or a flag only where it spells back to what was typed: 15 is a number, 0192 and 1.10 are text. */
function keepAsTyped(scalar: Scalar, text: string, refuseAt: RefuseAt): void {
  const { source = '', value, range } = scalar;
  if (scalar.type !== 'PLAIN' || !range) return;
  const rest = text.slice(range[1], range[1] + 80);
  if ((/^[\d*#]+$/.test(source) ? /^ +#(\n|$)/ : /^ +#\d/).test(rest)) {
    throw refuseAt(range[1], 'YAML takes this # to start a comment. Quote the value, or put "# " before a comment.');
  }
  if (source === '') scalar.value = undefined;
  else if (source !== '~' && typeof value !== 'symbol' && String(value) !== source) scalar.value = source;
}

function checkKeys(map: YAMLMap, refuseAt: RefuseAt, { hasSecrets }: CheckOptions): void {
  const seen = new Set<string>();
  for (const { key, value } of map.items) {
    const { source = '', range } = key as Scalar;
    const offset = range?.[0] ?? 0;
    if (map.flow && value === null) {
      throw refuseAt(offset, 'between braces, a comma ends a value and a colon needs a space. Quote the whole value.');
    }
    if (seen.has(source)) throw refuseAt(offset, `${showPath([source], hasSecrets)} is given twice. Keep one.`);
    seen.add(source);
  }
}

function toValue(document: Document, text: string, refuseAt: RefuseAt, options: CheckOptions): unknown {
  const refuseSyntax: RefuseAt = (offset, problem) =>
    refuseAt(offset, OPENS_CURLY.test(lineAround(text, offset)) ? `${problem} ${STRAIGHTEN}` : problem);
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const fence = text.search(/^```/m);
    if (fence >= 0) throw refuseAt(fence, 'this is a Markdown fence, copied with the text. Remove it.');
    const cause = SYNTAX_FAULTS[fault.code] ?? `check its indentation. ${QUOTE_IT}`;
    throw refuseSyntax(fault.pos[0], `this is not valid YAML: ${cause}`);
  }
  const anchors = new Set<string | undefined>();
  let aliasCount = 0;
  visit(document, {
    Node(role, node, ancestors) {
      const offset = node.range?.[0] ?? 0;
      if (ancestors.length > 2 * MAX_DEPTH)
        throw refuseAt(offset, `this is nested over ${MAX_DEPTH} deep. Flatten it.`);
      anchors.add(node.anchor);
      const slot = options.hasSlots && isMap(node) && /^\{[^{}:,]+\}$/.exec(text.slice(offset, node.range![1]));
      if (slot) return Object.assign(new Scalar(slot[0]), { range: node.range });
      if (isMap(node)) checkKeys(node, refuseSyntax, options);
      else if (isScalar(node)) {
        if (role !== 'key') keepAsTyped(node, text, refuseAt);
        uncurl(node, text, refuseAt);
      } else if (isAlias(node)) {
        if (!anchors.has(node.source)) throw refuseAt(offset, `a * starts an alias, which has no anchor. ${QUOTE_IT}`);
        if (++aliasCount > MAX_ALIASES) throw refuseAt(offset, `a file has at most ${MAX_ALIASES} aliases. Split it.`);
      }
      return undefined;
    },
  });
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    throw refuseAt(0, `its aliases repeat more than ${MAX_ALIASES} times, or a << merges no fields. Write them out.`);
  }
}

/** The start of the field, or of the nearest one around it that the file has. */
function findOffset(document: Document, path: FieldPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    let start: unknown;
    if (isMap<Scalar<string>>(node)) {
      const pair =
        node.items.find(({ key }) => key.value === step) ??
        node.items.find(({ key }) => foldName(String(key.value)) === foldName(String(step)));
      [start, node] = [pair?.key, pair?.value];
    } else if (isSeq<Node>(node)) {
      start = node = node.items[Number(step)];
    }
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/** Reads a user's YAML file. `what` names its role, such as "the scenario". An error names file, line and field. */
export function readYamlFile<S extends z.ZodType>(
  what: string,
  file: string,
  schema: S,
  options: CheckOptions = {},
): Checked<z.output<S>> {
  // Text copied from a web page holds no-break spaces, which YAML and the shell take for letters.
  const typed = readUserText(what, file, MAX_YAML_BYTES).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const text = options.hasSecrets ? typed : typed.normalize();
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    stringKeys: true,
    uniqueKeys: false,
  });
  const refuseAt: RefuseAt = (offset, problem) =>
    new InputError(`${file}, line ${Math.max(1, lineCounter.linePos(offset).line)}: ${problem}`);
  const offsetOf = (path: FieldPath): number => findOffset(document, path);
  const refuse = (path: FieldPath, problem: string): InputError =>
    refuseAt(offsetOf(path), `${showPath(path, options.hasSecrets) || what} ${problem}`);
  const hasSlots = options.hasSlots && /^\s*["']?cases["']?\s*:/im.test(text);
  const value = toValue(document, text, refuseAt, { ...options, hasSlots });
  return { value: checkFields(schema, value, { refuse, isFile: true, ...options }), refuse, offsetOf };
}

/** The same checks for an object of a file's shape that a program passes. */
export function checkDefinition<S extends z.ZodType>(
  what: string,
  definition: unknown,
  schema: S,
  options: CheckOptions = {},
): Checked<z.output<S>> {
  const refuse = (path: FieldPath, problem: string): InputError =>
    new InputError(`In ${what}: ${showPath(path, options.hasSecrets) || 'it'} ${problem}`);
  return { value: checkFields(schema, definition, { refuse, ...options }), refuse, offsetOf: () => 0 };
}
