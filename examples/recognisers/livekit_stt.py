"""A recogniser as a command: any `livekit.agents.stt.STT`, streaming or not.

    voicelane replay audio-fixtures --channel pstn \\
        --recogniser "command:python examples/recognisers/livekit_stt.py my_agent:make_stt"

The argument is MODULE:EXPRESSION. The module is looked for in the current folder too, and the expression is evaluated in
it. It gives an STT, or a class or function that makes one: `my_agent:stt`, or `'livekit.plugins.openai:STT(language="de")'`.
"""

import asyncio
import contextlib
import importlib
import inspect
import json
import os
import sys
import time
import wave

from livekit import rtc
from livekit.agents import APIConnectOptions, stt, utils

FRAME_S = 0.02
LEAD_S = 0.2
# Longer than the pause at which providers and voice detectors end an utterance.
TAIL_S = 1.0
# How long a stream may say nothing: after its finals, before any, and while it owes one.
ANSWERED_S, UNANSWERED_S, OWING_S = 2.0, 5.0, 10.0
# A stream that connects again goes on without the audio that it had sent, so a failure must end it.
STREAM_OPTIONS = APIConnectOptions(max_retry=0, timeout=UNANSWERED_S)
# The framework's 10 s are meant for one utterance, and a clip may be far longer.
CLIP_OPTIONS = APIConnectOptions(timeout=100)

Event = stt.SpeechEventType


def frame_of(pcm, rate_hz):
    return rtc.AudioFrame(pcm, rate_hz, 1, len(pcm) // 2)


def text_of(event):
    return event.alternatives[0].text.strip() if event.alternatives else ""


class StreamedClip:
    """One clip through one stream.

    Plugins share no sign that the last word is out: some drop what is on its way once their input ends, some speak only
    then, and some never end. So the input ends only when the stream has gone quiet.
    """

    def __init__(self, recogniser):
        self.recogniser = recogniser
        self.finals = []
        # Utterances that were announced and have no final, and that have no usage. One with no words gets only usage.
        self.without = {"final": 0, "usage": 0}
        self.is_speaking = False
        self.is_last_answered = True
        self.has_interim = False
        self.quiet_since_s = self.next_frame_s = time.monotonic()

    async def hear(self, pcm, rate_hz):
        def silence(seconds):
            return bytes(2 * round(seconds * rate_hz))

        def note_usage(_):
            self.answer("usage")

        def push_silence_if_owing():
            if self.is_owing():
                stream.push_frame(frame_of(silence(FRAME_S), rate_hz))

        stream = self.recogniser.stream(conn_options=STREAM_OPTIONS)
        self.recogniser.on("metrics_collected", note_usage)
        self.reader = asyncio.create_task(self.read(stream))
        try:
            padded, size = silence(LEAD_S) + pcm + silence(TAIL_S), len(silence(FRAME_S))
            # At the pace of speech: a voice detector's commit must fall where it does in a call.
            for at in range(0, len(padded) - size + 1, size):
                stream.push_frame(frame_of(padded[at : at + size], rate_hz))
                if not await self.wait_frame():
                    raise RuntimeError("the stream ended before the clip did")

            stream.flush()
            await self.until_quiet(push_silence_if_owing)
            if not self.reader.done():
                stream.end_input()
            elif not self.finals:
                raise RuntimeError("the stream ended before it answered")
            await self.until_quiet()
            return self.transcript()
        finally:
            self.recogniser.off("metrics_collected", note_usage)
            await utils.aio.cancel_and_wait(self.reader)
            await stream.aclose()

    async def read(self, stream):
        async for event in stream:
            kind, text = event.type, text_of(event)
            is_edge = kind in (Event.START_OF_SPEECH, Event.END_OF_SPEECH)
            if kind == Event.START_OF_SPEECH and not self.is_speaking:
                self.without = {answer: count + 1 for answer, count in self.without.items()}
                self.is_last_answered = False
            if is_edge:
                self.is_speaking = kind == Event.START_OF_SPEECH
            elif kind == Event.FINAL_TRANSCRIPT:
                self.finals.append(text)
                self.has_interim = False
                self.answer("final")
            elif event.alternatives:
                self.has_interim = bool(text)
            # Some providers send empty results for as long as they are connected.
            if text or is_edge:
                self.quiet_since_s = time.monotonic()

    def answer(self, kind):
        self.without[kind] = max(0, self.without[kind] - 1)
        self.is_last_answered = True

    def is_owing(self):
        return self.has_interim or min(self.without.values()) > 0

    async def wait_frame(self):
        """Whether the stream is still open. Raises its error."""
        self.next_frame_s += FRAME_S
        await asyncio.wait([self.reader], timeout=max(0, self.next_frame_s - time.monotonic()))
        if self.reader.done():
            self.reader.result()
        return not self.reader.done()

    async def until_quiet(self, each_frame=lambda: None):
        self.quiet_since_s = time.monotonic()
        while await self.wait_frame():
            limit_s = OWING_S if self.is_owing() else ANSWERED_S if self.finals else UNANSWERED_S
            if time.monotonic() - self.quiet_since_s > limit_s:
                return
            each_frame()

    def transcript(self):
        if self.has_interim:
            raise RuntimeError("the stream gave an interim transcript and no final one")
        # With interim results, one final may cover several utterances. Without, each has an answer or has failed.
        if not self.is_last_answered if self.recogniser.capabilities.interim_results else self.is_owing():
            raise RuntimeError("the stream announced speech and gave no transcript of it")
        return " ".join(filter(None, self.finals))


async def transcribe(recogniser, path):
    with wave.open(path) as audio:
        pcm, rate_hz = audio.readframes(audio.getnframes()), audio.getframerate()
    if recogniser.capabilities.streaming:
        return await StreamedClip(recogniser).hear(pcm, rate_hz)
    return text_of(await recogniser.recognize(frame_of(pcm, rate_hz), conn_options=CLIP_OPTIONS))


async def load(spec):
    name, _, expression = spec.partition(":")
    sys.path.insert(0, os.getcwd())
    made = eval(expression, vars(importlib.import_module(name)))
    if callable(made):
        made = made()
    if inspect.isawaitable(made):
        made = await made
    if not isinstance(made, stt.STT):
        raise TypeError(f"the expression gives a {type(made).__name__}, and must give a livekit.agents.stt.STT")
    return made


async def main(spec):
    # Plugins take their HTTP session from the job that they run in, and here there is none.
    async with utils.http_context.open(), contextlib.aclosing(await load(spec)) as recogniser:
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            try:
                reply = {"text": await transcribe(recogniser, request["path"])}
            except Exception as error:  # noqa: BLE001 - whatever a plugin raises is this clip's fault, and no other's
                reply = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or ":" not in sys.argv[1]:
        sys.exit("Give one argument, MODULE:EXPRESSION, such as my_agent:make_stt")
    asyncio.run(main(sys.argv[1]))
