command: .venv/bin/python bot.py --transport twilio --host 127.0.0.1 --port 7860
websocket: { webhook: 'http://127.0.0.1:7860/', protocol: twilio }
witness: pipecat
tools: sandboxed
