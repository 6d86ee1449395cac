"""A worker with sound both ways, each of whose stages takes a known time. Every second turn uses a tool."""

import asyncio
import subprocess
import uuid

from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    Agent,
    AgentServer,
    AgentSession,
    JobContext,
    cli,
    function_tool,
    inference,
    llm,
    stt,
    tts,
)

TEXT = "Your table is booked."
VOICE = subprocess.check_output(["espeak-ng", "--stdout", TEXT])[44:]


@function_tool
async def book():
    await asyncio.sleep(0.7)
    return "booked"


class Recogniser(stt.STT):
    async def _recognize_impl(self, buffer, **_):
        await asyncio.sleep(0.3)
        heard = stt.SpeechData(language="en", text="Yes, that is correct.")
        return stt.SpeechEvent(type=stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[heard])


class Model(llm.LLM):
    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return Thought(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class Thought(llm.LLMStream):
    async def _run(self):
        await asyncio.sleep(0.4)
        items, reply_id = self.chat_ctx.items, uuid.uuid4().hex
        turns = sum(getattr(item, "role", "") == "user" for item in items)
        uses_tool = items[-1].type == "message" and turns % 2 == 0
        calls = [llm.FunctionToolCall(name="book", arguments="{}", call_id=reply_id)] if uses_tool else []
        delta = llm.ChoiceDelta(role="assistant", content=None if uses_tool else TEXT, tool_calls=calls)
        self._event_ch.send_nowait(llm.ChatChunk(id=reply_id, delta=delta))


class Voice(tts.TTS):
    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return Speech(tts=self, input_text=text, conn_options=conn_options)


class Speech(tts.ChunkedStream):
    async def _run(self, output_emitter):
        await asyncio.sleep(0.25)
        output_emitter.initialize(request_id=uuid.uuid4().hex, sample_rate=22050, num_channels=1, mime_type="audio/pcm")
        output_emitter.push(VOICE)


server = AgentServer(
    load_fnc=lambda: 0.0, num_idle_processes=1, initialize_process_timeout=60, host="127.0.0.1", port=0
)


@server.rtc_session()
async def answer(ctx: JobContext):
    session = AgentSession(
        vad=inference.VAD(min_silence_duration=0.55),
        stt=Recogniser(capabilities=stt.STTCapabilities(streaming=False, interim_results=False)),
        llm=Model(),
        tts=Voice(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=22050, num_channels=1),
        aec_warmup_duration=0,
        turn_handling={"turn_detection": "vad", "interruption": {"mode": "vad"}, "endpointing": {"min_delay": 0.1}},
    )
    await session.start(Agent(instructions="timed", tools=[book]), room=ctx.room)


if __name__ == "__main__":
    cli.run_app(server)
