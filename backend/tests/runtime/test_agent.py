import re
import subprocess
import sys
from pathlib import Path

import pytest

import deskhand as package
from deskhand.runtime.commands import execute
from tests.support.model import call, say
from tests.support.things import notices, wait_until

GUIDE = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_guide_lists_every_export():
    assert [name for name in package.__all__ if f"`{name}" not in GUIDE or not hasattr(package, name)] == []


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL), ids=lambda code: code[:40])
def test_the_guides_examples_run(model, workspace, example):
    model.script(call("read", path="."), say("An answer."))
    done = subprocess.run([sys.executable, "-c", example], cwd=workspace, capture_output=True, text=True)
    assert (done.stderr, done.stdout.strip()) == ("", "An answer.")


def test_a_title_is_made_off_the_critical_path(open_agent, model, monkeypatch):
    def title():
        return agent.runtime.conversations.get(agent.id).title

    monkeypatch.setenv("DESKHAND_TITLES", "1")
    model.title = lambda request: wait_until(lambda: answered) and say('"Holiday Photos"')
    model.script(call("read", path="."), say("Done."))
    agent, answered = open_agent(), False
    agent.ask("sort my photos")
    assert title() == "sort my photos"
    answered = True
    wait_until(lambda: title() == "Holiday Photos")


def test_retry_fork_and_branch_destroy_nothing(open_agent, model, runtime):
    def texts(name):
        return [message.text for message in runtime.conversations.messages(runtime.conversations.get(name))]

    model.script(say("First."), say("Second."), say("Forked."))
    agent = open_agent(name="c")
    agent.ask("hi")
    assert "main-edit-0" in notices(execute(agent, "/retry"))[0]
    assert texts("c") == ["hi", "Second."]
    assert notices(execute(agent, "/branch main-edit-0")) == ["  main\n* main-edit-0"]
    list(execute(agent, "/fork copy"))
    agent.ask("more")
    assert (texts("c"), texts("copy")) == (["hi", "First."], ["hi", "First.", "more", "Forked."])


def test_compact_tokens_and_export_commands(open_agent, model, workspace):
    agent = open_agent(name="c")
    for number in range(4):
        model.script(say("blah" * 1000))
        agent.ask(f"question {number}")
    before, after = re.findall(r"\d[\d,]*", notices(execute(agent, "/compact"))[-1])
    assert int(after.replace(",", "")) < int(before.replace(",", "")) - 2500
    assert f"about {after} of 128,000" in notices(execute(agent, "/tokens"))[0]
    list(execute(agent, "/export all.md"))
    assert "question 0" in (workspace / "all.md").read_text(encoding="utf-8")
