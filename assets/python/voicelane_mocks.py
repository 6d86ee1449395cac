"""Gives livekit-agents the mocks of each call, through its own mock_tools."""

import asyncio
import inspect
import json
import os
import urllib.request
import weakref

URL = os.environ.get("VOICELANE_MOCKS_URL")


def ask(**message):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(URL, json.dumps(message).encode(), timeout=20) as response:
        return json.load(response)


def install(agents):
    if "session" not in inspect.signature(getattr(agents, "mock_tools", lambda: None)).parameters:
        ask(refusal=f"livekit-agents {agents.__version__} mocks tools only inside a test. Upgrade it")
        return

    by_job = weakref.WeakKeyDictionary()

    def current_mocks():
        try:
            return by_job.get(agents.get_job_context(), {})
        except RuntimeError:
            return {}

    def stand_in(mock):
        async def run():
            await asyncio.sleep(mock.get("delayMs", 0) / 1000)
            if "error" in mock:
                raise agents.ToolError(mock["error"])
            return mock.get("result", "")

        return run

    session_class = agents.AgentSession
    real_start, real_current = session_class.start, session_class.current_agent.fget

    async def start(self, agent, *args, **kwargs):
        job = agents.get_job_context()
        tools = list(agents.llm.ToolContext([*agent.tools, *self.tools]).function_tools)
        answer = await asyncio.to_thread(ask, room=job.job.room.name, tools=tools)
        if "mocks" not in answer:
            raise RuntimeError("Voicelane could not put its mocks in place")
        by_job[job] = {name: stand_in(mock) for name, mock in answer["mocks"].items()}
        return await real_start(self, agent, *args, **kwargs)

    # Mocks go by the agent's class, which the framework reads here before each tool. So hand-offs have them too.
    def current_agent(self):
        agent = real_current(self)
        if mocks := current_mocks():
            agents.mock_tools(type(agent), mocks, session=self)
        return agent

    session_class.start = start
    session_class.current_agent = property(current_agent)

    # A proxy toolset, or the agent's own code, calls a tool with no look at the mocks.
    def guard(real_call):
        def call(self, *args, **kwargs):
            mock = current_mocks().get(self.info.name)
            return mock() if mock else real_call(self, *args, **kwargs)

        return call

    for tool_class in (agents.llm.FunctionTool, agents.llm.RawFunctionTool):
        tool_class.__call__ = guard(tool_class.__call__)
    ask()
