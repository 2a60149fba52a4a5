"""A real agent whose model makes the calls that a test names, and whose user gives the answers."""

import os
import stat
import sys
from pathlib import Path

import pytest

from deskhand import ApprovalNeeded, Decision
from deskhand.runtime.commands import execute
from tests.support.model import call, say
from tests.support.things import notices, results


class Session:
    def __init__(self, agent, model):
        self.agent, self._model = agent, model
        self.asked, self.notices = [], []

    def __call__(self, tool, answer=None, /, **arguments):
        (result,) = self.turn(call(tool, **arguments), answer=answer)
        return result

    def shell(self, command, answer=None, **more):
        return self("shell", answer, command=command, **more)

    def turn(self, *replies, answer=None, prompt="go"):
        """`asked` and `notices` are this turn's."""
        self._model.script(*replies, say("Done."))
        events = []
        for event in self.agent.run(prompt):
            events.append(event)
            if isinstance(event, ApprovalNeeded):
                given = answer() if callable(answer) else answer
                event.answer(given if isinstance(given, Decision) else Decision(given or "refuse"))
        self.asked = [event for event in events if isinstance(event, ApprovalNeeded)]
        self.notices = notices(events)
        return results(events)

    def command(self, line):
        return "\n".join(notices(execute(self.agent, line)))


@pytest.fixture
def session(open_agent, model):
    """By default someone is there to ask, and refuses."""
    return lambda **options: Session(open_agent(**{"approve": False, "attended": True, **options}), model)


@pytest.fixture(params=["bubblewrap", "Landlock"] if sys.platform != "darwin" else ["Seatbelt"])
def sandbox(request, monkeypatch, session):
    monkeypatch.setenv("DESKHAND_SANDBOX", request.param.lower())
    if request.param not in (said := session().agent.describe_commands()).partition(" (")[0]:
        # CI installs what is needed, so there a missing sandbox is a failure.
        (pytest.fail if os.environ.get("REQUIRE_SANDBOX") else pytest.skip)(said)
    return request.param


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setenv("DESKHAND_SANDBOX", "none")


def plant(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def tree(folder):
    """Every name in a folder, with its kind, mode and bytes."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            status = path.lstat()
            content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[path.relative_to(folder).as_posix()] = (stat.filemode(status.st_mode), content)
    return found
