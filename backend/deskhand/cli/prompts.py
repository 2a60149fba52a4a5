"""Turns a command line and piped input into a chain of messages."""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import click

from deskhand.core.errors import InputError
from deskhand.runtime.attachments import MAX_TEXT_BYTES, Attachment
from deskhand.system.blobs import is_image
from deskhand.system.encoding import NotText, TextFile

_TOO_LARGE = f"is over the {MAX_TEXT_BYTES // 10**6} MB limit. Save it to a file, and name that in the prompt."


@dataclass
class Turn:
    text: str = ""
    files: list[Attachment] = field(default_factory=list)


def gather(arguments: Sequence[str], prompt_file: Path | None, workspace: Path, stdin_wait: float) -> list[Turn]:
    """`-` parts the chain. An argument that names a file is attached; the others make up the text."""
    turns = []
    for is_separator, group in groupby(arguments, lambda argument: argument == "-"):
        found = [(argument, _file(argument, workspace)) for argument in ([] if is_separator else group)]
        text = "\n\n".join(argument for argument, path in found if not path).strip()
        if (files := [Attachment.read(path, name) for name, path in found if path]) or text:
            turns.append(Turn(text, files))
    if prompt_file:
        turns = turns or [Turn()]
        turns[0].text = f"{_prompt_text(prompt_file)}\n\n{turns[0].text}".strip()
    if piped := _piped(stdin_wait if turns else None):
        turns = turns or [Turn()]
        if not turns[0].text and (request := _as_text(piped)):
            turns[0].text = request
        else:
            turns[0].files.append(Attachment("stdin", piped))
    return turns


def _as_text(data: bytes) -> str:
    with suppress(NotText):
        return "" if is_image(data) else TextFile.decode(data).text.strip()
    return ""


def _file(argument: str, workspace: Path) -> Path | None:
    name = os.path.expanduser(argument)
    return next((path for path in (Path(name).absolute(), workspace / name) if os.path.isfile(path)), None)


def _prompt_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path} {_TOO_LARGE}")
    try:
        text = TextFile.decode(data).text
    except NotText:
        raise InputError(f"{path} is not a text file.") from None
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def _piped(wait: float | None) -> bytes:
    """Many programs start us with a pipe that they never write to or close, so the first byte has a deadline."""
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    data, begun = bytearray(), threading.Event()

    def read() -> None:
        try:
            while len(data) <= MAX_TEXT_BYTES and (chunk := os.read(sys.stdin.fileno(), 1 << 20)):
                data.extend(chunk)
                begun.set()
        except OSError:  # closed, or not open for reading
            return
        finally:
            begun.set()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    if not begun.wait(wait):
        click.echo(
            f"Nothing came on stdin in {wait:g} s; going on without it. DESKHAND_STDIN_WAIT waits longer.", err=True
        )
        return b""
    reader.join()
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"The piped input {_TOO_LARGE}")
    return bytes(data) if data.strip() else b""
