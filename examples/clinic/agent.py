"""A clinic's booking line, as a LiveKit worker that takes text and needs no key: python agent.py start"""

import asyncio
import json
import os
import uuid

from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    Agent,
    AgentServer,
    AgentSession,
    JobContext,
    ToolError,
    cli,
    function_tool,
    get_job_context,
    llm,
    room_io,
    utils,
)
from livekit.agents.beta.tools import EndCallTool

from receptionist import Receptionist, Use

NURSE = "tel:+15555550142"
PATIENCE_S = 5


async def ask_backend(method, path, **request):
    url = os.environ["CLINIC_API_URL"] + path
    async with utils.http_context.http_session().request(method, url, **request) as response:
        if not response.ok:
            raise ToolError(f"The clinic's system answered {response.status}.")
        return await response.text()


class Desk(Agent):
    def __init__(self, caller):
        super().__init__(instructions="You book appointments at a clinic.", tools=[EndCallTool()])
        self.caller = caller

    @function_tool
    async def find_patient(self, date_of_birth: str, surname: str):
        """Finds the caller's record."""
        return await ask_backend("GET", "/patients", params={"born": date_of_birth, "surname": surname})

    @function_tool
    async def book(self, day: str):
        """Books an appointment."""
        return await ask_backend("POST", "/appointments", json={"day": day})

    @function_tool
    async def transfer_to_nurse(self):
        """Puts the caller through to a nurse."""
        await self.session.say("Putting you through.")
        await get_job_context().transfer_sip_participant(self.caller, NURSE)


class RulesLLM(llm.LLM):
    def __init__(self, receptionist):
        super().__init__()
        self.receptionist = receptionist

    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return RulesStream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class RulesStream(llm.LLMStream):
    async def _run(self):
        last, rules = self.chat_ctx.items[-1], self._llm.receptionist
        is_result = last.type == "function_call_output"
        move = rules.learn(last.name, last.is_error) if is_result else rules.hear(last.text_content)
        reply_id = uuid.uuid4().hex
        delta = llm.ChoiceDelta(role="assistant")
        if isinstance(move, Use):
            delta.tool_calls = [llm.FunctionToolCall(name=move.tool, arguments=json.dumps(move.args), call_id=reply_id)]
        else:
            delta.content = move
        self._event_ch.send_nowait(llm.ChatChunk(id=reply_id, delta=delta))


async def mind_silence(session):
    await asyncio.sleep(PATIENCE_S)
    session.say("Are you still there?")
    await asyncio.sleep(PATIENCE_S)
    await session.say("I cannot hear you. Goodbye.")
    await get_job_context().delete_room()


server = AgentServer(
    load_fnc=lambda: 0.0, num_idle_processes=1, initialize_process_timeout=60, host="127.0.0.1", port=0
)


@server.rtc_session()
async def answer(ctx: JobContext):
    await ctx.connect()
    caller = await ctx.wait_for_participant()
    receptionist = Receptionist(has_caller_id=caller.attributes.get("sip.phoneNumber", "").startswith("+"))
    session = AgentSession(
        llm=RulesLLM(receptionist),
        vad=None,
        turn_handling={"turn_detection": "manual", "interruption": {"mode": "vad"}},
    )
    text_only = room_io.RoomOptions(audio_input=False, audio_output=False)
    await session.start(Desk(caller), room=ctx.room, room_options=text_only)
    await session.say("Riverside Clinic. How can I help?")

    minding = asyncio.create_task(mind_silence(session))
    session.on("conversation_item_added", lambda event: getattr(event.item, "role", "") == "user" and minding.cancel())


if __name__ == "__main__":
    cli.run_app(server)
