"""An ordinary Pipecat bot that books a table over a carrier's socket: python bot.py --transport twilio"""

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import TTSSpeakFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.runner.run import main
from pipecat.runner.utils import create_transport
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from services import EspeakTTS, RulesLLM, SphinxSTT


async def book_table(params):
    await params.result_callback({"booked": True})


def with_audio():
    return FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True)


async def bot(runner_args):
    transport = await create_transport(runner_args, dict.fromkeys(["twilio", "telnyx", "plivo", "exotel"], with_audio))
    llm = RulesLLM()
    llm.register_function("book_table", book_table)
    turns = LLMUserAggregatorParams(
        # The grammar needs a whole turn in one stretch of speech.
        vad_analyzer=SileroVADAnalyzer(params=VADParams(stop_secs=0.6)),
        user_turn_strategies=UserTurnStrategies(stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.1)]),
    )
    context = LLMContextAggregatorPair(LLMContext(), user_params=turns)
    stages = [transport.input(), SphinxSTT(), context.user(), llm, EspeakTTS(), transport.output(), context.assistant()]
    worker = PipelineWorker(Pipeline(stages))

    @transport.event_handler("on_client_connected")
    async def greet(*_):
        await worker.queue_frame(TTSSpeakFrame("Hello, how can I help?"))

    @transport.event_handler("on_client_disconnected")
    async def leave(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    main()
