"""One process at a time runs a conversation. The lease is a file lock, so it dies with its holder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from deskhand.core.errors import DeskhandError
from deskhand.store.conversations import Record


class Busy(DeskhandError):
    """Another agent is running this conversation."""


@contextmanager
def lease(folder: Path, record: Record, patience: float = 0.5) -> Iterator[None]:
    lock = FileLock(folder / f"{record.key}.lock", thread_local=False)
    try:
        lock.acquire(timeout=patience, poll_interval=0.01)
    except Timeout:
        steer = f'deskhand chats send {record.id} "MESSAGE"'
        raise Busy(f"{record.id} is running elsewhere. Wait for it, or steer it with: {steer}") from None
    try:
        yield
    finally:
        lock.release()
