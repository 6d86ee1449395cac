"""A recogniser, a voice and a language model that need no key."""

import asyncio
import dataclasses
import re
import subprocess
import uuid

from pipecat.frames.frames import (
    FunctionCallFromLLM,
    LLMContextFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    TranscriptionFrame,
)
from pipecat.services.llm_service import LLMService
from pipecat.services.settings import LLMSettings, STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.utils.time import time_now_iso8601
from pocketsphinx import Decoder

PEOPLE = {"two": 2, "four": 4, "six": 6}
DAYS = ["monday", "wednesday", "friday"]
GRAMMAR = f"""#JSGF V1.0;
grammar booking;
public <turn> = i would like a table for ({"|".join(PEOPLE)}) people | on ({"|".join(DAYS)}) [please]
    | yes [that is right] | no [that is wrong];
"""


class SphinxSTT(SegmentedSTTService):
    wants_wav_segments = False

    def __init__(self):
        super().__init__(settings=STTSettings(model=None, language=None), ttfs_p99_latency=0.5)
        self._decoder = Decoder(samprate=16000, lm=None, loglevel="FATAL")
        self._decoder.add_jsgf_string("booking", GRAMMAR)
        self._decoder.activate_search("booking")

    async def run_stt(self, audio):
        self._decoder.start_utt()
        self._decoder.process_raw(audio, full_utt=True)
        self._decoder.end_utt()
        if hypothesis := self._decoder.hyp():
            yield TranscriptionFrame(hypothesis.hypstr, "", time_now_iso8601())


class EspeakTTS(TTSService):
    def __init__(self):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)

    async def run_tts(self, text, context_id):
        async def speak():
            command = ["espeak-ng", "-v", "en-us", "-s", "150", "--stdout"]
            yield (await asyncio.to_thread(subprocess.check_output, command, input=text.encode()))[44:]

        async for frame in self._stream_audio_frames_from_iterator(
            speak(), in_sample_rate=22050, context_id=context_id
        ):
            yield frame


def next_move(messages):
    """Words to say, or the arguments of a booking."""
    if messages[-1]["role"] == "tool":
        return "Your table is booked."
    turns = [message["content"] for message in messages if message["role"] == "user"]
    people, days = (re.findall(rf"\b({'|'.join(words)}) ", " ".join(turns) + " ") for words in (PEOPLE, DAYS))
    if not people:
        return "How many people are coming?"
    if not days:
        return "Which day would you like?"
    if turns[-1].startswith("yes"):
        return {"people": PEOPLE[people[-1]], "day": days[-1].title()}
    return f"A table for {people[-1]} people on {days[-1].title()}, is that right?"


class RulesLLM(LLMService):
    def __init__(self):
        names = [field.name for field in dataclasses.fields(LLMSettings) if field.name != "extra"]
        super().__init__(settings=LLMSettings(**dict.fromkeys(names)))

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, LLMContextFrame):
            return await self.push_frame(frame, direction)
        move = next_move(frame.context.get_messages())
        await self.push_frame(LLMFullResponseStartFrame())
        if isinstance(move, str):
            await self.push_frame(LLMTextFrame(move))
        else:
            await self.run_function_calls([FunctionCallFromLLM("book_table", uuid.uuid4().hex, move, frame.context)])
        await self.push_frame(LLMFullResponseEndFrame())
