"""The folder that the agent works in, and what it has seen of the files there."""

import hashlib
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from deskhand.core.errors import ToolError
from deskhand.system import disk
from deskhand.system.encoding import NotText, TextFile
from deskhand.system.paths import bad_windows_name, real

MAX_EDIT_BYTES = 20_000_000


class Memory(Protocol):
    def seen_version(self, path: str) -> str | None: ...

    def note_seen(self, path: str, version: str) -> None: ...


class Buffers(Protocol):
    """The files that an editor has open."""

    def unsaved(self, path: Path) -> bytes | None:
        """What a file would hold if the user saved it now, if that differs."""

    def write(self, path: Path, data: bytes) -> None:
        """Give the editor what is about to be written to disk."""


@dataclass(frozen=True)
class Workspace:
    root: Path
    memory: Memory
    may_read: Callable[[Path], bool] = field(default=lambda path: True)  # for what a walk comes upon
    _first_seen: dict[tuple[str, bool], Path] | None = None
    buffers: Buffers | None = None

    def for_one_call(self, may_read: Callable[[Path], bool]) -> "Workspace":
        """A view in which each name must go on leading where it did when the gate judged it."""
        return replace(self, may_read=may_read, _first_seen={})

    def locate(self, name: str) -> Path:
        """The absolute path that a name stands for. A link at its end is not followed."""
        if not name.strip() or "\0" in name:
            raise ToolError("The path is empty, or has a null character in it.")
        if disk.WINDOWS and (bad := bad_windows_name(name)):
            raise ToolError(f"Windows does not allow a file named {bad!r}. Choose another name.")
        path = self.root / os.path.expanduser(name)
        return self._unmoved(name, False, real(path.parent) / path.name if path.name not in ("", "..") else real(path))

    def resolve(self, name: str) -> Path:
        return self._unmoved(name, True, real(self.locate(name)))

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
            return TextFile.decode(self._content(path))
        except NotText:
            raise ToolError(f"{name} is not a text file.") from None

    def unsaved(self, path: Path) -> bytes | None:
        return self.buffers.unsaved(path) if self.buffers else None

    def save_unsaved(self, path: Path) -> None:
        """Before a checkpoint, so that an undo goes back to the user's work and not to an older file."""
        if self.buffers and (data := self.unsaved(path)) is not None:
            self.buffers.write(path, data)
            disk.write_atomically(path, data)

    def note_seen(self, path: Path) -> None:
        self.memory.note_seen(ascii(str(path)), self._version(path))

    def changed_since_seen(self, path: Path) -> bool:
        seen = self.memory.seen_version(ascii(str(path)))
        return seen is not None and path.exists() and seen != self._version(path)

    def _unmoved(self, name: str, is_resolved: bool, path: Path) -> Path:
        first = path if self._first_seen is None else self._first_seen.setdefault((name, is_resolved), path)
        if first != path:
            raise ToolError(f"A link has changed where {name} leads since this call was allowed. Send it again.")
        return path

    def _content(self, path: Path) -> bytes:
        return disk.read_patiently(path) if (data := self.unsaved(path)) is None else data

    def _version(self, path: Path) -> str:
        """By content, so that a new timestamp on the same bytes is no change."""
        status = path.stat()
        if status.st_size > MAX_EDIT_BYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        return hashlib.sha256(self._content(path)).hexdigest()
