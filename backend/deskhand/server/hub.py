"""Wakes a client's thread when the feed has something for it. Each reads for itself, so none can slow another."""

import threading
import time
from collections.abc import Generator
from contextlib import suppress

from deskhand.core.errors import DeskhandError
from deskhand.runtime.runtime import Runtime
from deskhand.store.feed import Item

_POLL_SECONDS = 0.05  # for what other processes write
_TICK_SECONDS = 1


class Hub:
    def __init__(self, runtime: Runtime) -> None:
        self._database, self._feed = runtime.database, runtime.conversations.feed
        self._lock = threading.Lock()
        self._followers: dict[threading.Event, str | None] = {}
        self._is_watching = False
        self.closing = threading.Event()

    def latest(self) -> int:
        with self._database.read() as connection:
            return self._feed.latest(connection)

    def follow(self, seq: int, conversation: str | None = None) -> Generator[tuple[list[Item], int], None, None]:
        """Batches of events, each with the number that it reaches, and an empty one each second. Raises Gap."""
        news = threading.Event()
        with self._lock:
            self._followers[news] = conversation
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, args=(self.latest(),), daemon=True).start()
        try:
            while True:
                is_last = self.closing.is_set()
                news.clear()
                items, seq = self._feed.since(seq, conversation)
                yield items, seq
                if not items:
                    if is_last:
                        return
                    news.wait(_TICK_SECONDS)
        finally:
            with self._lock:
                del self._followers[news]

    def close(self, seconds: float = 2) -> None:
        """Let each client have what is left."""
        self.closing.set()
        deadline = time.monotonic() + seconds
        while (followers := list(self._followers)) and time.monotonic() < deadline:
            for news in followers:
                news.set()
            time.sleep(0.02)

    def _watch(self, seq: int) -> None:
        while True:
            self._database.written.wait(_POLL_SECONDS)
            self._database.written.clear()
            with self._lock:
                if not (followers := dict(self._followers)):
                    self._is_watching = False
                    return
            with suppress(DeskhandError):  # each follower meets the same fault
                changed, seq = self._feed.changed_since(seq)
                for news, conversation in followers.items():
                    if changed and (conversation is None or conversation in changed):
                        news.set()
            time.sleep(0.005)
