"""What a slash command is. It returns text to show, or events as a run does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from deskhand.core.events import Event
from deskhand.runtime.agent import Agent

Action = Callable[[Agent, str], str | Iterator[Event]]


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    summary: str
    action: Action


def command(usage: str = "") -> Callable[[Action], Command]:
    """Make a command of a function. Its docstring is what /help says."""
    return lambda action: Command(action.__name__.rstrip("_"), usage, action.__doc__ or "", action)
