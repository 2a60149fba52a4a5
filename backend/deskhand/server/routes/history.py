"""Changing a conversation's messages by hand, in gptme's form."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from deskhand.core.errors import InputError, NotFound
from deskhand.core.messages import Message, said
from deskhand.server.desk import Desk
from deskhand.server.gptme_view import Log, log_of, set_approval_aside
from deskhand.server.routing import CONVERSATION, Api, BranchName, Done, Name, Number, Shape
from deskhand.store.conversations import Record
from deskhand.store.editing import Editor
from deskhand.store.gptme_format import FlatMessage
from deskhand.store.inbox import Inbox
from deskhand.store.lease import lease
from deskhand.system.lazy import load

api = Api("History")


class Addition(FlatMessage):
    branch: BranchName | None = None


class Added(Done):
    command: bool = False
    responses: int = 0
    steering: bool = False  # a run is under way, and reads it at its next step


class Edit(Shape):
    content: str | None = None
    files: list[Name] | None = None


class EditQuery(Shape):
    truncate: bool = False


class BranchRequest(Shape):
    branch: BranchName


@contextmanager
def _editing(desk: Desk, record: Record) -> Iterator[Editor]:
    with lease(desk.runtime.home.leases, record, patience=2):
        yield Editor(desk.conversations, desk.conversations.by_key(record.key))


def _editing_at(desk: Desk, record: Record, index: int) -> AbstractContextManager[Editor]:
    if index >= record.length:
        raise NotFound(f"There is no message {index}: the conversation has {record.length}.")
    set_approval_aside(desk, record)
    return _editing(desk, record)


@api.post(CONVERSATION)
def add_message(desk: Desk, record: Record, body: Addition) -> Added:
    """Add a message without starting a run. During a run it steers that. A user's slash command is carried out."""
    if (
        body.role == "user"
        and body.content.startswith("/")
        and (commands := load("deskhand.runtime.commands")).is_known(body.content)
    ):
        notices = desk.runner.start(record, lambda agent: commands.execute(agent, body.content))
        if notices:
            with _editing(desk, record) as editor:
                editor.append([replace(said("system", text), sent=False) for text in notices])
        return Added(command=True, responses=len(notices))
    given = body.model_dump(exclude={"branch"}, exclude_unset=True)
    (message,) = load("deskhand.server.composing:from_flat")(desk, record, [FlatMessage.model_validate(given)])
    can_steer = body.role != "assistant" and body.branch in (None, record.branch)
    if can_steer and desk.switchboard.is_running(record) and Inbox(desk.conversations, record).offer(message):
        return Added(steering=True)
    with _editing(desk, record) as editor:
        editor.append([message], body.branch)
    return Added()


@api.patch(f"{CONVERSATION}/messages/<index>")
def edit_message(desk: Desk, record: Record, index: Number, query: EditQuery, body: Edit) -> Log:
    """Change a user's message and, with `truncate`, drop what follows any. The old history stays as a branch."""

    def edited(messages: list[Message]) -> list[Message]:
        first, rest = messages[0], [] if query.truncate else messages[1:]
        if body.files is None and body.content in (None, first.text):
            return [first, *rest]
        if first.role != "user":
            raise InputError("Only a user's message can be edited.")
        return [load("deskhand.server.composing:reworded")(desk, record, first, body.content, body.files), *rest]

    if body.content is None and body.files is None and not query.truncate:
        raise InputError("Give content or files, or truncate.")
    with _editing_at(desk, record, index) as editor:
        editor.rewrite(index, edited)
    return log_of(desk, record)


@api.delete(f"{CONVERSATION}/messages/<index>")
def delete_message(desk: Desk, record: Record, index: Number) -> Log:
    """Remove a message, and a reply's results with it. The old history stays as a branch."""
    with _editing_at(desk, record, index) as editor:
        editor.remove(index)
    return log_of(desk, record)


@api.put(f"{CONVERSATION}/branch")
def switch_branch(desk: Desk, record: Record, body: BranchRequest) -> Done:
    """Go on in another branch."""
    with _editing(desk, record) as editor:
        editor.switch(body.branch)
    return Done()
