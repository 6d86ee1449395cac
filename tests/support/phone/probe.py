"""Writes down what a bot would find once it has loaded its .env."""

import json
import os
import sys

from dotenv import load_dotenv
from pipecat.serializers.twilio import TwilioFrameSerializer

load_dotenv(override=True)
found = {
    "token": os.environ["TWILIO_AUTH_TOKEN"],
    "model": os.environ["OPENAI_BASE_URL"],
    "greeting": os.environ["GREETING"],
    "hangsUpByApi": TwilioFrameSerializer("MZ1")._params.auto_hang_up,
}
try:
    # The event that comes before a look-up, so that none is made even if the guard is gone.
    sys.audit("socket.getaddrinfo", "api.twilio.com", 443, 0, 0, 0)
except OSError as error:
    found["lookUp"] = str(error)
with open("found.json", "w") as file:
    json.dump(found, file)
