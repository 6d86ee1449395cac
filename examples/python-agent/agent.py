"""A minimal LiveKit worker that transfers money, with no key: python agent.py start"""

import asyncio
import json
import re
import shutil
import subprocess
import uuid

from livekit import rtc
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    Agent,
    AgentServer,
    AgentSession,
    JobContext,
    JobProcess,
    cli,
    function_tool,
    inference,
    llm,
    room_io,
    stt,
    tts,
)
from pocketsphinx import Decoder

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
VALUES = dict(zip(DIGITS + TEENS + TENS, [*range(20), *range(20, 100, 10)], strict=True))

NUMBERS = rf"((?:\b(?:{'|'.join(VALUES)})\b[ -]*)+)"
REQUEST = re.compile(rf"(?:transfer|send) {NUMBERS}dollars to account {NUMBERS}")
GRAMMAR = f"""#JSGF V1.0;
grammar bank;
<digit> = {"|".join(DIGITS)};
<amount> = <digit> | {"|".join(TEENS)} | ({"|".join(TENS)}) [<digit>];
public <request> = [please] (transfer|send) <amount> dollars to account <digit> <digit> <digit> <digit>;
"""


@function_tool
async def transfer(amount: int, account: str) -> str:
    """Sends an amount of dollars to an account."""
    return f"Dry run: sent {amount} dollars to account {' '.join(account)}."


@function_tool
async def close_account() -> str:
    """Closes the caller's account."""
    return "Dry run: closed the account."


class RulesLLM(llm.LLM):
    """Stands in for a language model. It knows one request, and reads a tool's output aloud."""

    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return RulesStream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class RulesStream(llm.LLMStream):
    async def _run(self):
        last = self.chat_ctx.items[-1]
        reply_id = uuid.uuid4().hex
        delta = llm.ChoiceDelta(role="assistant")
        if last.type == "function_call_output":
            delta.content = last.output
        elif request := REQUEST.search(last.text_content.lower()):
            amount, account = ([VALUES[word] for word in re.findall(r"\w+", words)] for words in request.groups())
            arguments = json.dumps({"amount": sum(amount), "account": "".join(map(str, account))})
            delta.tool_calls = [llm.FunctionToolCall(name="transfer", arguments=arguments, call_id=reply_id)]
        else:
            delta.content = "Please say how many dollars to transfer, and to which account."
        self._event_ch.send_nowait(llm.ChatChunk(id=reply_id, delta=delta))


class SphinxSTT(stt.STT):
    """PocketSphinx, whose package includes an English model, held to the grammar."""

    def __init__(self):
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self._decoder = Decoder(samprate=16000, lm=None, loglevel="FATAL")
        self._decoder.add_jsgf_string("bank", GRAMMAR)
        self._decoder.activate_search("bank")

    async def _recognize_impl(self, buffer, **_):
        self._decoder.start_utt()
        self._decoder.process_raw(rtc.combine_audio_frames(buffer).data.tobytes(), full_utt=True)
        self._decoder.end_utt()
        hypothesis = self._decoder.hyp()
        heard = stt.SpeechData(language="en", text=hypothesis.hypstr if hypothesis else "")
        return stt.SpeechEvent(type=stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[heard])


class EspeakTTS(tts.TTS):
    def __init__(self):
        super().__init__(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=22050, num_channels=1)

    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return EspeakStream(tts=self, input_text=text, conn_options=conn_options)


class EspeakStream(tts.ChunkedStream):
    async def _run(self, output_emitter):
        wav = await asyncio.to_thread(
            subprocess.check_output, ["espeak-ng", "--stdout"], input=self.input_text.encode()
        )
        output_emitter.initialize(request_id=uuid.uuid4().hex, sample_rate=22050, num_channels=1, mime_type="audio/wav")
        output_emitter.push(wav)


def prewarm(process: JobProcess):
    process.userdata["stt"] = SphinxSTT()


server = AgentServer(
    setup_fnc=prewarm,
    # By default a worker turns calls away at 70% CPU, which a small machine soon reaches.
    load_fnc=lambda: 0.0,
    num_idle_processes=1,
    initialize_process_timeout=60,
    # The health server. By default it takes 8081 on every interface.
    host="127.0.0.1",
    port=0,
)


@server.rtc_session()
async def answer(ctx: JobContext):
    can_speak = shutil.which("espeak-ng") is not None
    session = AgentSession(
        # The grammar needs the whole request in one stretch of speech.
        vad=inference.VAD(min_silence_duration=0.55),
        stt=ctx.proc.userdata["stt"],
        llm=RulesLLM(),
        tts=EspeakTTS() if can_speak else None,
        turn_handling={"turn_detection": "vad", "interruption": {"mode": "vad"}},
    )
    await session.start(
        Agent(instructions="You answer the phone for a bank.", tools=[transfer, close_account]),
        room=ctx.room,
        room_options=room_io.RoomOptions(
            audio_input=room_io.AudioInputOptions(sample_rate=16000), audio_output=can_speak
        ),
    )
    session.say("Hello. How can I help?")


if __name__ == "__main__":
    cli.run_app(server)
