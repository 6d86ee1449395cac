"""A text-only worker whose model does as the caller says: "use book fail" calls the tool `book` with "fail"."""

import asyncio
import json
import os
import uuid

from livekit import api
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    Agent,
    AgentServer,
    AgentSession,
    APIStatusError,
    JobContext,
    RunContext,
    ToolError,
    cli,
    function_tool,
    get_job_context,
    llm,
    room_io,
)
from livekit.agents.beta.tools import EndCallTool
from livekit.agents.beta.workflows import GetEmailTask
from livekit.agents.llm import ToolFlag


class ScriptedStream(llm.LLMStream):
    async def _run(self):
        last = self.chat_ctx.items[-1]
        text = last.text_content if last.type == "message" and last.role == "user" else ""
        verb, name, how, *_ = [*text.split(), "", "", ""]
        reply_id = uuid.uuid4().hex[:8]

        def send(**delta):
            self._event_ch.send_nowait(llm.ChatChunk(id=reply_id, delta=llm.ChoiceDelta(role="assistant", **delta)))

        if verb in ("use", "stall"):
            arguments = json.dumps({"email": "a@example.com"} if "email_" in name else {"how": how} if how else {})
            send(tool_calls=[llm.FunctionToolCall(name=name, arguments=arguments, call_id=reply_id)])
            if verb == "stall":
                await asyncio.sleep(4)
        elif text == "break the model":
            send(content={}["tenant"])
        elif text == "lose the provider":
            raise APIStatusError("overloaded", status_code=503, retryable=False)
        elif text == "lose the network":
            raise ConnectionRefusedError(111, "Connect call failed")
        else:
            send(content=f"Got {text}." if text else "Noted.")


class ScriptedModel(llm.LLM):
    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return ScriptedStream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


async def work(ctx: RunContext, how: str) -> str | None:
    await ctx.update("working")
    await asyncio.sleep({"never": 600, "slow": 5}.get(how, 0.5))
    if how == "fail":
        raise ToolError("no table")
    return None if how == "quiet" else "booked"


@function_tool(on_duplicate="reject", flags=ToolFlag.CANCELLABLE)
async def book(ctx: RunContext, how: str):
    return await work(ctx, how)


@function_tool(on_duplicate="confirm")
async def hold(ctx: RunContext, how: str):
    return await work(ctx, how)


@function_tool(on_duplicate="replace", flags=ToolFlag.CANCELLABLE)
async def swap(ctx: RunContext, how: str):
    return await work(ctx, how)


@function_tool
async def transfer():
    with open("ledger", "a") as ledger:
        ledger.write("transfer\n")
    return "sent"


@function_tool
async def hang_up():
    await get_job_context().delete_room()
    await asyncio.sleep(1)


@function_tool
async def ring(how: str):
    job = get_job_context()
    if how == "cold":
        await job.transfer_sip_participant(await job.wait_for_participant(), "tel:+15555550142")
    else:
        leg = api.CreateSIPParticipantRequest(
            room_name=job.room.name, sip_trunk_id="ST_1", sip_call_to="+15555550142", wait_until_answered=True
        )
        await job.api.sip.create_sip_participant(leg)
    return "rung"


@function_tool
async def refund():
    return "refunded"


@function_tool
async def upgrade():
    return "upgraded"


@function_tool
async def opening_hours():
    return "nine to five"


@function_tool
async def confirm_address():
    """The agent's own, though a built-in task has a tool of this name."""
    return "confirmed"


class Desk(Agent):
    def llm_node(self, chat_ctx, tools, model_settings):
        if getattr(chat_ctx.items[-1], "text_content", "") == "break the node":
            raise ValueError("no such prompt")
        return Agent.default.llm_node(self, chat_ctx, tools, model_settings)

    @function_tool
    async def hand_over(self):
        return Agent(instructions="refunds", tools=[refund]), "handed over"

    @function_tool
    async def learn(self):
        await self.update_tools([*self.tools, upgrade])
        return "learnt"

    @function_tool
    async def ask_email(self):
        return (await GetEmailTask(require_confirmation=False)).email_address


server = AgentServer(
    load_fnc=lambda: 0.0, num_idle_processes=1, initialize_process_timeout=60, host="127.0.0.1", port=0
)


@server.rtc_session()
async def answer(ctx: JobContext):
    await ctx.connect()
    caller = await ctx.wait_for_participant()
    if caller.attributes.get("test.mode") == "crash":
        raise KeyError(f"tenant {os.environ['PROVIDER_API_KEY']}")
    session = AgentSession(
        llm=ScriptedModel(),
        vad=None,
        tools=[opening_hours],
        turn_handling={"turn_detection": "manual", "interruption": {"mode": "vad"}},
    )
    tools = [book, hold, swap, transfer, ring, hang_up, confirm_address, EndCallTool(), llm.ProviderTool(id="web_search")]
    await session.start(
        Desk(instructions="desk", tools=tools),
        room=ctx.room,
        room_options=room_io.RoomOptions(audio_input=False, audio_output=False),
    )
    session.say(f"Hello. Job {ctx.job.metadata or 'none'}. Room {ctx.job.room.metadata or 'none'}.")


if __name__ == "__main__":
    cli.run_app(server)
