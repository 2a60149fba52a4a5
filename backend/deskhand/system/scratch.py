"""Private temporary folders. Each is locked while in use, so one that a killed process left can be told apart."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from deskhand.system.disk import is_link, remove
from deskhand.system.paths import real

_PREFIX, _LOCK, _CLAIMED = "deskhand-", "scratch.lock", "scratch.claimed"


class Scratch:
    def __init__(self) -> None:
        remove_stale()
        self.path = real(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = FileLock(self.path / _LOCK, thread_local=False)
        self._lock.acquire()
        (self.path / _CLAIMED).touch()  # only now does a free lock mean that the owner is gone

    def close(self) -> None:
        self._lock.release()
        with suppress(OSError):
            remove(self.path)


def remove_stale() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # which a held lock's Timeout is too
            status = folder.lstat()
            is_ours = sys.platform == "win32" or status.st_uid == os.getuid()
            if is_ours and not is_link(status) and (folder / _CLAIMED).exists():
                with FileLock(folder / _LOCK, timeout=0):
                    pass  # Windows cannot remove it while it is held
                remove(folder)
