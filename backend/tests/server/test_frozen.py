"""`make freeze` runs these on its build."""

import os
import subprocess
from contextlib import ExitStack

import pytest

from tests.server.test_compatible import conformance
from tests.support.model import call, say
from tests.support.server import TOKEN, Server
from tests.support.things import posix_only

PROGRAM = os.environ.get("FROZEN_DESKHAND")
pytestmark = [posix_only, pytest.mark.skipif(not PROGRAM, reason="needs `make freeze`")]


def test_it_passes_the_conformance_suite():
    conformance(PROGRAM)


def test_it_runs_python_and_commands_in_the_sandbox_and_describes_itself(workspace, model, monkeypatch):
    monkeypatch.setenv("DESKHAND_SERVER_TOKEN", TOKEN)
    plot = "import matplotlib.pyplot as plt; plt.plot([1, 2]); print('é✓')"
    model.script(call("ipython", code=plot), call("shell", command="echo $LD_LIBRARY_PATH; touch ../a"), say("Done."))
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen([PROGRAM, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True)
        )
        stack.callback(process.kill)
        server = Server(process, workspace, stack)
        server.create()
        socket = server.socket()
        server("POST ~/messages", {"text": "go"})
        socket.until("run_ended")
        assert "/api/v2/pair" in server("GET /openapi.json")["paths"]
    python, shell = model.requests[-1].tool_results
    assert ("é✓" in python.splitlines(), len(model.requests[-1].images)) == (True, 1)
    assert ("_internal" in shell, "sandbox" in shell) == (False, True)
