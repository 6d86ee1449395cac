"""Tells Voicelane what a Pipecat bot heard, said and did. Pipecat loads it from PIPECAT_SETUP_FILES."""

import asyncio
import collections
import json
import os
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from pipecat.frames import frames as f
from pipecat.observers.base_observer import BaseObserver

URL = os.environ["VOICELANE_WITNESS_URL"]
# One thread keeps the events in order.
SENDER = ThreadPoolExecutor(1)


def post(message):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(URL, json.dumps(message, default=str).encode(), timeout=10) as response:
        return json.load(response)


class Stopwatch:
    """Gives the time since its last mark to the stage that has just ended."""

    def __init__(self, now_ms, waited_ms):
        self.ms = collections.Counter(end_of_speech=waited_ms)
        self.mark_ms = now_ms

    def end(self, stage, now_ms):
        self.ms[stage] += max(0, now_ms - self.mark_ms)
        self.mark_ms = now_ms


class Witness(BaseObserver):
    def __init__(self, call):
        super().__init__()
        self.call = call
        self.seen = collections.OrderedDict()
        self.tools = {}
        self.words = []
        self.is_speaking = self.is_generating = False
        self.state = self.watch = None

    def tell(self, **event):
        SENDER.submit(post, {"call": self.call, "event": event})

    def is_new(self, frame):
        """A frame is pushed once for each processor, and some are sent both ways as twins."""
        is_new = frame.id not in self.seen
        self.seen.update({frame.id: None, getattr(frame, "broadcast_sibling_id", None): None})
        while len(self.seen) > 5000:
            self.seen.popitem(last=False)
        return is_new

    async def on_pipeline_started(self):
        self.tell_state()

    async def on_push_frame(self, data):
        frame, now_ms = data.frame, data.timestamp / 1e6
        if isinstance(frame, f.InputAudioRawFrame) or not self.is_new(frame):
            return
        self.note_speech(frame)
        self.note_tool(frame, now_ms)
        self.note_stage(frame, now_ms)
        if isinstance(frame, (f.EndFrame, f.CancelFrame)):
            self.tell_words(interrupted=self.is_speaking and isinstance(frame, f.CancelFrame))
            self.tell(type="ended")
        elif self.state:
            self.tell_state()

    def tell_state(self):
        state = "speaking" if self.is_speaking else "thinking" if self.is_generating or self.tools else "listening"
        if state != self.state:
            self.state = state
            self.tell(type="state", state=state)

    def tell_words(self, interrupted):
        if self.words:
            self.tell(type="said", text=" ".join(self.words), interrupted=interrupted)
        self.words = []

    def note_speech(self, frame):
        if isinstance(frame, f.TranscriptionFrame) and frame.text.strip():
            self.tell(type="heard", text=frame.text.strip())
        elif isinstance(frame, f.TTSTextFrame):
            self.words.append(frame.text.strip())
        elif isinstance(frame, (f.LLMFullResponseStartFrame, f.LLMFullResponseEndFrame)):
            self.is_generating = isinstance(frame, f.LLMFullResponseStartFrame)
        elif isinstance(frame, f.BotStartedSpeakingFrame):
            self.is_speaking = True
        elif isinstance(frame, f.BotStoppedSpeakingFrame):
            self.is_speaking = False
            self.tell_words(interrupted=False)
        elif isinstance(frame, f.InterruptionFrame):
            self.is_generating = False
            self.tell_words(interrupted=True)

    def note_tool(self, frame, now_ms):
        if isinstance(frame, f.FunctionCallInProgressFrame) and frame.tool_call_id not in self.tools:
            call = {"id": frame.tool_call_id, "name": frame.function_name, "args": frame.arguments}
            self.tools[frame.tool_call_id] = call, now_ms
            self.tell(type="started", **call)
        elif isinstance(frame, f.FunctionCallCancelFrame) and frame.tool_call_id in self.tools:
            self.tell(type="tool", **self.tools.pop(frame.tool_call_id)[0], isError=True, mayHaveActed=True)
        elif isinstance(frame, f.FunctionCallResultFrame) and frame.tool_call_id in self.tools:
            if not getattr(frame.properties, "is_final", True):
                return
            call, started_ms = self.tools.pop(frame.tool_call_id)
            result = frame.result
            has_failed = getattr(frame, "error", None) or (isinstance(result, dict) and result.get("error"))
            output = result if isinstance(result, str) else json.dumps(result, default=str)
            self.tell(type="tool", **call, output=output, isError=bool(has_failed), tookMs=round(now_ms - started_ms))

    def note_stage(self, frame, now_ms):
        if isinstance(frame, f.VADUserStoppedSpeakingFrame):
            self.watch = Stopwatch(now_ms, 1000 * getattr(frame, "stop_secs", 0))
        elif not self.watch:
            return
        elif isinstance(frame, f.TranscriptionFrame):
            self.watch.end("recognition", now_ms)
        elif isinstance(frame, f.LLMFullResponseStartFrame):
            self.watch.end("tools" if "tools" in self.watch.ms else "end_of_speech", now_ms)
        elif isinstance(frame, (f.FunctionCallInProgressFrame, f.TTSStartedFrame)):
            self.watch.end("language_model", now_ms)
        elif isinstance(frame, f.FunctionCallResultFrame):
            self.watch.end("tools", now_ms)
        elif isinstance(frame, f.TTSAudioRawFrame):
            self.watch.end("synthesis", now_ms)
            self.tell(type="stages", ms=self.watch.ms)
            self.watch = None


async def setup_pipeline_worker(worker):
    worker.add_observer(Witness((await asyncio.to_thread(post, {}))["call"]))
