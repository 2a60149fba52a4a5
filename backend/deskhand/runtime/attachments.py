"""Files that the user adds to a message."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from deskhand.core.errors import InputError, explain
from deskhand.core.messages import File, Image, Message, Text
from deskhand.system.blobs import MAX_IMAGE_FILE, Blobs, is_image
from deskhand.system.encoding import NotText, TextFile
from deskhand.tools.outputs import Outputs
from deskhand.tools.workspace import Workspace

MAX_TEXT_BYTES = 10_000_000
_PUNCTUATION = ".,;:!?)"


def size_limit(start: bytes) -> int:
    """The most that a message takes of a file with these first bytes."""
    return MAX_IMAGE_FILE if is_image(start) else MAX_TEXT_BYTES


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes
    path: Path | None = None

    @classmethod
    def read(cls, path: Path, name: str) -> "Attachment":
        if not os.path.isfile(path):
            raise InputError(f"{name} cannot be attached: it is not a file.")
        try:
            with path.open("rb") as file:
                limit = size_limit(file.peek(16))
                if path.stat().st_size > limit:
                    raise InputError(f"{name} is over the {limit // 10**6} MB limit. Name it in the prompt instead.")
                return cls(name, file.read(), path.resolve())
        except OSError as error:
            raise InputError(f"{name} cannot be attached. {explain(error)}") from None

    def part(self, blobs: Blobs) -> File | Image:
        if is_image(self.data):
            return blobs.put_image(self.data, self.name)
        try:
            return File(self.name, TextFile.decode(self.data).text)
        except NotText:
            if not self.path:
                raise InputError(f"{self.name} is neither text nor an image.") from None
            return File(self.name, f"(A binary file of {len(self.data):,} bytes, at {self.path}.)")


Files = Iterable[str | Path | Attachment]


def compose(
    text: str, files: Files, workspace: Workspace, blobs: Blobs, outputs: Outputs, window: Callable[[], int]
) -> Message:
    """A user's message, with the files that came with it and those that it mentions."""
    given = [f if isinstance(f, Attachment) else Attachment.read(workspace.root / f, os.fspath(f)) for f in files]
    attachments = {each.path or id(each): each for each in (*given, *mentioned(text, workspace.root))}.values()
    parts = [attachment.part(blobs) for attachment in attachments]
    for path in filter(None, (attachment.path for attachment in attachments)):
        workspace.note_seen(path)
    room = max(window() * 2 // len(parts), 2500) if parts else 0  # together, about half of the window
    mask = outputs.vault.mask
    fitted = (replace(p, text=outputs.shorten(mask(p.text), room)) if isinstance(p, File) else p for p in parts)
    return Message("user", (Text(mask(text)), *fitted))


def mentioned(text: str, workspace: Path) -> list[Attachment]:
    """The files that a message names as @notes.txt or @"my notes.txt"."""
    return [Attachment.read(path, name) for name, path in _mentions(text, workspace).items() if os.path.isfile(path)]


def mention_of(name: str) -> str:
    return f'@"{name}"' if re.search(r"\s", name) or name != name.rstrip(_PUNCTUATION) else f"@{name}"


def missed_mentions(text: str, workspace: Path) -> list[str]:
    """A warning, if the text mentions what is not there. In code, an @ is more likely a decorator."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    missed = [mention_of(name) for name, path in _mentions(prose, workspace).items() if not os.path.exists(path)]
    advice = 'Write a name with spaces as @"my notes.txt".'
    return [f"Nothing was attached for {', '.join(missed[:5])}: there is no such file. {advice}"] if missed else []


def _mentions(text: str, workspace: Path) -> dict[str, Path]:
    names = [quoted or bare.rstrip(_PUNCTUATION) for quoted, bare in re.findall(r'(?<!\S)@(?:"([^"]+)"|(\S+))', text)]
    return {name: workspace / os.path.expanduser(name) for name in names if name}
