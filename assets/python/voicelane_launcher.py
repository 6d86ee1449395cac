"""Lets an unmodified bot run with no account at a carrier, and keeps it from reaching one.

sitecustomize.py does this unasked. Where something displaces that: python "$VOICELANE_LAUNCHER" bot.py
"""

import functools
import inspect
import os
import re
import runpy
import socket
import sys

CARRIERS = ("twilio.com", "telnyx.com", "plivo.com", "exotel.com", "exotel.in")
SERIALIZERS = {"twilio": "TwilioFrameSerializer", "telnyx": "TelnyxFrameSerializer", "plivo": "PlivoFrameSerializer"}


def after_import(wanted, install):
    class Finder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            if name != wanted:
                return None
            sys.meta_path.remove(Finder)
            try:
                spec = next(filter(None, (finder.find_spec(name, path, target) for finder in sys.meta_path)), None)
            finally:
                sys.meta_path.insert(0, Finder)
            if spec:
                real_exec = spec.loader.exec_module
                spec.loader.exec_module = lambda module: (real_exec(module), install(module))
            return spec

    sys.meta_path.insert(0, Finder)


def pin(names):
    """A bot's .env is loaded over its environment, and would bring back its real keys and addresses."""
    real_set = type(os.environ).__setitem__

    def set_unless_pinned(self, name, value):
        if name not in names:
            real_set(self, name, value)

    type(os.environ).__setitem__ = set_unless_pinned


def refuse_carriers(event, args):
    host = args[0] if event == "socket.getaddrinfo" else None
    host = host.decode() if isinstance(host, bytes) else host
    if host and re.search(rf"(^|\.)({'|'.join(map(re.escape, CARRIERS))})\.?$", host, re.IGNORECASE):
        raise socket.gaierror(socket.EAI_NONAME, f"Voicelane keeps a bot under test from {host}")


def without_auto_hang_up(serializer):
    """Pipecat would hang up through the carrier's API, and refuses to start without its keys."""
    real_init = serializer.__init__
    position = list(inspect.signature(real_init).parameters).index("params") - 1

    @functools.wraps(real_init)
    def init(self, *args, **kwargs):
        given = args[position] if len(args) > position else kwargs.get("params")
        kwargs["params"] = (given or serializer.InputParams()).model_copy(update={"auto_hang_up": False})
        real_init(self, *args[:position], **kwargs)

    serializer.__init__ = init


def guard():
    # A proxy would look the carrier up in our place.
    for name in ("NO_PROXY", "no_proxy"):
        os.environ[name] = ",".join(filter(None, [os.environ.get(name), *CARRIERS]))
    pin(set(os.environ.get("VOICELANE_PINNED", "").split(",")))
    sys.addaudithook(refuse_carriers)
    for carrier, name in SERIALIZERS.items():
        after_import(
            f"pipecat.serializers.{carrier}", lambda module, name=name: without_auto_hang_up(getattr(module, name))
        )


if __name__ == "__main__":
    guard()
    sys.argv.pop(0)
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name="__main__")
