"""Small helpers that many tests share."""

import io
import os
import shutil
import sys
import time
from contextlib import suppress

import psutil
import pytest
from PIL import Image

from deskhand import MessageAdded, Notice

WINDOWS = sys.platform == "win32"
FROZEN = os.environ.get("FROZEN_DESKHAND")  # `make freeze` sets it, and runs the tests that are marked frozen
PROGRAM = [FROZEN] if FROZEN else [sys.executable, "-m", "deskhand"]
posix_only = pytest.mark.skipif(WINDOWS, reason="needs POSIX")
windows_only = pytest.mark.skipif(not WINDOWS, reason="needs Windows")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def wait_until(condition, seconds=120 if WINDOWS else 30):
    """For a change in another process, which has no event to wait on."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def processes_with(word):
    """Living processes whose command line has this word."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # under Wine, one that is just starting or ending gives the latter
            process.info = process.as_dict(["cmdline", "status"])
            if word in " ".join(process.info["cmdline"] or ()) and process.info["status"] != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def picture(size=(8, 8), form="PNG", *, noisy=False):
    image = Image.frombytes("RGB", size, os.urandom(size[0] * size[1] * 3)) if noisy else Image.new("RGB", size, "red")
    image.save(data := io.BytesIO(), form)
    return data.getvalue()


def hunk(old, new):
    return f"<<<<<<< ORIGINAL\n{old}\n=======\n{new}\n>>>>>>> UPDATED"


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def results(events):
    return [result for event in events if isinstance(event, MessageAdded) for result in event.message.results]


def hold_exclusively(path):
    """Open a file on Windows so that no one else can. Returns what lets it go."""
    winapi = pytest.importorskip("_winapi")
    handle = winapi.CreateFile(str(path), winapi.GENERIC_READ, 0, 0, winapi.OPEN_EXISTING, 0, 0)
    return lambda: winapi.CloseHandle(handle)
