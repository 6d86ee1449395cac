"""Python loads this from PYTHONPATH in an agent that Voicelane starts."""

import importlib.machinery
import importlib.util
import os
import sys

import voicelane_launcher

if os.environ.get("VOICELANE_PINNED"):
    voicelane_launcher.guard()
if os.environ.get("VOICELANE_MOCKS_URL"):
    import voicelane_mocks

    voicelane_launcher.after_import("livekit.agents", voicelane_mocks.install)

# This file hides any other of its name.
here = os.path.dirname(os.path.abspath(__file__))
hidden = importlib.machinery.PathFinder.find_spec(__name__, [p for p in sys.path if os.path.abspath(p) != here])
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
