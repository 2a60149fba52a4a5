"""Locks between processes. Each dies with its holder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deskhand.system.lazy import load


@contextmanager
def locked(path: Path, patience: float = -1) -> Iterator[None]:
    """Raises TimeoutError. Any thread may leave the block."""
    with load("filelock:FileLock")(path, thread_local=False).acquire(timeout=patience, poll_interval=0.01):
        yield
