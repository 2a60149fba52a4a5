"""One process at a time runs a conversation. The lease is a file lock, so it dies with its holder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deskhand.core.errors import DeskhandError
from deskhand.store.conversations import Record
from deskhand.system.locks import locked


class Busy(DeskhandError):
    """Another agent is running this conversation."""


@contextmanager
def lease(folder: Path, record: Record, patience: float = 0.5) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder / f"{record.key}.lock", patience))
        except TimeoutError:
            steer = f'deskhand chats send {record.id} "MESSAGE"'
            raise Busy(f"{record.id} is running elsewhere. Wait for it, or steer it with: {steer}") from None
        yield
