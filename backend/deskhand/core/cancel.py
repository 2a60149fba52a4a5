"""Interrupting a run, and waiting on other threads in a way that can be interrupted."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TypeVar

from deskhand.core.errors import Cancelled

T = TypeVar("T")

# Windows delivers Ctrl+C only between waits, so no wait is longer than this.
_POLL_SECONDS = 0.1


class Cancel:
    """A token that the model stream and every tool honour. Any thread may set it."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._lock = threading.RLock()
        self._callbacks: list[Callable[[], object]] = []

    def set(self) -> None:
        with self._lock:
            self._event.set()
            callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            callback()

    def is_set(self) -> bool:
        return self._event.is_set()

    def check(self) -> None:
        if self.is_set():
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0 and not self._event.wait(min(left, _POLL_SECONDS)):
            pass
        self.check()

    def wait_for(self, event: threading.Event, timeout: float = float("inf")) -> bool:
        """Wait for an event, a timeout or this token. Tell whether the event came."""
        deadline = time.monotonic() + timeout
        while not self.is_set() and (left := deadline - time.monotonic()) > 0:
            if event.wait(min(left, _POLL_SECONDS)):
                break
        return event.is_set()

    @contextmanager
    def calling(self, callback: Callable[[], object]) -> Iterator[None]:
        """Call back if the token is set before or during the block."""
        with self._lock:
            self._callbacks.append(callback)
        if self.is_set():
            self.set()
        try:
            yield
        finally:
            with self._lock:
                if callback in self._callbacks:
                    self._callbacks.remove(callback)


@dataclass
class _Ended:
    error: BaseException | None


def relay(jobs: Sequence[Callable[[Callable[[T], None]], None]], cancel: Cancel, grace: float = 0) -> Iterator[T]:
    """Run jobs on threads and yield what they emit. Once cancelled, they get `grace` seconds and are then left."""
    queue: SimpleQueue[T | _Ended] = SimpleQueue()

    def work(job: Callable[[Callable[[T], None]], None]) -> None:
        try:
            job(queue.put)
        except BaseException as error:  # noqa: BLE001 (raised again on the consumer's thread)
            queue.put(_Ended(error))
        else:
            queue.put(_Ended(None))

    for job in jobs:
        threading.Thread(target=work, args=(job,), daemon=True).start()
    running, deadline = len(jobs), float("inf")
    while running:
        if cancel.is_set():
            deadline = min(deadline, time.monotonic() + grace)
            if time.monotonic() >= deadline:
                raise Cancelled
        try:
            item = queue.get(timeout=_POLL_SECONDS)
        except Empty:
            continue
        if not isinstance(item, _Ended):
            yield item
        elif item.error:
            cancel.check()  # a job that was cut off fails in its own ways
            raise item.error
        else:
            running -= 1
