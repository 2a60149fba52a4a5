"""Folders that their owner cannot enter, as after `chmod -R 644`."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_ENTER = stat.S_IRUSR | stat.S_IXUSR


@contextmanager
def held_open(paths: Iterable[str]) -> Iterator[dict[str, int]]:
    """Open the closed ones among these paths and above them, for a while. Yields their true modes."""
    modes = {}
    with ExitStack() as closing:
        for path in sorted({str(each) for given in map(Path, paths) for each in (given, *given.parents)}):
            with suppress(OSError):
                mode = os.lstat(path).st_mode
                if stat.S_ISDIR(mode) and mode & _ENTER != _ENTER and os.path.realpath(path) == path:
                    os.chmod(path, stat.S_IMODE(mode) | _ENTER)
                    modes[path] = stat.S_IMODE(mode)
                    closing.callback(_close, path, modes[path])
        yield modes


def is_closed(path: str) -> bool:
    return os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK)


def _close(path: str, mode: int) -> None:
    with suppress(OSError):
        os.chmod(path, mode)
