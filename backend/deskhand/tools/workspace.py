"""The folder that the agent works in, and what it has seen of the files there."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from deskhand.core.errors import ToolError
from deskhand.system import disk
from deskhand.system.encoding import NotText, TextFile

MAX_EDIT_BYTES = 20_000_000


class Memory(Protocol):
    def seen_version(self, path: str) -> str | None: ...

    def note_seen(self, path: str, version: str) -> None: ...


@dataclass(frozen=True)
class Workspace:
    root: Path
    memory: Memory

    def locate(self, name: str) -> Path:
        """The absolute path that a name stands for. A link at its end is not followed."""
        if not name.strip() or "\0" in name:
            raise ToolError("The path is empty, or has a null character in it.")
        if disk.WINDOWS and (bad := disk.bad_windows_name(name)):
            raise ToolError(f"Windows does not allow a file named {bad!r}. Choose another name.")
        path = self.root / os.path.expanduser(name)
        return path.parent.resolve() / path.name if path.name not in ("", "..") else path.resolve()

    def resolve(self, name: str) -> Path:
        return Path(os.path.realpath(self.locate(name)))

    def label(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def regular_file(self, name: str) -> Path:
        path = self.resolve(name)
        try:
            mode = path.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            raise ToolError(f"{name} does not exist. Use search to find a file, or save to create one.") from None
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, socket or device"
            raise ToolError(f"{name} is {kind}, not a file.")
        return path

    def read_text(self, name: str) -> TextFile:
        path = self.regular_file(name)
        if path.stat().st_size > MAX_EDIT_BYTES:
            raise ToolError(f"{name} is over {MAX_EDIT_BYTES // 10**6} MB, too large to edit. Use ipython or shell.")
        try:
            return TextFile.decode(disk.patiently(path.read_bytes, path))
        except NotText:
            raise ToolError(f"{name} is not a text file.") from None

    def note_seen(self, path: Path) -> None:
        self.memory.note_seen(ascii(str(path)), _version(path))

    def changed_since_seen(self, path: Path) -> bool:
        seen = self.memory.seen_version(ascii(str(path)))
        return seen is not None and path.exists() and seen != _version(path)


def _version(path: Path) -> str:
    """By content, so that a new timestamp on the same bytes is no change."""
    status = path.stat()
    if status.st_size > MAX_EDIT_BYTES:
        return f"{status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()
