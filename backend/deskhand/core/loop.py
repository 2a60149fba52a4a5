"""The one agent loop. Every front end consumes its events."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from deskhand.core.cancel import Cancel
from deskhand.core.errors import Cancelled
from deskhand.core.events import Ending, Event, MessageAdded, Notice, RunEnded
from deskhand.core.history import NO_RESULT, unanswered
from deskhand.core.messages import Message, ToolResult, failed
from deskhand.core.model import Conversation
from deskhand.core.replier import Replier
from deskhand.core.toolbox import Toolbox

CUT_OFF = "Not run: the reply reached the output limit, so this call may be incomplete. Send it in smaller pieces."
MOST_CUT_OFFS = 3


@dataclass
class Limits:
    """They hold over all of an agent's runs, so a chain of prompts shares them."""

    spent: Callable[[], float]
    max_steps: int | None = None
    max_cost: float | None = None
    steps: int = 0

    def reached(self) -> Ending | None:
        if self.max_steps is not None and self.steps >= self.max_steps:
            return "max_steps"
        if self.max_cost is not None and self.spent() >= self.max_cost:
            return "max_cost"
        return None


def run(chat: Conversation, model: Replier, toolbox: Toolbox, limits: Limits, cancel: Cancel) -> Iterator[Event]:
    """Call the model and its tools until it answers without a call."""
    try:
        ending = yield from _steps(chat, model, toolbox, limits, cancel)
    except Cancelled:
        ending = "interrupted"
    yield RunEnded(ending)


def close_open_calls(chat: Conversation) -> Iterator[Event]:
    """Give results to the calls that a crash left without."""
    yield from _commit(chat, [failed(call, NO_RESULT) for call in unanswered(chat.messages)])


def _steps(
    chat: Conversation, model: Replier, toolbox: Toolbox, limits: Limits, cancel: Cancel
) -> Generator[Event, None, Ending]:
    cut_offs = 0
    for _ in count():
        cancel.check()
        yield from map(MessageAdded, chat.take_inbox())
        if ending := limits.reached():
            return ending
        reply = yield from model.reply(cancel)
        limits.steps += 1
        cut_offs = cut_offs + 1 if reply.stop == "length" else 0
        if reply.stop == "refused":
            yield Notice("The provider stopped this reply under its content policy.")
        if not reply.calls:
            steering = chat.take_inbox()
            yield from map(MessageAdded, steering)
            if not steering:
                return "cut_off" if cut_offs else "answered"
        elif reply.stop == "end":
            yield from _commit(chat, toolbox.run(reply.calls, cancel))
        else:
            why = CUT_OFF if cut_offs else "Not run: the provider stopped the reply."
            yield from _commit(chat, [failed(call, why) for call in reply.calls])
            if cut_offs in (0, MOST_CUT_OFFS):
                break
    return "cut_off"


def _commit(chat: Conversation, items: Iterable[Event | ToolResult]) -> Iterator[Event]:
    for item in items:
        yield MessageAdded(chat.commit(Message("tool", (item,)))) if isinstance(item, ToolResult) else item
