"""Files that the user adds to a message."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from deskhand.core.errors import InputError, explain
from deskhand.core.messages import File, Image
from deskhand.system.blobs import MAX_IMAGE_FILE, Blobs, is_image
from deskhand.system.encoding import NotText, TextFile

MAX_TEXT_BYTES = 10_000_000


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
                limit = MAX_IMAGE_FILE if is_image(file.peek(16)) else MAX_TEXT_BYTES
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


def mentioned(text: str, workspace: Path) -> list[Attachment]:
    """The files that a message names as @notes.txt or @"my notes.txt"."""
    names = [quoted or bare.rstrip(".,;:!?)") for quoted, bare in re.findall(r'(?<!\S)@(?:"([^"]+)"|(\S+))', text)]
    paths = {name: workspace / os.path.expanduser(name) for name in names}
    return [Attachment.read(path, name) for name, path in paths.items() if os.path.isfile(path)]
