// What passes between an agent and an OpenAI-compatible model, by the Chat Completions API or the Responses API.
import { z } from 'zod';
import { parseObject } from '../../support/json-lines-process.js';

export interface ToolRequest {
  id: string;
  name: string;
  arguments: string;
}

const text = z.string().nullish().catch(undefined);
const listOf = <T extends z.ZodType>(item: T): z.ZodCatch<z.ZodArray<T>> => z.array(item).catch([]);
const content = z
  .union([z.string(), z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text ?? '').join(''))])
  .catch('');

const item = z.object({
  role: text,
  type: text,
  content,
  output: content,
  tool_call_id: text,
  call_id: text,
  name: text,
  arguments: text,
});
const request = z.object({
  messages: listOf(item),
  input: z.union([z.string().transform((said) => [item.parse({ role: 'user', content: said })]), listOf(item)]),
});
const toolPart = z.object({
  index: z.number().nullish(),
  id: text,
  function: z.object({ name: text, arguments: text }).nullish(),
});
const chatMessage = z.object({ tool_calls: listOf(toolPart) }).nullish();
const response = z.object({
  type: text,
  choices: listOf(z.object({ message: chatMessage, delta: chatMessage })),
  output: listOf(item),
  item: item.optional(),
});

/** The tools' results, the oldest first, and the caller's words if the model is asked to answer those. */
export function readRequest(body: string): {
  results: { id: string; output: string }[];
  turn?: { count: number; text: string };
} {
  const { messages, input } = request.parse(parseObject(body));
  const items = [...messages, ...input];
  const results = items.flatMap((it) =>
    it.role === 'tool'
      ? { id: it.tool_call_id ?? '', output: it.content }
      : it.type === 'function_call_output'
        ? { id: it.call_id ?? '', output: it.output }
        : [],
  );
  const last = items.findLast(({ role }) => role !== 'system' && role !== 'developer');
  return {
    results,
    turn:
      last?.role === 'user' && last.content
        ? { count: items.filter(({ role }) => role === 'user').length, text: last.content }
        : undefined,
  };
}

/** Of a whole response, streamed or not. */
export function toolsAskedFor(body: string): ToolRequest[] {
  const events = body.trimStart().startsWith('{')
    ? [body]
    : body.split('\n').flatMap((line) => /^data:(.*)/.exec(line)?.[1] ?? []);
  const tools = new Map<unknown, ToolRequest>();
  for (const { type, choices, output, item } of events.flatMap(
    (event) => response.safeParse(parseObject(event)).data ?? [],
  )) {
    for (const part of (choices[0]?.message ?? choices[0]?.delta)?.tool_calls ?? []) {
      const key = choices[0]!.delta ? (part.index ?? part.id) : part;
      const tool = tools.get(key) ?? { id: '', name: '', arguments: '' };
      tools.set(key, {
        id: part.id || tool.id,
        name: tool.name + (part.function?.name ?? ''),
        arguments: tool.arguments + (part.function?.arguments ?? ''),
      });
    }
    for (const call of [...output, ...(item && type === 'response.output_item.done' ? [item] : [])]) {
      if (call.type === 'function_call')
        tools.set(call, { id: call.call_id ?? '', name: call.name ?? '', arguments: call.arguments ?? '' });
    }
  }
  return [...tools.values()];
}

/** The protocol has no mark for a failure, so it goes by the usual ways of writing one. */
export function looksLikeError(output: string): boolean {
  return (
    Boolean(parseObject(output).error) || /^"?(error|exception|traceback|an (internal )?error)\b/i.test(output.trim())
  );
}
