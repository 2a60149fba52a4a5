"""The one agent loop. Every front end consumes its events."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass

from deskhand.core.cancel import Cancel
from deskhand.core.errors import Cancelled
from deskhand.core.events import Ending, Event, MessageAdded, Notice, RunEnded
from deskhand.core.history import NO_RESULT, unanswered
from deskhand.core.messages import Message, Reasoning, ToolResult, failed
from deskhand.core.model import Conversation
from deskhand.core.replier import Replier
from deskhand.core.toolbox import Toolbox

CUT_OFF = "Not run: the reply reached the output limit, so this call may be incomplete. Send it in smaller pieces."
MOST_CUT_OFFS = 3
MOST_BLANKS = 3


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

    def describe(self, ending: Ending) -> str:
        return {
            "answered": "Done.",
            "interrupted": "Interrupted.",
            "max_steps": f"Stopped at the limit of {self.max_steps} steps.",
            "max_cost": f"Stopped at the cost limit: ${self.spent():.4f} of ${self.max_cost} is spent.",
            "cut_off": "The reply was cut off before its end.",
            "refused": "The provider stopped the reply under its content policy.",
            "empty": f"The model gave no answer in {MOST_BLANKS} tries.",
        }[ending]


def run(chat: Conversation, model: Replier, toolbox: Toolbox, limits: Limits, cancel: Cancel) -> Iterator[Event]:
    """Call the model and its tools until it answers without a call."""
    try:
        ending = yield from _steps(chat, model, toolbox, limits, cancel)
    except Cancelled:
        ending = "interrupted"
    yield RunEnded(ending)


def close_open_calls(chat: Conversation) -> Iterator[Event]:
    """Give results to the calls that a crash left without."""
    yield from commit_results(chat, [failed(call, NO_RESULT) for call in unanswered(chat.messages)])


def _steps(
    chat: Conversation, model: Replier, toolbox: Toolbox, limits: Limits, cancel: Cancel
) -> Generator[Event, None, Ending]:
    cut_offs = blanks = 0
    while True:
        cancel.check()
        yield from map(MessageAdded, chat.take_inbox())
        if ending := limits.reached():
            return ending
        reply = yield from model.reply(cancel)
        limits.steps += 1
        cut_offs = cut_offs + 1 if reply.stop == "length" else 0
        blanks = blanks + 1 if _is_blank(reply, chat) else 0
        if reply.calls and reply.stop == "end":
            yield from commit_results(chat, toolbox.run(reply.calls, cancel))
        elif reply.calls:
            why = CUT_OFF if cut_offs else "Not run: the provider stopped the reply."
            yield from commit_results(chat, [failed(call, why) for call in reply.calls])
            if cut_offs in (0, MOST_CUT_OFFS):
                return "cut_off" if cut_offs else "refused"
        elif steering := chat.take_inbox():
            yield from map(MessageAdded, steering)
        elif reply.stop != "end":
            return "cut_off" if cut_offs else "refused"
        elif blanks in (0, MOST_BLANKS):
            return "empty" if blanks else "answered"
        else:
            yield Notice("The reply had no answer in it. Asking again.")


def _is_blank(reply: Message, chat: Conversation) -> bool:
    """Claude often has nothing to add to a tool's result, and that is an answer. Reasoning alone is not."""
    if reply.calls or reply.text.strip():
        return False
    if any(isinstance(part, Reasoning) for part in reply.parts):
        return True
    said = (m for m in reversed(chat.messages) if m.role in ("user", "tool") or m.text.strip())
    return not next(said, reply).results


def commit_results(chat: Conversation, items: Iterable[Event | ToolResult]) -> Iterator[Event]:
    for item in items:
        yield MessageAdded(chat.commit(Message("tool", (item,)))) if isinstance(item, ToolResult) else item
