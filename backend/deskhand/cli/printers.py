"""Output for scripts. Only the result goes to stdout."""

import json
from typing import Protocol

import click

from deskhand.cli.text import printable
from deskhand.core.events import Event, MessageAdded, Notice, Retrying, ToolStarted
from deskhand.core.messages import Message, Text
from deskhand.runtime.wording import describe_call, describe_usage
from deskhand.store.gptme_format import flatten
from deskhand.store.ledger import Totals

_ERROR_LINES = 10


class Printer(Protocol):
    def show(self, event: Event) -> None: ...

    def close(self) -> None: ...


def retry_notice(event: Retrying) -> str:
    return f"{event.reason} Trying again in {event.delay:.0f} s."


def _aside(text: str) -> None:
    click.echo(printable(text), err=True)


class JsonPrinter:
    """gptme's JSON lines."""

    def show(self, event: Event) -> None:
        match event:
            case MessageAdded(message) if not message.hidden:
                click.echo(json.dumps({"type": "message", **flatten(message)}))
            case Notice(text):
                _aside(text)
            case Retrying():
                _aside(retry_notice(event))

    def close(self) -> None:
        pass


class PlainPrinter:
    """The model's words on stdout, and what it does on stderr.

    A pipe cannot take back an attempt that breaks off, so a reply is printed once it is whole.
    """

    def show(self, event: Event) -> None:
        match event:
            case MessageAdded(message):
                self._added(message)
            case ToolStarted(call):
                _aside(f"> {describe_call(call)}")
            case Notice(text):
                _aside(text)
            case Retrying():
                _aside(retry_notice(event))

    def close(self) -> None:
        pass

    def _added(self, message: Message) -> None:
        words = "".join(part.text for part in message.parts if isinstance(part, Text)).removesuffix("\n")
        if message.stop in ("failed", "interrupted"):
            _aside(words)
        elif message.role == "assistant" and words.strip():
            click.echo(words, color=True)  # a pipe gets the text as it is
        if message.usage:
            _aside(f"[{describe_usage(Totals.of(message.usage))}]")
        for result in message.results:
            if result.is_error:
                _aside("\n".join(f"  {line}" for line in result.text.splitlines()[-_ERROR_LINES:]))
