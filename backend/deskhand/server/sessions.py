"""gptme's sessions. Runs belong to conversations here, so a session is only a name that its clients expect."""

import threading
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from deskhand.core.errors import NotFound
from deskhand.store.conversations import Record

_MOST = 2000


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass
class Session:
    conversation: int
    auto_confirm: bool | int = False
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    created: datetime = field(default_factory=_now)
    used: datetime = field(default_factory=_now)


class Sessions:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, Session] = {}

    def open(self, record: Record, auto_confirm: bool | int = False) -> Session:
        session = Session(record.key, auto_confirm)
        with self._lock:
            self._open[session.id] = session
            if len(self._open) > _MOST:
                del self._open[min(self._open.values(), key=lambda each: each.used).id]
        return session

    def get(self, session_id: str, record: Record | None = None) -> Session:
        session = self._open.get(session_id)
        if not session or (record and session.conversation != record.key):
            raise NotFound(f"Session not found: {session_id}")
        session.used = _now()
        return session

    def of(self, record: Record) -> Session | None:
        return next((each for each in reversed(self.all()) if each.conversation == record.key), None)

    def all(self) -> list[Session]:
        with self._lock:
            return list(self._open.values())

    def close(self, session: Session) -> None:
        with self._lock:
            self._open.pop(session.id, None)
