"""Makes paths what they were. It removes only what it was told is there, and never follows a link."""

import os
import stat
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from deskhand.core.errors import DeskhandError
from deskhand.system import disk
from deskhand.undo.closed import is_closed
from deskhand.undo.copies import Copies
from deskhand.undo.state import Change, State, same_content
from deskhand.undo.survey import CACHES


class Restorer:
    """Each change's `before` is what is there now. Things with no copy wait under a spare name while they move."""

    def __init__(self, copies: Copies, changes: Mapping[str, Change], moves: Mapping[str, str]) -> None:
        self._copies, self._changes, self._moves = copies, changes, moves
        self._sources = set(moves.values())
        self._parked: dict[str, Path] = {}
        self._opened: dict[Path, int] = {}  # read-only folders, and the modes to give back
        self._failures: dict[str, str] = {}

    def run(self) -> dict[str, str]:
        """Return why each path that could not be restored could not."""
        ordered = sorted(self._changes.values(), key=lambda change: Path(change.path).parts)
        try:
            for change in reversed(ordered):
                with self._attempt(change.path):
                    self._clear(Path(change.path), change.before, change.after)
            for path, now, wanted in ordered:
                if wanted and path not in self._failures:
                    with self._attempt(path):
                        self._put(Path(path), now, wanted)
        finally:
            self._unpark()
            self._set_modes({Path(path): to.mode for path, _, to in ordered if to and to.kind == "folder"})
        return self._failures

    def _unpark(self) -> None:
        """After a failure or an interrupt, nothing stays under a spare name that can have its last one again."""
        for source, spare in self._parked.items():
            path = Path(source)
            with suppress(OSError):
                if not os.path.lexists(path) and path.parent.resolve() == path.parent:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    spare.rename(path)
            self._failures[source] = "it could not be moved back" + f", and is now at {spare}" * os.path.lexists(spare)

    def _set_modes(self, modes: dict[Path, int]) -> None:
        restored = {folder: mode for folder, mode in modes.items() if str(folder) not in self._failures}
        for folder, mode in sorted((self._opened | restored).items(), reverse=True):
            with suppress(OSError):  # it was removed, or its disk has no modes
                if folder.is_dir() and folder.resolve() == folder:
                    folder.chmod(mode)

    @contextmanager
    def _attempt(self, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, DeskhandError) as error:
            self._failures[path] = str(getattr(error, "strerror", None) or error)

    def _clear(self, path: Path, now: State | None, wanted: State | None) -> None:
        if now is None or (same_content(now, wanted) and now.kind != "link"):
            return
        self._reach(path)
        if str(path) in self._sources:
            self._open(path.parent)
            haven = next(folder for folder in path.parents if str(folder) not in self._changes)
            self._open(haven)
            self._parked[str(path)] = path.rename(haven / f"deskhand-moving-{uuid.uuid4().hex[:8]}-{path.name[:80]}")
        elif now.kind == "folder":
            self._open(path)
            if others := sorted(set(os.listdir(path)) - CACHES):
                raise DeskhandError(f"it still holds {others[0]}" + " and more" * (len(others) > 1))
            self._open(path.parent)
            disk.remove(path)
        elif not (wanted and wanted.kind == now.kind == "file"):  # that one is replaced in one step
            self._open(path.parent)
            disk.remove_entry(path)

    def _put(self, path: Path, now: State | None, wanted: State) -> None:
        self._reach(path)
        if path.parent.resolve() != path.parent:
            raise DeskhandError("a folder above it is now a link")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._open(path.parent)
        if wanted.kind == "folder":
            path.mkdir(exist_ok=True)
        elif wanted.kind == "link":
            disk.make_link(path, wanted.content, wanted.mode)
        elif source := self._moves.get(str(path)):
            if source not in self._parked:
                raise DeskhandError(f"{source} could not be moved back")
            self._parked[source].replace(path)
            del self._parked[source]
        elif not same_content(now, wanted):
            self._write(path, now, wanted)
        if wanted.kind == "file":
            with suppress(OSError):  # FAT has no modes
                path.chmod(wanted.mode)

    def _write(self, path: Path, now: State | None, wanted: State) -> None:
        with disk.staged(path, self._copies.read(wanted.content), 0o600) as put_in_place:
            if disk.WINDOWS and path.is_file():  # it will not replace a read-only one
                path.chmod(stat.S_IWRITE)
            put_in_place()
        # A file that was gone gets its date back. A rewritten one must look new, or build tools would not notice.
        if now is None:
            os.utime(path, ns=(wanted.modified, wanted.modified))

    def _reach(self, path: Path) -> None:
        if not os.access(path.parent, os.X_OK):
            for folder in reversed(path.parents):
                if is_closed(str(folder)) and folder.resolve() == folder:
                    self._open(folder)

    def _open(self, folder: Path) -> None:
        mode = stat.S_IMODE(folder.stat().st_mode)
        if mode & stat.S_IRWXU != stat.S_IRWXU:
            with suppress(OSError):
                folder.chmod(mode | stat.S_IRWXU)
                self._opened.setdefault(folder, mode)
