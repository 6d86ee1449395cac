// Which tools the agents of a call have, and which of them are the framework's. The session says neither outright.
import type { AgentSession } from '@livekit/protocol';
import type { History } from './tool-calls.js';

const ALWAYS_BUILT_IN = ['lk_agents_cancel_task', 'lk_agents_get_running_tasks', 'send_dtmf_events'];
const CARD = ['decline_card_capture', 'restart_card_collection'];
/**
 * Names such as `confirm_address` may just as well be the agent's own. They are the framework's only in the task of
 * that id, or, as a subclass has another id, beside the first name of their list.
 */
const FAMILIES: readonly { readonly agentId?: string; readonly names: readonly string[] }[] = [
  { agentId: 'get_address_task', names: ['decline_address_capture', 'update_address', 'confirm_address'] },
  { agentId: 'get_email_task', names: ['decline_email_capture', 'update_email_address', 'confirm_email_address'] },
  { agentId: 'get_name_task', names: ['decline_name_capture', 'update_name', 'confirm_name'] },
  { agentId: 'get_dob_task', names: ['decline_dob_capture', 'update_dob', 'update_time', 'confirm_dob'] },
  {
    agentId: 'get_phone_number_task',
    names: ['decline_phone_number_capture', 'update_phone_number', 'confirm_phone_number'],
  },
  { agentId: 'get_card_number_task', names: [...CARD, 'update_card_number', 'confirm_card_number'] },
  { agentId: 'get_security_code_task', names: [...CARD, 'update_security_code', 'confirm_security_code'] },
  { agentId: 'get_expiration_date_task', names: [...CARD, 'update_expiration_date', 'confirm_expiration_date'] },
  { agentId: 'warm_transfer_task', names: ['connect_to_caller', 'decline_transfer', 'voicemail_detected'] },
  { names: ['get_running_tasks', 'cancel_task'] },
];
const DTMF_TOOLS = ['record_inputs', 'confirm_inputs'];

export class ToolLists {
  readonly #names = new Set<string>();
  readonly #byAgent = new Map<string, Set<string>>();

  /** Tools that the model's provider runs are in no list. */
  get names(): string[] {
    return [...this.#names].sort();
  }

  add(name: string): void {
    this.#names.add(name);
  }

  readInfo({ id, tools, chatCtx }: AgentSession.SessionResponse_GetAgentInfoResponse): void {
    this.#byAgent.set(id, new Set([...(this.#byAgent.get(id) ?? []), ...tools]));
    for (const name of tools) this.add(name);
    this.readHistory(chatCtx);
  }

  /** Python notes there each tool that an agent is given, those of the session and of MCP servers too. */
  readHistory(history: History): void {
    for (const { item } of history) {
      if (item.case === 'agentConfigUpdate') for (const name of item.value.toolsAdded) this.add(name);
    }
  }

  /** But for `end_call`, which is known by what it does. */
  isBuiltIn(name: string, argumentNames: readonly string[], lineAgentId = ''): boolean {
    // The news of a task's last call can come after that of the hand-off that it caused.
    const owners = [...this.#byAgent].filter(([, names]) => names.has(name)).map(([id]) => id);
    const agentId = owners.includes(lineAgentId) ? lineAgentId : (owners.at(-1) ?? lineAgentId);
    if (name === 'out_of_scope') return argumentNames.join() === 'task_ids';
    if (name === 'tool_search') return argumentNames.join() === 'query';
    if (DTMF_TOOLS.includes(name)) return agentId === 'get_dtmf_task';
    const listed = this.#byAgent.get(agentId) ?? new Set();
    const isPresent = (family: (typeof FAMILIES)[number]): boolean =>
      family.agentId === agentId ||
      (listed.has(family.names[0]!) && family.names.slice(1).some((sibling) => listed.has(sibling)));
    return (
      ALWAYS_BUILT_IN.includes(name) || FAMILIES.some((family) => family.names.includes(name) && isPresent(family))
    );
  }
}
