"""Runs only with REAL_MODEL_URL set to a llama.cpp server on this computer. docs/models.md says how."""

import os

import pytest

from tests.support.model import call, say

URL = os.environ.get("REAL_MODEL_URL")


@pytest.mark.skipif(not URL, reason="needs REAL_MODEL_URL")
def test_a_real_model_calls_a_tool_and_reads_its_result(deskhand, open_agent, model, workspace, monkeypatch, runtime):
    (workspace / "aardvark.txt").touch()
    with open_agent(name="real", tools=["shell,-job"]) as teacher:  # a tiny model needs two examples
        for command in ("pwd", "date"):
            model.script(call("shell", command=command), say("Done."))
            teacher.ask(f"Run {command}.")
    monkeypatch.setenv("LLAMACPP_BASE_URL", URL)
    monkeypatch.setenv("DESKHAND_TEMPERATURE", "0")

    deskhand("-n", "--name", "real", "-m", "llamacpp", "--max-steps", 3, "Run ls.")

    calling, result, answer = runtime.conversations.messages(runtime.conversations.get("real"))[9:]
    assert calling.model.startswith("llamacpp/")
    assert (calling.calls[0].values["command"], result.results[0].text) == ("ls", "aardvark.txt")
    assert answer.usage.output_tokens > 0
